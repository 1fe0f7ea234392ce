//! Running scripts.

// From the bottom up: each group uses only those before it.
pub(crate) mod arguments;
pub(crate) mod catalog;
mod library;
mod threads;

mod overrides;
mod parallel;
mod parser;

mod loader;

mod reference;

mod resources;

mod engine;

mod explain;

mod runner;

mod workspace;

pub use library::{Library, Script};
pub use runner::{Host, Status};
pub(crate) use threads::{on_deep_stack, start_pool};
pub use workspace::Workspace;
pub(crate) use workspace::quoted;
