//! Finds the device code in a file, through any nesting of containers.
//!
//! A part is a piece that can be read on its own: a `container`, loose `bytes`, or the entries that
//! a kpack archive has `packed` for one bundle of a `library`. One from an ELF file has that as `host`.
//! An image is the device code for one target:
//!   place         where it is in the file, for people
//!   target        its target ID, or "unknown"
//!   kind          "code" for a code object, "external", or one of `KINDS`
//!   bytes         its contents
//!   id            the ID of the bundle entry that holds it, or ()
//!   reference     if it is external: the `library` that kpack archives file it under, and their `paths`
//! > let library = "tests/fixtures/rocm/libmixed.so";
//! > let part = parts::in_file(fs::read(library))[0];
//! Public.

import "rocm/binary/unread" as unread;
import "rocm/faults" as faults;
import "rocm/object" as object;
import "rocm/target" as target;

// Device code that is not a code object, by its first four bytes.
export const KINDS = table::of(["magic", "kind", "extension", "description"], [
    [0xdec04342, "bitcode",  "bc",      "LLVM bitcode, which has no registers until it is linked"],
    [0x0b17c0de, "bitcode",  "bc",      "LLVM bitcode, which has no registers until it is linked"],
    [0x07230203, "spir-v",   "spv",     "SPIR-V, which has no registers until the runtime compiles it"],
    [0x4b41504b, "kpack",    "kpack",   "a kpack archive of a version that rhoc does not open"],
    [(),         "external", "msgpack", "in a separate kpack archive"],
    [(),         "other",    "bin",     "not for an AMD GPU, or of an unknown kind"],
]);

// The kinds that stand for code objects which rhoc cannot reach. They may be for any target.
export const ELSEWHERE = ["external", "kpack"];

const BUNDLE_SECTION = "__CLANG_OFFLOAD_BUNDLE__";
// Only code objects have such IDs, and the runtime goes by the ID. So they need not be opened.
export const CODE_ID = "hipv4-amdgcn-amd-amdhsa--";
const ET_CORE = 4;
const MAX_DEPTH = 16;
// A Windows linker keeps eight letters of a section's name.
const CODE_SECTIONS = [".hip_fatbin", ".hip_fat", ".llvm.offloading"];
const KPACK_SECTIONS = [".rocm_kpack_ref", ".kpackrf"];
const STARTS = KINDS.filter("magic != null").column("magic").map(|magic| bytes::integers(4, [magic]));
const WANTED_SECTIONS = `name.starts_with('${BUNDLE_SECTION}') || name == '${CODE_SECTIONS.join("' || name == '")}'`;

/// Whether `bytes` is something that `in_file` can look into, or name.
/// > parts::is_known(fs::read(library)) // => true
fn is_known(bytes) {
    elf::is_elf(bytes) || bundle::is_container(bytes) || coff::is_coff(bytes) || kind_of(bytes) != "other"
}

/// Whether `bytes` is a zip or tar archive, a Debian package, or a known file that is compressed.
/// > parts::is_package(fs::read(library)) // => false
fn is_package(bytes) {
    archives::is_package(bytes, global::STARTS)
}

/// A package, ready to give its files. Those that `in_file` knows come whole.
/// > parts::in_package(fs::read("tests/fixtures/rocm/demo-1.0.whl")).next_files().len // => 3
fn in_package(bytes) {
    archives::parse(bytes, global::STARTS)
}

private fn kind_of(bytes) {
    if bytes.len < 4 { "other" } else { global::KINDS.find("magic", bytes.unsigned(0, 4))?.kind ?? "other" }
}

private fn inside(place, step) {
    if place == "" || step == "" { place + step } else { `${place}, ${step}` }
}

/// The parts of a file. Nothing is decompressed.
/// > parts::in_file(fs::read(library)).len // => 2
fn in_file(bytes) {
    let parts = parts_in(bytes, "", (), 0);
    // zstd can make 30,000 bytes of one.
    let claimed = unpacked_size(parts);
    if claimed > archives::unpacked_limit(bytes.len) {
        throw error("malformed", `this ${bytes.len}-byte file claims to hold ${claimed} compressed bytes`)
            .help("past 256 MiB, the limit is 1000 times the file's size");
    }
    parts
}

/// How many bytes there are to decompress in some parts.
/// > parts::unpacked_size([part]) == part.container.compression.size // => true
fn unpacked_size(parts) {
    let size = 0;
    for part in parts {
        size += part.get("container")?.compression?.size ?? 0;
        if "packed" !in part { continue; }
        for entry in part.packed { size += max(entry.size, entry.stored.len); }
    }
    size
}

/// `id` is that of the bundle entry which holds `bytes`, if one does.
private fn parts_in(bytes, place, id, depth) {
    if depth > global::MAX_DEPTH {
        throw error("malformed", `in ${place}: containers nest over ${global::MAX_DEPTH} deep`);
    }
    if bundle::is_container(bytes) { return parts_in_containers(bytes, place, depth); }
    if !elf::is_elf(bytes) {
        if coff::is_coff(bytes) && id == () {
            return parts_in_sections(faults::within(place, || coff::sections(bytes)), bytes, (), place, depth);
        }
        let kind = kind_of(bytes);
        let packed = if kind == "kpack" && id == () { faults::within(place, || parts_in_kpack(bytes, place)) };
        if packed != () { return packed; }
        // Loose bitcode is the host's too, in a build with link-time optimisation.
        if id == () && kind == "bitcode" && bytes.find("amdgcn", 0) == () { return []; }
        return [#{ place: place, id: id, bytes: bytes, kind: kind }];
    }

    let file = faults::within(place, || elf::parse(bytes));
    if file.header.machine == object::EM_AMDGPU { return [#{ place: place, id: id, bytes: bytes, kind: "code" }]; }
    let parts = parts_in_host(file, place, depth);
    if parts.is_empty && id != () { [#{ place: place, id: id, bytes: bytes, kind: "other" }] } else { parts }
}

private fn parts_in_kpack(bytes, place) {
    import "rocm/binary/kpack" as kpack;
    kpack::bundles(bytes)?.map(|each| #{ place: inside(place, each.key), library: each.library, packed: each.entries })
}

private fn parts_in_containers(bytes, place, depth) {
    let parts = [];
    for container in faults::within(place, || bundle::split(bytes)) {
        if container.format != "archive" {
            let step = `${container.format} at 0x${container.offset.to_hex()}`;
            parts.push(#{ place: inside(place, step), container: container, depth: depth });
            continue;
        }
        for member in container.entries() {
            let contents = container.bytes.slice(member.offset, member.size);
            let here = inside(place, member.id);
            if is_known(contents) { parts += parts_in(contents, here, (), depth + 1); } else { unread::check(member.id, contents, here); }
        }
    }
    parts
}

private fn parts_in_host(file, place, depth) {
    let sections = faults::within(place, || file.sections());
    if sections.len == 0 && file.header.type != global::ET_CORE && file.bytes.find("__hipRegisterFatBinary", 0) != () {
        throw unread::fault(place, "it uses HIP, but has no section headers to find its code by").help("check it before it is stripped");
    }
    parts_in_sections(sections, file.bytes, file, place, depth)
}

/// `host` is the ELF file that has these `bytes`, or () for a Windows file.
private fn parts_in_sections(sections, bytes, host, place, depth) {
    let reference = sections.find("name", global::KPACK_SECTIONS);
    if reference != () {
        // What is left of `.hip_fatbin` in such a file has been zeroed or cut out.
        import "rocm/binary/kpack" as kpack;
        let stated = contents_of(reference, bytes, host);
        return [#{ place: inside(place, reference.name), id: (), bytes: stated, kind: "external", reference: kpack::reference(stated) }];
    }
    let parts = [];
    let used = 0;
    for section in sections.filter(global::WANTED_SECTIONS) {
        let here = inside(place, section.name);
        let contents = faults::within(here, || contents_of(section, bytes, host));
        used += contents.len;
        // If sections could share their bytes, a small file could unfold into billions of images.
        if used > bytes.len { throw error("malformed", `in ${here}: the sections overlap each other`); }
        if !section.name.starts_with(global::BUNDLE_SECTION) {
            parts += parts_in_containers(contents, here, depth + 1);
        } else if !section.name.starts_with(global::BUNDLE_SECTION + "host-") {
            parts += parts_in(contents, here, section.name - global::BUNDLE_SECTION, depth + 1);
        }
    }
    for index in 0..parts.len { parts[index].host = host; }
    parts
}

private fn contents_of(section, bytes, host) {
    if host == () { bytes.slice(section.offset, section.size) } else { host.section(section.index) }
}

/// The entries of a container that hold device code, as a table.
private fn device_entries(part) {
    faults::within(part.place, || part.container.entries()).filter("size > 0 && !id.starts_with('host-')")
}

/// A row per image in a part: `id`, which ends in its target, `kind` and `size`.
/// This reads as little as it can.
/// > parts::summary(part).column("kind") // => ["code", "code"]
fn summary(part) {
    if "packed" in part { return table::of(["id", "kind", "size"], part.packed.map(|entry| [entry.target, "code", entry.size])); }
    if "container" in part {
        let entries = device_entries(part);
        let uncertain = entries.filter(`!id.starts_with('${global::CODE_ID}')`);
        if uncertain.len == 0 { return entries.with_column("kind", "code"); }
    }
    table::of(["id", "kind", "size"], images(part, []).map(|image| [image.target, image.kind, image.bytes.len]))
}

/// The images in a part that one of the patterns `wanted` selects, or all if there are no patterns.
/// > parts::images(part, ["gfx11*"])[0].target // => "gfx1100"
fn images(part, wanted) {
    images(part, wanted, false)
}

/// As above. If it `is_whole`, a compressed bundle is unpacked to its end, which checks its hash,
/// even where the patterns need only its start.
fn images(part, wanted, is_whole) {
    images_in(part, wanted, is_whole || wanted.is_empty, false)
}

private fn images_in(part, wanted, is_whole, is_nested) {
    if "packed" in part { return unpacked(part, wanted); }
    if "bytes" in part {
        let image = #{ place: part.place, id: part.id, kind: part.kind, bytes: part.bytes, target: target_of(part) };
        if part.kind == "external" { image.reference = part.reference; }
        return if image.kind in global::ELSEWHERE || is_wanted(image.target, wanted) { [image] } else { [] };
    }
    // No compiler nests compression either way, and that would multiply the limit on it.
    if is_nested && part.container.compression != () {
        throw error("malformed", `in ${part.place}: a compressed bundle cannot be inside another bundle`);
    }
    let code_id = global::CODE_ID;
    let entries = device_entries(part).filter(|entry| !entry.id.starts_with(code_id) || is_wanted(entry.id - code_id, wanted));
    if entries.len == 0 { return []; }

    let end = 0;
    for entry in entries { end = max(end, entry.offset + entry.size); }
    if is_whole { end = part.container.compression?.size ?? end; }
    let payload = faults::within(part.place, || part.container.payload(end));
    let images = [];
    for entry in entries {
        let bytes = payload.slice(entry.offset, entry.size);
        let place = inside(part.place, entry.id);
        if entry.id.starts_with(code_id) && elf::is_elf(bytes) {
            images.push(#{ place: place, id: entry.id, kind: "code", bytes: bytes, target: entry.id - code_id });
            continue;
        }
        if part.container.compression != () && bundle::is_container(bytes) {
            throw error("malformed", `in ${place}: a compressed bundle cannot hold another container`);
        }
        for inner in parts_in(bytes, place, entry.id, part.depth + 1) {
            images += images_in(inner, wanted, is_whole, true);
        }
    }
    images
}

private fn unpacked(part, wanted) {
    let images = [];
    for entry in part.packed {
        if !is_wanted(entry.target, wanted) { continue; }
        let place = inside(part.place, entry.target);
        let bytes = faults::within(place, || if entry.is_compressed { archives::decompress(entry.stored, entry.size) } else { entry.stored });
        let kind = if elf::is_elf(bytes) { "code" } else { kind_of(bytes) };
        images.push(#{ place: place, id: global::CODE_ID + entry.target, kind: kind, bytes: bytes, target: entry.target });
    }
    images
}

private fn target_of(part) {
    if part.kind == "code" { return faults::within(part.place, || object::target(object::parse(part.bytes)).id); }
    let id = target::in_entry(part.id ?? "");
    if id == "" { "unknown" } else { id }
}

private fn is_wanted(id, wanted) {
    wanted.is_empty || wanted.some(|pattern| target::selects(pattern, id))
}
