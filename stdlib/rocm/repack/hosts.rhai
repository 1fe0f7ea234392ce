//! Where a host's ELF file keeps its device code, and how it finds that.

import "rocm/prune/needed" as needed;

// With -fgpu-rdc, an object has a section for each target, named by this and an entry's ID.
const ENTRY_SECTION = "__CLANG_OFFLOAD_BUNDLE__";
export const WRAPPER_SECTION = ".hipFatBinSegment";
// What the host's code hands to the runtime: a magic number, a version, a pointer to a bundle, and a spare.
const WRAPPER = #{ size: 24, magic: 0x48495046, pointer: 8 };

/// The rows of the sections that hold containers.
fn code_sections(file) {
    file.sections().filter("name", [".hip_fatbin", ".llvm.offloading"]).filter(`size > 0 && type != ${elf::SHT_NOBITS}`)
}

/// The indexes of the sections that are one target's, and that the GPUs to `keep` do not need.
fn spare_sections(file, keep) {
    let own = file.sections().filter(`name.starts_with('${global::ENTRY_SECTION}')`);
    if keep.is_empty { [] } else { own.filter(|section| needed::entries([section.name], keep).is_empty).column("index") }
}

/// Whether the section's contents are reached by their address.
fn is_loaded(file, section) {
    file.header.type != elf::ET_REL && (section.flags & elf::SHF_ALLOC) != 0
}

/// The addresses of the wrappers' pointers.
fn pointers(file) {
    let wrapper = global::WRAPPER;
    let addresses = [];
    for section in file.sections().filter("name", global::WRAPPER_SECTION) {
        let contents = file.section(section.index);
        // A sanitizer pads each wrapper.
        for at in range(0, contents.len - wrapper.size + 1, 8) {
            if contents.unsigned(at, 4) == wrapper.magic { addresses.push(section.address + at + wrapper.pointer); }
        }
    }
    addresses
}
