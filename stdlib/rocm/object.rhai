//! One AMD GPU code object. Every version, from V2 to V6, is read into the same shape.
//!
//! `parse` is cheap; each other function reads one more part of the object that it returned.
//! > let found = object::parse(fs::read("tests/fixtures/rocm/v5-gfx90a.hsaco"));
//! > let names = object::kernel_table(found, [".name as name", ".symbol as symbol"]);
//! > let fields = object::descriptor_layout(found);
//! Public.

import "rocm/descriptor" as descriptor;
import "rocm/faults" as faults;
import "rocm/gpu" as gpu;
import "rocm/object/bare" as bare;
import "rocm/object/extents" as extents;
import "rocm/target" as target;
import "rocm/v2" as v2;

export const EM_AMDGPU = 224;
export const ELFOSABI_AMDGPU_HSA = 64;
export const NT_AMDGPU_METADATA = 32;
// The type of a kernel's symbol in V2.
export const STT_AMDGPU_HSA_KERNEL = 10;

// Far more than any library has in one object. A kernel can take one byte, and its row a thousand.
const MAX_KERNELS = 250_000;

export const RELOCATION_TYPES = [
    "NONE", "ABS32_LO", "ABS32_HI", "ABS64", "REL32", "REL64", "ABS32", "GOTPCREL", "GOTPCREL32_LO",
    "GOTPCREL32_HI", "REL32_LO", "REL32_HI", (), "RELATIVE64", "REL16",
];

/// The code object in `bytes`: #{ elf, version, documents }.
/// `documents` has its msgpack metadata, undecoded. A linker leaves one for each file that it joined.
/// > object::parse(fs::read("tests/fixtures/rocm/v3-gfx908.hsaco")).version // => 3
fn parse(bytes) {
    let file = elf::parse(bytes);
    let header = file.header;
    if header.machine != global::EM_AMDGPU {
        throw error("not-a-code-object", `this ELF file is for machine ${header.machine}, not for an AMD GPU`);
    }
    let documents = msgpack::in_notes(file, "AMDGPU", global::NT_AMDGPU_METADATA);
    // The first compilers to write V3 left the ABI version at 0.
    let version = max(header.abi_version + 2, if documents.is_empty { 2 } else { 3 });
    #{ elf: file, version: version, documents: documents }
}

/// The version and the kind of metadata, such as "V5, msgpack metadata".
/// > object::flavour(found) // => "V5, msgpack metadata"
fn flavour(object) {
    let described = if !object.documents.is_empty {
        "msgpack metadata"
    } else if object.elf.section(".AMDGPU.config") != () {
        "configuration section"
    } else if !has_metadata(object) {
        "no metadata"
    } else {
        "YAML metadata"
    };
    `V${object.version}, ${described}`
}

/// What the code runs on: #{ id, gpu, sramecc, xnack, generic_version }.
/// Each setting is "on", "off", "any" or "unsupported".
/// > object::target(found).id // => "gfx90a"
fn target(object) {
    let flags = object.elf.header.flags;
    let known = gpu::numbered(flags & 0xff);
    let found = #{ gpu: known?.name ?? unlisted_gpu(object, flags & 0xff) };
    if object.version >= 4 {
        let settings = ["unsupported", "any", "off", "on"];
        found.xnack = settings[flags.get_bits(8, 2)];
        found.sramecc = settings[flags.get_bits(10, 2)];
    } else {
        let stated = #{ xnack: flags.get_bit(8), sramecc: flags.get_bit(9) };
        if object.version == 2 {
            let isa = v2::isa(object.elf);
            found.gpu = isa?.gpu ?? found.gpu;
            stated.xnack = stated.xnack || flags.get_bit(0) || isa?.xnack == true;
            known = gpu::named(found.gpu);
        }
        for feature in target::FEATURES {
            let unset = if known?[feature] == true { "off" } else { "unsupported" };
            found[feature] = if stated[feature] { "on" } else { unset };
        }
    }
    found.generic_version = if object.version >= 6 { flags >> 24 } else { 0 };
    found.id = target::to_id(found);
    found
}

/// The metadata names a GPU that is newer than our table.
private fn unlisted_gpu(object, number) {
    let stated = object.documents.get(0)?["amdhsa.target"];
    if stated?.kind != "string" { return `unknown-0x${number.to_hex()}`; }
    target::parse(target::in_entry(stated.decode())).gpu
}

/// Whether the object has a metadata note.
/// > object::has_metadata(found) // => true
fn has_metadata(object) {
    if object.version > 2 { return !object.documents.is_empty; }
    !v2::notes(object.elf, v2::NT_AMD_HSA_METADATA).is_empty
}

/// The metadata apart from the kernels, under the keys of V3 and later. Several documents are merged.
/// > object::metadata(found)["amdhsa.version"] // => [1, 2]
fn metadata(object) {
    let merged = #{};
    let printf = [];
    for document in documents(object) {
        let part = document.decode_except(["amdhsa.kernels"]);
        let calls = part.remove("amdhsa.printf");
        if calls != () { printf += faults::checked(calls, "array", "amdhsa.printf"); }
        merged += part;
    }
    if !printf.is_empty { merged["amdhsa.printf"] = printf; }
    merged
}

private fn documents(object) {
    if object.version > 2 { return object.documents; }
    v2::documents(object.elf).map(|document| msgpack::of(document))
}

/// The metadata of the kernels, as an undecoded array for each document. Without any, the
/// descriptors are read.
/// > object::kernel_lists(found)[0][0][".name"].decode() // => "empty"
fn kernel_lists(object) {
    let lists = [];
    let count = 0;
    for document in documents(object) {
        let list = document["amdhsa.kernels"] ?? continue;
        count += list.len;
        lists.push(list);
    }
    if count > global::MAX_KERNELS {
        throw error("malformed", `the metadata lists ${count} kernels; the limit is ${global::MAX_KERNELS}`);
    }
    if !lists.is_empty { return lists; }
    [msgpack::of(bare::kernels(regions(object), object.elf.bytes, descriptor_layout(object), object.version))]
}

/// A row per kernel, with a column for each metadata key in `keys`; `".key as name"` renames one,
/// and `".key: count"` or `".key: string"` checks its type. This is the quick way to read many kernels.
/// > object::kernel_table(found, [".name as name"])[0].name // => "empty"
fn kernel_table(object, keys) {
    msgpack::table(kernel_lists(object), keys)
}

/// The layout of this object's kernel descriptors or, in V2, of its kernel headers.
/// > object::descriptor_layout(found).size // => 64
fn descriptor_layout(object) {
    descriptor::layout(gpu::named(target(object).gpu), object.version)
}

/// Adds to a table with the columns `name` and `symbol` each kernel's `descriptor_offset` in the
/// file, and the descriptor's `fields` as `layout` reads them.
/// > object::descriptors(found, names, fields, ["kernarg_size"]).find("name", "empty").kernarg_size
fn descriptors(object, kernels, layout, fields) {
    with_descriptors(object, object.elf.declared_symbols(), kernels, layout, fields)
}

private fn with_descriptors(object, symbols, kernels, layout, fields) {
    // In V2 one symbol, the kernel's name, covers the header and then the code.
    let key = if object.version == 2 { "name" } else { "symbol" };
    kernels = kernels.join(symbols.select([`name as ${key}`, "offset as descriptor_offset", "value", "size"]), key);
    layout.read_each(object.elf.bytes, kernels, "descriptor_offset", fields)
}

/// As `descriptors`, and also each kernel's `code_offset` in the file and its `code_size`.
/// > object::locate(found, names, fields, ["group_segment_fixed_size"]).find("name", "lds").group_segment_fixed_size // => 4096
fn locate(object, kernels, layout, fields) {
    let symbols = object.elf.declared_symbols();
    let functions = symbols.filter("type", elf::STT_FUNC).select(["name", "value", "offset as code_offset", "size as code_size"]);
    kernels = with_descriptors(object, symbols, kernels, layout, fields + ["kernel_code_entry_byte_offset as distance"]);
    // The sums are expressions since they differ for each kernel, and are empty if they overflow.
    if object.version == 2 {
        kernels = kernels.with_column("code_offset", kernels.column("descriptor_offset + distance"))
            .with_column("code_size", kernels.column("size - distance"));
    } else if object.elf.header.type == elf::ET_REL {
        // The linker has yet to fill in the entry offset.
        kernels = kernels.join(functions.select(["name", "code_offset", "code_size"]), "name");
    } else {
        kernels = kernels.with_column("entry", kernels.column("value + distance"))
            .join(functions.select(["value as entry", "code_offset", "code_size"]), "entry");
        if kernels.find("code_offset", ()) != () { kernels = extents::with_offsets(kernels, object.elf); }
    }
    if kernels.filter("!(code_size > 0)").len == 0 { kernels } else { extents::with_sizes(kernels, object.elf) }
}

/// A map per kernel: `name`, `demangled`, `metadata` (with the arguments under ".args"), the fields
/// of its `descriptor`, `descriptor_offset`, `code_offset` and `code_size`.
/// What a stripped or damaged object cannot tell is ().
/// > object::kernels(found)[0].name // => "empty"
fn kernels(object) {
    decoded(object, kernel_stubs(object))
}

/// The kernel with this stored or demangled name, or ().
/// > object::kernel(found, "lds").descriptor.group_segment_fixed_size // => 4096
fn kernel(object, name) {
    for stub in kernel_stubs(object) {
        if stub.name == name || stub.demangled == name { return decoded(object, [stub])[0]; }
    }
}

/// As `kernels`, but far quicker: there is no `descriptor`, and the `metadata` is still msgpack.
fn kernel_stubs(object) {
    let names = kernel_table(object, [".name: string as name", ".symbol: string as symbol"]);
    let stubs = locate(object, names, descriptor_layout(object), []).demangle("demangled", "name")
        .select(["name", "demangled", "descriptor_offset", "code_offset", "code_size"]).rows();
    let items = [];
    for list in kernel_lists(object) { items += list.values(); }
    for (item, index) in items { stubs[index].metadata = item; }
    stubs
}

/// Some of the object's `stubs`, as `kernels` would give them.
/// > object::decoded(found, object::kernel_stubs(found).extract(0, 1))[0].metadata[".name"] // => "empty"
fn decoded(object, stubs) {
    let layout = descriptor_layout(object);
    let kernels = [];
    for kernel in stubs {
        kernel.descriptor = if kernel.descriptor_offset != () { layout.read(object.elf.bytes, kernel.descriptor_offset) };
        kernel.metadata = kernel.metadata.decode();
        kernels.push(kernel);
    }
    kernels
}

/// A row per named range: `kind` ("kernel", "function", "descriptor" or "data"), `address`,
/// `offset` in the file, `size` and `name`.
/// > object::regions(found).find("name", "lds.kd").kind // => "descriptor"
fn regions(object) {
    let symbols = object.elf.declared_symbols().filter("section != 0")
        .filter("type", [elf::STT_OBJECT, elf::STT_FUNC, global::STT_AMDGPU_HSA_KERNEL]);
    let descriptors = symbols.filter("type", elf::STT_OBJECT).select("name as descriptor")
        .with_column("launched", true);
    symbols.with_column("descriptor", "name", |name| `${name}.kd`)
        .join(descriptors, "descriptor")
        .with_column("kind", ["type", "name", "launched"], |type, name, launched| region_kind(type, name, launched))
        .sorted(["section", "value"])
        .select(["kind", "value as address", "offset", "size", "name"])
}

private fn region_kind(type, name, launched) {
    if type == elf::STT_OBJECT { return if name?.ends_with(".kd") == true { "descriptor" } else { "data" }; }
    if type == elf::STT_FUNC && launched == () { "function" } else { "kernel" }
}

/// The row of `regions` with this name, and its `bytes` if they are in the file; or ().
/// > object::region(found, "counter").bytes.unsigned(0, 4) // => 7
fn region(object, name) {
    let region = regions(object).find("name", name) ?? return;
    region.bytes = if region.offset != () { object.elf.bytes.slice(region.offset, region.size) };
    region
}

/// The machine code of every kernel and function, or ().
/// > object::code(found) == found.elf.section(".text") // => true
fn code(object) {
    object.elf.section(".text")
}

/// The read-only global data, which from V3 on includes the descriptors; or ().
/// > object::global_data(found) == found.elf.section(".rodata") // => true
fn global_data(object) {
    object.elf.section(".rodata")
}

/// What the compiler and the linker say about themselves.
/// > object::comments(found).some(|comment| "clang" in comment) // => true
fn comments(object) {
    (object.elf.section(".comment")?.text ?? "").split("\x00").filter(|comment| comment != "")
}

/// A row per relocation: `offset`, `type` by name, `symbol` and `addend`.
/// > object::relocations(found).select(["type", "symbol"])
fn relocations(object) {
    let names = global::RELOCATION_TYPES;
    object.elf.relocations()
        .with_column("type", "type", |type| if names.get(type) == () { `${type}` } else { `R_AMDGPU_${names[type]}` })
        .select(["offset", "type", "name as symbol", "addend"])
}

/// The names of the symbols that the code reaches through the global offset table, in its order.
/// > object::got_symbols(object::parse(fs::read("tests/fixtures/rocm/got.hsaco")))
fn got_symbols(object) {
    let got = object.elf.sections().find("name", ".got") ?? return [];
    object.elf.relocations().filter(`offset >= ${got.address} && offset - ${got.address} < ${got.size}`)
        .sorted("offset").column("name")
}
