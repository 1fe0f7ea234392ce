//! The device code in files and folders: libraries, executables, archives, bundles, code objects.
//!
//! `paths` is always an array. `wanted` is an array of patterns for `--target`; empty means all.
//! A file that cannot be read is reported, and the others are still visited.

import "rocm/faults" as faults;
import "rocm/object" as object;
import "rocm/parts" as parts;
import "rocm/target" as target;

// Small files are read into memory, so a folder is taken this many at a time.
const BATCH = 64;

/// Every code object in one file, as `object::open` returns it, with its `target` and `place`.
fn objects(path) {
    map_objects([path], [], |found, image| found + #{ target: image.target, place: image.place })
}

/// Calls `work(object, image)` for each code object, in parallel, and returns the results in order.
/// Device code of another kind is named in a warning.
fn map_objects(paths, wanted, work) {
    map_wanted(paths, wanted, work, true)
}

/// A name for an image that no other in its file has, such as "2.gfx90a_xnack-".
fn file_name(image) {
    // The target comes from inside the file, and a colon is not allowed in every file system.
    let target = image.target.replaced(text::regex("[^A-Za-z0-9+-]"), "_").sub_string(0, 64);
    `${image.part}${if image.copy > 1 { `-${image.copy}` }}.${target}`
}

/// The warning that an image is not a code object.
fn unreadable(image) {
    let description = parts::KINDS.find("kind", image.kind).description;
    let finding = warning("not-a-code-object", `this file has device code that is ${description}`).at(image.file);
    if image.kind != "external" { return finding; }
    let places = msgpack::parse(image.bytes)["kpack_search_paths"]?.decode();
    finding.help(`the runtime looks for it in ${json::compact(places)}`)
}

/// Calls `work(image)` for each image, in parallel, and returns the results in order.
/// Beyond what `rocm/parts` describes, an image has:
///   file, label   its file's path, and a short name for that which no other input has
///   part, copy    its part of the file, and its turn among that part's images for its target; from 1
fn map_images(paths, wanted, work) {
    map_wanted(paths, wanted, work, false)
}

private fn map_wanted(paths, wanted, work, as_objects) {
    let wanted = wanted.map(|pattern| target::from_user(pattern));
    let results = [];
    let targets = #{};
    let findings = #{};
    for done in map_parts(paths, |part| visit(part, wanted, work, as_objects)) {
        results += done.results;
        targets += done.targets;
        findings += done.findings;
    }
    for finding in findings.values() { report(finding); }
    for pattern in wanted {
        if !targets.keys().some(|id| target::selects(pattern, id)) {
            report(error("no-such-target", `there is no code for ${pattern}`)
                .help("`rhoc targets` lists the targets that a file has"));
        }
    }
    results
}

/// This loop runs for every image of a library, so it makes as few calls as it can.
private fn visit(part, wanted, work, as_objects) {
    let results = [];
    let targets = #{};
    let findings = #{};
    for image in parts::images(part, wanted) {
        image.file = part.file;
        image.label = part.label;
        image.part = part.number;
        image.copy = (targets.get(image.target) ?? 0) + 1;
        targets[image.target] = image.copy;
        try {
            if !as_objects {
                results.push(work.call(image));
            } else if image.kind == "code" {
                results.push(work.call(object::open(image.bytes), image));
            } else {
                findings[`${part.file} ${image.kind}`] = unreadable(image);
            }
        } catch (fault) {
            if type_of(fault) != "Diagnostic" { throw; }
            report(faults::placed(fault, image.place).at(fault.path ?? part.file));
        }
    }
    if "container" in part { part.container.bytes.release(); }
    #{ results: results, targets: targets, findings: findings }
}

/// Calls `work(part)` for each part of each file, in parallel, and returns the results in order.
/// Each part also has its `file`, that file's `label`, and its `number` in the file.
fn map_parts(paths, work) {
    let inputs = inputs(paths);
    let results = [];
    for first in range(0, inputs.len, global::BATCH) {
        let found = [];
        for each in par_map(inputs.extract(first, global::BATCH), |input| attempt(input.file, || parts_of(input))) {
            if each != () { found += each; }
        }
        for result in par_map(found, |part| attempt(part.file, || work.call(part))) {
            if result != () { results.push(result); }
        }
    }
    results
}

/// Each file that was `named`, or that is in a named folder. Links in a folder are left out, or
/// each library would be listed under all of its names.
private fn inputs(paths) {
    let inputs = [];
    let labels = #{};
    for path in paths {
        let found = if fs::is_folder(path) {
            fs::walk(path).filter(|entry| entry.kind == "file")
                .map(|entry| #{ file: entry.path, label: `${entry.relative}`, named: false })
        } else {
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

private fn parts_of(input) {
    let bytes = fs::read(input.file);
    if !parts::is_known(bytes) {
        if !input.named { return []; }
        let start = if bytes.len == 0 { "an empty file" } else { `the bytes ${bytes.slice(0, min(bytes.len, 8)).hex}` };
        throw error("unknown-format", `at offset 0x0: expected an ELF file, an archive or a bundle, found ${start}`);
    }
    let found = parts::in_file(bytes);
    if found.is_empty && input.named {
        report(warning("no-device-code", "this file has no code for an AMD GPU").at(input.file));
    }
    for index in 0..found.len {
        found[index] += #{ file: input.file, label: input.label, number: index + 1 };
    }
    found
}
