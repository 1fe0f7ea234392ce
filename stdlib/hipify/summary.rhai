//! The last lines of a run on a folder: what changed, what needs a person, and where to start.

// Code with one of these findings may compile and still compute the wrong thing.
const SILENT = ["warp-lane", "warp-size", "warp-ballot", "cuda-arch", "cuda-version", "dynamic-symbol", "dynamic-library", "own-definition"];

/// The warnings' places, counted by `codes` and by `files`, each as `[name, count]`, largest first.
fn tally(results) {
    let codes = #{};
    let files = [];
    for result in results {
        let places = 0;
        for finding in result.findings {
            if finding.severity != "warning" || finding.is_allowed { continue; }
            codes[finding.code] = (codes.get(finding.code) ?? 0) + finding.count;
            places += finding.count;
        }
        if places > 0 { files.push([`${result.path}`, places]); }
    }
    let by_code = [];
    for code in codes.keys() { by_code.push([code, codes[code]]); }
    by_code.sort(|a, b| b[1] - a[1]);
    files.sort(|a, b| b[1] - a[1]);
    #{ codes: by_code, files: files }
}

/// Whether code with this finding may compile and be wrong.
fn is_silent(code) {
    code in global::SILENT
}

/// One sentence on the whole run.
fn headline(results, tally, is_written) {
    let changed = 0;
    for result in results { if result.is_changed { changed += 1; } }
    let places = tally.files.reduce(|sum, file| sum + file[1], 0);
    let changes = `${changed} of ${plural(results.len(), "file")} ${if is_written { "changed" } else { "would change" }}`;
    if places == 0 { return changes + ", and nothing was found that needs a person."; }
    `${changes}. A person is needed at ${plural(places, "place")} in ${plural(tally.files.len(), "file")}.`
}

/// Prints the summary of a `run`.
fn show(run, is_written) {
    let results = run.results;
    if run.clashes > 0 { return console::message(`The port clashes with upstream in ${plural(run.clashes, "file")}. The rest is up to date.`); }
    let tally = tally(results);
    let lines = [headline(results, tally, is_written)];
    for row in tally.codes {
        let count = `${row[1]}`;
        while count.len < 6 { count = " " + count; }
        lines.push(`${count}  ${row[0]}${if is_silent(row[0]) { " (may compile and be wrong)" } else { "" }}`);
    }
    if !tally.files.is_empty() { lines.push(`Start with ${tally.files[0][0].printable()}, which has ${tally.files[0][1]}.`); }
    console::message(lines.join("\n"));
}

private fn plural(count, noun) {
    `${count} ${noun}${if count == 1 { "" } else { "s" }}`
}
