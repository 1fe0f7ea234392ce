//! Files that a rewrite adds to a tree, in one folder at its top, for as long as a source needs them.
//!
//! A source asks for one with `need`. A run's `added` says what there is to add:
//!   `folder`: the folder's name;
//!   `tops`:   the folders that may get one, from `tops_for`;
//!   `texts`:  a function from the names in need and the top to a map with the text of each, and of all that those need;
//!   `required`: perhaps the name of one that must be up to date, so that it is an error if edits keep it from that.
//! A name may have folders in it.
//! A text that starts with `#!` becomes a program.
import "rewrite/tree" as tree;

const LABEL = "adds ";
const SIGNATURE = " rhoc updates or removes this file, unless you edit it: ";

/// The real paths of the folders that can get added files, outermost first. Beside a file that is
/// named on the command line, nothing may be written.
fn tops_for(paths, to) {
    if to.mode == "port" { return [to.port.base]; }
    let folders = tree::roots(paths, true).filter(|root| root.is_folder).map(|root| root.real);
    folders.sort(|a, b| a.escaped.len - b.escaped.len);
    folders
}

/// The one of the `tops` that holds the file at `path`, or `()`.
fn top_of(tops, path) {
    let folder = fs::resolve(path.parent);
    for top in tops { if folder.relative_to(top) != () { return top; } }
}

/// Says that the file called `name` is to be added, unless `span` is kept.
fn need(span, name) {
    span.mark(global::LABEL + name);
}

/// The names that a source needs.
fn needs(source) {
    source.labels(global::LABEL)
}

/// The files that the `results` of a run need in the folder `top`, as a map from name to text.
fn files(added, top, results) {
    let names = #{};
    for result in results {
        if result.needs.is_empty() || top_of(added.tops, result.path) != top { continue; }
        for name in result.needs { names[name] = true; }
    }
    let texts = call(added.texts, names.keys(), top);
    for name in texts.keys() { texts[name] = signed(name, texts[name]); }
    texts
}

/// What `fs::write` should take as the model for a file with this text in `folder`.
fn model(folder, text) {
    if text.starts_with("#!") { folder } else { [folder] }
}

/// What it takes to bring the added files below `top` up to date, where there is no record of
/// them. A change has a `path`, and its `old` contents and its new `text`. Either is `()` for no file.
fn plan(added, top, results, jobs) {
    let folder = top.join(added.folder);
    let wanted = files(added, top, results);
    let changes = [];
    for name in wanted.keys() {
        let path = folder.join(name);
        if !fs::exists(path) {
            changes.push(#{ path: path, old: (), text: wanted[name] });
        } else if signature(fs::read_text(path)) == signature(wanted[name]) {
            continue;
        } else if is_unedited(path) {
            changes.push(#{ path: path, old: fs::read(path), text: wanted[name] });
        } else if name == added.get("required") {
            report(error("edited", "this file is out of date, but it has edits, so it stays").at(path).help("turn those into `--rules`, delete it, and run again"));
        } else {
            report(note("kept", "this file has edits, so it stays, though rhoc has another version").at(path).help("delete it to get that one"));
        }
    }
    if !fs::is_folder(folder) { return changes; }
    let present = fs::walk(folder).filter(|entry| entry.kind == "file" && !entry.relative.escaped.starts_with("."));
    let spare = present.filter(|entry| !wanted.contains(entry.relative.escaped) && is_unedited(entry.path)).map(|entry| entry.relative.escaped);
    if spare.is_empty() { return changes; }
    let users = jobs.filter(|job| job.kind in ["file", "named", "excluded"] && job.path.parent.name != added.folder).map(|job| job.path);
    users += present.filter(|entry| !is_unedited(entry.path)).map(|entry| entry.path);
    changes + unused(folder, spare, users).map(|name| #{ path: folder.join(name), old: fs::read(folder.join(name)), text: () })
}

/// Those of the `names` in `folder` that none of the files `users` mentions, itself or through another.
fn unused(folder, names, users) {
    while !users.is_empty() && !names.is_empty() {
        let path = users.pop();
        let text = attempt(|| fs::read(path));
        // A file that cannot be read may need any of them.
        if text == () { return []; }
        // Among themselves, headers use a quoted name, and scripts a path that starts with a variable.
        let prefixes = if path.parent.name == folder.name { [`"`, "/"] } else { [folder.name + "/"] };
        for prefix in prefixes {
            for name in names.drain(|name| text.find(prefix + name, 0) != ()) { users.push(folder.join(name)); }
        }
    }
    names
}

/// Removes `folder` if nothing is left in it, and likewise those above it that lie below `top`.
fn tidy(folder, top) {
    while folder != top && fs::status(folder)?.kind == "folder" && fs::walk(folder).is_empty() {
        fs::remove(folder);
        folder = folder.parent;
    }
}

/// The text with its digest in a last line, by which a later run knows whether it has been edited.
private fn signed(name, text) {
    let comment = if name.extension in ["h", "hpp"] || text.starts_with("//") { "//" } else { "#" };
    text + comment + global::SIGNATURE + versions::digest(text).sub_string(0, 12) + "\n"
}

private fn signature(text) {
    text.split(global::SIGNATURE).get(1)?.sub_string(0, 12)
}

/// Whether the file at `path` is an added one, just as it was written.
fn is_unedited(path) {
    let text = fs::read_text(path);
    let parts = text.split_rev("\n", 3);
    parts.len() == 3 && signed(path.name, parts[2] + "\n") == text
}
