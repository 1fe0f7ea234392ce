//! The interpreter's settings.

use std::sync::Arc;

use rhai::{Dynamic, Engine, exported_module};

use super::loader::{Loader, Resolver};
use super::{arguments, parallel, resources};
use crate::api;
use crate::io::session::Session;

/// How deeply script functions may call each other.
pub const MAX_CALL_DEPTH: usize = 200;
/// How deeply one expression may nest.
const MAX_EXPRESSION_DEPTH: usize = 256;
/// A stack that holds both limits at once. Only the pages that a script reaches are ever used.
pub const STACK_SIZE: usize = 256 << 20;

/// An engine with every primitive, whose output goes to `session`.
pub fn new(session: &Arc<Session>, loader: &Arc<Loader>) -> Engine {
    let mut engine = Engine::new();
    engine
        .set_strict_variables(true)
        .set_fail_on_invalid_map_property(true)
        .set_max_call_levels(MAX_CALL_DEPTH)
        .set_max_expr_depths(MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_DEPTH)
        // Threads that contend for the interner sleep, and it does not pay off on one thread either.
        .set_max_strings_interned(0)
        .set_module_resolver(Resolver(loader.clone()))
        .set_default_tag(Dynamic::from(session.clone()));

    let own = session.clone();
    engine.on_print(move |line| own.console.write(format!("{line}\n").as_bytes()));
    let own = session.clone();
    engine.on_debug(move |line, _, _| own.console.message(&format!("{line}\n")));
    let own = session.clone();
    engine.on_progress(move |_| own.should_stop().then_some(Dynamic::UNIT));

    let host_modules = [
        ("arguments", exported_module!(arguments::bindings::module)),
        ("library", resources::module(loader)),
        ("parallel", exported_module!(parallel::module)),
    ];
    for (name, mut module) in api::modules().into_iter().chain(host_modules) {
        module.set_id(name).build_index();
        engine.register_static_module(name, module.into());
    }
    engine
}
