//! A description's symbols, in the form that `elf_writer` takes.

import "rocm/build/keys" as keys;
import "rocm/build/sections" as sections;

export const TYPES = #{ none: 0, object: 1, function: 2, section: 3, file: 4, kernel: 10 };
export const BINDS = #{ local: 0, "global": 1, weak: 2 };
export const VISIBILITIES = #{ "default": 0, internal: 1, hidden: 2, "protected": 3 };

export const COLUMNS = ["name", "type", "bind", "other", "dynamic", "section", "offset", "size"];

const CHANGES = schema::of(#{ name: "string", bind: "any", visibility: "any", dynamic: "bool" });
const KEYS = schema::of(#{
    name: "string", type: "any", bind: "any", visibility: "any", dynamic: "bool",
    section: "string", offset: "i64", size: "count", value: "i64", undefined: "bool",
});

/// What a kernel's `code_symbol` or `descriptor_symbol` changes in that symbol.
fn changes(fields, path) {
    numbered(keys::checked(fields, global::CHANGES, path), path)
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

/// The section that a symbol of `type` is in, unless it names another.
fn usual_section(type) {
    if type == elf::STT_OBJECT { ".rodata" } else { ".text" }
}

/// A table of the symbols `of_kernels` and then the `listed` ones. The names in `order` keep that
/// order in the file, after the other local symbols and before the other global ones.
fn collect(of_kernels, listed, order, sections) {
    let symbols = [];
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
    let all = table::concat([of_kernels.select(global::COLUMNS), table::of(global::COLUMNS, take(symbols))]);
    if order == () { return all; }

    let ranks = [];
    for (name, index) in order { ranks.push([`${name}`, index]); }
    let last = order.len;
    all.join(table::of(["name", "rank"], take(ranks)), "name").derive("other_rank", "bind", |bind| if bind == 0 { -1 } else { last })
        .compute("rank", "rank ?? other_rank")
}

private fn from_fields(fields, path) {
    let symbol = numbered(keys::checked(fields, global::KEYS, path), path);
    if "name" !in symbol { throw keys::missing(path, "name", "name the symbol"); }
    symbol.fill_with(#{ type: 0, bind: 1, size: 0 });
    let ways = 0;
    for given in ["offset" in symbol, "value" in symbol, symbol.remove("undefined") == true] {
        if given { ways += 1; }
    }
    if ways != 1 || ("section" in symbol && "offset" !in symbol) {
        throw keys::wrong(path, `it is not clear where ${symbol.name} is`,
            "give one of: an offset in a section, an absolute value, and \"undefined: true\"");
    }
    if "offset" in symbol {
        symbol.fill_with(#{ section: usual_section(symbol.type) });
    } else if "value" in symbol {
        symbol.offset = symbol.remove("value");
    }
    symbol
}
