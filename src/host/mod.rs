//! Running scripts.

// From the bottom up: each group uses only those before it.
pub(crate) mod arguments;
pub(crate) mod catalog;
mod threads;

mod library;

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

pub use crate::io::console::Status;
pub use library::{Library, Script};
pub(crate) use resources::NATIVE_FUNCTIONS;
pub use runner::Host;
pub(crate) use threads::{on_deep_stack, start_pool};
pub use workspace::Workspace;
pub(crate) use workspace::quoted;
