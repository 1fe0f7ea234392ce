//! Gives the code and the descriptor of each kernel from `rocm/build/kernel` a place in the object.

import "rocm/build/keys" as keys;
import "rocm/build/sections" as sections;

/// #{ kernels, sections, symbols, entries }: the kernels with an offset for every symbol, the sections
/// that have grown to hold them, those symbols, and each kernel's #{ document, metadata }.
fn place(kernels, sections, version) {
    let placed = #{ kernels: take(kernels), sections: sections, symbols: [], entries: [] };
    placed.fit("code", 256, "offset");
    if version > 2 { placed.fit("descriptor", 64, "descriptor_offset"); }
    let numbers = #{};
    for (kernel, number) in placed.kernels {
        if numbers.contains(kernel.name) {
            throw keys::wrong(`kernels[${number}].name`, `kernels[${numbers[kernel.name]}] is called ${kernel.name} too`,
                "give each kernel its own name");
        }
        numbers[kernel.name] = number;
        placed.entries.push(#{ document: kernel.document, metadata: kernel.metadata });
        placed.symbols.push(kernel.code);
        if version > 2 { placed.symbols.push(kernel.descriptor); }
    }
    take(placed)
}

/// Gives that `part` of each kernel room at the end of its section, at a multiple of `align`, unless
/// the description has placed it by `key`.
private fn fit(part, align, key) {
    let stated = [];
    for number in 0..this.kernels.len {
        let symbol = this.kernels[number][part];
        let name = symbol.section;
        if symbol.offset != () {
            stated.push(symbol + #{ path: `kernels[${number}].${key}` });
            continue;
        }
        let section = this.sections.get(name);
        if section?.get("size") == () { section = sections::implied(name, this.sections, `kernels[${number}]`); }
        let offset = keys::rounded_up(section.size, align);
        this.sections[name] = section + #{ size: offset + symbol.size, align: max(align, section.align) };
        this.kernels[number][part].offset = offset;
    }
    for symbol in stated {
        let total = this.sections.get(symbol.section)?.get("size");
        sections::check_inside(symbol.section, total, symbol.offset, symbol.size, symbol.path);
    }
}

/// What to write for the `placed` kernels, each #{ section, offset, bytes }, now that the sections have their `addresses`.
fn parts(placed, chip, addresses) {
    let layout = chip.layout;
    let header = if chip.version == 2 { layout.size } else { 0 };
    let all_code = [];
    let descriptors = [];
    for kernel in placed.kernels.take() {
        let code = kernel.code;
        let home = if chip.version == 2 { code } else { kernel.descriptor };
        let bytes = kernel.descriptor.bytes;
        // Over bytes that the description gave, the bits that our table has no name for stay as they were.
        let stored = placed.sections[home.section].get("bytes");
        if stored != () && home.offset + layout.size <= stored.len {
            bytes = layout.write(layout.read(bytes, 0), stored.slice(home.offset, layout.size));
        }
        if !kernel.has_entry {
            let distance = addresses[code.section] - addresses[home.section] + code.offset - home.offset;
            bytes = layout.write(#{ kernel_code_entry_byte_offset: distance }, bytes);
        }
        all_code.push(#{ section: code.section, offset: code.offset + header, bytes: code.bytes });
        descriptors.push(#{ section: home.section, offset: home.offset, bytes: bytes });
    }
    all_code + descriptors
}
