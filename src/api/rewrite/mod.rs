//! Rule sets, and the matches that their callbacks get.

mod handler;
mod matches;
mod rules;

use rhai::{Module, exported_module};

/// The `rewrite` module.
pub fn module() -> Module {
    let mut module = exported_module!(rules::module);
    module.combine(exported_module!(matches::module));
    module
}
