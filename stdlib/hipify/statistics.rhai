//! `--print-stats`, in hipify-perl's words.

/// Prints the statistics of each source that has any, and of all together if there are several.
fn show(results) {
    let total = #{ names: #{}, lines: 0, warnings: 0 };
    for result in results {
        let counts = count(result);
        if !counts.names.is_empty() || counts.warnings > 0 { show_one(result.path, counts); }
        total.lines += counts.lines;
        total.warnings += counts.warnings;
        for name in counts.names.keys() { total.names[name] = (total.names.get(name) ?? 0) + counts.names[name]; }
    }
    if results.len() > 1 { show_one("GLOBAL", total); }
}

private fn count(result) {
    let names = #{};
    for edit in result.source.edits {
        let name = switch edit.rule {
            "launches" if edit.span.len > 3 => "<<<>>> => hipLaunchKernelGGL",
            "shared-memory" => "extern __shared__ => HIP_DYNAMIC_SHARED",
            _ => if edit.span.len == 1 && edit.before != "" { `${edit.before} => ${edit.after}` },
        };
        if name != () { names[name] = (names.get(name) ?? 0) + 1; }
    }
    let warnings = 0;
    for finding in result.findings { if !finding.is_allowed { warnings += finding.count; } }
    #{ names: names, lines: result.source.line_count, warnings: warnings }
}

private fn show_one(path, counts) {
    let lines = [
        "",
        `[HIPIFY] info: file '${path}' statistics:`,
        `  CONVERTED refs count: ${counts.names.values().reduce(|sum, count| sum + count, 0)}`,
        `  TOTAL lines of code: ${counts.lines}`,
        `  WARNINGS: ${counts.warnings}`,
        "[HIPIFY] info: CONVERTED refs by names:",
    ];
    for name in counts.names.keys() { lines.push(`  ${name}: ${counts.names[name]}`); }
    console::message(lines.map(|line| line.printable()).join("\n"));
}
