//! The files that a command is given, and their parts.

import "rocm/binary/unread" as unread;
import "rocm/gate" as gate;
import "rocm/parts" as parts;

/// Each `file` that was `named`, or that is in a named folder, with a `label` that no other has.
/// A link in a folder has that folder as its `root`.
fn of(paths) {
    let inputs = [];
    let labels = #{};
    for path in paths {
        let found = if fs::is_folder(path) { in_folder(path) } else {
            [#{ file: fs::path(path), label: fs::path(path).name, named: true }]
        };
        for input in found {
            let label = input.label;
            while input.label in labels {
                labels[label] += 1;
                input.label = `${label}~${labels[label]}`;
            }
            labels[input.label] = 1;
            inputs.push(input);
        }
    }
    inputs
}

private fn in_folder(folder) {
    let root = fs::resolve(folder);
    let found = [];
    for entry in fs::walk(folder) {
        let input = #{ file: entry.path, label: `${entry.relative}`, named: false };
        if entry.kind == "link" { input.root = root; }
        if entry.kind in ["file", "link"] { found.push(input); }
    }
    found
}

/// The parts of one input, each with the input's keys and its own `number`. If the input may hold
/// code that rhoc cannot reach, that is reported: as an error if it was named, or this `is_gate`.
fn parts_of(input, is_gate) {
    let found = [];
    try {
        if "root" in input { check_link(input); } else { found = read(input); }
    } catch (fault) {
        if type_of(fault) != "Diagnostic" || fault.code != "unread-file" { throw; }
        let finding = warning(fault.code, fault.message).help(fault.help).at(input.file);
        report(if is_gate || input.named { gate::unchecked(finding) } else { finding });
    }
    for index in 0..found.len { found[index] += input + #{ number: index + 1 }; }
    found
}

/// Links are not followed, or each library would be listed under all of its names.
private fn check_link(input) {
    if !fs::is_folder(input.file) && !unread::is_binary_name(input.file.name) { return; }
    if !fs::exists(input.file) {
        throw unread::fault("", "it is a link to nothing").help("restore the file that it leads to");
    }
    if fs::resolve(input.file).relative_to(input.root) == () {
        throw unread::fault("", "it is a link that leads out of the folder").help("name the link itself to have it followed");
    }
}

private fn read(input) {
    let bytes = fs::read(input.file);
    let format = unread::format_of(bytes);
    if format != () { throw unread::unopened(format, ""); }
    if !parts::is_known(bytes) {
        if !input.named {
            unread::check(input.file.name, bytes, "");
            return [];
        }
        let start = if bytes.len == 0 { "an empty file" } else { `the bytes ${bytes.slice(0, min(bytes.len, 8)).hex}` };
        throw error("unknown-format", `at offset 0x0: expected an ELF file, an archive or a bundle, found ${start}`);
    }
    let found = parts::in_file(bytes);
    if found.is_empty && input.named {
        report(warning("no-device-code", "this file has no code for an AMD GPU").at(input.file));
    }
    found
}
