//! Comments that protect code from every rule: `rhoc: keep` for a line, and `rhoc: off` up to
//! `rhoc: on` for a region.

/// A rule set that has no rules yet, and heeds these comments.
fn rules() {
    let set = rewrite::rules();
    set.finish(|source| protect(source));
    set
}

/// Undoes the edits and findings in the protected parts of a source.
fn protect(source) {
    let off = ();
    let calls = #{};
    for comment in source.comments_with("rhoc:") {
        switch command(comment) {
            "keep" => calls.protected_line(comment).keep(),
            "off" => off = off ?? comment,
            "on" if off != () => {
                off.to(comment).keep();
                off = ();
            }
        }
    }
    if off != () { off.to(source.span).keep(); }
}

/// The word after `rhoc:`, without any punctuation that follows it.
private fn command(comment) {
    let word = "";
    for letter in comment.text.split("rhoc:")[1].trimmed().to_lower() {
        if letter < 'a' || letter > 'z' { break; }
        word += letter;
    }
    word
}

/// The comment's own line or, if it stands alone, the line of the next token. A call that the line
/// ends or continues is part of it. `this` gathers the places of those calls.
private fn protected_line(comment) {
    let line = if comment.whole_lines.len > 0 { comment.whole_lines } else { comment.after.whole_lines };
    let start = if line.first == ")" { line.first.previous } else { line.first };
    let whole = line;
    while start.enclosing.first == "(" {
        start = start.enclosing.first;
        whole = start.previous.to(line);
        // An earlier comment in this call has protected what lies further out.
        let place = `${start.offset}`;
        if this.contains(place) { break; }
        this[place] = true;
    }
    whole
}
