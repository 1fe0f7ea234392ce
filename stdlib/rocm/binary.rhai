//! The device code in files and folders: libraries, executables, packages, archives, bundles, code objects.
//!
//! `paths` is always an array. `wanted` is an array of patterns for `--target`; empty means all.
//! A file that cannot be read is reported, and the others are still visited.
//! `is_gate` is for a check: code that was not read is then an error, and every hash is checked.
//! > let library = "tests/fixtures/rocm/libmixed.so";
//! > let bitcode = "tests/fixtures/rocm/libbitcode.a";
//! Public.

import "rocm/binary/inputs" as inputs;
import "rocm/faults" as faults;
import "rocm/gate" as gate;
import "rocm/object" as object;
import "rocm/parts" as parts;
import "rocm/target" as target;

const FEW_PARTS = 8;
// An image of this size gives its memory back at once, and a smaller one with its bundle.
const LARGE_IMAGE = 2 << 20;

/// Every code object in one file, as `object::parse` returns it, with its `target` and `place`.
/// > binary::objects(library).len // => 3
fn objects(path) {
    map_objects([path], [], |found, image| found + #{ target: image.target, place: image.place })
}

/// Calls `work(object, image)` for each code object, in parallel, and returns the results in order.
/// Device code of another kind is named in a warning.
/// > binary::map_objects([library], ["gfx1100"], |found, image| image.target) // => ["gfx1100"]
fn map_objects(paths, wanted, work) {
    map_objects(paths, wanted, false, work)
}

/// As above. If this `is_gate`, code that was not read is an error.
fn map_objects(paths, wanted, is_gate, work) {
    map_objects(paths, wanted, is_gate, work, ())
}

/// As above, and `finish` replaces each run of results with an array of its own. A run is all the
/// results of some files, so it can compare a file's objects and then let go of them.
fn map_objects(paths, wanted, is_gate, work, finish) {
    map_wanted(paths, wanted, work, #{ as_objects: true, is_gate: is_gate, gather: () }, finish)
}

/// As `map_objects`, but `gather` makes one result of those for a bundle, or for a few. It also runs in parallel.
/// > binary::map_bundles([library], [], false, |found, image| image.target, |ids| ids.len) // => [3]
fn map_bundles(paths, wanted, is_gate, work, gather) {
    map_wanted(paths, wanted, work, #{ as_objects: true, is_gate: is_gate, gather: gather }, ())
}

/// A name for an image that no other in its file has, such as "2.gfx90a_xnack-".
/// > binary::map_images([library], ["gfx1100"], |image| binary::file_name(image)) // => ["1.gfx1100"]
fn file_name(image) {
    // The target comes from inside the file, and a colon is not allowed in every file system.
    let target = image.target.replaced(text::regex("[^A-Za-z0-9+-]"), "_").sub_string(0, 64);
    `${image.part}${if image.copy > 1 { `-${image.copy}` }}.${target}`
}

/// The warning that an image is not a code object.
/// > binary::map_images([bitcode], [], |image| binary::unreadable(image))[0].code // => "not-a-code-object"
fn unreadable(image) {
    let description = parts::KINDS.find("kind", image.kind).description;
    let finding = warning("not-a-code-object", `this file has device code that is ${description}`).at(image.file);
    if image.kind != "external" { return finding; }
    let paths = image.reference.paths;
    if paths.is_empty { finding } else { finding.help(`give that archive too, which the runtime looks for at ${paths.join(", ")}`) }
}

/// Calls `work(image)` for each image, in parallel, and returns the results in order.
/// Beyond what `rocm/parts` describes, an image has:
///   file, label   its file's path, and a short name for that which no other input has
///   within        the package that the file is in, or (). The file's path then starts with the package's
///   source        the file on disk: that package, or else the file itself
///   host          the ELF file whose section holds it, or ()
///   named         whether that file was named, and not found in a folder
///   part, copy    its part of the file, and its turn among that part's images for its target; from 1
/// > binary::map_images([bitcode], [], |image| image.kind) // => ["bitcode", "bitcode"]
fn map_images(paths, wanted, work) {
    map_wanted(paths, wanted, work, #{ as_objects: false, is_gate: false, gather: () }, ())
}

private fn map_wanted(paths, wanted, work, how, finish) {
    let wanted = wanted.map(|pattern| target::from_user(pattern));
    let results = [];
    let targets = #{};
    let skipped = #{};
    let read = #{};
    let packed = #{};
    let next_parts = inputs::reader(paths, how.is_gate);
    loop {
        let found = next_parts.call() ?? break;
        let run = [];
        for part in found { if "library" in part { packed[part.library] = true; } }
        // Many parts keep every core busy. A few are opened together, and their images shared out.
        let groups = if found.len <= global::FEW_PARTS { [found] } else { found.map(|part| [part]) };
        for done in par_map(groups, |group| visit(group, wanted, work, how)) {
            run += done.results;
            targets += done.targets;
            skipped += done.skipped;
            read += done.read;
        }
        results += if finish == () { run } else { finish.call(run) };
    }
    for image in skipped.values() {
        if image.kind == "external" && packed.contains(image.reference.library ?? "") { continue; }
        // Bitcode or SPIR-V in a folder, or beside code objects, is no machine code that a check missed.
        let is_missed = image.kind in parts::ELSEWHERE || (image.named && !read.contains(`${image.file}`));
        report(if how.is_gate && is_missed { gate::unchecked(unreadable(image)) } else { unreadable(image) });
    }
    for pattern in wanted {
        if !targets.keys().some(|id| target::selects(pattern, id)) {
            report(error("no-such-target", `there is no code for ${pattern}`)
                .help("`rhoc targets` lists the targets that a file has"));
        }
    }
    results
}

/// The `results` for the images in some parts, their `targets`, the files that were `read`, and for
/// each file and kind an image that was `skipped`.
private fn visit(group, wanted, work, how) {
    let done = #{ results: [], targets: #{}, read: #{}, skipped: #{} };
    let as_objects = how.as_objects;
    let is_whole = how.is_gate || !as_objects;
    let images = [];
    for listed in par_map(group, |part| attempt(part.file, || images_of(part, wanted, is_whole))) {
        for image in listed ?? [] {
            done.targets[image.target] = true;
            if as_objects && image.kind != "code" {
                // Its bytes would keep a whole bundle or file in memory.
                image += #{ bytes: (), host: () };
                done.skipped[`${image.file} ${image.kind}`] = image;
            } else {
                done.read[`${image.file}`] = true;
                images.push(image);
            }
        }
    }
    for result in par_map(images, |image| result_for(image, work, as_objects)) { done.results += result; }
    for part in group { part.get("container")?.bytes?.release(); }
    let gather = how.gather;
    if gather != () && !done.results.is_empty { done.results = [gather.call(done.results)]; }
    done
}

private fn images_of(part, wanted, is_whole) {
    let images = [];
    let copies = #{};
    let common = #{
        file: part.file, label: part.label, named: part.named, part: part.number,
        within: part.within, source: part.source, host: part.get("host"),
    };
    for image in parts::images(part, wanted, is_whole) {
        let copy = (copies.get(image.target) ?? 0) + 1;
        copies[image.target] = copy;
        images.push(image + common + #{ copy: copy });
    }
    images
}

/// An array of what `work` returns, or an empty one if the image is damaged.
private fn result_for(image, work, as_objects) {
    try {
        let result = if as_objects { work.call(object::parse(image.bytes), image) } else { work.call(image) };
        if image.bytes.len > global::LARGE_IMAGE { image.bytes.release(); }
        return [result];
    } catch (fault) {
        if !faults::is_in_input(fault) { throw; }
        report(faults::placed(fault, image.place).at(fault.path ?? image.file));
    }
    []
}

/// Calls `work(part)` for each part of each file, in parallel, and returns the results in order.
/// Each part also has its `file`, that file's `label`, `within` and `source`, and its `number` in the file.
/// > binary::map_parts([library], |part| part.container.format) // => ["compressed bundle", "bundle"]
fn map_parts(paths, work) {
    map_parts(paths, false, work)
}

/// As above. If this `is_gate`, a file that was not read is an error.
fn map_parts(paths, is_gate, work) {
    let results = [];
    let next_parts = inputs::reader(paths, is_gate);
    loop {
        let found = next_parts.call() ?? break;
        results += par_map(found, |part| attempt(part.file, || work.call(part)));
    }
    results.retain(|result| result != ());
    results
}
