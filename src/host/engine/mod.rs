//! The interpreter's settings.

mod comparison;

use std::sync::Arc;

use rhai::packages::{Package, StandardPackage};
use rhai::plugin::RhaiFunc;
use rhai::{Dynamic, Engine, EvalAltResult, FnNamespace, FuncRegistration, Module};

use super::loader::{Loader, Resolver};
use super::{arguments, constants, lazy, parallel, resources, threads};
use crate::api::{self, Native, native};
use crate::io::session::Session;

/// How deeply script functions may call each other.
pub const MAX_CALL_DEPTH: usize = 200;
/// How deeply one expression may nest.
const MAX_EXPRESSION_DEPTH: usize = 256;
/// A check at every step would add a twentieth to a script's time.
const STEPS_PER_STACK_CHECK: u64 = 32;
/// Rhai stacks a closure's modules on its caller's, so each closure that runs inside another doubles
/// them. Recursion through `map` would use up all memory long before it met the limit on calls.
const MAX_STACKED_MODULES: usize = 1 << 20;

/// Why a script was stopped, if not on request.
#[derive(Clone)]
pub struct StackIsFull;

/// An engine that parses as the full one does, but knows no function and checks no name.
pub fn parser() -> Engine {
    let mut engine = Engine::new_raw();
    engine
        .set_max_expr_depths(MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_DEPTH)
        // Threads that contend for the interner sleep, and it does not pay off on one thread either.
        .set_max_strings_interned(0);
    constants::install(&mut engine);
    engine
}

/// An engine with every primitive, whose output goes to `session`.
pub fn new(session: &Arc<Session>, loader: &Arc<Loader>) -> Engine {
    let mut engine = parser();
    engine
        .register_global_module(StandardPackage::new().as_shared_module())
        .set_strict_variables(true)
        .set_fail_on_invalid_map_property(true)
        .set_max_call_levels(MAX_CALL_DEPTH)
        .set_module_resolver(Resolver(loader.clone()))
        .set_default_tag(Dynamic::from(session.clone()));

    let own = session.clone();
    engine.on_print(move |line| own.console.write(format!("{line}\n").as_bytes()));
    let own = session.clone();
    engine.on_debug(move |line, _, _| own.console.message(&format!("{line}\n")));
    let own = session.clone();
    engine.on_progress(move |steps| {
        if steps % STEPS_PER_STACK_CHECK == 1 && threads::is_stack_low() {
            return Some(Dynamic::from(StackIsFull));
        }
        own.should_stop().then_some(Dynamic::UNIT)
    });
    // This is the one hook that sees the stack of modules.
    engine.on_var(|_, _, context| {
        let global = context.global_runtime_state();
        let is_too_deep = global.lib.len() + global.num_imports() > MAX_STACKED_MODULES;
        if is_too_deep { Err(closures_too_deep()) } else { Ok(None) }
    });

    register_primitives(&mut engine);
    engine.register_static_module("library", resources::module(loader).into());
    engine
}

#[cold]
fn closures_too_deep() -> Box<EvalAltResult> {
    "closures nest too deep; where a function calls itself, use a `for` loop in place of one".into()
}

/// An engine that runs nothing, but knows each native function's module, parameters and comment.
pub fn documented(loader: &Arc<Loader>) -> Engine {
    let mut engine = Engine::new();
    for Native { name, manifests, .. } in native_modules() {
        let mut module = Module::new();
        for manifest in manifests {
            manifest.init_eager(&mut module);
            manifest.functions.iter().for_each(|function| function.register_into(&mut module));
        }
        engine.register_static_module(name, module.into());
    }
    engine.register_static_module("library", resources::module(loader).into());
    engine
}

pub fn native_modules() -> impl Iterator<Item = Native> {
    static HOST_MODULES: &[Native] = &[
        native!("arguments", arguments::bindings::module),
        native!("lazy", lazy::module),
        native!("parallel", parallel::module),
    ];
    api::MODULES.iter().chain(HOST_MODULES).copied()
}

/// Rhai looks for a method in every module that has any, several times per call. So all methods go
/// into one module, and each named module keeps only what is written `name::…`. Comments stay behind.
fn register_primitives(engine: &mut Engine) {
    let mut methods = Module::new();
    let mut comparable = comparison::PLAIN_TYPES.to_vec();
    for Native { name, manifests, .. } in native_modules() {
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
    constants::register(&mut methods);
    // Each method call asks for its type's name, and would search every module for these in vain.
    for name in ["array", "map", "string", "i64"] {
        methods.set_custom_type_raw(name, name);
    }
    engine.register_global_module(methods.into());
}
