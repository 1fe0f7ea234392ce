//! Running scripts. The modules are listed from the bottom up: each uses only those before it.

mod library;
mod threads;

pub mod arguments;
pub mod catalog;
mod parallel;

mod parser;

mod overrides;

mod loader;

mod lazy;
mod reference;

mod resources;

mod engine;

mod explain;

mod runner;

mod workspace;

pub use library::{Library, Script};
pub use runner::{Host, Status};
pub use threads::{on_deep_stack, start_pool};
pub use workspace::{Workspace, quoted};
