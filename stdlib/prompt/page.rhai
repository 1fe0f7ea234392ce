//! Values for people: records as tables, documents as trees, bytes as hex dumps.
//!
//! Most private functions are methods of a page: its `width`, the lines that it has `left`, and what
//! it has had to leave out, as `cuts`.
import "prompt/data" as data;

const UNLIMITED = 0x7fffffffffff;
// Numbers under these names, or names that end so, are shown in hexadecimal.
const ADDRESSES = ["address", "offset", "entry", "flags", "loop", "jump"];
// Text keeps this width before a column is dropped. The first long column keeps half the page.
const NARROWEST = 28;
// In a tree, a long table or dump takes at most this many lines.
const NESTED_LINES = 8;
// A longer array gets a line for each item.
const INLINE_ITEMS = 16;

/// Prints a value on a page that has no edges.
fn in_full(value) {
    let page = #{ width: global::UNLIMITED, left: global::UNLIMITED, cuts: [] };
    page.top(value);
}

/// Prints a value on a page that suits a terminal, and then what was left out, with `remedy`.
fn fitted(value, width, height, remedy) {
    let page = #{ width: max(width, 40), left: max(2 * height - 4, 20), cuts: [] };
    let type = type_of(value);
    if type != "map" { page.left = max(height - 4, 12); }
    page.top(value);
    if type in ["Elf", "Header", "Source"] { print(`… ``:help ${type}`` lists its parts`); }
    if !page.cuts.is_empty { print(`… ${page.cuts.join(", ")}; ${remedy}`.wrapped(page.width).join("\n")); }
}

private fn top(value) {
    if type_of(value) == "string" { return this.text(value); }
    if data::is_records(value) { return this.records(value, "", this.left); }
    let short = value.inline("");
    if short != () { this.line(short); } else { this.block(value, "", 0); }
}

private fn cut(what) {
    if what !in this.cuts { this.cuts.push(what); }
}

private fn line(text) {
    if this.left <= 0 { return this.cut("more lines"); }
    this.left -= 1;
    let text = text.printable();
    if text.len > this.width { this.cut("longer lines"); }
    print(shortened(text, this.width));
}

/// The terminal wraps the lines of a string.
private fn text(text) {
    let lines = text.lines;
    for (line, index) in lines {
        if this.left <= 0 { return this.cut(`${lines.len - index} more lines`); }
        let line = line.replaced("\t", "    ").printable();
        let rows = line.len / this.width + 1;
        if rows > this.left { this.cut("a longer line"); }
        print(if rows > this.left { shortened(line, this.left * this.width) } else { line });
        this.left -= rows;
    }
}

/// A value that has no `inline` form.
private fn block(value, indent, depth) {
    if depth > data::MAX_DEPTH { return this.line(`${indent}…`); }
    let is_nested = depth > 0 && this.width != global::UNLIMITED;
    let lines = if is_nested { min(global::NESTED_LINES, this.left) } else { this.left };
    switch type_of(value) {
        "Table" => return this.grid(value, indent, lines),
        "Bytes" => return this.dump(value, indent, lines),
        "blob" => return this.dump(bytes::of(value), indent, lines),
        "array" if data::is_records(value) && value.all(|row| row.values().all(|cell| cell.inline("") != ())) =>
            return this.records(value, indent, lines),
    }
    let is_map = type_of(value) == "map" || type_of(value) == "Msgpack" && value.kind == "map";
    let keys = if is_map { value.keys().map(|key| `${scalar(key)}`) };
    let items = if type_of(value) == "array" { value } else { value.values() };
    let order = [];
    for index in 0..min(items.len, this.left + 100) { order.push(index); }
    if type_of(value) == "map" {
        // A map has no order of its own, so what fits on a line comes first.
        order.retain(|index| !(keys[index].starts_with("_") && type_of(items[index]) == "Fn"));
        order += order.drain(|index| items[index].inline("") == ());
    }
    for index in order {
        if this.left <= 0 { return this.cut("more lines"); }
        let label = if is_map { keys[index] } else { `[${index}]` };
        let short = items[index].inline(label);
        this.line(if short == () { `${indent}${label}:` } else { `${indent}${label}: ${short}` });
        if short == () { this.block(items[index], indent + "  ", depth + 1); }
    }
}

private fn dump(contents, indent, lines) {
    let shown = min(contents.len, 16 * min(lines, contents.len));
    for start in range(0, shown, 4096) {
        for line in contents.slice(start, min(4096, shown - start)).hex_dump(start).lines { this.line(indent + line); }
    }
    if shown < contents.len { this.cut(`${contents.len - shown} more bytes`); }
}

private fn records(rows, indent, lines) {
    let left_out = rows.len - max(lines - 1, 1);
    if left_out > 0 {
        this.cut(`${left_out} more rows`);
        rows.truncate(rows.len - left_out);
    }
    for index in 0..rows.len {
        for key in rows[index].keys() {
            if type_of(rows[index][key]) !in ["i64", "f64", "string", "()"] { rows[index][key] = summary(rows[index][key]); }
        }
    }
    this.grid(data::as_table(rows), indent, lines);
}

private fn grid(all, indent, lines) {
    let rows = with_addresses(all.take(max(lines - 1, 1)));
    if rows.len < all.len { this.cut(`${all.len - rows.len} more rows`); }
    if this.width != global::UNLIMITED {
        rows = this.narrowed(rows, this.width - indent.len);
    } else if indent == "" {
        return rows.show("table");
    }
    for line in rows.render("table").lines { this.line(indent + line); }
}

/// Long text is cut first, and then the columns on the right are dropped.
private fn narrowed(rows, room) {
    let columns = [];
    let floor = max(room / 2, global::NARROWEST);
    for name in rows.names {
        let wanted = rows.select(name).render("table").lines.reduce(|widest, line| max(widest, line.len), 0);
        let least = min(wanted, max(floor, name.len));
        if wanted > global::NARROWEST { floor = global::NARROWEST; }
        if least > room && !columns.is_empty { break; }
        columns.push(#{ name: name, wanted: min(wanted, 100), least: least, is_long: wanted > 100 });
        room -= least + 2;
    }
    let dropped = rows.names.extract(columns.len);
    room += 2;
    for column in columns {
        let width = column.least + max(min(room, column.wanted - column.least), 0);
        room -= width - column.least;
        if width == column.wanted && !column.is_long { continue; }
        rows = rows.with_column(column.name, column.name, |cell| if cell != () { abridged(`${cell}`.printable(), width) });
        this.cut("longer cells");
    }
    if !dropped.is_empty { this.cut(`the columns ${dropped.join(" ").printable()}`); }
    rows.select(columns.map(|column| column.name))
}

private fn shortened(text, width) {
    if text.len > width { text.sub_string(0, width - 1) + "…" } else { text }
}

/// Long names that start alike often differ at their ends.
private fn abridged(text, width) {
    if text.len > width { shortened(text, width - width / 3) + text.sub_string(text.len - width / 3) } else { text }
}

private fn is_address(name) {
    name.split("_")[-1] - "." in global::ADDRESSES
}

private fn with_addresses(rows) {
    for name in rows.names {
        // The value of a symbol is its address.
        if !is_address(name) && !(name == "value" && "bind" in rows.names) { continue; }
        let numbers = rows.column(name).filter(|cell| type_of(cell) == "i64");
        let digits = numbers.reduce(|bits, number| bits | number, 0).to_hex().len;
        rows = rows.with_column(name, name, |cell| if type_of(cell) == "i64" { "0x" + cell.format(`0${digits}x`) } else { cell });
    }
    rows
}

/// A msgpack scalar as a script value, and any other value as it is.
private fn scalar(value) {
    if type_of(value) == "Msgpack" && value.kind !in ["map", "array"] { value.decode() } else { value }
}

/// The value `this` on one line, under the key `name`; or () if it needs more.
private fn inline(name) {
    switch type_of(this) {
        "()" => "()",
        "i64" => if name != "" && is_address(name) && this >= 0 { `0x${this.to_hex()}` } else { `${this}` },
        "string" => if this == "" || this != this.trimmed() { this.to_debug() } else { this },
        "map" => if this.len() == 0 { "#{}" },
        "Table" => if this.names.is_empty { "an empty table" },
        "Bytes" | "blob" => if this.len == 0 { "no bytes" },
        "Fn" => "a function",
        "Msgpack" => switch this.kind {
            "map" => if this.len == 0 { "#{}" },
            "array" => if this.len <= global::INLINE_ITEMS { this.values().map(|item| scalar(item)).inline("") },
            _ => this.decode().inline(name),
        },
        "array" => {
            if this.len > global::INLINE_ITEMS { return; }
            if this.some(|item| type_of(item) in ["map", "array", "Msgpack", "Table", "Bytes", "blob"]) { return; }
            let words = this.map(|item| if type_of(item) == "string" { item.to_debug() } else { item.inline("") });
            let text = `[${words.join(", ")}]`;
            if text.len <= 78 { text }
        }
        _ => data::described(this),
    }
}

/// What stands for a value in a cell.
private fn summary(value) {
    let unit = #{ Bytes: "bytes", blob: "bytes", Table: "rows", map: "keys" }.get(type_of(value)) ?? "items";
    value.inline("") ?? `<${if type_of(value) == "Msgpack" { value.len } else { value.len() }} ${unit}>`
}
