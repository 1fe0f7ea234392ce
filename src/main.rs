//! The `rhoc` command.

use std::process::ExitCode;

// The interpreter allocates for nearly every value.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // glibc would reserve 64 MiB of address space for each thread, and its heap goes unused here.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: this only sets an option, before there is a second thread.
    unsafe {
        nix::libc::mallopt(nix::libc::M_ARENA_MAX, 1);
    }
    rhoc::cli::run(std::env::args_os().collect()).into()
}
