//! The steps that bring a port up to date, worked out before anything is written.
//!
//! A step has the `name` and `path` of a file, an `action` and perhaps a `clash` as `merge::decide`
//! gives them, and the `change` to the record, or `()`.
import "rewrite/ports/merge" as merge;
import "rewrite/ports/records" as records;
import "rewrite/ports/snapshot" as snapshot;

/// The step for one input, whose entry in the record is `before`.
fn for_input(port, before, input) {
    let job = input.job;
    let path = port.folder.join(job.relative);
    let found = snapshot::in_port(port, job.relative);
    if found == () && (port.restores || job.kind in ["named", "folder"]) { before = (); }
    let is_news = input.digest != before?.digest;
    let is_copy = input.bytes == ();
    let upstream = if is_news && is_copy && input.kind == "file" { input + #{ bytes: fs::read(job.path) } } else { input };
    let step = merge::decide(path, before, found, upstream, port.is_forced);
    step += #{ name: input.name, path: path, input: input, is_folder: input.kind == "folder", found: found?.kind, old: (), change: () };
    if step.action in ["take", "merge"] { step.old = found?.get("bytes"); }
    if step.action != "wait" && (is_news || before.origin != port.origin) {
        let packed = if is_news { snapshot::packed(upstream, is_copy) } else { before.packed };
        let leaves = switch step.action {
            "take" => if found == () { "anything" } else { input.digest },
            "merge" => versions::digest(step.text),
            _ => found?.digest,
        };
        step.change = #{ digest: input.digest, packed: packed, origin: port.origin, leaves: leaves };
    }
    step
}

/// The step for a path that upstream has removed.
fn for_removed(port, before, name) {
    let path = port.folder.join(fs::unescaped(name));
    let found = snapshot::in_port(port, fs::unescaped(name));
    let step = #{ name: name, path: path, action: "keep", change: records::removal(()) };
    if found?.digest == before.digest { return step + #{ action: "remove" }; }
    if found == () { return step; }
    let clash = merge::clash("upstream has removed this file, and the port has edited it, so it stays");
    step + #{ change: records::removal(found.digest), clash: clash.at(path).help("delete it if the port no longer needs it") }
}

/// Reports the clashes and the files that stay deleted. A file that rhoc did not write stops the
/// run before it changes anything, since the folder may be the wrong one.
fn announce(port, steps) {
    let refused = steps.filter(|step| step.action == "refuse");
    if !refused.is_empty() {
        throw error("not-output", `this file would be replaced, but rhoc has no record of writing it${and_more(refused)}`).at(refused[0].path)
            .help(`check that ${port.folder} is the folder that you mean; ` + "`--force` replaces such files");
    }
    let deleted = steps.filter(|step| step.action == "deleted");
    if !deleted.is_empty() {
        let kept = note("deleted", `this file was deleted from the port, and stays so${and_more(deleted)}`);
        report(kept.at(deleted[0].path).help("`--force` brings deleted files back"));
    }
    for step in steps { if step.contains("clash") { report(step.clash); } }
}

private fn and_more(steps) {
    if steps.len() > 1 { `; the same goes for ${steps.len() - 1} more` } else { "" }
}
