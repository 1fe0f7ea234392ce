//! Prints values, for people or for programs.

/// Prints all of a value as "table", for people, or as "tsv", "csv" or "json".
fn show(value, format) {
    if format == "table" { return if type_of(value) == "string" { print(value) } else { in_full(take(value)) }; }
    if type_of(value) == "Table" { return value.show(format); }
    import "prompt/data" as data;
    let plain = data::plain(take(value), 0);
    if format == "json" { print(json::pretty(take(plain))); } else { data::as_table(take(plain)).show(format); }
}

/// Prints all of a value, with nothing in it that a terminal would obey.
fn in_full(value) {
    if type_of(value) in ["i64", "f64", "bool"] { return print(value); }
    import "prompt/page" as page;
    page::in_full(take(value));
}

/// Prints as much of a value as suits a terminal. If that is not all, says so, and adds `remedy`.
fn fitted(value, width, height, remedy) {
    if type_of(value) == "i64" { return print(if value in 0..256 { value } else { `${value} (0x${value.to_hex()})` }); }
    import "prompt/page" as page;
    page::fitted(take(value), width, height, remedy);
}
