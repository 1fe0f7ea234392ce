//! The warnings of `rhoc hipify-cmakefile`, in the words of AMD's script of that name.

/// Reports a source's warnings, and returns how many there are. A name counts once on a line.
fn show(source) {
    let seen = #{};
    let line = #{ number: 0 };
    let renames = ();
    for warning in source.warnings {
        let span = warning.span;
        let finding = warning.finding;
        let place = `${span.line} ${span.text}`;
        if place in seen || finding.is_allowed { continue; }
        seen[place] = true;
        // Each warning repeats its line, so a very long one is cut.
        if line.number != span.line { line = #{ number: span.line, text: span.first.whole_lines.text.lines[0].sub_string(0, 1000) }; }
        let text = line.text;
        // Beside a name that stays, the line is shown as it now is.
        if finding.code == "unsupported-name" {
            if renames == () { renames = renames_by_line(source); }
            for edit in renames.get(`${line.number}`) ?? [] { text.replace(edit.before, edit.after); }
        }
        report(finding.worded(` warning: ${source.path}:#${line.number} : unsupported macro/option : ${text}`));
    }
    seen.len()
}

/// The first few edits of single tokens on each line.
private fn renames_by_line(source) {
    let lines = #{};
    for edit in source.edits {
        if edit.span.len != 1 || edit.before == "" { continue; }
        let key = `${edit.span.line}`;
        if !lines.contains(key) { lines[key] = []; }
        if lines[key].len < 20 { lines[key].push(edit); }
    }
    lines
}
