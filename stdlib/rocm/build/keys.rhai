//! Checks the keys of a description. A `path`, such as "kernels[0].args[1]", names a place in it.

// The newest format of description. A later one must go on reading all the earlier ones.
export const FORMAT = 1;

const NOUNS = #{
    string: "text", bool: "true or false", array: "a list", map: "keys with values", i64: "a whole number",
    count: "a whole number from 0 to 4294967295", f64: "a fraction", "()": "nothing",
};

/// `fields` without its empty values, if it is a map that fits `schema`.
fn checked(fields, schema, path) {
    if !fields.conform(schema) { throw misfit(fields, schema, path); }
    fields
}

/// The error for `fields`, which do not fit `schema`.
fn misfit(fields, schema, path) {
    if type_of(fields) != "map" { return wrong_type(path, "map", fields); }
    let types = schema.types;
    for key in fields.keys() {
        let alone = #{};
        alone[key] = fields[key];
        if alone.conform(schema) { continue; }
        return if key in types { wrong_type(inside(path, key), types[key], fields[key]) } else { unknown(path, key, types.keys()) };
    }
}

/// The path of `key` in the map at `path`.
fn inside(path, key) {
    if path == "" { key } else { `${path}.${key}` }
}

/// The error for a value that cannot be used.
fn wrong(path, cause, remedy) {
    error("bad-value", `${if path == "" { "the description" } else { path }}: ${cause}`).help(remedy)
}

/// The error for a value that is not of `type`.
fn wrong_type(path, type, value) {
    let nouns = global::NOUNS;
    let found = switch type_of(value) {
        "string" => json::compact(value.sub_string(0, 40)),
        "i64" | "f64" | "bool" => value,
        _ => nouns.get(type_of(value)) ?? type_of(value),
    };
    let is_unquoted = type == "string" && type_of(value) in ["i64", "f64", "bool"];
    let remedy = if is_unquoted { "put it in quotes" } else { `write ${nouns[type]} here` };
    wrong(path, `expected ${nouns[type]}, found ${found}`, remedy)
}

/// The error for a key that is needed.
fn missing(path, key, remedy) {
    error("missing-key", `${inside(path, key)} is missing`).help(remedy)
}

/// The error for a key that is not among those `known`.
fn unknown(path, key, known) {
    error("unknown-key", `${inside(path, key)}: there is no such key`).help(suggestion(key, known))
}

/// The name that was probably meant, or else some that would do.
fn suggestion(name, known) {
    let near = text::nearest(name, known);
    if near != () { return `did you mean ${near}?`; }
    if known.is_empty { return "there is none to choose from"; }
    `choose from ${known.extract(0, 24).join(", ")}${if known.len > 24 { " and more" }}`
}

/// The number that `word` has in `numbers`. A number up to `most` stands for itself.
fn numbered(word, numbers, most, path) {
    if type_of(word) == "i64" && word >= 0 && word <= most { return word; }
    let number = numbers.get(`${word}`.to_lower());
    if number == () { throw wrong(path, `${word} has no meaning here`, suggestion(`${word}`, numbers.keys())); }
    number
}

/// `value`, or the next multiple of `step`.
fn rounded_up(value, step) {
    (value + step - 1) / step * step
}

/// `align`, if it is a power of two.
fn alignment(align, path) {
    if align == 0 || (align & (align - 1)) != 0 {
        throw wrong(`${path}.align`, `${align} is not a power of two`, "write 1, 2, 4, 8, 16 or the like");
    }
    align
}

/// `derived`, with the keys that `changes` sets and without those that it leaves empty.
fn changed(derived, changes) {
    for key in changes.keys() {
        if changes[key] == () { derived.remove(key); } else { derived[key] = changes[key]; }
    }
    derived
}
