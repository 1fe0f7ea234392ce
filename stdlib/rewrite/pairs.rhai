//! Rules files that are lists of old and new: TSV, CSV, and hipify_torch's `custom_map` JSON.
import "rewrite/extensions" as extensions;

// What people call the two columns. A first row with one of each is a header, not a rule.
const OLD_TITLES = ["old", "from", "cuda", "before", "source", "original", "find", "search", "pattern", "name", "key"];
const NEW_TITLES = ["new", "to", "hip", "after", "target", "replacement", "replace", "rocm", "amd", "value"];

/// Adds each pair in the file to a set.
fn add(set, file) {
    let text = fs::read_text(file);
    let rows = if text.trimmed().starts_with("{") { custom_map(file, text) } else { table(file, text) };
    if rows.is_empty() { throw error("bad-rule", "this file defines no rules").at(file); }
    let line = 0;
    try {
        for row in rows {
            line = row.line;
            add_pair(set.written_at(file, line), row.cells);
        }
    } catch (problem) {
        if type_of(problem) == "Diagnostic" { throw problem.at(file, line); }
        throw;
    }
}

/// A header's path maps includes, a pair with holes is a rewrite, and anything else is a rename.
private fn add_pair(set, cells) {
    if cells.get(0) == "" { throw error("bad-rule", "this row has no old text").help("fill in its first cell, or remove the row"); }
    if cells.len() != 2 {
        throw error("bad-rule", `a rule is an old text and a new one, and this row has ${cells.len()} cell(s)`)
            .help("put quotes around a cell that holds the separator, and a header row above further columns");
    }
    let old = cells[0];
    let replacement = cells[1];
    if '\uFFFD' in old + replacement {
        throw error("bad-rule", "this rule has a character that is not UTF-8").help("save the file as UTF-8");
    }
    if old.is_identifier {
        if old == replacement { set.keep(old); } else { set.rename(old, replacement); }
    } else if is_header(bare(old)) {
        set.include(bare(old), bare(replacement));
    } else if "$" in old {
        set.rewrite(old, replacement);
    } else {
        set.rename(old, replacement);
    }
}

private fn is_header(text) {
    "$" !in text && ("/" in text && " " !in text && "(" !in text || extensions::kind(fs::path(text)) != ())
}

/// A header's path without its angle brackets.
private fn bare(path) {
    if path.starts_with("<") && path.ends_with(">") { path.sub_string(1, path.len - 2) } else { path }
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
private fn table(file, text) {
    let rows = csv::parse(text, separator(text));
    if !rows.is_empty() && "\n" in rows[-1].cells[-1] && `"` !in text.trimmed().lines[-1] {
        throw error("bad-rule", "a quote in this row is never closed").at(file, rows[-1].line);
    }
    // Only a title and notes, of one cell each, can stand above a header.
    let top = rows.index_of(|row| row.cells.filter(|cell| cell != "").len() > 1);
    if top < 0 { return rows; }
    let old = column(rows[top].cells, global::OLD_TITLES);
    let replacement = column(rows[top].cells, global::NEW_TITLES);
    if old < 0 || replacement < 0 || old == replacement { return rows; }
    let body = rows.extract(top + 1);
    if old == 0 && replacement == 1 && rows[top].cells.len() == 2 { return body; }
    body.map(|row| #{ line: row.line, cells: [row.cells.get(old), row.cells.get(replacement)].filter(|cell| cell != () && cell != "") })
}

/// The first cell that is one of the titles, alone or before a word such as "name".
private fn column(cells, titles) {
    cells.index_of(|cell| {
        let words = cell.to_lower().replaced("_", " ").words;
        words.get(0) in titles && words.extract(1).all(|word| word in ["name", "names", "api", "symbol", "text"])
    })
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
