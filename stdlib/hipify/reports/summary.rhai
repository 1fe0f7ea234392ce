//! The last lines of a run on a folder: what changed, what needs a person, and where to start.
import "hipify/reports/ranking" as ranking;
import "hipify/warps/choice" as warp_choice;

// A terminal shows only the folders with the most work, and the commonest names of each code.
const MOST_FOLDERS = 5;
const MOST_NAMES = 3;

/// One sentence on the whole run, given the `entries` of its ranking and how many support files change.
fn headline(results, entries, is_written, added_changes) {
    let changed = 0;
    for result in results { if result.is_changed { changed += 1; } }
    let added = if added_changes > 0 { ` and ${plural(added_changes, "support file")}` } else { "" };
    with_work(`${changed} of ${plural(results.len(), "file")}${added} ${if is_written { "changed" } else { "would change" }}`, entries)
}

private fn with_work(changes, entries) {
    let work = ranking::work(entries);
    if work.is_empty() { return changes + ", and nothing was found that needs a person."; }
    `${changes}. ${need(work)}`
}

private fn need(work) {
    let files = ranking::groups(work, "path").len();
    `A person is needed at ${plural(ranking::places(work), "place")} in ${plural(files, "file")}.`
}

/// What a later run did to a `port`.
private fn update(port) {
    let parts = [];
    if port.written > 0 { parts.push(`wrote ${plural(port.written, "file")}`); }
    if port.merged > 0 { parts.push(`merged your edits in ${plural(port.merged, "file")}`); }
    if port.removed > 0 { parts.push(`removed ${plural(port.removed, "file")}`); }
    if parts.is_empty() { "The port was up to date" } else { "The update " + parts.join(", ") }
}

/// Prints the summary of a `run` on a `project`, which had these `options`.
fn show(run, is_written, project, options) {
    let port = run.port;
    let clashes = port?.clashes ?? 0;
    let entries = ranking::entries(run.results, fs::path(""));
    let lines = warp_choice::describe(project, options);
    let edited = port?.get("edited_findings") ?? 0;
    if edited > 0 { lines.push(`This leaves out ${plural(edited, "finding")} on lines that you have edited in the port.`); }
    let allowed = ranking::allowed(run.results);
    if allowed > 0 { lines.push(`This leaves out ${plural(allowed, "finding")} that you have silenced with --allow.`); }
    let work = ranking::work(entries);
    if port == () || port.is_new {
        lines.push(headline(run.results, entries, is_written, run.added_changes));
    } else if clashes == 0 {
        lines.push(with_work(update(port), entries));
    } else if !work.is_empty() {
        lines.push(need(work));
    }
    if !work.is_empty() { lines += by_cause(work) + by_folder(work) + [where_to_start(work), "`rhoc doc CODE` explains a finding, with an example."]; }
    if clashes > 0 { lines.push(`The port clashes with upstream in ${plural(clashes, "file")}. The rest is up to date.`); }
    console::message(lines.map(|line| line.printable()).join("\n"));
}

private fn by_cause(work) {
    let lines = [];
    for kind in ranking::KINDS {
        let codes = ranking::groups(ranking::of_kind(work, kind.name), "code");
        if !codes.is_empty() { lines.push(kind.title + ":"); }
        for code in codes { lines.push(`${code.count.format(">6")}  ${code.name}${subjects(code.entries)}`); }
    }
    lines
}

/// The names that the entries are about. One edit often settles all the places of a name.
private fn subjects(entries) {
    let names = ranking::groups(entries, "subject").map(|group| group.name).filter(|name| name != "");
    if names.is_empty() { return ""; }
    let more = names.len() - global::MOST_NAMES;
    ": " + names.extract(0, global::MOST_NAMES).join(", ") + if more > 0 { ` and ${more} more` } else { "" }
}

private fn by_folder(work) {
    let folders = ranking::groups(work, "folder");
    if folders.len() < 2 { return []; }
    let lines = ["By folder:"];
    for folder in folders.extract(0, global::MOST_FOLDERS) {
        let remark = if folder.stops == 0 { "" } else { ` (${folder.stops} ${if folder.stops == 1 { "stops" } else { "stop" }} the build)` };
        lines.push(`${folder.count.format(">6")}  ${folder.name}${remark}`);
    }
    let rest = folders.extract(global::MOST_FOLDERS);
    let places = rest.reduce(|sum, folder| sum + folder.count, 0);
    if places > 0 { lines.push(`${places.format(">6")}  in ${plural(rest.len(), "other folder")}`); }
    lines
}

private fn where_to_start(work) {
    let file = ranking::groups(work, "path")[0];
    `Start with ${file.name}, which has ${file.count}.`
}

private fn plural(count, noun) {
    `${count} ${noun}${if count == 1 { "" } else { "s" }}`
}
