//! Rule sets, and the matches that their callbacks get.

mod handler;
mod matches;
mod rules;

use super::{Native, native};

pub use rules::RulesHandle;

/// The `rewrite` module.
pub const MODULE: Native = native!("rewrite", rules::module, matches::module);
