//! The stretches of code in a code object: its kernels and its functions.

import "rocm/descriptor" as descriptor;
import "rocm/names" as kernel_names;
import "rocm/object" as object;
import "rocm/object/extents" as extents;

const KEYS = [
    ".name: string as name", ".symbol: string as symbol", ".vgpr_spill_count: count as vgpr_spills",
    ".sgpr_spill_count: count as sgpr_spills",
];
// These are 0 on a GPU that lacks them.
const OPTIONAL_FIELDS = ["accum_offset", "shared_vgpr_count", "enable_dynamic_vgpr", "enable_sgpr_private_segment_buffer"];

// Symbols may share code, but those of a sound object do not cover it this many times.
const MAX_OVERLAP = 16;

// The words that a demangled name can have, though its stored name does not.
const SPELT_OUT = "anonymous namespace operator unsigned long short char16_t char32_t char8_t wchar_t __int128 __float128 "
    + "double bool void half _Float16 bfloat16_t __bf16 const volatile restrict true false nullptr_t decltype sizeof auto "
    + "lambda unnamed type clone abi __vector complex std allocator basic_string char_traits basic_iostream istream ostream";
const WORD = text::regex("(?-u)\\b[A-Za-z_]\\w*");

fn of(found) {
    let layout = object::descriptor_layout(found);
    let kernels = object::kernel_table(found, global::KEYS).with_column("is_kernel", true);
    let fields = descriptor::resource_fields(found.version);
    for name in global::OPTIONAL_FIELDS {
        if layout.names.contains(name) { fields.push(name); } else { kernels = kernels.with_column(name, 0); }
    }
    kernels = object::locate(found, kernels, layout, fields);
    let rows = table::concat([kernels, functions(found.elf, kernels)]).filter("code_offset != null && code_size > 0").sorted("code_offset");
    if rows.len > 0 && rows.group([], "sum(code_size) as size")[0].size > global::MAX_OVERLAP * found.elf.bytes.len {
        throw error("malformed", "the kernels and functions add up to far more than the file");
    }
    let numbers = [];
    for number in 0..rows.len { numbers.push(number); }
    // A function has the wavefronts of the kernels that call it.
    rows.with_column("routine", numbers).computed("offset", "code_offset").computed("size", "code_size")
        .computed("lanes", `64 >> (is_narrow ?? ${kernels.find("is_narrow != null")?.is_narrow ?? 1})`)
        .join_floor(places(found.elf), "offset").computed("address", "offset + shift ?? offset")
}

private fn functions(file, kernels) {
    let rows = file.declared_symbols().filter("type", elf::STT_FUNC).select(["name", "offset as code_offset", "size as code_size"])
        .join(kernels.select(["code_offset", "is_kernel"]), "code_offset").filter("is_kernel == null && code_offset != null")
        .group("code_offset", ["first(name) as name", "max(code_size) as code_size"]).with_column("is_kernel", false);
    if rows.find("code_size", 0) == () { rows } else { extents::with_sizes(rows, file) }
}

/// From each `offset` in the file on, the `shift` that makes an offset an address.
private fn places(file) {
    let parts = file.sections().filter(`flags & ${elf::SHF_EXECINSTR} != 0 && size > 0`);
    if parts.len == 0 { parts = file.segments().filter("type", elf::PT_LOAD); }
    parts.computed("shift", "address - offset").select(["offset", "shift"])
}

/// The routines with this stored or demangled name or, failing that, with `part` in one of those; or ().
fn named(found, part) {
    // Demangling every name of a large library would take longer than all the rest.
    let stored = global::WORD.find_all(part).filter(|word| word !in global::SPELT_OUT);
    let names = found.elf.section(".strtab") ?? found.elf.bytes;
    if stored.some(|word| names.find(word, 0) == ()) { return; }
    let rows = of(found);
    for word in stored { rows = rows.filter(`name.contains('${word}')`); }
    rows = rows.demangle("demangled", "name")
        .with_column("fit", ["name", "demangled"], |name, demangled| kernel_names::fit(part, name, demangled));
    for fit in ["whole", "part"] {
        if rows.find("fit", fit) != () { return rows.filter("fit", fit); }
    }
}

/// A map from the number of each kernel that calls a function to the numbers of all those that it
/// can reach. `references` has a row for each address, `reference`, that one of `all` routines takes.
fn callees(all, references) {
    let functions = all.filter("!is_kernel").select(["address as reference", "routine as callee"]);
    let direct = #{};
    for edge in references.join(functions, "reference").filter("callee != null").group(["routine", "callee"], []) {
        direct[`${edge.routine}`] = (direct.get(`${edge.routine}`) ?? []) + [edge.callee];
    }
    let reached = #{};
    for kernel in all.filter("is_kernel").column("routine") {
        let numbers = direct.get(`${kernel}`) ?? continue;
        let seen = #{};
        for number in numbers { seen[`${number}`] = true; }
        let index = 0;
        while index < numbers.len {
            for number in direct.get(`${numbers[index]}`) ?? [] {
                if !seen.contains(`${number}`) { numbers.push(number); }
                seen[`${number}`] = true;
            }
            index += 1;
        }
        reached[`${kernel}`] = numbers;
    }
    reached
}
