//! The options that a port was made with, so that a later run does not undo one by leaving it out.
//!
//! `port.choices` has this run's, as a map from each option's name to how it was typed. The port
//! stores such a map for each origin. `port.founding_choices` names those that cannot be added later either.
import "rewrite/ports/records" as records;

/// Throws if this run lacks an option with which its files were converted before, or adds a founding one.
/// `kinds` has the kind of each input, and `files` the text of each added file, by name.
fn check(port, record, kinds, files) {
    let stored = read(port);
    for option in port.founding_choices {
        if !port.choices.contains(option) { continue; }
        let names = record.keys();
        if !names.some(|name| kinds.get(name) == "file" && stored.get(record[name].origin)?.get(option) == ()) { continue; }
        throw error("added-option", `nothing was changed, because this port was made without ${port.choices[option]}, which would undo its conversion`)
            .at(port.folder).help("give `--out-dir` a new folder; to turn this port into the other kind, run once with `--force`");
    }
    for origin in stored.keys() {
        let earlier = stored[origin];
        let dropped = earlier.keys().filter(|name| !port.choices.contains(name));
        if dropped.is_empty() { continue; }
        let names = record.keys();
        if !names.some(|name| record[name].origin == origin && is_redone(name, record[name].digest, kinds.get(name), files)) { continue; }
        throw error("dropped-option", `nothing was changed, because this port was made with ${dropped.map(|name| earlier[name]).join(" ")}, which this run lacks`)
            .at(port.folder).help("add that to the command; to do without it from now on, run once with `--force`");
    }
}

/// Projects that share a port share its added files, which is harmless while they agree on the text.
private fn is_redone(name, digest, kind, files) {
    kind in ["file", "named"] || kind == "added" && versions::digest(files[name.split("/", 2)[1]]) != digest
}

/// Whether the port has another project's files, and those were converted with the option `name`.
fn is_used_by_others(port, name) {
    let stored = read(port);
    stored.remove(port.origin);
    stored.values().some(|choices| choices.contains(name))
}

/// Stores this run's options.
fn store(port) {
    let stored = read(port);
    if (stored.get(port.origin) ?? #{}) == port.choices { return; }
    if port.choices.is_empty() { stored.remove(port.origin); } else { stored[port.origin] = port.choices; }
    if stored.is_empty() { fs::remove(file(port)); } else { fs::write(file(port), json::compact(stored) + "\n"); }
}

private fn file(port) {
    port.folder.join(records::FOLDER).join("options")
}

private fn read(port) {
    if !fs::exists(file(port)) { return #{}; }
    try {
        let stored = json::parse(fs::read(file(port)));
        for choices in stored.values() { if type_of(choices) != "map" { throw "damaged"; } }
        return stored;
    } catch {
        throw error("damaged-record", "this list of the port's options cannot be read").at(file(port)).help("restore it, or delete it");
    }
}
