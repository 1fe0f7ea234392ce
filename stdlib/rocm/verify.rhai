//! Would a code object load, and do its parts agree?
//!
//! A problem is a warning, so that users can silence one by its code. A note is no problem.
//! The checks of each kernel are in `rocm/verify/kernel_rules`, and those of the whole file in `rocm/verify/loading`.
//!
//! > import "rocm/object" as object;
//! > let found = object::parse(fs::read("tests/fixtures/rocm/v5-gfx90a.hsaco"));
//! Public.

import "rocm/binary" as binary;
import "rocm/faults" as faults;
import "rocm/object" as object;
import "rocm/target" as target;
import "rocm/verify/kernel_rules" as kernel_rules;
import "rocm/verify/loading" as loading;
import "rocm/verify/registered" as registered;

/// The problems of an object from `object::parse`. `label` is the target that its bundle files it
/// under, or ().
/// > verify::problems(found, "gfx1100")[0].code // => "target-mismatch"
fn problems(found, label) {
    examine(found, label).problems
}

/// #{ problems, kernels, names }: as `problems`, how many kernels were checked, and a table of
/// their names if they could be.
/// > verify::examine(found, ()).kernels // => 10
fn examine(found, label) {
    let outcome = #{ problems: loading::obstacles(found), kernels: 0, names: () };
    // Every later check would fail for the same reason.
    if !outcome.problems.is_empty { return outcome; }
    try {
        let target = object::target(found);
        let symbols = found.elf.declared_symbols();
        let common = without_kernels(found.documents);
        outcome.problems += loading::problems(found, target, symbols, common, label);
        let checked = kernel_rules::examine(found, target, symbols.filter("section != 0"), common);
        outcome.problems += checked.problems;
        outcome += #{ kernels: checked.names.len, names: checked.names };
    } catch (fault) {
        if !faults::is_in_input(fault) { throw; }
        outcome.problems.push(warning("malformed", fault.message).help("the object is damaged: build it again"));
    }
    outcome
}

/// What the `documents` say apart from their kernels. A linker may join thousands that say the same.
private fn without_kernels(documents) {
    let common = [];
    let last = bytes::of("");
    for document in documents {
        let rest = document.decode_except(["amdhsa.kernels"]);
        // Bytes are compared far more quickly than maps.
        let encoded = msgpack::of(rest).bytes;
        if encoded != last { common.push(rest); }
        last = encoded;
    }
    common
}

/// Whether a finding fails the check.
/// > verify::fails(note("unknown-gpu", "this GPU is new")) // => false
fn fails(finding) {
    finding.severity != "note" && !finding.is_allowed
}

/// Reports the problems of an object, and returns whether it passes despite them. An undefined
/// symbol is not among them: whoever builds an object with one means the program to define it.
/// > verify::passes(found) // => true
fn passes(found) {
    let findings = problems(found, ()).filter(|finding| finding.code != "undefined-symbol");
    for finding in findings { report(finding); }
    !findings.some(|finding| fails(finding))
}

/// Checks every code object in the files and folders `paths`, and reports what it finds.
/// Returns how many `objects`, `kernels` and `problems` there were.
/// > verify::files(["tests/fixtures/rocm/libmixed.so"], []).problems // => 0
fn files(paths, wanted) {
    files(paths, wanted, false)
}

/// As above. `with_code` also checks the instructions, which needs LLVM's decoder.
fn files(paths, wanted, with_code) {
    let counts = binary::map_objects(paths, wanted, true, |found, image| {
        let outcome = examine(found, label_of(image));
        if with_code && loading::obstacles(found).is_empty {
            // Importing this looks for a decoder.
            import "rocm/verify/instructions" as instructions;
            outcome.problems += instructions::problems(found);
        }
        for finding in outcome.problems { report(placed(finding, image)); }
        #{ kernels: outcome.kernels, problems: outcome.problems.filter(|finding| fails(finding)).len }
            + #{ record: registered::record(found, image, outcome.names) }
    }, |counts| [total_of(counts)]);
    let total = #{ objects: 0, kernels: 0, problems: 0 };
    for count in counts {
        total.objects += count.objects;
        total.kernels += count.kernels;
        total.problems += count.problems;
    }
    total
}

/// The sum of the `counts` of some whole files, with the problems that only a whole file can have.
private fn total_of(counts) {
    let findings = registered::problems(counts.map(|count| count.record));
    for finding in findings { report(finding); }
    let total = #{ objects: counts.len, kernels: 0, problems: findings.filter(|finding| fails(finding)).len };
    for count in counts {
        total.kernels += count.kernels;
        total.problems += count.problems;
    }
    total
}

/// The target that the HIP runtime picks an image by, if it does.
private fn label_of(image) {
    if image.id?.starts_with("hip") == true { target::in_entry(image.id) }
}

private fn placed(finding, image) {
    let message = if image.place == "" { finding.message } else { `in ${image.place}: ${finding.message}` };
    let moved = if finding.severity == "note" { note(finding.code, message) } else { warning(finding.code, message) };
    moved.help(finding.help).at(image.file)
}
