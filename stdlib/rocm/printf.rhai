//! The printf calls that a code object's metadata lists.
//! Public.

/// A map per item of "amdhsa.printf": its `id`, the `sizes` of its arguments and its `format`.
/// An item that does not follow the "ID:N:SIZE...:FORMAT" pattern is all `format`.
/// > printf::calls(["1:1:4:i=%d"]) // => [#{ id: 1, sizes: [4], format: "i=%d" }]
fn calls(entries) {
    if entries.is_empty { return []; }
    let numbers = text::regex("^(?:[0-9]{1,10}:){2,}");
    entries.map(|entry| {
        let entry = `${entry}`;
        let head = (numbers.captures(entry) ?? [""])[0].split(":");
        let count = head.get(1)?.parse_int();
        if count == () || count > head.len - 3 { return #{ id: (), sizes: [], format: entry }; }
        #{
            id: head[0].parse_int(),
            sizes: head.extract(2, count).map(|size| size.parse_int()),
            format: unescaped(entry.split(":", count + 3)[-1]),
        }
    })
}

/// The compiler writes a colon as \72, and control characters as C does.
private fn unescaped(format) {
    let escapes = #{ "72": ":", a: "\x07", b: "\x08", f: "\x0c", n: "\n", r: "\r", v: "\x0b" };
    for code in escapes.keys() { format.replace("\\" + code, escapes[code]); }
    format
}
