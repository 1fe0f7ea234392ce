//! The methods of a kernel from `file.kernel(…)`. They need LLVM's decoder: see docs/instructions.md.
//! > import "prompt/open" as open; import "rocm/code" as code;
//! > let k = open::open("tests/fixtures/rocm/calls.hsaco").kernel("calls"); let can = code::has_decoder(k._object.call());
//! Public.

/// A row per instruction: `address`, `mnemonic`, `operands`, `class`, the `depth` and the address of
/// its `loop`, where it puts a `spill`, the address that it can `jump` to, and what it `refers` to.
/// > if can { k.instructions().filter("spill != null") }
fn "map".instructions() {
    rows_of(this)
}

/// A row per loop, the deepest and longest first, with its instructions counted by class.
/// > if can { k.loops() }
fn "map".loops() {
    import "rocm/code/tally" as tally;
    tally::loops(rows_of(this))
}

/// A row per class of instruction, with their `count` and how many are `in_loops`.
/// > if can { k.mix() }
fn "map".mix() {
    import "rocm/code/tally" as tally;
    tally::mix(rows_of(this))
}

private fn rows_of(kernel) {
    if "_object" !in kernel { throw error("not-a-kernel", "this map is not a kernel").help("get one with `file.kernel(NAME)`"); }
    // Importing this looks for a decoder.
    import "rocm/code" as code;
    let found = kernel._object.call();
    code::instructions(found, code::routines(found).filter("is_kernel").filter("name", kernel.name).take(1)).select(code::COLUMNS)
}
