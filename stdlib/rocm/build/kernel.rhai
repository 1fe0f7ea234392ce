//! Checks one kernel of a description, and turns it into bytes and symbols, with no regard to the others.

import "rocm/build/defaults" as defaults;
import "rocm/build/kernargs" as kernargs;
import "rocm/build/keys" as keys;
import "rocm/build/payload" as payload;
import "rocm/build/symbols" as symbols;
import "rocm/build/v2_writer" as v2_writer;
import "rocm/descriptor" as descriptor;
import "rocm/object" as object;

export const KEYS = schema::of(#{
    name: "string", code: "any", section: "string", offset: "count", size: "count",
    vgprs: "count", agprs: "count", sgprs: "count", reserved_sgprs: "count",
    lds: "count", scratch: "count", dynamic_stack: "bool", wavefront: "count", workgroup: "count",
    args: "array", hidden: "any", kernarg: "count", kernarg_align: "count",
    descriptor: "map", descriptor_section: "string", descriptor_offset: "count",
    metadata: "map", document: "count", code_symbol: "map", descriptor_symbol: "map",
});

/// The kernel `listed` at `path`, as a map of
///   name, metadata, document   its name, its entry, and the item of the object's metadata that gets that
///   code, descriptor           two symbols, each with its `bytes`, and with no `offset` while that is open
///   has_entry                  whether the descriptor's entry offset is settled
/// In V2 only `code` is a symbol, and it starts with the descriptor.
fn encoded(listed, chip, origin, path) {
    if !listed.conform(global::KEYS) { throw keys::misfit(listed, global::KEYS, path); }
    let args = kernargs::lay_out(listed.remove("args") ?? [], listed.get("hidden") ?? false, chip.version, path);
    let kernel = completed(#{ kernarg: args.size, kernarg_align: args.align } + listed, chip, path);

    let bytes = changed(default_descriptor(kernel, chip), kernel.get("descriptor"), chip.layout, `${path}.descriptor`);
    let fields = chip.layout.read_nonzero(bytes, 0);
    if chip.gpu != () && kernel.get("descriptor")?.get("user_sgpr_count") == () {
        bytes = chip.layout.write(#{ user_sgpr_count: fitting(user_sgprs(fields), chip.gpu.generation, path) }, bytes);
    }
    let entry = defaults::metadata(kernel, chip, fields.get("wgp_mode") ?? 0);
    if !args.entries.is_empty { entry[".args"] = args.entries; }
    if "metadata" in kernel { entry = keys::changed(entry, kernel.metadata); }
    let home = #{
        name: kernel.symbol, type: elf::STT_OBJECT, section: kernel.get("descriptor_section") ?? ".rodata",
        offset: kernel.get("descriptor_offset"), size: bytes.len, bytes: bytes,
    };
    #{
        name: kernel.name, document: kernel.get("document") ?? 0,
        metadata: if chip.version == 2 { entry } else { msgpack::of(entry) },
        code: symbols::of_kernel(code(kernel, chip, origin, path), kernel.get("code_symbol"), `${path}.code_symbol`),
        descriptor: symbols::of_kernel(home, kernel.get("descriptor_symbol"), `${path}.descriptor_symbol`),
        has_entry: chip.version == 2 || kernel.get("descriptor")?.get("kernel_code_entry_byte_offset") != (),
    }
}

/// A kernel with the figures that it leaves out, its descriptor's `symbol`, and the registers that it
/// takes in all: `all_vgprs` and `all_sgprs`. Throws if a figure is missing or beyond the GPU.
fn completed(listed, chip, path) {
    let kernel = defaults::figures(chip.gpu) + listed;
    check(kernel, chip, path);
    kernel.symbol = kernel.get("descriptor_symbol")?.get("name") ?? kernel.name + if chip.version == 2 { "@kd" } else { ".kd" };
    kernel.all_sgprs = chip.fixed_sgprs ?? kernel.sgprs + kernel.reserved_sgprs;
    kernel.all_vgprs = if chip.gpu?.agprs == "unified" && kernel.agprs > 0 {
        keys::rounded_up(kernel.vgprs, 4) + kernel.agprs
    } else {
        max(kernel.vgprs, kernel.agprs)
    };
    kernel
}

private fn check(kernel, chip, path) {
    if (kernel.get("name") ?? "") == "" { throw keys::missing(path, "name", "give the name that programs launch the kernel by"); }
    if "vgprs" !in kernel { throw keys::missing(path, "vgprs", "give the highest v register that the code uses, plus one"); }
    if "sgprs" !in kernel { throw keys::missing(path, "sgprs", "give the highest s register that the code uses, plus one"); }
    for key in chip.limits.keys() {
        let most = chip.limits[key];
        if kernel[key] > most {
            throw keys::wrong(`${path}.${key}`, `${kernel[key]} is more than the ${most} that ${chip.name} has`,
                `use at most ${most}, or build for a GPU that has more`);
        }
    }
    if !chip.wavefronts.contains(kernel.wavefront) {
        throw keys::wrong(`${path}.wavefront`, `${chip.name} has no wavefronts of ${kernel.wavefront} lanes`,
            `write ${chip.wavefronts.join(" or ")}`);
    }
    if kernel.workgroup == 0 || kernel.workgroup > 1024 {
        throw keys::wrong(`${path}.workgroup`, `no workgroup has ${kernel.workgroup} work-items`, "choose from 1 to 1024");
    }
}

/// The bytes of a descriptor, or of V2's header, before a kernel's own changes.
fn default_descriptor(kernel, chip) {
    let fields = defaults::descriptor(kernel, chip);
    if chip.version == 2 { fields = v2_writer::header(kernel, chip) + fields; }
    try {
        return chip.layout.write(fields);
    } catch (fault) {
        let names = chip.layout.names;
        let name = fields.keys().find(|name| name !in names);
        if name == () { throw; }
        let near = text::nearest(name, names);
        throw error("bad-field", `rocm/build/defaults sets ``${name}``, which a descriptor for ${chip.name} does not have`)
            .help(if near != () { `did you mean ``${near}``?` } else { "set it in `fn descriptor`, only for the GPUs that have it" });
    }
}

/// A descriptor's `bytes` with the `changes` that a kernel makes, if those fields exist and can hold them.
private fn changed(bytes, changes, layout, path) {
    if changes == () { return bytes; }
    try {
        return layout.write(changes, bytes);
    } catch (fault) {
        for name in changes.keys() {
            if name !in layout.names { throw keys::unknown(path, name, layout.names); }
            if type_of(changes[name]) !in ["i64", "bool"] { throw keys::wrong_type(`${path}.${name}`, "i64", changes[name]); }
        }
        throw keys::wrong(path, fault.message, "give a value that the field can hold");
    }
}

private fn fitting(count, generation, path) {
    if count <= if generation > 12 { 32 } else { 31 } { return count; }
    throw keys::wrong(`${path}.descriptor`, `these fields fill ${count} user SGPRs`, "enable fewer, or preload fewer arguments");
}

/// How many SGPRs the descriptor's `fields` have the runtime fill.
fn user_sgprs(fields) {
    let count = 0;
    for user in descriptor::USER_SGPRS { count += user[1] * (fields.get(user[0]) ?? 0); }
    count
}

/// The symbol of a kernel's code, which is either its own or at an `offset` in the object's.
private fn code(kernel, chip, origin, path) {
    let header = if chip.version == 2 { chip.layout.size } else { 0 };
    let symbol = #{
        name: kernel.name, type: if chip.version == 2 { object::STT_AMDGPU_HSA_KERNEL } else { elf::STT_FUNC },
        section: kernel.get("section") ?? ".text", offset: kernel.get("offset"), size: kernel.get("size"), bytes: (),
    };
    if "code" in kernel {
        symbol.bytes = payload::code(kernel.code, origin, `${path}.code`);
        if symbol.bytes.len == 0 { throw keys::wrong(`${path}.code`, "this is empty", "a kernel needs at least an s_endpgm"); }
        if symbol.offset != () || symbol.size != () {
            throw keys::wrong(path, "this has code of its own, and also an offset or a size", "keep either code, or offset and size");
        }
        symbol.size = header + symbol.bytes.len;
    } else if symbol.offset == () {
        throw keys::missing(path, "code", "give the kernel's code, or its offset and size in the object's code");
    } else if symbol.size == () {
        throw keys::missing(path, "size", "give the size of the kernel's code, in bytes");
    } else if symbol.size < header {
        throw keys::wrong(`${path}.size`, "this leaves no room for the kernel's header",
            `in V2, count the ${header} bytes before the code too`);
    }
    symbol
}
