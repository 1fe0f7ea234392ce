//! Takes a code object apart into a description that `rocm/build` turns back into it.
//!
//! The description states only what would not be derived, and fixes the address of every section
//! that code can refer to. So no edit to the rest can break a PC-relative reference or debug data.
//!
//! > import "rocm/object" as object;
//! > let found = object::parse(fs::read("tests/fixtures/rocm/v5-gfx90a.hsaco"));
//! Public.

import "rocm/build/chip" as chip;
import "rocm/build/keys" as keys;
import "rocm/object" as object;
import "rocm/unpack/kernel_list" as kernel_list;
import "rocm/unpack/link_keys" as link_keys;
import "rocm/unpack/note_keys" as note_keys;
import "rocm/unpack/section_keys" as section_keys;

const KEY_ORDER = [
    "format", "target", "version", "name", "owner", "tag", "type", "kind", "flags", "entry", "isa", "isa_name", "comment",
    "kernels", "bind", "visibility", "section", "address", "offset", "size", "align", "value", "symbol", "addend",
    "descriptor_section", "descriptor_offset", "vgprs", "agprs", "sgprs", "reserved_sgprs", "lds", "scratch",
    "dynamic_stack", "wavefront", "workgroup", "kernarg", "kernarg_align", "args", "hidden", "descriptor", "metadata",
    "raw_metadata", "notes", "sections", "symbols", "relocations", "dynamic", "symbol_order",
];
const HEX_KEYS = ["flags", "entry", "address", "offset", "descriptor_offset", "addend", "tag"];

/// #{ description, files } for an object from `object::parse`. `files` has the bytes of each file
/// that the description names.
/// > unpack::object(found).description.target // => "gfx90a"
fn object(found) {
    let header = found.elf.header;
    section_keys::check_supported(found);
    let id = object::target(found).id;
    let chip = chip::of(id, found.version, header.flags);
    let description = #{ format: keys::FORMAT, target: id, version: found.version };
    if chip.gpu == () || header.flags != chip::of(id, found.version, ()).flags { description.flags = header.flags; }
    if header.entry != 0 { description.entry = header.entry; }

    let listed = section_keys::of(found);
    let symbols = link_keys::all_symbols(found.elf);
    let launched = kernel_list::of(found, chip, symbols);
    let noted = note_keys::of(found, chip, launched != ());
    description += listed.keys + noted.keys + link_keys::of(found.elf, launched?.symbols ?? symbols, launched?.order ?? []);
    for key in description.keys() {
        if description[key] == [] { description.remove(key); }
    }
    if launched?.kernels?.is_empty == false { description.kernels = launched.kernels; }
    #{ description: description, files: listed.files + noted.files }
}

/// A description as YAML.
/// > "target: gfx90a" in unpack::to_yaml(unpack::object(found).description) // => true
fn to_yaml(description) {
    "# `rhoc build object.yaml -o FILE` makes a code object of this.\n"
        + yaml::pretty(description, global::KEY_ORDER, global::HEX_KEYS)
}

/// The files that stand for an object, `object.yaml` among them, as a map from name to bytes.
/// > "object.yaml" in unpack::files(found) // => true
fn files(found) {
    let unpacked = object(found);
    unpacked.files + #{ "object.yaml": bytes::of(to_yaml(unpacked.description)) }
}
