//! Findings describe upstream's text, so those on a line that the port has edited no longer hold.

/// Undoes the warnings of `source` whose converted lines are not in the port's file at `path`, and
/// returns how many places that is. The port must be up to date, or upstream's new lines would count too.
fn silence(source, path) {
    let warnings = source.warnings;
    if warnings.is_empty() || fs::status(path)?.kind != "file" { return 0; }
    let ported = without_spaces(fs::read(path));
    let count = 0;
    for warning in warnings {
        let lines = warning.span.whole_lines;
        if warning.finding.is_allowed || ported.contains(without_spaces(lines.rewritten())) { continue; }
        lines.silence();
        count += 1;
    }
    count
}

/// Formatting a line mends nothing.
private fn without_spaces(bytes) {
    bytes.text.replaced(text::regex(`(?-u:\s)+`), "")
}
