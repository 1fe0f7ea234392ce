//! Registering native modules.
//!
//! Rhai looks for a method in every module that has any, several times per call. So all methods go
//! into one module, and each named module keeps only what is written `name::…`. Comments stay behind.
//!
//! - An error from `name::function(…)` gets no position, unlike a method's.
//! - A closure prints as `Fn(anon$…)`.

use std::sync::Arc;

use rhai::plugin::{ModuleManifest, PluginFunc, RhaiFunc};
use rhai::{Engine, FnNamespace, FnPtr, FuncRegistration, Module, NativeCallContext};

use super::{arrays, comparison, constants, paths};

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
                    let code = match is_method {
                        true => RhaiFunc::StaticPlugin { func: function.func },
                        false => with_position(function.func),
                    };
                    FuncRegistration::new(function.name).set_into_module_raw(module, types, code);
                });
            }
        }
        if !named.is_empty() {
            engine.register_static_module(name, named.into());
        }
    }
    arrays::register(&mut methods);
    paths::register(&mut methods);
    constants::register(&mut methods);
    for name in ["print", "to_string", "debug", "to_debug"] {
        FuncRegistration::new(name).set_into_module(&mut methods, |function: &mut FnPtr| {
            format!("Fn({})", if function.is_anonymous() { "closure" } else { function.fn_name() })
        });
    }
    // Each method call asks for its type's name, and would search every module for these in vain.
    for name in ["array", "map", "string", "i64"] {
        methods.set_custom_type_raw(name, name);
    }
    methods
}

fn with_position(function: &'static (dyn PluginFunc + Send + Sync)) -> RhaiFunc {
    let func = Arc::new(move |context: Option<NativeCallContext>, arguments: &mut [&mut _]| {
        let position = context.as_ref().map(NativeCallContext::call_position).unwrap_or_default();
        function.call(context, arguments).map_err(|mut error| {
            if error.position().is_none() {
                error.set_position(position);
            }
            error
        })
    });
    let (has_context, is_pure, is_volatile) = (true, function.is_pure(), function.is_volatile());
    match function.is_method_call() {
        true => RhaiFunc::Method { func, has_context, is_pure, is_volatile },
        false => RhaiFunc::Pure { func, has_context, is_pure, is_volatile },
    }
}
