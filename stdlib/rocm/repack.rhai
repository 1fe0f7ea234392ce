//! Changes the device code in a library, a program, an object, a static archive or a bundle.
//!
//! `how` says what to change:
//!   keep       the target IDs of the GPUs whose code stays; all stays if there are none
//!   compress   whether plain bundles become compressed ones. A compressed one always stays so
//!   swaps      new contents for entries, by `bundles::swap_key`
//!   file       the bytes of the whole file

import "rewrite/overwrites" as overwrites;
import "rocm/faults" as faults;
import "rocm/kept_files" as kept_files;
import "rocm/object" as object;
import "rocm/repack/bundles" as bundles;
import "rocm/repack/hosts" as hosts;
import "rocm/repack/read_back" as read_back;

/// Whether a file with these `bytes` is of a format that can be changed.
fn can_change(bytes) {
    elf::is_elf(bytes) || bundle::is_container(bytes)
}

/// The new file as a rope, or () if there is nothing to change. Throws if it is not fully understood.
fn rewritten(how) {
    if !can_change(how.file) { throw refusal("only ELF files, static archives and bundles can be changed"); }
    changed(how.file, how)
}

/// Writes `contents`, which `rewritten` made of the file at `source`. It takes the place of what is at
/// `path` only after it has been read back and compared.
fn write(path, contents, source, how) {
    splice::write(path, contents, source, |written| read_back::check(how.file, written, how));
}

/// Throws if writing to `path` would lose one of the `inputs` or, unless with `force`, a file that
/// cannot be an earlier result for the first of them.
fn check_output(path, inputs, force) {
    overwrites::check_not_input(inputs, path);
    if !force { kept_files::check_made_from(path, inputs[0]); }
}

private fn refusal(cause) {
    error("not-understood", cause)
}

private fn changed(bytes, how) {
    if elf::is_elf(bytes) { return changed_host(elf::parse(bytes), how); }
    if coff::is_coff(bytes) { throw refusal("a Windows file cannot be changed"); }
    if !bundle::is_container(bytes) { return; }
    let containers = bundle::split(bytes);
    if containers[0].format == "archive" { return changed_archive(containers[0], how); }
    if containers.len > 1 && containers.some(|each| each.format != "offload binary") {
        throw refusal("it is several bundles in a row, and whatever reads it may know them by their offsets");
    }
    let pieces = changed_containers(containers, how) ?? return;
    splice::of(pieces.map(|piece| piece[1]))
}

private fn changed_archive(archive, how) {
    let members = par_map(archive.entries().rows(), |member| {
        let old = archive.bytes.slice(member.offset, member.size);
        if old.starts_with("!<") { throw refusal(`its member ${member.id} is another archive`); }
        [member.offset, faults::within(member.id, || changed(old, how))]
    });
    members.retain(|member| member[1] != ());
    if !members.is_empty { splice::archive(archive.bytes, members) }
}

/// Each container that stays, as [old offset, contents]; () if none changes.
private fn changed_containers(containers, how) {
    let kept = containers.filter(|container| !bundles::is_dropped(container, how));
    let results = par_map(kept, |container| bundles::changed(container, how));
    if kept.len == containers.len && results.all(|result| result == ()) { return; }
    kept.zip(results, |container, result| [container.offset, result ?? container.bytes])
}

private fn changed_host(file, how) {
    if file.header.machine == object::EM_AMDGPU { return; }
    let edits = hosts::spare_sections(file, how.keep).map(|index| #{ index: index, pieces: [] });
    let pointers = hosts::pointers(file);
    for section in hosts::code_sections(file) {
        let containers = faults::within(section.name, || bundle::split(file.section(section.index)));
        let pieces = faults::within(section.name, || changed_containers(containers, how)) ?? continue;
        if hosts::is_loaded(file, section) { check_reached(containers, splice::pointed_at(file, section.index, pointers), section); }
        edits.push(#{ index: section.index, pieces: pieces });
    }
    let result = ();
    for edit in edits {
        let current = if result == () { file } else { elf::parse(result.joined()) };
        result = splice::section(current, edit.index, edit.pieces, pointers);
    }
    result
}

/// Linked code can also reach data in ways that leave no trace in the file. So a bundle moves only
/// if the pointer to it has been found.
private fn check_reached(containers, offsets, section) {
    let reached = #{};
    for offset in offsets { reached[`${offset}`] = true; }
    for container in containers {
        if !container.format.ends_with("bundle") || !reached.contains(`${container.offset}`) {
            throw refusal(`rhoc cannot tell how the host's code finds the ${container.format} at 0x${container.offset.to_hex()} in ${section.name}`);
        }
    }
}
