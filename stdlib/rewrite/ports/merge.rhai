//! What becomes of one path, given what rhoc wrote there, what is there now and what upstream has.
//!
//! The answer is a map with an `action`, and perhaps a `clash` to report:
//!   "take":    upstream's version is written;
//!   "merge":   `text` is written;
//!   "keep":    the port's version stays;
//!   "wait":    it stays, and upstream's change is left for a later run;
//!   "deleted": it was deleted by hand, and stays so;
//!   "refuse":  it is someone else's file;
//!   "stop":    the run cannot go on, and the clash is its error.
import "rewrite/ports/snapshot" as snapshot;

const OURS = "port";
const THEIRS = "upstream";

/// `before` is the record's entry and `found` the port's contents; either may be `()`. With
/// `is_forced`, a file that rhoc did not write is replaced.
fn decide(path, before, found, upstream, is_forced) {
    if found?.digest == upstream.digest { return #{ action: "keep" }; }
    if before == () { return #{ action: if found == () || is_forced { "take" } else { "refuse" } }; }
    if found?.digest == before.digest { return #{ action: "take" }; }
    let is_changed = upstream.digest != before.digest;
    if found == () {
        if !is_changed { return #{ action: "deleted" }; }
        let clash = clash("this file was deleted from the port, and upstream has changed it, so it is back");
        return #{ action: "take", clash: clash.at(path).help("delete it again if the port still does not need it") };
    }
    if found.kind == "file" && upstream.kind == "folder" && is_changed {
        let problem = error("in-the-way", "upstream has made this file a folder, but it has edits of yours, so nothing was updated");
        return #{ action: "stop", clash: problem.at(path).help("move it elsewhere, and run again") };
    }
    let marker = open_marker(found);
    if marker != () {
        return #{ action: "wait", clash: marked("this clash from an earlier run is still open", path, found.bytes, marker) };
    }
    if is_changed { merge(path, before, found, upstream) } else { #{ action: "keep" } }
}

private fn merge(path, before, found, upstream) {
    let base = snapshot::unpacked(before);
    if base == () || !snapshot::is_text(found) || !snapshot::is_text(upstream) {
        let clash = clash("the port and upstream have both changed this, and it has no lines to merge, so the port's version stays");
        return #{ action: "keep", clash: clash.at(path).help("to take upstream's, delete it and run again with `--force`") };
    }
    let merged = versions::merge(base, found.bytes, upstream.bytes, global::OURS, global::THEIRS);
    let step = #{ action: "merge", text: merged.text };
    let count = merged.clashes.len();
    if count > 0 {
        let places = if count > 1 { `here, and in ${count - 1} more place(s) in this file` } else { "here" };
        step.clash = marked(`the port and upstream have both changed the lines ${places}`, path, merged.text, merged.clashes[0]);
    }
    step
}

/// Where a clash that nobody has resolved starts, or `()`.
private fn open_marker(found) {
    if found.kind != "file" { return; }
    let offset = found.bytes.find(`<<<<<<< ${global::OURS}`, 0);
    if offset != () && found.bytes.find(`>>>>>>> ${global::THEIRS}`, offset) != () { offset }
}

private fn marked(message, path, text, offset) {
    clash(message).at(path, text, offset, 7).help("edit the lines from `<<<<<<<` to `>>>>>>>`, and delete the markers")
}

fn clash(message) {
    warning("clash", message)
}
