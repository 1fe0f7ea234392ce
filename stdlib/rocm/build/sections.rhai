//! Which sections a code object has, and in what order. They are kept in a map, by name.

import "rocm/build/keys" as keys;
import "rocm/build/payload" as payload;

export const TYPES = #{ progbits: 1, note: 7, nobits: 8, init_array: 14, fini_array: 15 };
// The letters are the assembler's.
export const FLAGS = #{ w: 0x1, a: 0x2, x: 0x4, M: 0x10, S: 0x20 };

// The sections whose contents are derived, in their usual order, and the table in each.
export const DERIVED = [
    [".note", ()], [".dynsym", "dynamic symbols"], [".gnu.hash", "gnu hash"], [".hash", "hash"],
    [".dynstr", "dynamic names"], [".rela.dyn", "relocations"], [".dynamic", "dynamic"],
    [".symtab", "symbols"], [".shstrtab", "section names"], [".strtab", "names"],
];

// What a section is if its description does not say. Any other is not loaded.
const USUAL = #{
    ".text":    #{ flags: 0x6, align: 256 },
    ".rodata":  #{ flags: 0x2, align: 64 },
    ".data":    #{ flags: 0x3, align: 8 },
    ".got":     #{ flags: 0x3, align: 8 },
    ".bss":     #{ flags: 0x3, align: 8, type: 8 },
    ".comment": #{ flags: 0x30, entry_size: 1 },
};

// Writable sections that only the loader writes to.
const RELRO = [".dynamic", ".got", ".data.rel.ro", ".bss.rel.ro", ".init_array", ".fini_array", ".ctors", ".dtors",
    ".relro_padding"];

const KEYS = schema::of(#{
    name: "string", type: "any", flags: "any", address: "i64", align: "count", entry_size: "count",
    link: "string", size: "count", contents: "any",
});

/// An empty section, as it is if nothing is said about it.
fn usual(name) {
    #{ name: name, type: 1, flags: 0, align: 1, entry_size: 0, size: 0 } + (global::USUAL.get(name) ?? #{})
}

/// A section that is used without being listed, as only the usual ones can be.
fn implied(name, sections, path) {
    if name !in global::USUAL {
        throw keys::wrong(path, `there is no section ${name}`, "list it under sections, with its flags");
    }
    usual(name) + #{ position: sections.len() }
}

/// The sections that the description `top` lists or fills.
fn listed(top, origin) {
    let sections = #{};
    for (fields, index) in top.get("sections") ?? [] {
        let section = from_fields(fields, origin, `sections[${index}]`);
        if section.name in sections {
            throw keys::wrong(`sections[${index}].name`, `${section.name} is listed twice`,
                "give each section its own name");
        }
        sections[section.name] = section + #{ position: index };
    }
    if "code" in top { sections.fill(".text", payload::code(top.code, origin, "code"), "code"); }
    if "data" in top { sections.fill(".rodata", payload::read(top.data, origin, "data"), "data"); }
    if "comment" in top {
        let lines = if type_of(top.comment) == "array" { top.comment } else { [top.comment] };
        sections.fill(".comment", bytes::concat(lines.map(|line| `${line}` + "\x00")), "comment");
    }
    sections
}

private fn fill(name, bytes, path) {
    if !this.contains(name) { this[name] = implied(name, this, path); }
    if "bytes" in this[name] { throw keys::wrong(path, `section ${name} has contents too`, "give them in one place"); }
    this[name] += #{ bytes: bytes, size: max(bytes.len, this[name].size) };
}

private fn from_fields(fields, origin, path) {
    let fields = keys::checked(fields, global::KEYS, path);
    if "name" !in fields { throw keys::missing(path, "name", "name the section, as in .data"); }
    if global::DERIVED.some(|derived| derived[0] == fields.name) {
        if fields.len() > 1 {
            throw keys::wrong(path, `${fields.name} is derived from the rest`,
                "list only its name, to set its place in the order");
        }
        return fields;
    }
    let source = fields.remove("contents");
    let section = usual(fields.name) + fields;
    section.type = keys::numbered(section.type, global::TYPES, 0xffffffff, `${path}.type`);
    section.flags = flags(section.flags, `${path}.flags`);
    if section.align != 0 { keys::alignment(section.align, path); }
    if "address" in section && (section.flags & elf::SHF_ALLOC) == 0 {
        throw keys::wrong(`${path}.address`, "a section that is not loaded has no address", "add the flag a");
    }
    if source == () { return section; }

    if section.type == elf::SHT_NOBITS {
        throw keys::wrong(`${path}.contents`, "a nobits section is all zeros", "give its size instead");
    }
    section.bytes = payload::read(source, origin, `${path}.contents`);
    if "size" in fields && section.size < section.bytes.len {
        throw keys::wrong(`${path}.size`, `the contents have ${section.bytes.len} bytes`, "leave the size out");
    }
    section.size = max(section.size, section.bytes.len);
    section
}

private fn flags(letters, path) {
    if type_of(letters) == "i64" { return letters; }
    let bits = 0;
    for letter in `${letters}` {
        if `${letter}` !in global::FLAGS {
            throw keys::wrong(path, `${letter} is not a flag`, "use a (loaded), w, x, M and S, or a number");
        }
        bits |= global::FLAGS[`${letter}`];
    }
    bits
}

/// Throws unless `size` bytes at `offset` are within the `total` of the section `name`, () if there is none.
fn check_inside(name, total, offset, size, path) {
    if total == () {
        throw keys::wrong(path, `this is an offset in ${name}, which has no contents`,
            "give the object's code or data, or list the section");
    }
    if offset < 0 || offset > total || size > total - offset {
        throw keys::wrong(path, `${size} bytes at offset ${offset} are outside ${name}, which has ${total} bytes`,
            "correct the offset, the size or the section");
    }
}

/// `sections` with the `.note` section, which holds `notes`.
fn with_notes(sections, notes, chip, metadata) {
    sections[".note"] = #{
        name: ".note", type: global::TYPES.note, flags: elf::SHF_ALLOC, align: 4, size: notes.len, bytes: notes,
    };
    if notes.len == 0 { sections.remove(".note"); }
    // The oldest flavour, which has no metadata, is known by this section.
    if chip.version == 2 && metadata == false {
        sections.fill_with(#{ ".AMDGPU.config": usual(".AMDGPU.config") + #{ position: sections.len() } });
    }
    sections
}

/// All the sections, as an array in LLVM's order.
fn in_order(sections, has_relocations) {
    for (derived, index) in global::DERIVED {
        let name = derived[0];
        let position = sections.get(name)?.get("position") ?? index - global::DERIVED.len;
        if derived[1] != () { sections[name] = #{ name: name, table: derived[1] }; }
        if name in sections { sections[name].position = position; }
    }
    if !has_relocations { sections.remove(".rela.dyn"); }
    let keyed = [];
    for section in sections.values() {
        if "link" in section && !sections.contains(section.link) {
            throw keys::wrong("sections", `${section.name} links to ${section.link}, which is not a section`,
                keys::suggestion(section.link, sections.keys()));
        }
        sections[section.name].relro = section.name in global::RELRO;
        keyed.push([group(section), section.position, section.name]);
    }
    table::of(["group", "position", "name"], keyed).sorted(["group", "position"]).column("name").map(|name| sections[name])
}

/// Sections that the GPU uses alike are neighbours, so that they share a segment.
private fn group(section) {
    if section.name in global::RELRO { return 4; }
    if "table" in section { return if section.table in ["symbols", "section names", "names"] { 8 } else { 1 }; }
    let flags = global::FLAGS;
    if (section.flags & flags.a) == 0 { return 7; }
    if (section.flags & flags.x) != 0 { return 3; }
    if (section.flags & flags.w) != 0 { return if section.type == elf::SHT_NOBITS { 6 } else { 5 }; }
    if section.type == global::TYPES.note { 0 } else { 2 }
}
