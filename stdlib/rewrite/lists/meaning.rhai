//! What one row of a list of old and new means.
import "rewrite/extensions" as extensions;

// What people write where they know no replacement.
const PLACEHOLDERS = ["n/a", "-", "?", "??", "???"];

/// Adds a row's rule. A header's path maps includes, a pair with holes is a rewrite, and anything
/// else is a rename.
fn add(set, cells) {
    check(cells);
    let old = cells[0];
    let replacement = cells[1];
    if old.is_identifier {
        if old == replacement { set.keep(old); } else { set.rename(old, replacement); }
    } else if "$" in old {
        set.rewrite(old, replacement);
    } else if is_path(bare(old)) {
        add_path(set, old, replacement);
    } else {
        set.rename(old, replacement);
    }
}

/// Warns wherever the source has `code`. Where it has none, both readings of a row give the same.
fn doubt(set, code, message, help) {
    set.named("lists").rewrite(code, |m| m.span().caution("ambiguous-row", message, help));
}

/// The cells up to a comment that starts with `//` or `#`.
fn without_comment(cells) {
    for (cell, index) in cells {
        if index == 0 || "//" !in cell && "#" !in cell { continue; }
        let start = comment_start(cell, index > 1);
        if start == () { continue; }
        let code = cell.to_blob().extract(0, start).as_string().trimmed();
        return cells.extract(0, index) + if code == "" { [] } else { [code] };
    }
    cells
}

/// The offset of a cell's comment. Neither sign starts one in a string, nor `#` in `f(a, #b)`.
private fn comment_start(cell, is_extra) {
    if is_extra && cell.starts_with("#") { return 0; }
    let code = source::parse("cell", cell);
    for token in code.tokens {
        let is_apart = token.text_before(1) in [" ", "\t"] && token.text_after(1) != "$";
        if token == "#" && is_apart && token.enclosing.is_empty { return token.offset; }
    }
    code.comments_with("//").find(|comment| comment.text.starts_with("//"))?.offset
}

private fn check(cells) {
    if cells.get(0) == "" { throw error("bad-rule", "this row has no old text").help("fill in its first cell, or remove the row"); }
    if cells.len() != 2 {
        throw error("bad-rule", `a rule is an old text and a new one, and this row has ${cells.len()} cell(s)`)
            .help("put quotes around a cell that holds the separator, and a header row above further columns");
    }
    if '\uFFFD' in cells[0] + cells[1] {
        throw error("bad-rule", "this rule has a character that is not UTF-8").help("save the file as UTF-8");
    }
    if !cells[1].is_identifier && is_no_value(cells[1]) && cells[0].to_lower() != cells[0].to_upper() {
        throw error("bad-rule", "`" + cells[1] + "` stands for a missing value, and is no code")
            .help("fill in the new text, or remove the row");
    }
}

/// Spreadsheets write their errors as `#N/A`, `#REF!` or `Err:502`, in each user's language.
private fn is_no_value(cell) {
    if !cell.starts_with("#") { return cell.to_lower() in global::PLACEHOLDERS || cell.starts_with("Err:5"); }
    !text::regex("^# *(if|ifdef|ifndef|elif|else|endif|include|define|undef|pragma|error|warning|line)(?-u:\\b)").matches(cell)
}

/// `params.h` may be a file or a member, and `N/2` a file or a quotient. The new text may tell, and
/// otherwise the place in the source does.
private fn add_path(set, old, replacement) {
    let path = bare(old);
    let target = bare(replacement);
    let is_file = has_extension(target);
    if path != old || target != replacement || path.ends_with("/") || "/" in target && (is_file || has_extension(path)) {
        return set.include(path, target);
    }
    if is_file && has_extension(path) && "/" !in path {
        let help = "write `<" + old + ">` for an include; for code, use `set.rename` in a Rhai rules file";
        doubt(set, old, "the list's row for `" + old + "` is taken for an include, so this stays as it is", help);
    } else if !is_file {
        set.rename(old, replacement);
    }
    if is_file || !has_extension(path) { return set.include(path, target); }
    set.include(path, |found| {
        let help = "write `<" + old + ">` for an include; for code alone, use `set.rename` in a Rhai rules file";
        found.caution("ambiguous-row", "the list's row for `" + old + "` may mean this include, or a member", help);
        // Such as `cmath`. Anything more, as in `params.height`, is likelier code.
        if target.is_identifier { target }
    });
}

private fn is_path(text) {
    "(" !in text && ("/" in text && " " !in text || has_extension(text))
}

private fn has_extension(text) {
    extensions::kind(fs::path(text)) != ()
}

/// A header's path without its angle brackets.
private fn bare(path) {
    if path.starts_with("<") && path.ends_with(">") { path.sub_string(1, path.len - 2) } else { path }
}
