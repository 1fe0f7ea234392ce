//! Registering native modules.
//!
//! Rhai looks for a method in every module that has any, several times per call. So all methods go
//! into one module, and each named module keeps only what is written `name::…`. Comments stay behind.

use rhai::plugin::{ModuleManifest, RhaiFunc};
use rhai::{Engine, FnNamespace, FuncRegistration, Module};

use super::{comparison, constants, paths};

/// Adds `modules`, each with its name, and returns the module that holds every method.
pub fn register<'a>(
    engine: &mut Engine,
    modules: impl IntoIterator<Item = (&'a str, &'a [&'static ModuleManifest])>,
) -> Module {
    let mut methods = Module::new();
    let mut comparable = comparison::PLAIN_TYPES.to_vec();
    for (name, manifests) in modules {
        let mut named = Module::new();
        for manifest in manifests {
            // This adds the types, which belong with the methods, and the constants, which do not.
            manifest.init_eager(&mut methods);
            let mut eager = Module::new();
            manifest.init_eager(&mut eager);
            for (name, value) in eager.iter_var() {
                named.set_var(name, value.clone());
            }
            for function in manifest.functions {
                let is_method = function.namespace == FnNamespace::Global;
                let module = if is_method { &mut methods } else { &mut named };
                function.with_param_types(&mut |types| {
                    if is_method
                        && let [handle, ..] = *types
                        && !comparable.contains(&handle)
                    {
                        comparable.push(handle);
                        comparison::register(module, handle);
                    }
                    let code = RhaiFunc::StaticPlugin { func: function.func };
                    FuncRegistration::new(function.name).set_into_module_raw(module, types, code);
                });
            }
        }
        if !named.is_empty() {
            engine.register_static_module(name, named.into());
        }
    }
    paths::register(&mut methods);
    constants::register(&mut methods);
    // Each method call asks for its type's name, and would search every module for these in vain.
    for name in ["array", "map", "string", "i64"] {
        methods.set_custom_type_raw(name, name);
    }
    methods
}
