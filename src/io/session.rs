//! What a script can reach of the world outside.

use std::sync::atomic::{AtomicBool, Ordering};

use super::console::Console;
use super::output::Output;

/// The console and the files of one host, shared by all its threads.
pub struct Session {
    /// Where results and diagnostics go.
    pub console: Console,
    /// The only way to write a file.
    pub output: Output,
    interrupted: AtomicBool,
}

impl Session {
    /// A session that may write no file yet.
    pub fn new(console: Console) -> Self {
        Self { console, output: Output::default(), interrupted: AtomicBool::new(false) }
    }

    /// Asks running scripts to stop at their next step, or lets them run again.
    pub fn set_interrupted(&self, interrupted: bool) {
        self.interrupted.store(interrupted, Ordering::Relaxed);
    }

    /// Whether there is no point in going on: the user said so, or nobody reads the results.
    pub fn should_stop(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed) || self.console.is_closed()
    }
}
