//! Rule sets, and the matches that their callbacks get.

mod handler;
mod matches;
mod rules;

use rhai::plugin::exported_manifest;

/// The `rewrite` module.
pub static MANIFESTS: super::Manifests =
    &[exported_manifest!(rules::module), exported_manifest!(matches::module)];
