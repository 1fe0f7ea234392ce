//! A description's symbols, in the form that `elf_writer` takes.

import "rocm/build/keys" as keys;
import "rocm/build/sections" as sections;

export const TYPES = #{ none: 0, object: 1, function: 2, section: 3, file: 4, kernel: 10 };
export const BINDS = #{ local: 0, "global": 1, weak: 2 };
export const VISIBILITIES = #{ "default": 0, internal: 1, hidden: 2, "protected": 3 };

const CHANGES = schema::of(#{ name: "string", bind: "any", visibility: "any", dynamic: "bool" });
const KEYS = schema::of(#{
    name: "string", type: "any", bind: "any", visibility: "any", dynamic: "bool",
    section: "string", offset: "i64", size: "count", value: "i64", undefined: "bool",
});

/// A kernel's `symbol`, global and protected but for its `changes`: `code_symbol`, `descriptor_symbol` or ().
fn of_kernel(symbol, changes, path) {
    symbol += #{ bind: 1, other: 3 };
    if changes == () { symbol } else { symbol + numbered(keys::checked(changes, global::CHANGES, path), path) }
}

/// `fields` with numbers for its words.
private fn numbered(fields, path) {
    if "type" in fields { fields.type = keys::numbered(fields.type, global::TYPES, 15, `${path}.type`); }
    if "bind" in fields { fields.bind = keys::numbered(fields.bind, global::BINDS, 15, `${path}.bind`); }
    if "visibility" in fields {
        fields.other = keys::numbered(fields.remove("visibility"), global::VISIBILITIES, 255, `${path}.visibility`);
    }
    fields
}

/// The kernels' `symbols` and then the `listed` ones. The names in `order` keep that
/// order in the file, after the other local symbols and before the other global ones.
fn collect(symbols, listed, order, sections) {
    for (fields, index) in listed ?? [] {
        let path = `symbols[${index}]`;
        let symbol = from_fields(fields, path);
        if "section" in symbol {
            // Of the derived sections, only this one has a symbol, at its start.
            let total = if symbol.section == ".dynamic" { 0 } else { sections.get(symbol.section)?.get("size") };
            // A local label may lie outside its section, as a linker's marks of the start and end do.
            let is_label = symbol.type == 0 && symbol.size == 0 && symbol.bind == 0;
            sections::check_inside(symbol.section, total, if is_label { 0 } else { symbol.offset }, symbol.size, `${path}.offset`);
        }
        symbols.push(symbol);
    }
    if order == () { return symbols; }

    let ranks = #{};
    for (name, rank) in order {
        if !ranks.contains(`${name}`) { ranks[`${name}`] = rank; }
    }
    for (symbol, index) in symbols {
        symbols[index].rank = ranks.get(symbol.name) ?? if symbol.bind == 0 { -1 } else { order.len };
    }
    symbols
}

private fn from_fields(fields, path) {
    let symbol = numbered(keys::checked(fields, global::KEYS, path), path);
    if "name" !in symbol { throw keys::missing(path, "name", "name the symbol"); }
    symbol.fill_with(#{ type: 0, bind: 1, size: 0 });
    let ways = ["offset" in symbol, "value" in symbol, symbol.remove("undefined") == true].filter(|is_given| is_given);
    if ways.len != 1 || ("section" in symbol && "offset" !in symbol) {
        throw keys::wrong(path, `it is not clear where ${symbol.name} is`,
            "give one of: an offset in a section, an absolute value, and \"undefined: true\"");
    }
    if "offset" in symbol {
        symbol.fill_with(#{ section: if symbol.type == elf::STT_OBJECT { ".rodata" } else { ".text" } });
    } else if "value" in symbol {
        symbol.offset = symbol.remove("value");
    }
    symbol
}
