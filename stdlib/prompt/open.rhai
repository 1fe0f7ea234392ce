//! What FILE becomes in `rhoc repl` and `rhoc eval`.
//! Public.
import "prompt/file";
import "rocm/faults" as faults;
import "rocm/parts" as parts;
import "trace/header" as header;

// Files that are known by their extensions. The first bytes of a file come before these.
const EXTENSIONS = #{
    msgpack: "msgpack mp mpk",
    json: "json sarif",
    yaml: "yaml yml",
    header: "h",
    source: "c cc cpp cxx c++ cu cuh cl hip hh hpp hxx inc inl",
};

// For each type of value: what it is called, and three things to try.
const INTRODUCTIONS = #{
    Elf: ["an ELF file with no AMD GPU code", "file.sections()", `file.symbols().sorted("-size").take(10)`, "file.notes()"],
    Msgpack: ["a MessagePack document", "file", "file.len", "file.decode()"],
    Header: ["a C header", "file.functions", "file.tags", "file.macros"],
    Source: ["C-family source code", "file.includes", "file.macros", `file.comments_with("TODO")`],
    Bytes: ["a file of no known format, as bytes", "file", "file.text", "file.unsigned(0, 4)"],
};

/// The file at `path` as the most useful value: a binary with the methods of `prompt/file`, an
/// `Elf`, a `Msgpack`, the data of JSON or YAML, a `Header`, a `Source`, or else `Bytes`.
fn open(path) {
    open(path, [], [])
}

/// As `open`. A C header is read with the `folders` of `-I` and the `defines` of `-D`.
fn open(path, folders, defines) {
    let path = fs::path(path);
    let bytes = fs::read(path);
    try {
        return recognise(path, bytes, #{ include_dir: folders, define: defines }) ?? bytes;
    } catch (fault) {
        if !faults::is_in_input(fault) { throw; }
        // A damaged file is the one that most needs looking at.
        report(warning(fault.code, fault.message).at(path).help("the file is open as bytes instead"));
    }
    bytes
}

private fn recognise(path, bytes, header_options) {
    if parts::is_package(bytes) { return handle(path, bytes, (), "a package"); }
    if elf::is_elf(bytes) || bundle::is_container(bytes) || coff::is_coff(bytes) || bytes.starts_with("KPAK") { return binary(path, bytes); }
    switch global::EXTENSIONS.keys().find(|kind| path.extension in global::EXTENSIONS[kind].words) ?? "" {
        "msgpack" => msgpack::parse(bytes),
        "json" => json::parse(bytes),
        "yaml" => yaml::parse(bytes),
        "header" if is_plain_c(bytes) => header::read(header::locate(path, header_options)),
        "header" | "source" => source::parse(path, bytes),
        _ => if is_msgpack(bytes) { msgpack::parse(bytes) },
    }
}

private fn binary(path, bytes) {
    let file = if elf::is_elf(bytes) { elf::parse(bytes) };
    let found = parts::in_file(bytes);
    if found.is_empty && file != () { return file; }
    handle(path, bytes, file, kind_of(found, file, bytes))
}

private fn handle(path, bytes, file, kind) {
    // A large library takes a while to list. So every copy of the map shares the tables of kernels
    // that are made so far: this closure adds `more` to them, and returns all.
    let kept = #{};
    #{ path: path, bytes: bytes, elf: file, kind: kind, _tables: |more| { kept += more; kept } }
}

private fn kind_of(parts, file, bytes) {
    if parts.len == 1 && parts[0].place == "" { return "a code object"; }
    let count = `${parts.len} ${if parts.len == 1 { "container" } else { "containers" }} of device code`;
    if file != () { return `an ELF file with ${count}`; }
    if bytes.starts_with("!<arch>") { `an archive with ${count}` } else { count }
}

/// A header that is also for C++ says so with `__cplusplus`.
private fn is_plain_c(bytes) {
    bytes.find("__cplusplus", 0) != ()
        || ["\nnamespace ", "\ntemplate", "\nclass ", "__global__", "__device__"].all(|sign| bytes.find(sign, 0) == ())
}

/// Whether the bytes are exactly one map or array.
private fn is_msgpack(bytes) {
    try {
        let root = msgpack::parse(bytes);
        return root.len > 0 && root.bytes.len == bytes.len;
    } catch { return false; }
}

/// What `file`, which was opened from `path`, is; and three things to try with it.
/// > let file = open::open("tests/fixtures/rocm/libmixed.so"); "2 containers" in open::banner(file, file.path) // => true
fn banner(file, path) {
    let introduction = if type_of(file) == "map" && "_tables" in file {
        [file.kind, "file.targets()", `file.kernels().sorted("-vgprs").take(10)`, "file.kernel(0).args"]
    } else {
        global::INTRODUCTIONS.get(type_of(file)) ?? ["a document", "file", "type_of(file)", "json::compact(file)"]
    };
    let lines = [```file`` is ${path.name.printable()}, ${introduction[0]}. Try:`];
    lines += introduction.extract(1).map(|code| `    ${code}`);
    lines.push("Tab completes, :help helps, and Ctrl-D leaves.");
    lines.join("\n")
}
