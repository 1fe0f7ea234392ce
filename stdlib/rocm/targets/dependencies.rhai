//! The libraries that a program would load, found as glibc's loader finds them, with nothing run.

import "rocm/gate" as gate;
import "rocm/parts" as parts;

// The folder beside a library in which it keeps per-GPU files, by the start of its name.
export const CODE_FOLDERS = #{ librocblas: "rocblas", libhipblaslt: "hipblaslt", libhipsparselt: "hipsparselt" };
// Searched last. Where a system has other such folders, its cache lists their libraries.
export const SYSTEM_FOLDERS = ["/lib64", "/usr/lib64", "/lib", "/usr/lib"];

const CACHE = "/etc/ld.so.cache";
const CACHE_MAGIC = "glibc-ld.so.cache1.1";
const SHT_DYNAMIC = 6;
const TAGS = #{ "1": "needed", "14": "soname", "15": "rpath", "29": "runpath" };

/// Those of `paths` and of the libraries that they need, through any number of steps, that may
/// hold device code; and the folders of per-GPU files that go with them.
fn with_libraries(paths) {
    let cache = cached_libraries();
    let found = [];
    let listed = #{};
    for path in paths {
        if !is_file(path) || !elf::is_elf(fs::read(path)) {
            let finding = warning("not-followed", "--deps follows only ELF programs and libraries").help("name those instead");
            if fs::exists(path) { report(gate::unchecked(finding.at(path))); }
            found.push(path);
            continue;
        }
        for file in attempt(path, || loaded_by(path, cache)) ?? [] {
            for place in attempt(file, || code_of(file)) ?? [] {
                let key = `${fs::resolve(place)}`;
                if !listed.contains(key) { found.push(place); }
                listed[key] = true;
            }
        }
    }
    found
}

private fn code_of(file) {
    let places = if parts::in_file(fs::read(file)).is_empty { [] } else { [file] };
    let folder = global::CODE_FOLDERS.get(file.name.split(".")[0].split("-")[0]) ?? return places;
    let beside = fs::resolve(file).parent.join(folder);
    if fs::is_folder(beside) { return places + [beside]; }
    report(gate::unchecked(warning("missing-library", `its folder of per-GPU files, ${beside}, is missing`)
        .help("install it, or name the folder too if it is elsewhere").at(file)));
    places
}

/// The program and its libraries, breadth first as the loader goes. A name is looked up only once.
private fn loaded_by(program, cache) {
    let header = elf::parse(fs::read(program)).header;
    let waiting = [#{ file: fs::path(program), origin: fs::resolve(program).parent, inherited: [] }];
    let files = [];
    let known = #{};
    while !waiting.is_empty {
        let next = waiting.shift();
        files.push(next.file);
        let entries = dynamic_entries(next.file);
        for name in entries.soname { known[name] = true; }
        // A RUNPATH hides every RPATH from this file's own search, and is not handed down.
        let has_runpath = !entries.runpath.is_empty;
        let inherited = if has_runpath { next.inherited } else { folders_in(entries.rpath, next.origin) + next.inherited };
        let folders = if has_runpath { [] } else { inherited };
        folders += folders_in([console::env("LD_LIBRARY_PATH") ?? ""], fs::resolve(program).parent);
        folders += folders_in(entries.runpath, next.origin);
        for name in entries.needed {
            if known.contains(name) { continue; }
            known[name] = true;
            let file = candidates(name, folders, next.origin, cache).find(|path| suits(path, header));
            if file == () {
                report(gate::unchecked(warning("missing-library", `it needs ${name}, which was not found`)
                    .help("add its folder to LD_LIBRARY_PATH").at(next.file)));
            } else {
                waiting.push(#{ file: fs::resolve(file.parent).join(file.name), origin: file.parent, inherited: inherited });
            }
        }
    }
    files
}

private fn candidates(name, folders, origin, cache) {
    if "/" in name { return [with_origin(name, origin)]; }
    let paths = folders.map(|folder| folder.join(name));
    paths += cache.filter("name", name).column("path").map(|path| fs::path(path));
    paths + global::SYSTEM_FOLDERS.map(|folder| fs::path(folder).join(name))
}

/// The loader passes over a library for another machine.
private fn suits(path, header) {
    if !is_file(path) { return false; }
    let bytes = fs::read(path);
    elf::is_elf(bytes) && bytes.len >= 20 && 32 * bytes.unsigned(4, 1) == header.bits && bytes.unsigned(18, 2) == header.machine
}

private fn is_file(path) {
    fs::exists(path) && fs::status(fs::resolve(path)).kind == "file"
}

/// An empty item of a list stands for the current folder.
private fn folders_in(lists, origin) {
    let folders = [];
    for list in lists {
        if list != "" { folders += list.split(":").map(|folder| with_origin(if folder == "" { "." } else { folder }, origin)); }
    }
    folders
}

private fn with_origin(path, origin) {
    fs::path(path.replaced("${ORIGIN}", "$ORIGIN").replaced("$ORIGIN", `${origin}`))
}

/// For each kind of entry in `TAGS`, the strings of those that a file's dynamic section has.
private fn dynamic_entries(path) {
    let entries = #{ needed: [], soname: [], rpath: [], runpath: [] };
    let file = elf::parse(fs::read(path));
    let sections = file.sections();
    if sections.len == 0 || file.header.big_endian {
        report(gate::unchecked(warning("not-followed", "its list of libraries was not read: it has no section headers, or is big-endian").at(path)));
        return entries;
    }
    let section = sections.find("type", global::SHT_DYNAMIC) ?? return entries;
    let listed = file.section(section.index);
    let names = file.section(section.link);
    let word = file.header.bits / 8;
    for at in range(0, listed.len - 2 * word + 1, 2 * word) {
        let tag = listed.unsigned(at, word);
        if tag == 0 { break; }
        let kind = global::TAGS.get(`${tag}`) ?? continue;
        entries[kind].push(string_at(names, listed.unsigned(at + word, 4)));
    }
    entries
}

private fn string_at(bytes, offset) {
    bytes.slice(offset, max(0, min(bytes.len - offset, 4096))).until_nul().text
}

/// The `name` and `path` of each library that ldconfig has listed.
private fn cached_libraries() {
    let rows = [];
    let file = if is_file(global::CACHE) { fs::read(global::CACHE) };
    // Before glibc 2.32, a list in an older format comes first.
    let start = file?.find(global::CACHE_MAGIC, 0);
    if start != () {
        let cache = file.slice(start, file.len - start);
        for index in 0..cache.unsigned(20, 4) {
            let at = 48 + 24 * index;
            rows.push([string_at(cache, cache.unsigned(at + 4, 4)), string_at(cache, cache.unsigned(at + 8, 4))]);
        }
    }
    table::of(["name", "path"], rows)
}
