//! Gives each kernel its code, its descriptor and its symbols a place in the object.

import "rocm/build/kernel" as kernel;
import "rocm/build/keys" as keys;
import "rocm/build/sections" as sections;
import "rocm/descriptor" as descriptor;

const CODE_ALIGN = 256;
// How many kernels a thread takes at a time.
const BATCH = 32;

/// Places the `listed` kernels in `sections`. Returns
///   sections   those sections, grown to hold what was added
///   code       the parts to write for that
///   symbols    the kernels' symbols
///   launches   what `descriptors` needs
///   metadata   for each kernel, [its document, its entry]
fn place(listed, chip, sections, folder) {
    let chip = kernel::prepared(chip);
    let batches = [];
    for first in range(0, listed.len, global::BATCH) {
        batches.push(#{ first: first, kernels: listed.extract(first, global::BATCH) });
    }
    let placed = #{ sections: sections, code: [], symbols: [], launches: [], metadata: [], names: #{} };
    for batch in par_map(take(batches), |batch| encoded(take(batch), chip, sections, folder)) {
        for kernel in take(batch) { placed.add_kernel(take(kernel)); }
    }
    take(placed)
}

/// All that can be worked out for some kernels without the others. What is large is encoded at
/// once, since Rhai walks a whole value each time that it is passed on.
private fn encoded(batch, chip, sections, folder) {
    // Imported here, since under a closure a caller's import of the same name would win.
    import "rocm/build/contents" as contents;
    import "rocm/build/kernel" as kernel;
    import "rocm/build/symbols" as symbols;
    import "rocm/object" as object;
    let layout = chip.layout;
    let size = layout.size;
    let is_v2 = chip.version == 2;
    let code_type = if is_v2 { object::STT_AMDGPU_HSA_KERNEL } else { elf::STT_FUNC };
    let blank = #{};
    for name in layout.names { blank[name] = 0; }

    let kernels = [];
    for (kernel, index) in kernel::derive(batch.kernels.take(), chip, batch.first) {
        let path = `kernels[${batch.first + index}]`;
        let code = #{
            name: kernel.name, type: code_type, bind: 1, other: 3,
            section: kernel.section, offset: kernel.offset, size: kernel.size,
        };
        if kernel.code_symbol != () { code += symbols::changes(kernel.code_symbol, `${path}.code_symbol`); }
        let home = if !is_v2 {
            #{
                name: kernel.name + ".kd", type: elf::STT_OBJECT, bind: 1, other: 3,
                section: kernel.descriptor_section, offset: kernel.descriptor_offset, size: size,
            }
        };
        if kernel.descriptor_symbol != () && !is_v2 {
            home += symbols::changes(kernel.descriptor_symbol, `${path}.descriptor_symbol`);
        }

        // Over bytes that the description gave, bits that our table has no name for stay as they were.
        let at = if is_v2 { code.offset } else { home.offset };
        let stored = if at != () { sections.get(if is_v2 { code.section } else { home.section })?.get("bytes") };
        let has_entry = kernel.fields.contains("kernel_code_entry_byte_offset");
        let descriptor = if stored == () || at + size > stored.len {
            layout.write(kernel.fields.take())
        } else {
            layout.write(blank + kernel.fields.take(), stored.slice(at, size))
        };
        kernels.push(#{
            path: path, name: kernel.name, code: take(code), home: take(home), descriptor: descriptor, has_entry: has_entry,
            bytes: if kernel.code != () { contents::code(kernel.code.take(), folder, `${path}.code`) },
            metadata: [kernel.document, if is_v2 { kernel.entry.take() } else { msgpack::of(kernel.entry.take()) }],
        });
    }
    take(kernels)
}

private fn add_kernel(kernel) {
    let path = kernel.path;
    let code = kernel.code.take();
    let home = kernel.home.take();
    if this.names.contains(kernel.name) {
        throw keys::wrong(`${path}.name`, `${this.names[kernel.name]} is called ${kernel.name} too`,
            "give each kernel its own name");
    }
    this.names[kernel.name] = path;
    this.metadata.push(kernel.metadata.take());

    // With no place of its own, the descriptor is V2's header, which comes before the code.
    let header = if home == () { kernel.descriptor.len } else { 0 };
    if kernel.bytes == () {
        this.check_code(code.section, code.offset, code.size, header, path);
    } else {
        if code.offset != () || code.size != () {
            throw keys::wrong(path, "this has code of its own, and also an offset or a size",
                "keep either code, or offset and size");
        }
        if kernel.bytes.len == 0 {
            throw keys::wrong(`${path}.code`, "this is empty", "a kernel needs at least an s_endpgm");
        }
        code.size = header + kernel.bytes.len;
        code.offset = this.add_room(code.section, code.size, global::CODE_ALIGN, path);
        this.code.push(#{ section: code.section, offset: code.offset + header, bytes: kernel.bytes });
    }
    let launch = #{ section: code.section, offset: code.offset, bytes: kernel.descriptor };
    if !kernel.has_entry { launch.entry = [code.section, code.offset]; }
    this.symbols.push(take(code));

    if home != () {
        if home.offset == () {
            home.offset = this.add_room(home.section, home.size, home.size, path);
        } else {
            this.check_room(home.section, home.offset, home.size, `${path}.descriptor_offset`);
        }
        launch.section = home.section;
        launch.offset = home.offset;
        this.symbols.push(take(home));
    }
    this.launches.push(take(launch));
}

private fn check_code(section, offset, size, header, path) {
    if offset == () {
        throw keys::missing(path, "code", "give the kernel's code, or its offset and size in the object's code");
    }
    if size == () { throw keys::missing(path, "size", "give the size of the kernel's code, in bytes"); }
    if size < header {
        throw keys::wrong(`${path}.size`, "this leaves no room for the kernel's header",
            `in V2, count the ${header} bytes before the code too`);
    }
    this.check_room(section, offset, size, `${path}.offset`);
}

private fn check_room(name, offset, size, path) {
    sections::check_inside(name, this.sections.get(name)?.get("size"), offset, size, path);
}

/// Grows the section `name`, and returns the offset of the new room.
private fn add_room(name, size, align, path) {
    if !this.sections.contains(name) { this.sections[name] = sections::implied(name, this.sections, path); }
    this.sections[name].grow(size, align)
}

private fn grow(size, align) {
    let offset = (this.size + align - 1) / align * align;
    this.size = offset + size;
    if this.align < align { this.align = align; }
    offset
}

/// The parts to write for the descriptors, now that the sections have their `addresses`.
fn descriptors(launches, chip, addresses) {
    let layout = descriptor::layout((), chip.version);
    let parts = [];
    for part in take(launches) {
        let entry = part.remove("entry");
        if entry != () {
            let distance = addresses[entry[0]] + entry[1] - addresses[part.section] - part.offset;
            part.bytes = layout.write(#{ kernel_code_entry_byte_offset: distance }, part.bytes);
        }
        parts.push(take(part));
    }
    take(parts)
}
