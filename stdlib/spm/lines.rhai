//! The lines of a counter list that has comments, or that is one of rocprof's input files.

// The lines of a rocprof input file that choose what to profile, and so name no counter.
const FILTERS = ["gpu", "range", "kernel", "kernels"];

/// The words that name counters in a `text` from `list::spaced`.
fn words(text) {
    let words = [];
    let groups = 0;
    for line in text.split("\n") {
        words += listed(line).words;
        if ":" in line && key(line) == "pmc" { groups += 1; }
    }
    if groups > 1 {
        report(note("merged-passes", `the ${groups} pmc lines are laid out as one list`)
            .help("rocprof collects each line in a pass of its own: for one pass's layout, give only its line"));
    }
    words
}

/// The part of a line that lists counters, at its place in the line.
fn listed(line) {
    if "#" in line { line = line.split("#")[0]; }
    if ":" !in line { return line; }
    let key = key(line);
    if key in global::FILTERS { return ""; }
    if key != "pmc" { return line; }
    let start = line.index_of(":") + 1;
    let margin = "";
    margin.pad(start, " ");
    margin + line.sub_string(start)
}

private fn key(line) {
    line.split(":")[0].trimmed().to_lower()
}
