//! Source files, their spans and their branches.

mod branch;
mod cmake;
mod document;
mod file;
mod span;

use rhai::{Module, exported_module};

pub use document::{Document, Span, origin};

/// The `source` module.
pub fn module() -> Module {
    let mut module = exported_module!(file::module);
    module.combine(exported_module!(span::module)).combine(exported_module!(branch::module));
    module.combine(exported_module!(cmake::module));
    module
}
