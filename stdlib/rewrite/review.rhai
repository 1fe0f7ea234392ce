//! Reports on what the rules did.

/// Says which rule made each edit.
fn explain(results) {
    for result in results {
        for edit in result.source.edits {
            let rule = if edit.rule == "" { "the script" } else { "the rule `" + edit.rule + "`" };
            let line = if edit.line == 0 && edit.file.ends_with(".tsv") { row_of(edit) } else { edit.line };
            let place = if line > 0 { `${edit.file}:${line}` } else { edit.file };
            report(note("edit", `${change(edit)}, by ${rule} at ${place}`).at(edit.span));
        }
    }
}

/// A whole table is one rule, so the edit does not know which row made it.
private fn row_of(edit) {
    let table = library::read(edit.file);
    let offset = table.find("\n" + edit.before + "\t", 0);
    if offset == () { 0 } else { note("row", "").at(edit.file, table, offset + 1, 0).line }
}

private fn change(edit) {
    if edit.before == "" { return `${quoted(edit.after)} is added`; }
    if edit.after == "" { return `${quoted(edit.before)} is removed`; }
    `${quoted(edit.before)} becomes ${quoted(edit.after)}`
}

private fn quoted(code) {
    let text = code.words.join(" ");
    "`" + (if text.len > 60 { text.sub_string(0, 57) + "..." } else { text }) + "`"
}

private fn identity(rule) {
    `${rule.file}:${rule.line} ${rule.pattern}`
}

/// Warns of each rule of a team's that has matched nothing.
fn report_unused(set) {
    let rules = set.all.filter(|rule| rule.name.starts_with("team") && rule.pattern != "");
    // One row of a list may be a rule both for includes and for code.
    let settled = #{};
    for rule in rules { if rule.matched { settled[identity(rule)] = true; } }
    for rule in rules {
        if settled.contains(identity(rule)) { continue; }
        settled[identity(rule)] = true;
        let unused = warning("unused-rule", "the rule for `" + rule.pattern + "` matched nothing");
        report(unused.at(rule.file, rule.line).help("check its spelling, or whether a later rule hides it"));
    }
}
