//! The `rhoc` command.

use std::process::ExitCode;

// The interpreter allocates for nearly every value.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    rhoc::cli::run(std::env::args_os().collect()).into()
}
