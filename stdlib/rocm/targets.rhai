//! Which GPUs a file has code for, and whether a given one would find any.
//! > let library = "tests/fixtures/rocm/libmixed.so";
//! Public.

import "rocm/targets/inventory" as inventory;

/// A row per file, target and kind of code, with the number of `objects` and their `size` in bytes.
/// > targets::list([library]).find("target", "gfx90a:xnack+").objects // => 2
fn list(paths) {
    inventory::of(paths, []).group(["file", "target", "kind"], ["count as objects", "sum(size) as size"])
}

/// A row per file and GPU: whether that `gpu` would find code in it (`loads`), the `reason`, and
/// the `remedy` if not. `devices` is a target ID, or an array of them.
/// > targets::answer([library], "gfx1100")[0].loads // => "partly"
fn answer(paths, devices) {
    answer(paths, devices, "file")
}

/// As above, with rows `by` "file"; by "library", for which a family of per-GPU files counts as
/// one; or by "package", for which all that is in a package does too.
fn answer(paths, devices, by) {
    import "rocm/targets/answers" as answers;
    answers::of(paths, devices, by)
}
