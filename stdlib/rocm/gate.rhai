//! What the checks share: none passes over what it could not judge, and programs hear why one failed.

/// A warning about something left unchecked as an error, unless the user accepts it with --allow.
fn unchecked(finding) {
    if finding.is_allowed { return finding; }
    let remedy = `${if finding.help != () { `${finding.help}; or ` }}pass over it with --allow ${finding.code}`;
    error(finding.code, finding.message).help(remedy).at(finding.path)
}

/// The `rows` for which all `conditions` hold.
fn matching(rows, conditions) {
    for condition in conditions { rows = rows.filter(condition); }
    rows
}

/// Reports an error for each file with a row that might meet the `conditions` if its empty cells
/// were known. `figures` are the columns in which an empty cell means "unknown".
fn report_undecided(rows, conditions, figures) {
    for condition in conditions {
        // Its author has said what an empty cell means.
        if "??" in condition || "null" in condition { continue; }
        for column in table::columns_in(condition) {
            if column !in figures { continue; }
            let open = rows.filter(column, [()]);
            let guesses = [matching(open.with_column(column, 0), conditions), matching(open.with_column(column, 1 << 32), conditions)];
            for row in table::concat(guesses).group("file", "first(target) as target") {
                let finding = warning("unknown-figure", `${column} is not known for some kernels for ${row.target}`)
                    .help(`say what to assume, as in ``(${column} ?? 0)``, or choose GPUs with --target`);
                report(unchecked(finding.at(row.file)));
            }
        }
    }
}

/// Reports each of the `rows` that fail a check at its `file`, in the words that `explain(row)`
/// gives. People get the table alone.
fn report_failures(rows, code, explain) {
    if console::is_for_people() { return; }
    for row in rows { report(warning(code, explain.call(row)).at(row.file)); }
}
