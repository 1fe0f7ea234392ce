//! Checks that each kernel's symbols, descriptor and metadata agree. A new check is one entry of `RULES`.
//!
//! A large library has 100,000 kernels, so a rule is a query on a table of them. A kernel's row has
//!   name, symbol, vgprs, sgprs, wavefront, lds, scratch, kernarg, kernarg_align, workgroup
//!                                              its metadata; add other keys to `OPTIONAL`
//!   user_sgpr_count and the rest of `FIELDS`   its descriptor; add other fields there
//!   own_lds, own_scratch, own_kernarg          its descriptor's sizes, in bytes
//!   vgpr_blocks, sgpr_blocks, is_narrow        its descriptor's registers, and 1 for 32 lanes
//!   address, bind, stored, is_kernel           its descriptor's symbol; `stored` is the offset in the file
//!   entry, function                            where its descriptor says that it starts, and where its function is
//!   code_start, code_size                      the last section of code that starts by its entry
//!   gpu_generation, gpu_block, gpu_architected, gpu_lds   as in `rocm/gpu`, but the LDS is in bytes
//! What cannot be told is null, for which `<` and `>` are false, and `!=` is true.

import "rocm/descriptor" as descriptor;
import "rocm/gpu" as gpu;
import "rocm/object" as object;

// The metadata that the HIP runtime needs, and its column in a kernel's row.
const REQUIRED = table::of(["key", "type", "column"], [
    [".name", "string", "name"], [".symbol", "string", "symbol"], [".vgpr_count", "count", "vgprs"],
    [".sgpr_count", "count", "sgprs"], [".wavefront_size", "count", "wavefront"],
    [".group_segment_fixed_size", "count", "lds"], [".private_segment_fixed_size", "count", "scratch"],
    [".kernarg_segment_size", "count", "kernarg"], [".kernarg_segment_align", "count", "kernarg_align"],
    [".max_flat_workgroup_size", "count", "workgroup"],
]);

// Further metadata for rules to read, such as ".vgpr_spill_count: count as vgpr_spills".
export const OPTIONAL = [];

// The descriptor's fields that rules read, by their names in `rocm/descriptor`. One that the GPU lacks is 0.
export const FIELDS = ["user_sgpr_count", "kernarg_preload_spec_offset", "accum_offset"] + descriptor::USER_SGPRS.map(|user| user[0]);

// [code, when a kernel has the problem, message, remedy]. In the message, {column} is that cell.
export const RULES = [
    ["dangling-symbol", "address == null && symbol != null",
        "its metadata names the symbol {symbol}, which is not defined", "make .symbol the name of the kernel's descriptor"],
    ["bad-symbol", "address != null && (bind == 0 || !is_kernel || stored == null)",
        "the loader does not take {symbol} for a kernel",
        "make it a global object of 64 bytes whose name ends in .kd; in V2, a global symbol of type 10"],
    ["misaligned-descriptor", "address % 64 > 0",
        "its descriptor at {address} is not aligned to 64 bytes", "align the descriptor, as with .p2align 6"],
    ["entry-out-of-range", "entry != null && !(entry - code_start < code_size)",
        "its entry at {entry} is outside the code",
        "set the descriptor's entry offset to the distance from it to the kernel's code"],
    ["misaligned-entry", "entry % 256 != 0 && entry != null",
        "its entry at {entry} is not aligned to 256 bytes", "align the kernel's code, as with .p2align 8"],
    ["entry-mismatch", "entry != function && function != null && entry - code_start < code_size && entry % 256 == 0",
        "its entry is at {entry}, but its function is at {function}",
        "set the descriptor's entry offset to the distance from it to the kernel's code"],
    ["lds-mismatch", "own_lds != lds && own_lds != null && lds != null",
        "its descriptor has {own_lds} bytes of LDS, but its metadata {lds}",
        "make group_segment_fixed_size the same in both"],
    ["scratch-mismatch", "own_scratch != scratch && own_scratch != null && scratch != null",
        "its descriptor has {own_scratch} bytes of scratch, but its metadata {scratch}",
        "make private_segment_fixed_size the same in both"],
    // A descriptor may leave this size unstated, as 0.
    ["kernarg-mismatch", "own_kernarg != kernarg && own_kernarg > 0 && kernarg != null",
        "its descriptor has {own_kernarg} bytes of arguments, but its metadata {kernarg}",
        "make the kernarg size the same in both"],
    ["wavefront-mismatch", "64 - 32 * is_narrow != wavefront && is_narrow != null && wavefront != null",
        "its metadata has wavefronts of {wavefront} lanes, but its descriptor does not",
        "make .wavefront_size agree with enable_wavefront_size32"],
    ["bad-argument", "kernarg_preload_spec_length > 0"
        + " && 4 * (kernarg_preload_spec_length + kernarg_preload_spec_offset) > kernarg",
        "its descriptor preloads more than its {kernarg} bytes of arguments", "lower kernarg_preload_spec_length"],
    // Only a power of two divides a larger one.
    ["bad-argument", "0x100000000 % kernarg_align != 0 && kernarg_align != null",
        "its arguments are aligned to {kernarg_align} bytes, which is not a power of two", "align them to 4, 8, 16 or the like"],
    ["over-limit", "workgroup < 1 || workgroup > 1024",
        "its largest workgroup has {workgroup} work-items", "make .max_flat_workgroup_size from 1 to 1024"],
    ["too-few-registers", "vgprs > (vgpr_blocks + 1) * (is_narrow + 1) * gpu_block",
        "its metadata counts {vgprs} VGPRs, more than its descriptor reserves",
        "raise granulated_workitem_vgpr_count, or let `rhoc build` derive it"],
    ["too-few-registers", "accum_offset + 1 > 2 * (vgpr_blocks + 1)",
        "its AGPRs start past the registers that its descriptor reserves", "lower accum_offset, or let `rhoc build` derive it"],
    // From gfx8 on, SGPRs are counted in eights but allocated in sixteens.
    ["too-few-registers", "gpu_generation < 10 && sgprs > 8 * sgpr_blocks + 8"
        + " && (gpu_generation < 8 || sgprs > 8 * (sgpr_blocks - sgpr_blocks % 2) + 16)",
        "its metadata counts {sgprs} SGPRs, more than its descriptor reserves",
        "raise granulated_wavefront_sgpr_count, or let `rhoc build` derive it"],
    ["user-sgprs", "gpu_generation != null && user_sgpr_count < "
        + descriptor::USER_SGPRS.map(|user| `${user[1]} * ${user[0]}`).join(" + "),
        "its descriptor enables more user SGPRs than the {user_sgpr_count} that it counts",
        "raise user_sgpr_count, or let `rhoc build` derive it"],
    ["user-sgprs", "user_sgpr_count > 16 && gpu_generation < 12.5",
        "its descriptor has {user_sgpr_count} user SGPRs, and the GPU fills 16", "enable fewer, or preload fewer arguments"],
    ["user-sgprs", "gpu_architected && enable_sgpr_private_segment_buffer + enable_sgpr_flat_scratch_init > 0",
        "its descriptor asks for scratch SGPRs, but this GPU sets up scratch itself",
        "clear enable_sgpr_private_segment_buffer and enable_sgpr_flat_scratch_init"],
    ["over-limit", "own_lds > gpu_lds",
        "it needs {own_lds} bytes of LDS, and the GPU has {gpu_lds}", "use less LDS"],
    ["over-limit", "gpu_generation < 10 && is_narrow == 1",
        "it has wavefronts of 32 lanes, which the GPU does not", "use 64 lanes"],
];

const COLUMNS = REQUIRED.rows().map(|it| `${it.key}: ${it.type} as ${it.column}`);
const ANY_MISSING = REQUIRED.column("column").join(" == null || ") + " == null";

/// The `problems` of an object's kernels, and a table of their `names`. `symbols` are its defined ones,
/// and `common` is what its msgpack documents say apart from the kernels.
fn examine(found, target, symbols, common) {
    let is_described = object::has_metadata(found);
    let problems = missing_in_documents(found, common);
    let lists = object::kernel_lists(found);
    let kernels = msgpack::table(lists, global::COLUMNS + global::OPTIONAL);
    if found.version > 2 { problems += argument_problems(lists, kernels); }
    // V2 leaves out whatever is 0.
    if is_described && found.version > 2 { problems += missing_in_kernels(kernels); }
    if !is_described && found.version > 2 && kernels.len > 0 {
        problems.push(warning("no-metadata", "there is no metadata note, without which HIP launches no kernel")
            .help("add one, or allow this if only HSA loads the object"));
    }
    if kernels.len > 0 { problems += broken_rules(rows(found, gpu::named(target.gpu), kernels, symbols)); }
    if is_described { problems += undescribed(found, kernels, symbols); }
    #{ names: kernels.select("name"), problems: problems }
}

/// `kernels` with the other columns that the rules read.
private fn rows(found, known, kernels, symbols) {
    let layout = descriptor::layout(known, found.version);
    let fields = descriptor::resource_fields(found.version) + ["kernel_code_entry_byte_offset as distance"];
    let known_fields = layout.names;
    for name in global::FIELDS {
        if name in known_fields { fields.push(name); } else { kernels = kernels.with_column(name, 0); }
    }
    let is_kernel = `type == ${elf::STT_OBJECT} && size >= ${layout.size} && symbol.ends_with('.kd')`;
    if found.version == 2 {
        kernels = kernels.with_column("symbol", kernels.column("name")).with_column("function", ());
        is_kernel = `type == ${object::STT_AMDGPU_HSA_KERNEL}`;
    } else {
        kernels = kernels.join(symbols.filter("type", elf::STT_FUNC).select(["name", "value as function"]), "name");
    }
    kernels = kernels.join(symbols.select(["name as symbol", "value as address", "offset as stored", "bind", "type", "size"]), "symbol");
    kernels = layout.read_each(found.elf.bytes, kernels, "stored", fields).with_column("is_kernel", kernels.column(is_kernel))
        .with_column("gpu_block", known?.block).with_column("gpu_generation", known?.generation)
        .with_column("gpu_architected", known?.architected).with_column("gpu_lds", if known != () { known.lds * 1024 });
    let flags = elf::SHF_EXECINSTR | elf::SHF_ALLOC;
    let code = found.elf.sections().filter(`flags & ${flags} == ${flags} && size > 0`);
    kernels.with_column("entry", kernels.column("address + distance"))
        .join_floor(code.select(["address as entry", "address as code_start", "size as code_size"]), "entry")
}

/// A problem for each row that breaks each rule.
private fn broken_rules(rows) {
    let problems = [];
    for rule in global::RULES {
        try { if rows.find(rule[1]) == () { continue; } } catch (fault) { throw bad_rule(rule[0], fault); }
        for row in rows.filter(rule[1]) {
            problems.push(warning(rule[0], `kernel ${row.name ?? row.symbol}: ${filled(rule[2], row)}`).help(rule[3]));
        }
    }
    problems
}

private fn bad_rule(code, fault) {
    error("bad-query", `a rule in rocm/verify is at fault, not the object: in ``${code}``, ${fault.message}`)
        .help("`rhoc doc rocm/verify/kernel_rules` lists the columns, and how to add one")
}

private fn filled(message, row) {
    for column in row.keys() {
        let cell = row[column];
        let is_address = column in ["address", "entry", "function"] && type_of(cell) == "i64";
        message.replace(`{${column}}`, if is_address { `0x${cell.to_hex()}` } else { `${cell}` });
    }
    message
}

private fn missing(cause) {
    warning("missing-metadata", cause).help("add the key: the HIP runtime reads it")
}

private fn missing_in_documents(found, common) {
    let problems = [];
    for document in common {
        if "amdhsa.version" !in document { problems.push(missing("the metadata has no amdhsa.version")); }
    }
    for document in found.documents {
        if document["amdhsa.kernels"] == () { problems.push(missing("the metadata has no amdhsa.kernels")); }
    }
    problems
}

private fn missing_in_kernels(kernels) {
    let problems = [];
    for row in kernels.filter(global::ANY_MISSING) {
        let keys = global::REQUIRED.filter(|required| row[required.column] == ()).column("key");
        problems.push(missing(`kernel ${row.name ?? row.symbol}: its metadata has no ${keys.join(", ")}`));
    }
    problems
}

/// A problem for the first faulty argument of each kernel in `lists`, whose rows are `kernels`.
private fn argument_problems(lists, kernels) {
    let problems = [];
    // Many kernels have the same arguments, which are read once unless there is a fault to place.
    if faulty_arguments(lists, kernels.select("kernarg")).len == 0 { return problems; }
    let numbers = [];
    for number in 0..kernels.len { numbers.push(number); }
    let faulty = faulty_arguments(lists, kernels.select(["name", "kernarg"]).with_column("number", numbers));
    for arg in faulty.group("number", []).join(faulty, "number") {
        let cause = if arg.offset == () || arg.size == () || arg.kind == () {
            "an argument lacks its .offset, .size or .value_kind"
        } else {
            `the ${arg.size}-byte argument at offset ${arg.offset} is outside its ${arg.kernarg} bytes of arguments`
        };
        problems.push(warning("bad-argument", `kernel ${arg.name}: ${cause}`)
            .help("correct the argument, or raise the kernarg size"));
    }
    problems
}

private fn faulty_arguments(lists, kernels) {
    msgpack::distinct_inner_table(lists, ".args", [".offset: count as offset", ".size: count as size", ".value_kind: string as kind"], kernels)
        .filter("!(offset + size <= kernarg) && kernarg != null || kind == null")
}

/// The kernels that the loader finds, and the metadata does not list once.
private fn undescribed(found, kernels, symbols) {
    let key = if found.version == 2 { "name" } else { "symbol" };
    let listed = kernels.select(`${key} as name`).filter("name != null").group("name", "count");
    let problems = [];
    for name in listed.filter("count > 1").column("name") {
        problems.push(warning("duplicate-kernel", `the metadata lists ${name} more than once`)
            .help("keep one entry for each kernel"));
    }
    let type = if found.version == 2 { object::STT_AMDGPU_HSA_KERNEL } else { elf::STT_OBJECT };
    let candidates = symbols.filter("type", type).filter("bind != 0").select("name");
    for name in candidates.join(listed, "name").filter("count == null").column("name") {
        if found.version == 2 || name.ends_with(".kd") {
            problems.push(warning("undescribed-kernel", `the metadata has no entry for ${name}`)
                .help("add one, without which HIP cannot launch the kernel"));
        }
    }
    problems
}
