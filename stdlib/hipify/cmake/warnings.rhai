//! The warnings of `rhoc hipify-cmakefile`, in the words of AMD's script of that name.

/// Reports a source's warnings, and returns how many there are. A name counts once on a line.
fn show(source) {
    let count = 0;
    let last = "";
    let renames = ();
    for warning in source.warnings {
        let span = warning.span;
        let number = `${span.line}`;
        let place = number + " " + span.text;
        let finding = warning.finding;
        if place == last || finding.is_allowed { continue; }
        last = place;
        let line = span.first.whole_lines.text.lines[0];
        // Beside a name that stays, the line is shown as it now is.
        if finding.code == "unsupported-name" {
            if renames == () { renames = renames_by_line(source); }
            for edit in renames.get(number) ?? [] { line.replace(edit.before, edit.after); }
        }
        report(finding.worded(` warning: ${source.path}:#${number} : unsupported macro/option : ${line}`));
        count += 1;
    }
    count
}

private fn renames_by_line(source) {
    let lines = #{};
    for edit in source.edits {
        if edit.span.len != 1 || edit.before == "" { continue; }
        let key = `${edit.span.line}`;
        if key in lines { lines[key].push(edit); } else { lines[key] = [edit]; }
    }
    lines
}
