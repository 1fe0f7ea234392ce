//! The last lines of a run on a folder: what changed, what needs a person, and where to start.
import "hipify/warps/choice" as warp_choice;

/// The warnings' places, counted by `codes` and by `files`, largest `count` first.
fn tally(results) {
    let by_code = #{};
    let files = [];
    for result in results {
        let places = 0;
        for finding in result.findings {
            if finding.severity != "warning" || finding.is_allowed { continue; }
            if !by_code.contains(finding.code) { by_code[finding.code] = #{ code: finding.code, count: 0, is_caution: false }; }
            by_code[finding.code].count += finding.count;
            by_code[finding.code].is_caution |= finding.is_caution;
            places += finding.count;
        }
        if places > 0 { files.push(#{ path: `${result.path}`, count: places }); }
    }
    let codes = by_code.values();
    codes.sort(|a, b| b.count - a.count);
    files.sort(|a, b| b.count - a.count);
    #{ codes: codes, files: files }
}

/// One sentence on the whole run.
fn headline(results, tally, is_written) {
    let changed = results.filter(|result| result.is_changed).len();
    let places = tally.files.reduce(|sum, file| sum + file.count, 0);
    let changes = `${changed} of ${plural(results.len(), "file")} ${if is_written { "changed" } else { "would change" }}`;
    if places == 0 { return changes + ", and nothing was found that needs a person."; }
    `${changes}. A person is needed at ${plural(places, "place")} in ${plural(tally.files.len(), "file")}.`
}

/// Prints the summary of a `run` on a `project`, which had these `options`.
fn show(run, is_written, project, options) {
    let results = run.results;
    if run.clashes > 0 { return console::message(`The port clashes with upstream in ${plural(run.clashes, "file")}. The rest is up to date.`); }
    let tally = tally(results);
    let lines = warp_choice::describe(project, options) + [headline(results, tally, is_written)];
    for row in tally.codes {
        lines.push(`${row.count.format(">6")}  ${row.code}${if row.is_caution { " (may compile and be wrong)" } else { "" }}`);
    }
    if !tally.files.is_empty() { lines.push(`Start with ${tally.files[0].path.printable()}, which has ${tally.files[0].count}.`); }
    console::message(lines.join("\n"));
}

private fn plural(count, noun) {
    `${count} ${noun}${if count == 1 { "" } else { "s" }}`
}
