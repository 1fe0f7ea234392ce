//! The warnings and statistics of `rhoc hipify-cmakefile`, in the words of AMD's script of that name.

/// Reports a source's warnings, and returns how many there are. A name counts once on a line.
fn show_warnings(source) {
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

/// A source's statistics: its replacements by kind, its `warnings` and its `lines`.
fn count(source, warnings) {
    let counts = #{ macros: 0, includes: 0, options: 0, others: 0, warnings: warnings, lines: source.line_count };
    for edit in source.edits {
        if edit.before != "" && edit.after != "" { counts[kind(edit)] += 1; }
    }
    counts
}

/// Prints one file's statistics, if it has any.
fn show_counts(path, counts) {
    if total(counts) + counts.warnings == 0 { return; }
    let name = path.to_string().printable();
    console::message(`info: converted ${summary(counts)} in '${name}'`);
    console::message(`You may need to hand-edit '${name}' to add steps to build correctly on HCC path`);
}

/// Prints the sum of several files' statistics.
fn show_total(all) {
    let sum = #{ macros: 0, includes: 0, options: 0, others: 0, warnings: 0, lines: 0 };
    for counts in all {
        for key in sum.keys() { sum[key] += counts[key]; }
    }
    console::message("\ninfo: TOTAL-converted " + summary(sum));
}

private fn kind(edit) {
    if edit.span.kind == "command" { return "macros"; }
    if edit.span.command_name == "find_package" { return "includes"; }
    let is_option = edit.rule == "flags" || "_FLAGS" in edit.before
        || edit.before in ["CUDA_HOST_COMPILATION_CPP", "CUDA_SOURCE_PROPERTY_FORMAT", "CUDA_VERBOSE_BUILD"];
    if is_option { "options" } else { "others" }
}

private fn total(counts) {
    counts.macros + counts.includes + counts.options + counts.others
}

private fn summary(counts) {
    let kinds = `macro:${counts.macros} include:${counts.includes} option:${counts.options} other:${counts.others}`;
    `${total(counts)} CUDA->HIP refs( ${kinds} ) warn:${counts.warnings} LOC:${counts.lines}`
}
