//! A project's index, and how a rule set makes one.

mod files;
mod indexing;

use super::{Native, native};

/// The `project` module.
pub const MODULE: Native = native!("project", indexing::module, files::module);
