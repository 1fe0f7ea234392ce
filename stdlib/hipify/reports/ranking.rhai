//! A run's findings, sorted into three kinds and put in the order of the work.

// Each kind has the name of the function that makes such a finding.
export const KINDS = [
    #{ name: "warn", title: "Stops the build" },
    #{ name: "caution", title: "May compute the wrong thing" },
    #{ name: "note", title: "For information" },
];

/// An entry for each finding that is not silenced. Its `path` and `folder` are those within `root`,
/// its `file` is the index of its result, and its `subject` is the name that its message quotes first.
fn entries(results, root) {
    let entries = [];
    for (result, index) in results {
        if result.findings.is_empty() { continue; }
        let path = result.path.relative_to(root) ?? result.path;
        let folder = `${path.parent}`;
        for finding in result.findings {
            if finding.is_allowed { continue; }
            entries.push(#{
                finding: finding, kind: kind_of(finding), code: finding.code, subject: finding.message.split("`").get(1) ?? "",
                file: index, path: `${path}`, folder: if folder == "" { "." } else { folder },
            });
        }
    }
    entries
}

/// How many places would need a person, had `--allow` not silenced their findings.
fn allowed(results) {
    let sum = 0;
    for result in results {
        for finding in result.findings { if finding.is_allowed && finding.severity != "note" { sum += finding.count; } }
    }
    sum
}

private fn kind_of(finding) {
    if finding.severity == "note" { "note" } else if finding.is_caution { "caution" } else { "warn" }
}

/// The entries of one of the `KINDS`.
fn of_kind(entries, kind) {
    entries.filter(|entry| entry.kind == kind)
}

/// The entries that need a person.
fn work(entries) {
    entries.filter(|entry| entry.kind != "note")
}

/// How many places the entries are about.
fn places(entries) {
    let sum = 0;
    for entry in entries { sum += entry.finding.count; }
    sum
}

/// The entries, gathered by their `field`. Each group has its `name`, its `entries`, their `count` of
/// places, and how many of those are `stops` of the build. Those with the most stops come first.
fn groups(entries, field) {
    let by_name = #{};
    for entry in entries {
        let name = entry[field];
        if !by_name.contains(name) { by_name[name] = #{ name: name, entries: [], count: 0, stops: 0 }; }
        by_name[name].entries.push(entry);
        by_name[name].count += entry.finding.count;
        if entry.kind == "warn" { by_name[name].stops += entry.finding.count; }
    }
    // A comparison copies what it compares, so the entries stay out of the sort.
    let order = by_name.values().map(|group| [group.stops, group.count, group.name]);
    order.sort(|a, b| if a[0] != b[0] { b[0] - a[0] } else { b[1] - a[1] });
    let groups = [];
    for row in order { groups.push(by_name.remove(row[2])); }
    groups
}
