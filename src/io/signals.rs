//! What Ctrl-C, a request to terminate and a mapped file that shrinks do. A process can choose once.

use std::ffi::{c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;
use std::{io, process};

use nix::libc;
use nix::sys::signal::SigHandler::{self, SigDfl, SigIgn};
use nix::sys::signal::Signal::{self, SIGBUS, SIGHUP, SIGTERM};
use nix::sys::signal::{SaFlags, SigAction, SigSet, sigaction};

use super::session::Session;
use crate::primitives::bytes::with_path_at;

/// The status that shells give a process that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

/// Makes Ctrl-C and a request to terminate end the process once the files being written are in
/// place, so that no staged file stays behind.
pub fn exit_between_writes(session: Arc<Session>) {
    // `ctrlc` takes three signals, whatever was to become of them, and cannot tell them apart.
    let is_under_nohup = matches!(set(SIGHUP, SigIgn), Ok(SigIgn));
    // Without the handler a signal still ends the process, and each file is still old or new.
    let _ = ctrlc::set_handler(move || session.output.halt(|| process::exit(INTERRUPTED)));
    if is_under_nohup {
        let _ = set(SIGHUP, SigIgn);
    }
    explain_shrunken_files();
}

/// Makes Ctrl-C stop the running script, rather than the process.
pub fn stop_script(session: Arc<Session>) {
    let _ = ctrlc::set_handler(move || session.set_interrupted(true));
    [SIGHUP, SIGTERM].into_iter().for_each(|signal| _ = set(signal, SigDfl));
    explain_shrunken_files();
}

/// Reading past the new end of a mapped file raises `SIGBUS`.
fn explain_shrunken_files() {
    extern "C" fn explain(_: c_int, details: *mut libc::siginfo_t, _: *mut c_void) {
        // SAFETY: the kernel passes the details of the fault.
        let address = unsafe { (*details).si_addr() };
        with_path_at(address.cast(), |path| {
            let cause = b": error[unreadable]: this file shrank while it was being read\n";
            let name = path.as_os_str().as_bytes().split(u8::is_ascii_control);
            name.chain([&cause[..]]).for_each(|text| _ = nix::unistd::write(io::stderr(), text));
            // SAFETY: a handler may call this, which `process::exit` is not.
            unsafe { libc::_exit(2) }
        });
        // Any other fault comes again, and ends the process as it would have.
        let _ = set(SIGBUS, SigDfl);
    }
    let _ = set(SIGBUS, SigHandler::SigAction(explain));
}

fn set(signal: Signal, handler: SigHandler) -> nix::Result<SigHandler> {
    let action = SigAction::new(handler, SaFlags::empty(), SigSet::empty());
    // SAFETY: the one handler here allocates nothing, and takes only a lock that is never held
    // while a mapped file is read.
    unsafe { sigaction(signal, &action) }.map(|old| old.handler())
}
