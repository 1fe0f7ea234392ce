//! The ways in which a description can give bytes.

import "rocm/build/keys" as keys;

/// The bytes of `source`: a file's name, a list of 32-bit words, a map with one of `file`, `hex` and
/// `text`, or from a script bytes, a blob or a path. A name is found from `origin.folder`, and must
/// stay inside `origin.root`.
fn read(source, origin, path) {
    switch type_of(source) {
        "Bytes" | "blob" => bytes::of(source),
        "Path" => fs::read(origin.folder.join(source)),
        "string" => from_file(source, origin, path),
        "array" => bytes::integers(4, source) ?? wrong_word(source, path),
        "map" => from_map(source, origin, path),
        _ => throw keys::wrong(path, `${source} is not a source of bytes`,
            "give a file's name, a list of 32-bit words or {hex: \"00 00 81 bf\"}"),
    }
}

/// As `read`, for machine code.
fn code(source, origin, path) {
    let code = read(source, origin, path);
    if elf::is_elf(code) {
        throw keys::wrong(path, "this is an ELF file, not bare machine code",
            "take its code with {file: NAME, section: .text}");
    }
    if code.len % 4 != 0 {
        throw keys::wrong(path, `${code.len} bytes are not a whole number of instructions`,
            "give machine code, which is made of 32-bit words");
    }
    code
}

/// A stranger's description must not copy a private file into an object.
private fn from_file(name, origin, path) {
    try {
        let file = fs::resolve(origin.folder.join(name));
        if file.relative_to(origin.root) != () { return fs::read(file); }
    } catch (fault) {
        if type_of(fault) != "Diagnostic" { throw; }
        throw error(fault.code, `${path}: ${name}: ${fault.message}`)
            .help("name a file that exists, relative to the description's folder");
    }
    throw error("outside-root", `${path}: ${name} leads out of ${origin.root}`)
        .help("copy the file there, or give --root a folder that holds it");
}

private fn wrong_word(words, path) {
    let index = words.index_of(|word| type_of(word) != "i64" || word >> 32 != 0);
    throw keys::wrong_type(`${path}[${index}]`, "count", words[index]);
}

private fn from_map(source, origin, path) {
    let source = keys::checked(source, schema::of(#{ file: "string", section: "string", hex: "string", text: "string" }), path);
    switch source.keys().join(" ") {
        "file" => from_file(source.file, origin, path),
        "file section" => from_section(from_file(source.file, origin, path), source.section, path),
        "text" => bytes::of(source.text),
        "hex" => {
            let found = bytes::from_hex(source.hex);
            if found == () {
                throw keys::wrong(`${path}.hex`, "this is not pairs of hexadecimal digits",
                    "write bytes as in \"00 00 81 bf\"");
            }
            found
        }
        _ => throw keys::wrong(path, "this must have exactly one of file, hex and text",
            "only file can have a section beside it"),
    }
}

private fn from_section(contents, name, path) {
    if !elf::is_elf(contents) {
        throw keys::wrong(`${path}.file`, "this is not an ELF file", "leave out `section` to take the whole file");
    }
    let file = elf::parse(contents);
    let sections = file.sections();
    let section = sections.find("name", name);
    if section == () {
        throw keys::wrong(`${path}.section`, `the file has no section ${name}`,
            keys::suggestion(name, sections.column("name").extract(1)));
    }
    if sections.filter("type", elf::SHT_RELA).find("info", section.index) != () {
        throw keys::wrong(path, `${name} refers to symbols that a linker has yet to fill in`,
            "link the file, or copy the section's bytes to a file and list its `relocations`");
    }
    file.section(section.index)
}
