//! Whether the first row of a list is a header or a rule.

// What people call the two columns. A first row with one of each is a header.
const TITLES = #{
    old: ["old", "from", "cuda", "before", "source", "original", "find", "search", "pattern", "name", "key"],
    replacement: ["new", "to", "hip", "after", "target", "replacement", "replace", "rocm", "amd", "value"],
};
const FILLERS = ["name", "names", "api", "symbol", "text"];

// These make a header too, but are common enough in code to have been meant as a rule.
const LIKELY_TITLES = #{
    old: ["src", "in", "input", "left", "lhs", "orig", "current", "existing", "legacy", "match", "nvidia", "symbol"],
    replacement: ["dst", "dest", "destination", "out", "output", "right", "rhs", "result", "rename", "renamed", "converted"],
};
const LIKELY_FILLERS = ["function", "func", "call", "identifier", "token", "code", "string", "type", "header", "with", "by"];

/// For a header, the positions of its `old` and `replacement` columns and whether it `is_certain`.
/// For any other row, `()`.
fn columns(cells) {
    let certain = positions(cells, global::TITLES, global::FILLERS);
    if certain != () { return certain + #{ is_certain: cells.all(|cell| !is_camel_case(cell)) }; }
    let titles = global::LIKELY_TITLES;
    titles.old += global::TITLES.old;
    titles.replacement += global::TITLES.replacement;
    let likely = positions(cells, titles, global::FILLERS + global::LIKELY_FILLERS);
    if likely != () { likely + #{ is_certain: false } }
}

/// Whether a row could be a header in words that are not listed, as `Alt,Neu` or `Column1,Column2`
/// could. The humps and underscores of `myAlloc` and `MY_CHECK` are signs of code.
fn could_be_header(cells) {
    cells.len() == 2 && cells[0] != cells[1] && cells.all(|cell| is_prose(cell))
}

private fn is_prose(cell) {
    let has_letter = false;
    for letter in cell {
        if letter.to_lower() != letter.to_upper() { has_letter = true; } else if letter !in " 0123456789" { return false; }
    }
    has_letter && !is_camel_case(cell)
}

private fn is_camel_case(cell) {
    with_spaces(cell) != cell
}

/// The cell with a space before each capital that follows a small letter.
private fn with_spaces(cell) {
    let spaced = "";
    let last = ' ';
    for letter in cell {
        if letter != letter.to_lower() && last != last.to_upper() { spaced += " "; }
        spaced += letter;
        last = letter;
    }
    spaced
}

private fn positions(cells, titles, fillers) {
    let old = position(cells, titles.old, fillers);
    let replacement = position(cells, titles.replacement, fillers);
    if old >= 0 && replacement >= 0 && old != replacement { #{ old: old, replacement: replacement } }
}

/// The first cell that is one of the titles, alone or before words such as "name".
private fn position(cells, titles, fillers) {
    cells.index_of(|cell| {
        let words = with_spaces(cell).to_lower().replaced("_", " ").words;
        words.get(0) in titles && words.extract(1).all(|word| word in fillers)
    })
}
