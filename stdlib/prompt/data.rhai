//! Values as the plain data that tables and JSON can hold.

export const MAX_DEPTH = 64;

// A record need not have the keys of the others, so a small document can make a huge table.
const MAX_CELLS = 20000000;

/// The value with only what JSON can hold.
fn plain(value, depth) {
    if depth > global::MAX_DEPTH { throw error("too-deep", `this value nests over ${global::MAX_DEPTH} deep`); }
    switch type_of(value) {
        "()" | "bool" | "i64" | "f64" | "string" => (),
        "array" => for index in 0..value.len { value[index] = plain(value[index], depth + 1); },
        "map" => for key in value.keys() {
            if type_of(value[key]) == "Fn" { value.remove(key); } else { value[key] = plain(value[key], depth + 1); }
        },
        "Bytes" | "blob" => return bytes::of(value).hex,
        "Table" => return value.rows(),
        "Msgpack" => return value.decode(),
        _ => return described(value),
    }
    value
}

/// A handle as text. One that cannot say what it holds has only the name of its type.
fn described(value) {
    let text = value.to_string();
    if text == type_of(value) { `<${type_of(value)}>` } else { text }
}

/// Whether the value is an array of maps.
fn is_records(value) {
    type_of(value) == "array" && !value.is_empty && value.all(|item| type_of(item) == "map")
}

/// Records as rows, one map as one row, and anything else as the column `value`.
fn as_table(value) {
    let rows = if type_of(value) == "array" { value } else { [value] };
    if !is_records(rows) { return table::of(["value"], rows.map(|item| [item])); }
    let keys = #{};
    for row in rows { keys += row; }
    let names = keys.keys();
    if names.len * rows.len > global::MAX_CELLS {
        throw error("too-large", `${rows.len} rows of ${names.len} columns are more than ${global::MAX_CELLS} cells`)
            .help("pick some rows, or give `--format json`");
    }
    table::of(names.drain(|name| name == "name" || name == ".name") + names, rows)
}
