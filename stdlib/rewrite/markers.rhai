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
        let parts = comment.text.split("rhoc:", 2);
        let word = first_word(parts[1]);
        // Further into a comment, this may be prose about rhoc.
        if word != "keep" && parts[0].to_lower() != parts[0].to_upper() { continue; }
        switch word {
            "keep" => calls.protected_line(comment).keep(),
            "off" => off = off ?? comment,
            "on" => if off != () {
                off.to(comment).keep();
                off = ();
            },
            _ => comment.caution("unknown-marker", "this comment protects nothing", "write `rhoc: keep`, `rhoc: off` or `rhoc: on`"),
        }
    }
    if off != () { off.to(source.span).keep(); }
}

private fn first_word(text) {
    let word = "";
    for letter in text.trimmed().to_lower() {
        if (letter < 'a' || letter > 'z') && letter != '-' { break; }
        word += letter;
    }
    word
}

/// The comment's own line or, if it stands alone, that of the next token. A call that the line
/// ends or continues is part of it. `this` gathers the places of those calls.
private fn protected_line(comment) {
    let line = if comment.whole_lines.len > 0 { comment.whole_lines } else { with_calls(comment.after.whole_lines) };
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

/// A line, and the rest of any call that it opens.
private fn with_calls(line) {
    let whole = line;
    let group = line.after.enclosing;
    while group.first == "(" && group.first in line {
        whole = line.to(group);
        group = group.first.enclosing;
    }
    whole
}
