//! The files that a command is given, and their parts.

import "rocm/batches" as batches;
import "rocm/binary/unread" as unread;
import "rocm/gate" as gate;
import "rocm/parts" as parts;

/// Each `file` that was `named`, or that is in a named folder, with its `size` and a `label` that no other has.
/// A link in a folder has that folder as its `root`.
fn of(paths) {
    let inputs = [];
    let labels = #{};
    for path in paths {
        let found = if fs::is_folder(path) { in_folder(path) } else {
            [#{ file: fs::path(path), label: fs::path(path).name, named: true }]
        };
        for input in found {
            input.label = labels.take_label(input.label);
            input.size = size_of(input);
            inputs.push(input);
        }
    }
    inputs
}

/// This only measures progress. What is wrong with a file is said when it is read.
private fn size_of(input) {
    try { return fs::status(if input.named { fs::resolve(input.file) } else { input.file })?.size ?? 0; } catch { }
    0
}

/// `label`, or else `label~2` and so on. `this` counts the labels that are taken.
private fn take_label(label) {
    let free = label;
    while this.contains(free) {
        this[label] += 1;
        free = `${label}~${this[label]}`;
    }
    this[free] = 1;
    free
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

/// A function that gives the parts of the next few files at each call, and () at the end. Small
/// files, and those in packages, are read into memory, which is why they come a batch at a time.
fn reader(paths, is_gate) {
    let inputs = of(paths);
    let state = #{ is_gate: is_gate, waiting: batches::of(inputs), ready: [], sizes: [], open: (), labels: #{}, done: 0, total: 0 };
    for input in inputs {
        state.labels[input.label] = 1;
        state.total += input.size;
    }
    || state.next_parts()
}

/// What is `ready` is arrays of parts and packages that are yet to be `open`, in the inputs' order
/// and with these `sizes`. Of the `total` bytes, those that are `done` have been given out or opened.
private fn next_parts() {
    if this.open != () { return this.next_in_package(); }
    let start = this.done;
    console::progress(start, start, this.total);
    if this.ready.is_empty {
        let batch = this.waiting.shift() ?? return;
        this.sizes = batch.map(|input| input.size);
        this.ready = read_all(batch, this.is_gate);
    }
    let found = [];
    while type_of(this.ready.get(0)) == "array" {
        found += this.ready.shift();
        this.done += this.sizes.shift();
    }
    console::progress(start, this.done, this.total);
    if found.is_empty && !this.ready.is_empty {
        let input = this.ready.shift();
        let room = archives::unpacked_limit(input.bytes.len);
        this.open = input + #{ files: parts::in_package(input.bytes), room: room, is_empty: true, start: this.done };
        this.done += this.sizes.shift();
    }
    found
}

private fn next_in_package() {
    let open = this.open;
    let files = open.files.next_files();
    let at = open.start + open.files.done;
    console::progress(at, at, this.total);
    if files == () {
        if open.is_empty && open.named { report(no_device_code(open.file)); }
        this.open = ();
        return [];
    }
    let members = [];
    for file in files {
        if file.fault != () { this.open.is_empty = false; }
        members.push(this.member_of(open, file));
    }
    let found = [];
    for each in read_all(members, this.is_gate) { found += each; }
    this.open.is_empty &= found.is_empty;
    // Each file could otherwise unpack to a thousand times its own unpacked size.
    this.open.room -= parts::unpacked_size(found);
    if this.open.room >= 0 { return found; }
    report(error("malformed", "the bundles in this package claim to hold over 1000 times its size").at(open.file));
    this.open = ();
    []
}

/// A `file` in the package `open` as an input. It is labelled as if the package were a folder.
private fn member_of(open, file) {
    // Damage to a package that was named is an error, as for any named file.
    let named = open.named && file.fault != ();
    let input = #{ file: open.file, label: open.label, named: named, source: open.file, member: file };
    if file.name == "" { return input; }
    input.file = open.file.with_suffix(`/${file.name}`);
    input.label = this.labels.take_label(if open.named { file.name } else { `${open.label}/${file.name}` });
    input + #{ within: open.file }
}

private fn read_all(inputs, is_gate) {
    par_map(inputs, |input| attempt(input.file, || parts_or_package(input, is_gate)) ?? [])
}

/// The parts of one input, each with the input's keys and its own `number`; or, for a package, the
/// input with its `bytes`. If the input may hold code that rhoc cannot reach, that is reported: as
/// an error if it was named, or this `is_gate`.
private fn parts_or_package(input, is_gate) {
    let found = [];
    let member = input.remove("member");
    try {
        if "root" in input {
            check_link(input);
        } else if member != () {
            if member.fault != () { throw unread::fault("", member.fault).help("if it is damaged, download it again; if not, unpack it and give that folder"); }
            found = parts_in(input, member.bytes);
        } else {
            let bytes = fs::read(input.file);
            if !elf::is_elf(bytes) && parts::is_package(bytes) { return input + #{ bytes: bytes }; }
            found = parts_in(input, bytes);
            bytes.release();
        }
    } catch (fault) {
        if type_of(fault) != "Diagnostic" || fault.code != "unread-file" { throw; }
        let finding = warning(fault.code, fault.message).help(fault.help).at(input.file);
        report(if is_gate || input.named { gate::unchecked(finding) } else { finding });
    }
    let keys = #{ source: input.file, within: () } + input;
    for index in 0..found.len { found[index] += keys + #{ number: index + 1 }; }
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

private fn parts_in(input, bytes) {
    if !parts::is_known(bytes) {
        if !input.named {
            unread::check(input.file.name, bytes, "");
            return [];
        }
        let format = unread::format_of(bytes);
        if format != () { throw unread::unopened(format, ""); }
        let start = if bytes.len == 0 { "an empty file" } else { `the bytes ${bytes.slice(0, min(bytes.len, 8)).hex}` };
        throw error("unknown-format", `at offset 0x0: expected an ELF file, a DLL, an archive or a bundle, found ${start}`);
    }
    let found = parts::in_file(bytes);
    if found.is_empty && input.named { report(no_device_code(input.file)); }
    found
}

private fn no_device_code(file) {
    warning("no-device-code", "this file has no code for an AMD GPU").at(file)
}
