//! The files that `build`, `unpack`, `extract`, `prune` and `replace` must not replace.

import "rewrite/overwrites" as overwrites;
import "rocm/faults" as faults;
import "rocm/object" as object;
import "rocm/parts" as parts;
import "rocm/survey" as survey;

/// Throws if writing `bytes` to `path` would change a file. With `force`, only if that is one of
/// the `inputs`, or in one of them.
fn check_changed(path, bytes, inputs, force) {
    if !is_file(path) || fs::read(path) == bytes { return; }
    overwrites::check_not_input(inputs, path);
    if !force {
        throw error("exists", "this file is there already, and differs").at(path)
            .help("choose another folder, or replace it with --force");
    }
}

/// Throws if there is a file at `path` that `rhoc build` could not have written.
fn check_built(path) {
    if !is_file(path) { return; }
    let old = fs::read(path);
    if old.len == 0 || is_code_object(old) || (bundle::is_container(old) && !old.starts_with("!<")) { return; }
    throw error("exists", "this file is there already, and is not a code object or a bundle").at(path)
        .help("choose another name for -o, or replace it with --force");
}

/// Throws if there is a file at `path` that cannot be an earlier result of changing the binary `source`.
fn check_made_from(path, source) {
    if !is_file(path) || fs::read(path).len == 0 || could_come_from(path, source) { return; }
    throw error("exists", `this file is there already, and does not look as if it was made from ${source}`).at(path)
        .help("check the order of the arguments; --force replaces it");
}

/// A result is a file of the same sort as its source, with code for no other GPUs. Most of its kernels
/// are the source's, though that may have been built again since.
private fn could_come_from(path, source) {
    let targets = survey::of(path)[0].code.keys();
    let offered = survey::of(source)[0].code.keys();
    if targets.is_empty || targets.some(|id| id !in offered) { return false; }
    if is_code_object(fs::read(path)) != is_code_object(fs::read(source)) { return false; }
    try {
        let own = contents(path, targets[0]);
        return 2 * own.filter("name", contents(source, targets[0]).column("name")).len > own.len;
    } catch (fault) {
        if !faults::is_in_input(fault) { throw; }
    }
    false
}

/// The `name` of each kernel that a file has for the target `id`.
private fn contents(path, id) {
    let tables = parts::in_file(fs::read(path)).par_map(|part| {
        let names = parts::images(part, [id]).map(|image| names_in(image, part.get("host")));
        part.get("container")?.bytes?.release();
        table::concat(names)
    });
    table::concat([table::of(["name"], [])] + tables)
}

/// Bitcode lists no kernels. What its `host` defines stands in for them, or failing that a digest.
private fn names_in(image, host) {
    let names = if image.kind == "code" { object::kernel_table(object::parse(image.bytes), [".name: string as name"]) } else {
        host?.declared_symbols()?.filter("bind != 0 && section != 0 && !name.starts_with('__hip_')")?.select("name")
    };
    if names?.len > 0 { names } else { table::of(["name"], [[versions::digest(image.bytes)]]) }
}

private fn is_code_object(bytes) {
    elf::is_elf(bytes) && bytes.len >= 20 && bytes.unsigned(18, 2) == object::EM_AMDGPU
}

/// A device or a pipe holds nothing to lose, and reading it might never end.
private fn is_file(path) {
    fs::exists(path) && fs::status(fs::resolve(path))?.kind == "file"
}
