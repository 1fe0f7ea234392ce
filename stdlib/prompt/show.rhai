//! Prints values, for people or for programs.
//! Public.
import "prompt/data" as data;
import "prompt/page" as page;

/// Prints all of a value as "table", for people, or as "tsv", "csv" or "json".
/// > show::show([#{ name: "a", size: 8 }], "csv")
fn show(value, format) {
    if format == "table" { return if type_of(value) == "string" { print(value) } else { in_full(value) }; }
    if type_of(value) == "Table" { return value.show(format); }
    let plain = data::plain(value, 0);
    if format == "json" { print(json::pretty(plain)); } else { data::as_table(plain).show(format); }
}

/// Prints all of a value, with nothing in it that a terminal would obey.
/// > show::in_full(#{ address: 4096, data: bytes::of("hi") })
fn in_full(value) {
    page::in_full(value);
}

/// Prints as much of a value as suits a terminal. If that is not all, says so, and adds `remedy`.
/// > show::fitted(fs::read("LICENSE"), 80, 24, "open the file to see the rest")
fn fitted(value, width, height, remedy) {
    if type_of(value) == "i64" { return print(if value in 0..256 { value } else { `${value} (0x${value.to_hex()})` }); }
    page::fitted(value, width, height, remedy);
}
