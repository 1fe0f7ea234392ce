//! Modules that are compiled when one of their functions is first called.

use std::sync::{Arc, OnceLock};

use rhai::plugin::*;
use rhai::{FnPtr, Position};

use super::loader::Loader;
use crate::api::ScriptResult;

/// A module of the library, by name.
pub struct LazyModule {
    loader: Arc<Loader>,
    /// The label of the script that asked for it.
    importer: String,
    name: ImmutableString,
    module: OnceLock<Arc<Module>>,
}

impl LazyModule {
    pub fn new(loader: Arc<Loader>, importer: &str, name: ImmutableString) -> Arc<Self> {
        Arc::new(Self { loader, importer: importer.into(), name, module: OnceLock::new() })
    }

    fn load(&self, engine: &Engine) -> ScriptResult<&Arc<Module>> {
        if let Some(module) = self.module.get() {
            return Ok(module);
        }
        // No lock is held meanwhile, since the module's top level may come back here.
        let module = self.loader.import(engine, &self.importer, &self.name, Position::NONE)?;
        Ok(self.module.get_or_init(|| module))
    }
}

/// What `library::lazy` returns.
#[export_module(manifest)]
pub mod module {
    pub type LazyModule = Arc<super::LazyModule>;

    /// The module's public function `name`, to pass where a closure would do. This is also `module.name`.
    #[rhai_fn(index_get, pure, return_raw)]
    pub fn function(module: &mut LazyModule, name: ImmutableString) -> ScriptResult<FnPtr> {
        let module = module.clone();
        // Rhai marks its volatile interfaces as deprecated.
        #[expect(deprecated)]
        FnPtr::from_fn(name.clone(), move |context, arguments| {
            let arguments = arguments.iter().map(|value| value.flatten_clone()).collect();
            let (engine, depth) = (context.engine(), context.call_level());
            crate::quirks::calls::call_in(engine, depth, module.load(engine)?, &name, arguments)
        })
    }
}
