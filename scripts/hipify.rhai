//! Port a CUDA project to HIP: its sources and its build files.
//!
//! A file goes to standard output, and a folder needs --out-dir, --inplace, --diff or --check.
//! What needs a person's attention is reported on standard error. The options of hipify-perl and
//! hipify-clang work too, with one dash or two.
//!
//! Group: Convert CUDA, and rewrite C++
//! Example: rhoc hipify my-project --out-dir my-project-hip --gpu gfx942
//! Example: rhoc hipify my-project --both-vendors --diff
import "hipify/command" as command;
import "rewrite/run" as run;

fn cli() {
    command::options(run::inputs())
}

fn main(args) {
    command::run(args, command::destination(args), "perl")
}
