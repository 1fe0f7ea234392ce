//! A port's record of what rhoc wrote there, in its folder `.rhoc`.
//!
//! A record is a map from each escaped path in the port to an entry:
//!   `digest`: of what upstream gave, as in a snapshot;
//!   `packed`: that text, compressed, to merge from; empty if it is no text;
//!   `origin`: which input folder it came from, as a digest.
//! docs/upstream.md describes the files that hold it.
import "rewrite/ports/snapshot" as snapshot;

export const FOLDER = ".rhoc";
const TITLE = "rhoc port record";
const FORMAT = 1;
const LARGEST_INDEX = 1 << 30;

// A commit of the port must not publish the text of a file that git ignores. Those are in `local`.
const PARTS = ["record", "local"];
const GIT_FILES = #{ ".gitattributes": "/record binary\n", ".gitignore": "/local\n/pending\n" };

// How `fs::write` names a file that it has not finished.
const STAGED = ".rhoc-staged-";

/// The record of the `port`, which is empty for a new one. A run that was cut short is taken in.
fn open(port) {
    let record = #{};
    for part in global::PARTS { record += read(file(port, part)); }
    if !fs::exists(file(port, "pending")) { return record; }
    for entry in fs::walk(port.folder, #{ skip_names: [".git"] }) {
        if entry.path.name.starts_with(global::STAGED) { fs::remove(entry.path); }
    }
    settle(port, record, read(file(port, "pending")))
}

/// Changes the port by calling `work`, and returns the record that results.
///
/// `changes` has the new entry for each path, or one without a digest for a path that is to go.
/// Each also says what the change `leaves` there: a digest, `()`, or "anything" where there was
/// nothing. They are stored first, so that after a kill the port shows which of them were made.
/// The record is left no more readable than the paths `sources`.
fn change(port, record, changes, sources, work) {
    if changes.is_empty() {
        work.call();
        for path in files(port) { fs::restrict(path, sources); }
        return record;
    }
    for name in global::GIT_FILES.keys() { fs::write(file(port, name), global::GIT_FILES[name]); }
    write(file(port, "pending"), changes, sources + files(port));
    work.call();
    settle(port, record, take(changes))
}

/// The change for a path that the record is to forget.
fn removal(leaves) {
    #{ digest: (), packed: bytes::of(""), leaves: leaves }
}

/// Stores the record with those of the `changes` that were made.
private fn settle(port, record, changes) {
    for name in changes.keys() {
        let entry = changes[name];
        let path = fs::unescaped(name);
        let leaves = entry.remove("leaves");
        let was_made = if leaves == "anything" { fs::status(port.folder.join(path)) != () } else { snapshot::in_port(port, path)?.digest == leaves };
        if !was_made { continue; }
        if entry.digest == () { record.remove(name); } else { record[name] = entry; }
    }
    store(port, record);
    fs::remove(file(port, "pending"));
    record
}

private fn store(port, record) {
    // `pending` is as private as the sources.
    let like = files(port);
    let committed = #{};
    for found in fs::walk(port.folder, #{ skip_names: [".git"], skip_ignored: true }) {
        let name = found.relative.escaped;
        if record.contains(name) { committed[name] = record.remove(name); }
    }
    // That a file was deleted by hand is part of the port, so it is committed, but without the text.
    for name in record.keys() {
        if fs::status(port.folder.join(fs::unescaped(name))) == () { committed[name] = record[name] + #{ packed: bytes::of("") }; }
    }
    // An entry that moves between the two files is in the earlier `local` or the later `record`.
    write(file(port, "local"), read(file(port, "local")) + record, like);
    write(file(port, "record"), take(committed), like);
    write(file(port, "local"), record, like);
}

private fn file(port, name) {
    port.folder.join(global::FOLDER).join(name)
}

private fn files(port) {
    (global::PARTS + ["pending"]).map(|name| file(port, name)).filter(|path| fs::exists(path))
}

private fn write(path, entries, like) {
    if entries.is_empty() { return fs::remove(path); }
    let texts = [];
    for name in entries.keys() {
        let packed = entries[name].remove("packed");
        entries[name].size = packed.len;
        texts.push(packed);
    }
    let index = versions::compress(json::compact(take(entries)));
    fs::write(path, splice::of([`${global::TITLE} ${global::FORMAT} ${index.len}` + "\n", index] + texts), like);
}

private fn read(path) {
    if !fs::exists(path) { return #{}; }
    let data = fs::read(path);
    let offset = (data.find("\n", 0) ?? -1) + 1;
    let title = data.slice(0, offset).text;
    if title.starts_with(global::TITLE) && title.words.get(3) != `${global::FORMAT}` {
        throw error("newer-record", "a later rhoc wrote this record").at(path).help("convert this port with that version");
    }
    try {
        let size = parse_int(title.words[4]);
        let entries = json::parse(versions::decompress(data.slice(offset, size), global::LARGEST_INDEX));
        offset += size;
        for name in entries.keys() {
            if !is_entry(name, entries[name], path.name == "pending") { throw "damaged"; }
            size = entries[name].remove("size");
            entries[name].packed = data.slice(offset, size);
            offset += size;
        }
        return entries;
    } catch {
        throw error("damaged-record", "this record of the port cannot be read").at(path)
            .help("restore it; without it, rhoc cannot tell your edits from its own output");
    }
}

/// Whether the name lies within the port, and the entry is whole. Only a pending one can be a removal.
private fn is_entry(name, entry, is_pending) {
    for part in name.split("/") { if part in ["", ".", ".."] { return false; } }
    type_of(entry.digest) == "string" && type_of(entry.origin) == "string" || is_pending && entry.digest == ()
}
