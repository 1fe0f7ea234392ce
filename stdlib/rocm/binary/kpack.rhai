//! kpack archives, to which newer ROCm moves a library's device code, and the references to them.
//!
//! An archive is "KPAK", a version, and the offset of a msgpack index. The index files each code
//! object under "LIBRARY#N", for the library's Nth bundle, and then under its target.

import "rocm/faults" as faults;
import "rocm/gpu" as gpu;
import "rocm/target" as target;

const VERSION = 1;
const SCHEMES = ["none", "zstd-per-kernel"];
const PLACEHOLDER = "@GFXARCH@";

/// An archive's bundles, or () if it is of an unknown version. Each has its `key`, the `library`
/// that it is for, and its `entries`: #{ target, stored, size, is_compressed }.
fn bundles(bytes) {
    if bytes.unsigned(4, 4) != global::VERSION { return; }
    let index = faults::checked(msgpack::parse(bytes, offset(bytes.unsigned(8, 8))).decode(), "map", "the index");
    let scheme = index.get("compression_scheme") ?? "none";
    if !global::SCHEMES.contains(`${scheme}`) { return; }
    let is_compressed = scheme != "none";
    let stored = if is_compressed { frames(bytes, index) } else { blobs(bytes, index) };

    let bundles = [];
    let contents = field(index, "toc", "map");
    for key in contents.keys() {
        let entries = [];
        let by_target = faults::checked(contents[key], "map", key);
        for id in by_target.keys() {
            let entry = by_target[id];
            let ordinal = field(entry, "ordinal", "i64");
            if ordinal < 0 || ordinal >= stored.len {
                throw error("malformed", `${key} is said to be object ${ordinal}, but there are ${stored.len}`);
            }
            let size = if is_compressed { count(entry, "original_size") } else { stored[ordinal].len };
            entries.push(#{ target: target::in_entry(id), stored: stored[ordinal], size: size, is_compressed: is_compressed });
        }
        bundles.push(#{ key: key, library: key.split_rev("#", 2)[-1], entries: entries });
    }
    bundles
}

/// A count, and then each zstd frame after its size.
private fn frames(bytes, index) {
    let blob = bytes.slice(count(index, "zstd_offset"), count(index, "zstd_size"));
    let frames = [];
    let at = 4;
    for ordinal in 0..blob.unsigned(0, 4) {
        let size = blob.unsigned(at, 4);
        if size == 0 { throw error("malformed", `object ${ordinal} is empty`); }
        frames.push(blob.slice(at + 4, size));
        at += 4 + size;
    }
    frames
}

private fn blobs(bytes, index) {
    field(index, "blobs", "array").map(|blob| bytes.slice(count(blob, "offset"), count(blob, "size")))
}

private fn field(map, key, type) {
    faults::checked(faults::checked(map, "map", `what holds ${key}`).get(key), type, key)
}

private fn count(map, key) {
    offset(field(map, key, "i64"))
}

private fn offset(number) {
    if number < 0 || number > 1 << 40 { throw error("malformed", `${number} is no offset or size in an archive`); }
    number
}

/// What a library has in place of its code: the name of the `library` in archives, and the `paths`
/// of those, from its own folder. If the reference is damaged, it has no name or no paths.
fn reference(bytes) {
    let stated = #{};
    try {
        stated = faults::checked(msgpack::parse(bytes).decode(), "map", "the reference");
    } catch (fault) {
        if !faults::is_in_input(fault) { throw; }
    }
    let paths = stated.get("kpack_search_paths");
    let library = stated.get("kernel_name");
    #{
        library: if type_of(library) == "string" { library },
        paths: if type_of(paths) == "array" { paths.filter(|path| type_of(path) == "string") } else { [] },
    }
}

/// The archives that the runtime would try on `device`, given one of a reference's paths.
/// The first is the usual one, which has no settings in its name.
fn candidates(path, device) {
    if global::PLACEHOLDER !in path { return [path]; }
    let device = target::parse(device);
    let found = [];
    for name in [device.gpu, gpu::named(device.gpu)?.generic] {
        if name == () { continue; }
        for sramecc in settings(device.sramecc) {
            for xnack in settings(device.xnack) {
                found.push(path.replaced(global::PLACEHOLDER, target::to_id(#{ gpu: name, sramecc: sramecc, xnack: xnack })));
            }
        }
    }
    found
}

private fn settings(stated) {
    if stated == "any" { ["any", "off", "on"] } else { ["any", stated] }
}
