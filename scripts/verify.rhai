//! Check that code objects would load, and that their parts agree.
//!
//! The exit status is 1 if there is a problem. --allow CODE accepts one kind of problem.
//!
//! Group: Examine binaries and installs
//! Example: rhoc verify libfoo.so
import "rocm/verify" as verify;

fn cli() {
    command()
        .positional("files", "FILE", "Libraries, executables, archives, bundles, code objects or folders").many()
        .option("target", "TARGET", "Only code that these GPUs can load, such as gfx90a or 'gfx11*'").list()
        .flag("code", "Also check each instruction, its registers and its branch; this needs LLVM's decoder")
}

fn main(args) {
    let total = verify::files(args.files, args.target, args.code);
    if total.objects == 0 { throw error("nothing-checked", "no code object was checked").at(args.files[0]); }
    print(`${counted(total.kernels, "kernel")} in ${counted(total.objects, "code object")}: ${counted(total.problems, "problem")}`);
    if total.problems == 0 { 0 } else { 1 }
}

fn counted(count, noun) {
    `${if count == 0 { "no" } else { count }} ${noun}${if count != 1 { "s" }}`
}
