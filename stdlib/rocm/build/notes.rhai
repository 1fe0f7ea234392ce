//! The notes of a code object: its metadata, and whatever else the description lists.

import "rocm/build/chip" as chip;
import "rocm/build/keys" as keys;
import "rocm/build/payload" as payload;
import "rocm/build/v2_writer" as v2_writer;
import "rocm/object" as object;
import "rocm/v2" as v2;

/// The contents of the `.note` section. Each of the `kernels` has its `metadata`, and the `document` for that.
fn of(top, chip, kernels, origin) {
    let notes = [];
    if chip.version == 2 {
        notes = v2_writer::notes(chip, top.get("isa"), top.get("isa_name"));
    } else if "isa" in top || "isa_name" in top {
        throw keys::wrong(if "isa" in top { "isa" } else { "isa_name" }, "only V2 has this note",
            "leave it out, or write \"version: 2\"");
    }
    let derived = notes.len;
    let size = 0;
    for (fields, index) in top.get("notes") ?? [] {
        let note = listed(fields, origin, `notes[${index}]`);
        size += note.data.len;
        if size >> 31 != 0 { throw keys::wrong(`notes[${index}]`, "the notes pass the limit of 2 GiB", "list fewer"); }
        let same = notes.extract(0, derived).index_of(|other| other.owner == note.owner && other.type == note.type);
        if same >= 0 { notes[same] = note; } else { notes.push(note); }
    }
    notes = notes.extract(0, derived) + metadata_notes(top, chip, kernels, origin) + notes.extract(derived);
    bytes::concat(notes.map(|note| elf_writer::note(note.owner, note.type, note.data)))
}

private fn listed(fields, origin, path) {
    let note = keys::checked(fields, schema::of(#{ owner: "string", type: "count", contents: "any" }), path);
    for key in ["owner", "type"] {
        if key !in note { throw keys::missing(path, key, "a note has an owner, a type and contents"); }
    }
    #{ owner: note.owner, type: note.type, data: payload::read(note.get("contents") ?? [], origin, `${path}.contents`) }
}

/// The owner and type of a version's metadata note.
fn metadata_kind(version) {
    if version > 2 { return #{ owner: "AMDGPU", type: object::NT_AMDGPU_METADATA }; }
    #{ owner: "AMD", type: v2::NT_AMD_HSA_METADATA }
}

private fn metadata_notes(top, chip, kernels, origin) {
    let kind = metadata_kind(chip.version);
    let stated = top.get("metadata") ?? true;
    if "raw_metadata" in top {
        if "metadata" in top { throw keys::wrong("raw_metadata", "the key metadata is there too", "keep one of the two"); }
        return [kind + #{ data: payload::read(top.raw_metadata, origin, "raw_metadata") }];
    }
    let documents = switch type_of(stated) {
        "bool" => if stated { [#{}] } else { return [] },
        "array" => stated,
        _ => [stated],
    };
    let entries = documents.map(|document| []);
    for (kernel, number) in kernels {
        if kernel.document >= documents.len {
            throw keys::wrong(`kernels[${number}].document`, `metadata has no item ${kernel.document}`, "count them from 0");
        }
        entries[kernel.document].push(kernel.metadata);
    }
    let notes = [];
    for (changes, index) in documents {
        if type_of(changes) != "map" { throw keys::wrong_type("metadata", "map", changes); }
        let document = keys::changed(usual_document(chip) + #{ "amdhsa.kernels": entries[index] }, changes);
        notes.push(kind + #{ data: if chip.version == 2 { v2_writer::yaml(document) } else { msgpack::of(document).bytes } });
    }
    notes
}

/// The metadata, apart from the kernels.
fn usual_document(chip) {
    let document = #{ "amdhsa.version": [1, (chip.version - 3).max(0).min(2)] };
    if chip.version >= 4 { document["amdhsa.target"] = chip::full_name(chip.id); }
    document
}
