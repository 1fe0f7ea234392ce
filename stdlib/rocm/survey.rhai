//! What each file in a folder holds for which GPU, from headers alone.

import "rocm/binary" as binary;
import "rocm/faults" as faults;
import "rocm/parts" as parts;
import "rocm/siblings" as siblings;
import "rocm/target" as target;

// Other files with a GPU in their names may be someone's own.
const INDEX_PREFIX = "TensileLibrary";

/// A map for the file at `path`, or for everything in that folder:
///   path, relative, kind   as for an entry of `fs::walk`; and whether it was `named`
///   size      its bytes
///   code      a map from each target to its `stored` and `unpacked` bytes
///   sibling   what `rocm/siblings` says of its name, if it is in a folder
///   fault     why it could not be read, if it could not
///   is_package
fn of(path) {
    if !fs::is_folder(path) { return [examined(fs::entry(path, "file", fs::path(path).name), true)]; }
    fs::walk(path).par_map(|entry| examined(entry, false))
}

private fn examined(entry, named) {
    let file = #{
        path: entry.path, relative: entry.relative, kind: entry.kind, named: named,
        size: 0, code: #{}, sibling: (), fault: (), is_package: false,
    };
    if !named && entry.kind != "folder" { file.sibling = siblings::of(entry.relative); }
    if file.sibling?.kind == "index" && !entry.path.name.starts_with(global::INDEX_PREFIX) { file.sibling = (); }
    if entry.kind != "file" { return file; }
    try {
        let bytes = fs::read(entry.path);
        file.size = bytes.len;
        file.is_package = !elf::is_elf(bytes) && parts::is_package(bytes);
        if !file.is_package && parts::is_known(bytes) {
            file.code = by_target(parts::in_file(bytes).par_map(|part| sizes_in(part)));
        }
    } catch (fault) {
        if !faults::is_in_input(fault) { throw; }
        file.fault = fault;
    }
    file
}

/// As `code` above, for the files in a package. Their stored bytes are the package's, and count as none.
fn in_package(path) {
    by_target(binary::map_parts([path], |part| sizes_in(part).map(|image| image + #{ stored: 0 })))
}

private fn sizes_in(part) {
    let images = parts::summary(part).rows().filter(|image| image.kind !in parts::ELSEWHERE);
    let container = part.get("container");
    let stored = container?.bytes?.len ?? 0;
    for entry in part.get("packed") ?? [] { stored += entry.stored.len; }
    // Images that were compressed together share the result by their sizes.
    let unpacked = parts::unpacked_size([part]);
    let ratio = if unpacked > 0 { stored.to_float() / unpacked } else { 1.0 };
    container?.bytes?.release();
    images.map(|image| #{ target: target::in_entry(image.id), stored: (image.size * ratio).to_int(), unpacked: image.size })
}

private fn by_target(lists) {
    let code = #{};
    for images in lists {
        for image in images {
            let sum = code.get(image.target) ?? #{ stored: 0, unpacked: 0 };
            code[image.target] = #{ stored: sum.stored + image.stored, unpacked: sum.unpacked + image.unpacked };
        }
    }
    code
}
