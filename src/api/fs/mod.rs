//! Files, paths, and walks through folders.

mod files;
mod path;
mod walk;

use super::{Native, native};

/// The `fs` module.
pub const MODULE: Native = native!("fs", files::module, path::module, walk::module);
