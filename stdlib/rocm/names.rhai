//! Kernels' names as people read and type them.

// The demangler writes a template's argument 128 as "(unsigned long)128", unless it is an int.
const INTEGER_CAST = text::regex(`\((?:(?:unsigned |signed )char|unsigned int|(?:unsigned )?(?:short|long|long long|__int128))\)(-?[0-9])`);
// A table lets a longer cell overflow its column.
const WIDEST = 100;

/// A demangled name without the types of its integers.
fn plain(name) {
    name?.replaced(global::INTEGER_CAST, "$1")
}

/// "whole" if `typed` is the kernel's name as stored, demangled or shown, "part" if it is in one; else ().
fn fit(typed, name, demangled) {
    let forms = [name ?? "", demangled ?? "", plain(demangled ?? "")];
    if typed in forms { return "whole"; }
    for form in forms {
        if typed in form { return "part"; }
    }
}

/// A table of kernels with plain names. A column of names too long to line up goes last.
fn for_people(rows) {
    let long = [];
    for column in ["name", "symbol", "kernel", "demangled"] {
        if column !in rows.names { continue; }
        if column in ["kernel", "demangled"] { rows = rows.with_column(column, column, |name| plain(name)); }
        let widest = global::WIDEST;
        if rows.column(column).some(|name| name != () && name.len > widest) { long.push(column); }
    }
    if long.is_empty { rows } else { rows.select(rows.names.filter(|name| name !in long) + long) }
}
