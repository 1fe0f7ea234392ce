//! Counter lists as people write them: any separators, comments, and rocprof's input files.
//!
//! A source is a `text` and the `path` that it came from, or `()`.

// Several times what the largest chip has, at every instance.
const MAX_COUNTERS = 20000;
const MAX_BYTES = 1 << 20;
// The lines of a rocprof input file that choose what to profile, and so name no counter.
const FILTERS = ["gpu", "range", "kernel", "kernels"];

/// The words of a source that name counters.
fn words(source) {
    if "\x00" in source.text {
        throw error("not-text", "this is not a counter list: it holds zero bytes").at(source.path)
            .help("save it as UTF-8 text");
    }
    if source.text.bytes > global::MAX_BYTES { throw error("too-many-counters", "a list may have 1 MiB").at(source.path); }
    let words = [];
    let groups = 0;
    for line in lines_of(source) {
        words += listed(line).words;
        if key(line) == "pmc" { groups += 1; }
    }
    if groups > 1 {
        report(note("merged-passes", `the ${groups} pmc lines are laid out as one list`)
            .help("rocprof collects each line in a pass of its own: for one pass's layout, give only its line"));
    }
    words
}

/// Ends the run if a list has more counters than the limit.
fn check_size(count) {
    if count > global::MAX_COUNTERS {
        report(error("too-many-counters", `a list may have ${global::MAX_COUNTERS} counters`));
        exit(2);
    }
}

/// The diagnostic, placed at the first use of `word` in a file.
fn located(diagnostic, word, sources) {
    for source in sources.filter(|source| source.path != ()) {
        let offset = 0;
        for line in lines_of(source) {
            let column = if word in line { ` ${listed(line)} `.index_of(` ${word} `) } else { -1 };
            if column >= 0 {
                return diagnostic.at(source.path, source.text, offset + line.sub_string(0, column).bytes, word.bytes);
            }
            offset += line.bytes + 1;
        }
    }
    diagnostic
}

/// Each separator becomes a space, so that no word moves.
private fn lines_of(source) {
    let text = source.text.replaced("//", "##");
    for separator in [",", ";", "\"", "'", "\t"] { text.replace(separator, " "); }
    text.split("\n")
}

/// The part of a line that lists counters, at its place in the line.
private fn listed(line) {
    let line = line.split("#")[0];
    let key = key(line);
    if key in global::FILTERS { return ""; }
    if key != "pmc" { return line; }
    let start = line.index_of(":") + 1;
    line.sub_string(start).format(`>${line.len}`)
}

private fn key(line) {
    if ":" in line { line.split(":")[0].trimmed().to_lower() }
}
