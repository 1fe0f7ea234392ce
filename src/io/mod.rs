//! The world outside a script: the console, diagnostics, and files that are read or written.

pub mod console;
pub mod diagnostic;
pub(crate) mod diff;
pub mod input;
pub mod output;
pub mod session;
pub(crate) mod signals;
pub(crate) mod stream;
pub(crate) mod walk;
