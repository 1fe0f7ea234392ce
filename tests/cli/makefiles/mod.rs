//! Makefiles, shell scripts and autoconf's input, and the stand-in for nvcc that they get.

mod builds;
mod rewriting;
mod stand_in;
mod switch;

use crate::support::Sandbox;

/// A sandbox in which the `files`, named `in/…`, have been converted to `out`.
fn port(files: &[(&str, &str)], options: &[&str]) -> Sandbox {
    let sandbox = Sandbox::with(files);
    sandbox.rhoc(&[&["hipify", "in", "--out-dir", "out"], options].concat()).exits(0);
    sandbox
}
