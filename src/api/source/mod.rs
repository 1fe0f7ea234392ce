//! Source files, their spans and their branches.

mod branch;
mod cmake;
mod document;
mod file;
mod span;

use rhai::plugin::exported_manifest;

pub use document::{Document, Span, origin};

/// The `source` module.
pub static MANIFESTS: super::Manifests = &[
    exported_manifest!(file::module),
    exported_manifest!(span::module),
    exported_manifest!(branch::module),
    exported_manifest!(cmake::module),
];
