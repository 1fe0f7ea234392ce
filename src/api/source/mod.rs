//! Source files, their spans and their branches.

mod branch;
mod cmake;
mod document;
mod file;
mod shell;
mod sorting;
mod span;

use super::{Native, native};

pub use crate::primitives::rewrite::{Document, Span};
pub use document::{explain, load, place};

/// The `source` module.
pub const MODULE: Native = native!(
    "source",
    file::module,
    span::module,
    branch::module,
    cmake::module,
    shell::module,
    sorting::module
);
