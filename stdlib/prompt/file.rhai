//! The methods of `file` when it holds device code. Nothing is read until it is asked for.
//!
//! `file` also has its `path`, `bytes` and `kind`, and its `elf` if it is an ELF file.
//! > import "prompt/open" as open;
//! > let file = open::open("tests/fixtures/rocm/libmixed.so");
//! Public.
import "prompt/kernel";
import "rocm/binary" as binary;
import "rocm/code/classes" as classes;
import "rocm/kernels" as kernels;
import "rocm/names" as kernel_names;
import "rocm/object" as object;
import "rocm/targets" as targets;

// The columns of a kernel. A narrow terminal loses the last ones first.
const COLUMNS = [
    "kernel", "target", "vgprs", "sgprs", "lds", "scratch", "occupancy", "vgpr_spills", "sgpr_spills", "agprs",
    "limit", "kernarg", "wavefront", "code_size", "name", "demangled", "place",
];
const MOST_CANDIDATES = 10;

/// A row per target, with the number of its `objects` and their `size`.
/// > file.targets().column("target") // => ["gfx1100", "gfx90a:xnack+"]
fn "map".targets() {
    targets::list([path_of(this)]).select(["target", "kind", "objects", "size"])
}

/// A row per kernel and target: the main columns of `rhoc kernels`.
/// > file.kernels("gfx1100").sorted("-lds")[0].kernel // => "demo::tile<double, 4096>"
fn "map".kernels() {
    listed(this, [], global::COLUMNS)
}

/// The same, for the code that one GPU can load, such as "gfx942" or "gfx11*".
fn "map".kernels(target) {
    listed(this, [target], global::COLUMNS)
}

/// A row per kernel and target, with its instructions counted: as `matrix_ops` and the like for each
/// class, and as `loop_spills`, `divisions64` and `cas_loops`. This needs LLVM's decoder.
/// > try { file.counts().filter("matrix_ops > 0") } catch (fault) { if fault.code != "no-decoder" { throw; } }
fn "map".counts() {
    listed(this, [], ["kernel", "target"] + classes::counts().column("column") + ["name", "place"])
}

/// The same, for the code that one GPU can load.
fn "map".counts(target) {
    listed(this, [target], ["kernel", "target"] + classes::counts().column("column") + ["name", "place"])
}

/// One kernel: all that its row of `kernels()` has, and its `args`, `descriptor`, `metadata` and `code`.
/// It has the methods of `prompt/kernel`.
/// `which` is its name or a part that no other name has, or a row of `kernels()`, or a row's number.
/// By name, it is the kernel for the first target.
/// > file.kernel("tile<float", "gfx1100").args.column("size") // => [8, 8, 16]
fn "map".kernel(which) {
    read_kernel(this, if type_of(which) == "map" { which } else { choose(index(this, []), which) })
}

/// The same, for the given GPU.
fn "map".kernel(which, target) {
    if type_of(which) == "map" { which = which.get("name") ?? which.kernel; }
    read_kernel(this, choose(index(this, [target]), which))
}

/// The short name of each kernel, once.
/// > "recursive" in file.kernel_names() // => true
fn "map".kernel_names() {
    index(this, []).group("kernel", []).column("kernel")
}

/// A map per code object: its `target`, `place`, `version`, `elf` and msgpack `documents`.
/// The functions of `rocm/object` take one.
/// > file.objects().len // => 3
fn "map".objects() {
    binary::objects(path_of(this))
}

/// The sections of the ELF file itself.
/// > file.sections().find("name", ".hip_fatbin").size == file.section(".hip_fatbin").len // => true
fn "map".sections() { as_elf(this).sections() }

/// The contents of the ELF file's section with this name or index.
fn "map".section(name) { as_elf(this).section(name) }

/// The symbols of the ELF file itself.
/// > file.symbols().filter("name ~ 'hipRegister'").column("name")
fn "map".symbols() { as_elf(this).symbols() }

/// Every map has these methods, but only an opened binary can answer them.
private fn path_of(file) {
    if "_tables" !in file { throw error("no-device-code", "this map is not a file with code for an AMD GPU"); }
    file.path
}

private fn as_elf(file) {
    file.get("elf") ?? throw error("not-elf", "this is not an ELF file").help("try `file.objects()[0].elf`")
}

/// Enough of each kernel to find it again.
private fn index(file, wanted) {
    listed(file, wanted, ["kernel", "target", "name", "demangled", "place"])
}

private fn listed(file, wanted, columns) {
    let path = path_of(file);
    let key = `${wanted} ${columns}`;
    let rows = file._tables(#{}).get(key) ?? kernels::list([path], wanted, columns);
    // An empty list may stand for an error, which should be reported each time.
    let kept = #{};
    if rows.len > 0 { kept[key] = rows; }
    file._tables(kept);
    rows
}

private fn choose(rows, which) {
    if type_of(which) == "i64" && which in -rows.len..rows.len { return rows[which]; }
    for column in ["name", "demangled", "kernel"] {
        let same = rows.filter(column, which);
        if same.len > 0 { return only(same, which); }
    }
    let part = `${which}`;
    for column in if type_of(which) == "string" { ["kernel", "demangled"] } else { [] } {
        let holding = rows.with_column("holds", column, |name| kernel_names::fit(part, (), name) != ()).filter("holds");
        if holding.len > 0 { return only(holding, which); }
    }
    let near = text::nearest(part, rows.filter("kernel != null").group("kernel", []).column("kernel"));
    throw error("no-such-kernel", `there is no kernel ``${which}```)
        .help(if near != () { `did you mean ``${near}``?` } else { "`file.kernels()` lists them" });
}

private fn only(rows, which) {
    let names = rows.group("name", ["first(kernel) as kernel", "first(demangled) as demangled"]);
    if names.len == 1 { return rows[0]; }
    // Overloads differ only in their parameters.
    let telling = if names.group("kernel", []).len == names.len { "kernel" } else { "demangled" };
    let quoted = names.take(global::MOST_CANDIDATES).column(telling).map(|name| `"${kernel_names::plain(name)}"`);
    let rest = if names.len > quoted.len { `, and ${names.len - quoted.len} more that ``file.kernels()`` lists` };
    throw error("no-such-kernel", `${names.len} kernels go by ``${which}```)
        .help(`choose one of ${quoted.join(", ")}${rest}`);
}

private fn read_kernel(file, row) {
    if "place" !in row || "name" !in row || "target" !in row {
        row = choose(index(file, if "target" in row { [row.target] } else { [] }), row.get("name") ?? row.kernel);
    }
    let columns = global::COLUMNS;
    let matches = binary::map_objects([path_of(file)], [row.target], |found, image| {
        if image.place == row.place { in_object(found, kernels::of(found, image, columns).find("name", row.name)) }
    });
    matches.find(|kernel| kernel != ()) ?? throw error("no-such-kernel", `there is no kernel ``${row.name}`` in ${row.place}`)
}

/// A kernel's `row`, if there is one, with what only its code object can tell.
private fn in_object(found, row) {
    if row == () { return; }
    let kernel = object::kernel(found, row.name) + row;
    kernel.args = arguments(kernel.metadata.remove(".args") ?? []);
    kernel.code = if kernel.code_size != () && kernel.code_offset != () { found.elf.bytes.slice(kernel.code_offset, kernel.code_size) };
    // A function is not shown with the rest.
    kernel._object = || found;
    kernel
}

/// A row per argument, with a column for each key that one of them has.
private fn arguments(args) {
    let keys = [".offset", ".size", ".value_kind"];
    for arg in args { keys += arg.keys().filter(|key| key !in keys); }
    table::of(keys, args).select(keys.map(|key| `${key} as ${key.sub_string(1)}`))
}
