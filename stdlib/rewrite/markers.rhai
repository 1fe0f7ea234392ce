//! Comments that protect code from every rule: `rhoc: keep` for a line, and `rhoc: off` up to
//! `rhoc: on` for a region.

/// Undoes the edits and findings in the protected parts of a source.
fn protect(source) {
    let off = ();
    for comment in source.comments_with("rhoc:") {
        switch command(comment) {
            "keep" => protected_line(comment).keep(),
            "off" => off = off ?? comment,
            "on" if off != () => {
                off.to(comment).keep();
                off = ();
            }
        }
    }
    if off != () { off.to(source.span).keep(); }
}

/// The word after `rhoc:`.
private fn command(comment) {
    let words = comment.text.split("rhoc:")[1].replaced("*/", " ").to_lower().words;
    words.get(0)
}

/// The comment's own line or, if it stands alone, the line of the next token.
private fn protected_line(comment) {
    let line = comment.whole_lines;
    if line.len > 0 { line } else { comment.after.whole_lines }
}
