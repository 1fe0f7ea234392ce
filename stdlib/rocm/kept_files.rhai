//! The files that `build`, `unpack` and `extract` must not replace.

import "rocm/object" as object;

/// Throws if writing `bytes` to `path` would change a file. With `force`, only if that is one of
/// the `inputs`, or in one of them.
fn check_changed(path, bytes, inputs, force) {
    if !is_file(path) || fs::read(path) == bytes { return; }
    check_not_input(path, inputs);
    if !force {
        throw error("exists", "this file is there already, and differs").at(path)
            .help("choose another folder, or replace it with --force");
    }
}

/// Throws if `path` is one of the files `inputs`, or is in one of those folders.
fn check_not_input(path, inputs) {
    let output = fs::resolve(path);
    for input in inputs {
        if output.relative_to(fs::resolve(input)) != () {
            throw error("same-file", "the output would replace this input").at(path).help("choose another name for -o");
        }
    }
}

/// Throws if there is a file at `path` that `rhoc build` could not have written.
fn check_built(path) {
    if !is_file(path) { return; }
    let old = fs::read(path);
    let is_object = elf::is_elf(old) && old.len >= 20 && old.unsigned(18, 2) == object::EM_AMDGPU;
    if old.len == 0 || is_object || (bundle::is_container(old) && !old.starts_with("!<")) { return; }
    throw error("exists", "this file is there already, and is not a code object or a bundle").at(path)
        .help("choose another name for -o, or replace it with --force");
}

/// A device or a pipe holds nothing to lose, and reading it might never end.
private fn is_file(path) {
    fs::exists(path) && fs::status(fs::resolve(path))?.kind == "file"
}
