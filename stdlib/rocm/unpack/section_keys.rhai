//! The sections of a code object, as a description lists them.

import "rocm/build/sections" as sections;
import "rocm/unpack/note_keys" as note_keys;
import "rocm/verify/loading" as loading;

// Symbol, string, relocation, hash and dynamic tables, and symbol versions, which depend on those.
const TABLE_TYPES = [2, 4, 5, 6, 9, 11, 18, 19, 0x6ffffff6, 0x6ffffffd, 0x6ffffffe, 0x6fffffff];

/// Throws if a description cannot stand for the object.
fn check_supported(found) {
    for problem in loading::obstacles(found) { throw error("cannot-unpack", problem.message).help(problem.help); }
    if found.elf.header.type != elf::ET_DYN {
        throw error("cannot-unpack", "this is not a shared object").help("link it with `ld.lld -shared`");
    }
    let derived = sections::DERIVED.map(|entry| entry[0]);
    let all = found.elf.sections();
    for section in all {
        let cause = if section.type in global::TABLE_TYPES && !derived.contains(section.name) {
            "is a table that a description cannot hold"
        } else if section.name in derived && section.type !in global::TABLE_TYPES + [3, sections::TYPES.note] {
            "is not what its name says"
        } else if section.name.ends_with("strtab") && !found.elf.section(section.index).is_utf8 {
            "has a name that is not UTF-8"
        };
        if cause != () {
            throw error("cannot-unpack", `section ${section.name} ${cause}`)
                .help("link the object with plain `ld.lld -shared`");
        }
    }
    for name in all.group("name", "count").filter("count > 1").column("name") {
        throw error("cannot-unpack", `several sections are called ${name}`).help("rename them with llvm-objcopy");
    }
}

/// #{ keys, files }: the description's `sections` and `comment`, and the files that they name.
fn of(found) {
    let all = found.elf.sections().rows();
    let derived = sections::DERIVED.map(|entry| entry[0]);
    let home = note_keys::home(found.elf);
    let result = #{ keys: #{ sections: [] }, files: #{} };
    // A section's name comes from inside the file, and must not steer a write.
    let unsafe_letters = text::regex("[^a-z0-9_]+");
    for section in all.extract(1) {
        if section.name == ".dynamic" { result.keys.sections.push(#{ name: section.name }); }
        if section.name in derived || section.index == home { continue; }
        let listed = header(section);
        if section.link != 0 && section.link < all.len { listed.link = all[section.link].name; }
        let contents = found.elf.section(section.index);
        if section.name == ".comment" && contents.text.ends_with("\x00") && contents.is_utf8 {
            result.keys.comment = contents.slice(0, contents.len - 1).text.split("\x00");
        } else if section.type == elf::SHT_NOBITS {
            listed.size = section.size;
        } else if contents.len > 0 {
            let stem = section.name.to_lower().replaced(unsafe_letters, " ").words.join("_").sub_string(0, 64);
            let is_taken = stem == "" || result.files.contains(`${stem}.bin`);
            listed.contents = if is_taken { `${stem}-${section.index}.bin` } else { `${stem}.bin` };
            result.files[listed.contents] = contents;
        }
        result.keys.sections.push(listed);
    }
    result
}

/// What a section's header has that its name does not imply.
private fn header(section) {
    let usual = sections::usual(section.name);
    let listed = #{ name: section.name };
    if section.type != usual.type { listed.type = word(section.type, sections::TYPES); }
    if section.flags != usual.flags { listed.flags = letters(section.flags); }
    for key in ["align", "entry_size"] {
        if section[key] != usual[key] { listed[key] = section[key]; }
    }
    if (section.flags & elf::SHF_ALLOC) != 0 && section.type != sections::TYPES.note { listed.address = section.address; }
    listed
}

/// The word that has `number` in `numbers`, or else the number.
fn word(number, numbers) {
    let index = numbers.values().index_of(number);
    if index < 0 { number } else { numbers.keys()[index] }
}

private fn letters(flags) {
    let letters = "";
    let left = flags;
    for letter in ["a", "w", "x", "M", "S"] {
        if (flags & sections::FLAGS[letter]) != 0 { letters += letter; }
        left -= flags & sections::FLAGS[letter];
    }
    if left == 0 { letters } else { flags }
}
