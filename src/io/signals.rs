//! What Ctrl-C and a request to terminate do. A process can choose once.

use std::process;
use std::sync::Arc;

use super::session::Session;

/// The status that shells give a process that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

/// Makes them end the process once the files being written are in place, so that no staged file
/// stays behind.
pub fn exit_between_writes(session: Arc<Session>) {
    // Without the handler a signal still ends the process, and each file is still old or new.
    system::keeping_nohup(|| {
        let _ = ctrlc::set_handler(move || session.output.halt(|| process::exit(INTERRUPTED)));
    });
}

/// Makes Ctrl-C stop the running script, rather than the process.
pub fn stop_script(session: Arc<Session>) {
    let _ = ctrlc::set_handler(move || session.set_interrupted(true));
    system::restore_termination();
}

/// `ctrlc` takes three signals, whatever was to become of them, and cannot tell them apart.
#[cfg(unix)]
mod system {
    use nix::sys::signal::SigHandler::{self, SigDfl, SigIgn};
    use nix::sys::signal::Signal::{self, SIGHUP, SIGTERM};

    pub fn keeping_nohup(take_signals: impl FnOnce()) {
        let was_ignored = matches!(set(SIGHUP, SigIgn), Ok(SigIgn));
        take_signals();
        if was_ignored {
            let _ = set(SIGHUP, SigIgn);
        }
    }

    pub fn restore_termination() {
        [SIGHUP, SIGTERM].into_iter().for_each(|signal| _ = set(signal, SigDfl));
    }

    fn set(signal: Signal, action: SigHandler) -> nix::Result<SigHandler> {
        // SAFETY: the actions that this module passes run no code of this process.
        unsafe { nix::sys::signal::signal(signal, action) }
    }
}

#[cfg(not(unix))]
mod system {
    pub fn keeping_nohup(take_signals: impl FnOnce()) {
        take_signals();
    }

    pub fn restore_termination() {}
}
