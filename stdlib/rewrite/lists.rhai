//! Rules files that are lists of old and new: TSV, CSV, and hipify_torch's `custom_map` JSON.
import "rewrite/lists/meaning" as meaning;
import "rewrite/lists/titles" as titles;

/// Adds each pair in the file to a set.
fn add(set, file) {
    let text = fs::read_text(file);
    let rows = if text.trimmed().starts_with("{") { custom_map(file, text) } else { table(set, file, text) };
    if rows.is_empty() { throw error("bad-rule", "this file defines no rules").at(file); }
    let line = 0;
    try {
        for row in rows {
            line = row.line;
            meaning::add(set.written_at(file, line), row.cells);
            if row.contains("may_be_header") { doubt_rule(set, file, row); }
        }
    } catch (problem) {
        if type_of(problem) == "Diagnostic" { throw problem.at(file, line); }
        throw;
    }
}

private fn custom_map(file, text) {
    let document = ();
    try { document = json::parse(text); } catch (problem) { throw problem.at(file); }
    let pairs = document.get("custom_map");
    if type_of(pairs) != "map" || pairs.values().some(|value| type_of(value) != "string") {
        throw error("bad-rule", `this JSON is not of the form {"custom_map": {"old": "new"}}`).at(file);
    }
    let lines = #{};
    for (line, index) in text.lines { lines[line.split(`"`).get(1) ?? ""] = index + 1; }
    let rows = [];
    for old in pairs.keys() { rows.push(#{ line: lines.get(old) ?? 0, cells: [old, pairs[old]] }); }
    rows
}

/// The rows below the header, if there is one, with their old and new cells only.
private fn table(set, file, text) {
    let rows = csv::parse(text, separator(text));
    if !rows.is_empty() && "\n" in rows[-1].cells[-1] && `"` !in text.trimmed().lines[-1] {
        throw error("bad-rule", "a quote in this row is never closed").at(file, rows[-1].line);
    }
    rows.retain(|| !this.cells[0].starts_with("//"));
    // Only a title and notes, of one cell each, can stand above a header.
    let top = rows.index_of(|row| row.cells.filter(|cell| cell != "").len() > 1);
    if top < 0 { return rows; }
    let first = meaning::without_comment(rows[top].cells);
    let columns = titles::columns(first);
    let is_plain = columns == () || columns.old == 0 && first.len() == 2;
    if columns != () && !columns.is_certain && top == 0 && first.len() == 2 { doubt_header(set, file, first); }
    if columns == () && titles::could_be_header(first) { rows[top].may_be_header = true; }
    let body = [];
    for row in if columns == () { rows } else { rows.extract(top + 1) } {
        // Lists that were joined repeat their header.
        if columns != () && row.cells == first { row.may_be_header = true; }
        if !is_plain { row.cells = [row.cells.get(columns.old), row.cells.get(columns.replacement)].filter(|cell| cell != () && cell != ""); }
        row.cells = meaning::without_comment(row.cells);
        body.push(row);
    }
    body
}

private fn doubt_header(set, file, cells) {
    let message = "`" + cells.join(",") + "` in " + file + " is taken for a header, so this stays as it is";
    meaning::doubt(set, cells[0], message, "put the header `old,new` above a rule, or in place of this header");
}

private fn doubt_rule(set, file, row) {
    let message = "`" + row.cells.join(",") + "` at " + `${file}:${row.line}` + " may be a header, but is taken for a rule";
    meaning::doubt(set, row.cells[0], message, "put `#` before a header, or the header `old,new` above a rule");
}

/// The separator that splits the most of the first rows in two or more. Patterns are full of
/// commas, so a tie goes to the others.
private fn separator(text) {
    let sample = text.sub_string(0, 1000);
    let best = #{ separator: ',', rows: 0 };
    for separator in ['\t', ';', '|', ','] {
        let rows = 0;
        for row in csv::parse(sample, separator) { if row.cells.len() > 1 { rows += 1; } }
        if rows > best.rows { best = #{ separator: separator, rows: rows }; }
    }
    best.separator
}
