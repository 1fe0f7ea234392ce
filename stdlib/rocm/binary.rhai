//! The device code in files and folders: libraries, executables, archives, bundles, code objects.
//!
//! `paths` is always an array. `wanted` is an array of patterns for `--target`; empty means all.
//! A file that cannot be read is reported, and the others are still visited.

import "rocm/batches" as batches;
import "rocm/faults" as faults;
import "rocm/object" as object;
import "rocm/parts" as parts;
import "rocm/target" as target;

const FEW_PARTS = 8;

/// Every code object in one file, as `object::parse` returns it, with its `target` and `place`.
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
    try {
        let places = msgpack::parse(image.bytes)["kpack_search_paths"];
        if places != () { return finding.help(`the runtime looks for it in ${places}`); }
    } catch {
        // The warning stands without its help.
    }
    finding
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
    for batch in batches::of(inputs(paths)) {
        let found = parts_of_all(batch.items);
        // Many parts keep every core busy. A few are opened together, and their images shared out.
        let groups = if found.len <= global::FEW_PARTS { [found] } else { found.map(|part| [part]) };
        for done in par_map(groups, |group| visit(group, wanted, work, as_objects)) {
            results += done.results.take();
            targets += done.targets;
            findings += done.findings;
        }
    }
    for finding in findings.values() { report(finding); }
    for pattern in wanted {
        if !targets.keys().some(|id| target::selects(pattern, id)) {
            report(error("no-such-target", `there is no code for ${pattern}`)
                .help("`rhoc targets` lists the targets that a file has"));
        }
    }
    take(results)
}

/// The `results` for the images in some parts, their `targets`, and `findings` about those left out.
private fn visit(group, wanted, work, as_objects) {
    let done = #{ results: [], targets: #{}, findings: #{} };
    let images = [];
    for listed in par_map(group, |part| attempt(part.file, || images_of(part, wanted))) {
        for image in listed ?? [] {
            done.targets[image.target] = true;
            if as_objects && image.kind != "code" {
                done.findings[`${image.file} ${image.kind}`] = unreadable(image);
            } else {
                images.push(take(image));
            }
        }
    }
    for result in par_map(take(images), |image| result_for(image, work, as_objects)) { done.results += take(result); }
    for part in group { part.get("container")?.bytes?.release(); }
    take(done)
}

private fn images_of(part, wanted) {
    let images = [];
    let copies = #{};
    for image in parts::images(part, wanted) {
        let copy = (copies.get(image.target) ?? 0) + 1;
        copies[image.target] = copy;
        images.push(take(image) + #{ file: part.file, label: part.label, part: part.number, copy: copy });
    }
    take(images)
}

/// An array of what `work` returns, or an empty one if the image is damaged.
private fn result_for(image, work, as_objects) {
    try {
        return [if as_objects { work.call(object::parse(image.bytes), image) } else { work.call(image) }];
    } catch (fault) {
        if type_of(fault) != "Diagnostic" { throw; }
        report(faults::placed(fault, image.place).at(fault.path ?? image.file));
    }
    []
}

/// Calls `work(part)` for each part of each file, in parallel, and returns the results in order.
/// Each part also has its `file`, that file's `label`, and its `number` in the file.
fn map_parts(paths, work) {
    let results = [];
    for batch in batches::of(inputs(paths)) {
        for result in par_map(parts_of_all(batch.items), |part| attempt(part.file, || work.call(part))) {
            if result != () { results.push(result); }
        }
    }
    results
}

/// Small files are read into memory, so a folder comes here a batch at a time.
private fn parts_of_all(inputs) {
    let found = [];
    for each in par_map(inputs, |input| attempt(input.file, || parts_of(input))) { found += each ?? []; }
    found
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
