//! Scriptable tools for AMD's ROCm.
//!
//! The [`primitives`] do what happens per byte or token. The tools are Rhai scripts, which a
//! [`Host`] runs, and [`cli::run`] is the whole `rhoc` command.

#![deny(missing_docs)]

mod api;
pub mod cli;
pub mod host;
pub mod io;
pub mod primitives;
mod quirks;
mod repl;

pub use host::{Host, Library, Script, Status};
pub use io::console::Console;
pub use io::diagnostic::Diagnostic;
pub use rhai;

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingGuide;
