//! The statistics of `rhoc hipify-cmakefile`, in the words of AMD's script of that name.

/// A source's statistics: its replacements by kind, its `warnings` and its `lines`.
fn count(source, warnings) {
    let counts = #{ macros: 0, includes: 0, options: 0, others: 0, warnings: warnings, lines: source.line_count };
    for edit in source.edits {
        if edit.before != "" && edit.after != "" { counts[kind(edit)] += 1; }
    }
    counts
}

/// Prints one file's statistics, if it has any.
fn show(path, counts) {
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
