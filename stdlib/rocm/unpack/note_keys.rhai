//! The notes of a code object, as a description gives them.

import "rocm/build/notes" as notes;
import "rocm/build/sections" as sections;
import "rocm/build/v2_writer" as v2_writer;
import "rocm/unpack/kernel_keys" as kernel_keys;

/// The index of the section that becomes `.note`: that one, or the one with AMD's notes; or ().
fn home(file) {
    let candidates = file.sections().filter("type", sections::TYPES.note);
    let own = file.notes().find(|note| note.owner in ["AMD", "AMDGPU"]);
    let holder = if own != () { candidates.find(|section| holds(section, own)) };
    (candidates.find("name", ".note") ?? holder)?.index
}

private fn holds(section, note) {
    note.offset > section.offset && note.offset - section.offset <= section.size
}

/// #{ keys, files }: the description's keys for metadata and notes, and the files that they name.
/// Metadata stays raw unless the description's `kernels` stand for theirs.
fn of(found, chip, has_kernels) {
    let file = found.elf;
    let section = file.sections().find("index", home(file));
    let all = file.notes().filter(|note| section != () && holds(section, note))
        .map(|note| #{ owner: note.owner, type: note.type, data: note.data });
    let kind = notes::metadata_kind(chip.version);
    let metadata = all.drain(|note| note.owner == kind.owner && note.type == kind.type);
    if chip.version == 2 {
        let derived = v2_writer::notes(chip, (), ());
        all.retain(|note| note !in derived);
    }

    let result = #{ keys: #{ notes: [] }, files: #{} };
    if metadata.is_empty {
        result.keys.metadata = false;
    } else if has_kernels && chip.version > 2 {
        let documents = found.documents.map(|document| document_changes(document, chip));
        if documents != [#{}] { result.keys.metadata = if documents.len == 1 { documents[0] } else { documents }; }
    } else {
        result.keys.raw_metadata = if chip.version == 2 { "metadata.yaml" } else { "metadata.msgpack" };
        result.files[result.keys.raw_metadata] = metadata[0].data;
        all = metadata.extract(1) + all;
    }
    for (note, index) in all {
        let contents = #{ hex: note.data.hex };
        if note.data.len > 64 {
            contents = `note-${index}.data`;
            result.files[contents] = note.data;
        }
        result.keys.notes.push(#{ owner: note.owner, type: note.type, contents: contents });
    }
    result
}

private fn document_changes(document, chip) {
    let derived = notes::usual_document(chip) + #{ "amdhsa.kernels": [] };
    let changed = document.decode_except(["amdhsa.kernels"]);
    if document["amdhsa.kernels"] != () { changed["amdhsa.kernels"] = []; }
    kernel_keys::changes(derived, changed)
}
