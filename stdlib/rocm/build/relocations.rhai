//! The global offset table, and references from one place in an object to another.

import "rocm/build/keys" as keys;
import "rocm/build/sections" as sections;
import "rocm/object" as object;

// What each type changes. The loader applies those with no `shift`. The others are distances, which
// are filled in here: from the place to the symbol, or to its entry in the GOT. A `whole`
// one has no other half.
const KINDS = #{
    abs32_lo: #{ size: 4 }, abs32_hi: #{ size: 4 }, abs32: #{ size: 4 }, abs64: #{ size: 8 }, relative64: #{ size: 8 },
    rel32:         #{ size: 4, shift: 0,  whole: true },
    rel32_lo:      #{ size: 4, shift: 0 },
    rel32_hi:      #{ size: 4, shift: 32 },
    rel64:         #{ size: 8, shift: 0 },
    gotpcrel:      #{ size: 4, shift: 0,  got: true, whole: true },
    gotpcrel32_lo: #{ size: 4, shift: 0,  got: true },
    gotpcrel32_hi: #{ size: 4, shift: 32, got: true },
};

const KEYS = schema::of(#{ section: "string", within: "string", offset: "count", type: "any", symbol: "string", addend: "i64" });

/// What the description `top` asks for:
///   dynamic    the relocations for the loader
///   relative   the distances that `parts` fills in
///   sections   `sections`, with the GOT
fn of(top, symbols, sections) {
    let links = #{ dynamic: [], relative: [], sections: sections, named: #{}, got: #{} };
    if "got" !in top && "relocations" !in top { return links; }
    for (symbol, index) in symbols {
        if symbol.bind != 0 || !links.named.contains(symbol.name) { links.named[symbol.name] = symbol + #{ index: index }; }
    }
    for (name, index) in top.get("got") ?? [] { links.got_entry(`${name}`, `got[${index}]`); }
    for (fields, index) in top.get("relocations") ?? [] { links.add(fields, `relocations[${index}]`); }
    links
}

private fn add(fields, path) {
    let fields = keys::checked(fields, global::KEYS, path);
    for key in ["offset", "type"] {
        if key !in fields {
            throw keys::missing(path, key, "a relocation has an offset in its section, a type and a symbol");
        }
    }
    if "within" in fields {
        if "section" in fields {
            throw keys::wrong(path, "this has both within and section", "keep the one that the offset counts from");
        }
        let start = this.place_of(fields.remove("within"), `${path}.within`);
        fields += #{ section: start.section, offset: wrapping_sum(start.offset, fields.offset) };
    }
    fields.fill_with(#{ section: ".text", addend: 0 });
    let name = `${fields.type}`.to_lower() - "r_amdgpu_";
    let kind = global::KINDS.get(name);
    let is_number = type_of(fields.type) == "i64" && fields.type >> 32 == 0;
    if kind == () && !is_number {
        throw keys::wrong(`${path}.type`, `there is no type ${name}`, keys::suggestion(name, global::KINDS.keys()));
    }
    let total = this.sections.get(fields.section)?.get("size");
    sections::check_inside(fields.section, total, fields.offset, kind?.size ?? 0, `${path}.offset`);
    if kind == () || "shift" !in kind {
        fields.type = if is_number { fields.type } else { number(name) };
        return this.add_dynamic(fields, `${path}.symbol`);
    }
    if "symbol" !in fields { throw keys::missing(path, "symbol", "name the symbol or section that the code is to reach"); }
    let key = `${path}.symbol`;
    let to = if "got" in kind { this.got_entry(fields.symbol, key) } else { this.place_of(fields.symbol, key) };
    this.relative.push(fields + kind + #{ to: to, path: path });
}

private fn number(type) {
    object::RELOCATION_TYPES.index_of(type.to_upper())
}

private fn add_dynamic(fields, path) {
    let name = fields.remove("symbol");
    if name == () { return this.dynamic.push(fields); }
    let symbol = this.named.get(name);
    let is_seen = symbol != () && symbol.bind != 0 && symbol.get("dynamic") != false;
    if is_seen && fields.type != number("relative64") { return this.dynamic.push(fields + #{ symbol: symbol.index }); }

    // What the loader has no name for, it can find only from the object's own address.
    let to = this.place_of(name, path);
    if fields.type != number("abs64") && fields.type != number("relative64") {
        throw keys::wrong(path, `the loader cannot see ${name}`, "make it a global symbol, or use the type abs64");
    }
    let addend = wrapping_sum(to.offset, fields.addend);
    this.dynamic.push(fields + #{ type: number("relative64"), addend_section: to.section, addend: addend });
}

/// Where the symbol or the section `name` is.
private fn place_of(name, path) {
    let symbol = this.named.get(name);
    if symbol == () && this.sections.contains(name) { return #{ section: name, offset: 0 }; }
    if symbol == () { throw keys::wrong(path, `there is no symbol ${name}`, keys::suggestion(name, this.named.keys())); }
    if "section" !in symbol {
        throw keys::wrong(path, `${name} is not in this object, so its distance is not known`,
            "reach it through the GOT, with gotpcrel32_lo and gotpcrel32_hi");
    }
    #{ section: symbol.section, offset: symbol.offset }
}

/// Where the GOT has the address of `name`. An entry is added if there is none yet.
private fn got_entry(name, path) {
    if !this.got.contains(name) {
        if !this.sections.contains(".got") { this.sections[".got"] = sections::implied(".got", this.sections, path); }
        let entry = #{ section: ".got", offset: keys::rounded_up(this.sections[".got"].size, 8) };
        this.sections[".got"].size = entry.offset + 8;
        this.add_dynamic(entry + #{ type: number("abs64"), symbol: name, addend: 0 }, path);
        this.got[name] = entry;
    }
    this.got[name]
}

/// What to write for the `relative` references, now that the sections have their `addresses`.
fn parts(relative, addresses) {
    let parts = [];
    for link in relative {
        let between = addresses[link.to.section] - addresses[link.section] - link.offset;
        let distance = wrapping_sum(between, wrapping_sum(link.to.offset, link.addend));
        if "whole" in link && distance >> 31 !in [0, -1] {
            throw keys::wrong(link.path, `a distance of ${distance} bytes does not fit 32 bits`,
                "use the _lo and _hi types");
        }
        let bytes = bytes::integers(8, [distance]).slice(link.shift / 8, link.size);
        parts.push(#{ section: link.section, offset: link.offset, bytes: bytes });
    }
    parts
}

/// Addresses wrap around, whereas Rhai's `+` fails.
private fn wrapping_sum(a, b) {
    let low = (a & 0xffffffff) + (b & 0xffffffff);
    (((a >> 32) + (b >> 32) + (low >> 32)) << 32) | (low & 0xffffffff)
}
