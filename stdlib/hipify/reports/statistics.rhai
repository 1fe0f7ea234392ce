//! What was converted, in the words of hipify-perl or hipify-clang.

// hipify-clang's name for each table of names.
const APIS = #{
    driver: "CUDA Driver API", runtime: "CUDA RT API", device: "CUDA RT API", complex: "cuComplex API",
    blas: "cuBLAS API", rand: "cuRAND API", dnn: "cuDNN API", fft: "cuFFT API", sparse: "cuSPARSE API",
    solver: "cuSOLVER API", cub: "CUB API", rtc: "RTC API", tensor: "TENSOR API",
};

/// Prints the statistics of each source, and of all together if there are several.
fn show(results, dialect) {
    for counts in count_all(results) {
        let is_empty = counts.pairs.is_empty() && counts.warnings == 0;
        if dialect == "perl" && is_empty { continue; }
        let lines = [];
        for section in if dialect == "perl" { perl_sections(counts) } else { clang_sections(counts) } {
            lines.push(`[HIPIFY] info: ${section.title}:`);
            for row in section.rows { lines.push(`  ${row[0]}: ${row[1]}`); }
        }
        console::message("\n" + lines.map(|line| line.printable()).join("\n"));
    }
}

/// The statistics as hipify-clang's CSV, which has semicolons between its cells.
fn csv(results) {
    let lines = [];
    for counts in count_all(results) {
        for section in clang_sections(counts) {
            lines += ["", section.header ?? cell(section.title + ":")];
            for row in section.rows { lines.push(`${cell(row[0])};${row[1]}`); }
        }
    }
    lines.join("\n") + "\n"
}

/// Text that a spreadsheet takes as one cell, and never as a formula.
private fn cell(text) {
    let text = if text[0] in "=+-@" { "'" + text.printable() } else { text.printable() };
    if ";" in text || "," in text || `"` in text { `"${text.replaced(`"`, `""`)}"` } else { text }
}

private fn perl_sections(counts) {
    let totals = [
        ["CONVERTED refs count", sum(counts.pairs)],
        ["TOTAL lines of code", counts.lines],
        ["WARNINGS", counts.warnings],
    ];
    [
        #{ title: `file '${counts.path}' statistics`, rows: totals },
        #{ title: "CONVERTED refs by names", rows: rows(counts.pairs) },
    ]
}

private fn clang_sections(counts) {
    let converted = sum(counts.names);
    let unconverted = sum(counts.unsupported);
    let totals = [
        ["CONVERTED refs count", converted],
        ["UNCONVERTED refs count", unconverted],
        ["CONVERSION %", percent(converted, converted + unconverted)],
        ["REPLACED bytes", counts.changed_bytes],
        ["TOTAL bytes", counts.bytes],
        ["CHANGED lines of code", counts.changed_lines],
        ["TOTAL lines of code", counts.lines],
        ["CODE CHANGED (in bytes) %", percent(counts.changed_bytes, counts.bytes)],
        ["CODE CHANGED (in lines) %", percent(counts.changed_lines, counts.lines)],
    ];
    let files = if counts.files > 1 { [["CONVERTED files", counts.changed_files], ["PROCESSED files", counts.files]] };
    let sections = [
        #{ title: `file '${counts.path}' statistics`, header: (), rows: totals },
        #{ title: "CONVERTED refs by API", header: "CUDA API;Count", rows: rows(counts.apis) },
        #{ title: "CONVERTED refs by names", header: "CUDA ref name;Count", rows: rows(counts.names) },
        #{ title: "UNCONVERTED refs by names", header: "CUDA ref name;Count", rows: rows(counts.unsupported) },
        #{ title: "TOTAL statistics", header: (), rows: files ?? [] },
    ];
    sections.filter(|section| !section.rows.is_empty())
}

private fn count_all(results) {
    let all = results.map(|result| count(result));
    if all.len() < 2 { return all; }
    let total = all[0];
    for counts in all.extract(1) {
        for key in counts.keys() {
            if type_of(counts[key]) != "map" { total[key] += counts[key]; continue; }
            for name in counts[key].keys() { total[key].add(name, counts[key][name]); }
        }
    }
    total.path = "GLOBAL";
    all + [total]
}

private fn count(result) {
    let source = result.source;
    let counts = #{
        path: `${result.path}`, files: 1, changed_files: if result.is_changed { 1 } else { 0 },
        bytes: source.bytes.len, changed_bytes: 0, lines: source.line_count, changed_lines: 0, warnings: 0,
        pairs: #{}, names: #{}, apis: #{}, unsupported: #{},
    };
    let apis = global::APIS;
    let last_line = 0;
    for edit in source.edits {
        counts.changed_bytes += edit.before.bytes;
        if edit.span.line != last_line { counts.changed_lines += 1; }
        last_line = edit.span.line;
        let pair = pair(edit);
        if pair == () { continue; }
        counts.pairs.add(pair.join(" => "), 1);
        counts.names.add(pair[0], 1);
        let api = apis.get(edit.file.stem);
        if api != () { counts.apis.add(api, 1); }
    }
    for finding in result.findings {
        if finding.severity == "warning" && !finding.is_allowed { counts.warnings += finding.count; }
        if finding.code.starts_with("unsupported-") { counts.unsupported.add(finding.message.split("`").get(1) ?? finding.code, finding.count); }
    }
    counts
}

/// The old and new name of an edit that counts as a converted reference, or `()`.
private fn pair(edit) {
    switch edit.rule {
        "launches" if edit.span.len > 3 => ["cudaLaunchKernel", "hipLaunchKernelGGL"],
        "shared-memory" => ["cudaSharedIncompleteArrayVar", "HIP_DYNAMIC_SHARED"],
        _ => if edit.span.len == 1 && edit.before != "" && `(${edit.before})` !in edit.after { [edit.before.trimmed(), edit.after] },
    }
}

/// Adds to the count of `name` in the map `this`.
private fn add(name, count) {
    this[name] = (this.get(name) ?? 0) + count;
}

private fn rows(counts) {
    counts.keys().zip(counts.values(), |name, count| [name, count])
}

private fn sum(counts) {
    counts.values().reduce(|sum, count| sum + count, 0)
}

private fn percent(part, whole) {
    let tenths = if whole == 0 { 0 } else { (part * 1000 + whole / 2) / whole };
    `${tenths / 10}.${tenths % 10}`
}
