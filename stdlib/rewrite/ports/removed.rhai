//! The files of a port that upstream has removed or renamed.
import "rewrite/additions" as additions;
import "rewrite/extensions" as extensions;
import "rewrite/ports/snapshot" as snapshot;

// As in git, a new file that is at least this alike, in percent, is an old one under a new name.
const RENAME_LIKENESS = 50;

/// The names in the `record` that upstream no longer has. `kinds` has the kind of each input, by name.
fn names(port, record, kinds) {
    // Several projects can share one port, and a run on one must not remove the others' files.
    let lead = #{};
    let missing = [];
    for name in record.keys() {
        let origin = record[name].origin;
        if !kinds.contains(name) { missing.push(name); }
        lead[origin] = (lead.get(origin) ?? 0) + if kinds.contains(name) { 1 } else { -1 };
    }
    let removed = [];
    for name in missing {
        let origin = record[name].origin;
        if (origin == port.origin || lead[origin] >= 0) && kinds.lacks(port, fs::unescaped(name)) { removed.push(name); }
    }
    removed
}

/// What a name of the record is within the folder of added files, or `()` if it lies elsewhere.
fn added_name(port, name) {
    if port.added != () && name.starts_with(port.added + "/") { name.sub_string(port.added.len + 1) }
}

/// Whether a path that is not among the inputs would have been, had it existed. `this` has their kinds.
private fn lacks(port, relative) {
    let folder = relative.parent;
    if added_name(port, relative.escaped) != () && fs::status(port.base.join(relative)) == () { return true; }
    while folder != folder.parent && !this.contains(folder.escaped) { folder = folder.parent; }
    switch this.get(folder.escaped) ?? "no input" {
        "no input" => false,
        // A folder that cannot be read may still have the file.
        "folder" => attempt(|| fs::status(port.base.join(relative)) == ()) ?? false,
        _ => true,
    }
}

/// The `removed` names, without the added files that are still in use: by an edited file, or by one
/// that is not among this run's `inputs`.
fn without_used(port, record, removed, inputs) {
    let spare = removed.map(|name| added_name(port, name)).filter(|name| name != ());
    if spare.is_empty() { return removed; }
    let is_replaced = #{};
    for name in removed + inputs.map(|input| input.job.relative.escaped) { is_replaced[name] = true; }
    let users = [];
    for entry in fs::walk(port.folder, #{ skip_names: [".git", ".rhoc"] }) {
        let name = entry.relative.escaped;
        if entry.kind != "file" || !record.contains(name) && !extensions::is_source(entry) { continue; }
        if !is_replaced.contains(name) || snapshot::in_port(port, entry.relative)?.digest != record.get(name)?.digest { users.push(entry.path); }
    }
    let unused = additions::unused(port.folder.join(port.added), spare, users);
    removed.filter(|name| added_name(port, name) == () || added_name(port, name) in unused)
}

/// The edited files among the `removed` that upstream has renamed, as a map from old name to new.
fn renames(port, record, removed, inputs) {
    let renames = #{};
    let added = ();
    for name in removed {
        let found = snapshot::in_port(port, fs::unescaped(name));
        if found == () || found.kind != "file" || found.digest == record[name].digest { continue; }
        let base = snapshot::unpacked(record[name]);
        if base == () { continue; }
        added = added ?? inputs.filter(|input| input.job.kind == "file" && fs::status(port.folder.join(input.job.relative)) == () && !record.contains(input.job.relative.escaped));
        let best = #{ index: -1, likeness: global::RENAME_LIKENESS - 1 };
        for (input, index) in added {
            let likeness = versions::likeness(base, input.text ?? fs::read(input.job.path));
            if likeness > best.likeness { best = #{ index: index, likeness: likeness }; }
        }
        if best.index >= 0 { renames[name] = added.remove(best.index).job.relative.escaped; }
    }
    renames
}
