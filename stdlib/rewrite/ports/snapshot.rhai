//! What a path holds, in a form that can be compared: a map with a `kind` and a `digest`, and the
//! `bytes` of a file.

// A larger file that is only copied is data, and is not worth storing twice.
const LARGEST_COPIED_TEXT = 4 << 20;
const LARGEST_TEXT = 1 << 31;

/// What upstream has for a job, given its converted `text`, its link's target, or `()` for a copy.
fn of_job(job, text) {
    switch job.kind {
        "folder" => #{ kind: "folder", digest: "folder" },
        "link" => of_link(text),
        "special" => throw warning("not-copied", "this is a pipe, a socket or a device, so it is not copied").at(job.path),
        _ => of_file(text ?? fs::read(job.path)),
    }
}

private fn of_file(bytes) {
    #{ kind: "file", digest: versions::digest(bytes), bytes: bytes }
}

private fn of_link(target) {
    #{ kind: "link", digest: "link " + versions::digest(target.escaped) }
}

/// What the `port` holds at the path `relative`, or `()`. What lies beyond a link is not in it.
fn in_port(port, relative) {
    let path = port.folder.join(relative);
    let status = fs::status(path);
    if status == () || fs::resolve(path.parent) != port.real.join(relative.parent) { return; }
    switch status.kind {
        "file" => of_file(fs::read(path)),
        "link" => of_link(status.target),
        _ => #{ kind: status.kind, digest: status.kind },
    }
}

/// Whether lines can be merged in these contents. Like git, this looks for a zero near the start.
fn is_text(contents) {
    contents.kind == "file" && contents.bytes.slice(0, min(contents.bytes.len, 8000)).find("\x00", 0) == ()
}

/// The contents as the record stores them: compressed, or empty if they will never be merged.
fn packed(contents, is_copy) {
    let is_stored = is_text(contents) && !(is_copy && contents.bytes.len > global::LARGEST_COPIED_TEXT);
    if is_stored { versions::compress(contents.bytes) } else { bytes::of("") }
}

/// The text that an entry of the record stores, or `()`.
fn unpacked(entry) {
    if entry.packed.len == 0 { return; }
    let text = versions::decompress(entry.packed, global::LARGEST_TEXT);
    if versions::digest(text) != entry.digest { throw error("damaged-record", "the port's record of this file is damaged"); }
    text
}
