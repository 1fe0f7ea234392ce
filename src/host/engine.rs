//! The interpreter's settings.

use std::sync::Arc;

use rhai::packages::{Package, StandardPackage};
use rhai::{Dynamic, Engine};

use super::loader::{Loader, Resolver};
use super::{parser, resources, threads};
use crate::api;
use crate::io::session::Session;
use crate::quirks::{calls, methods};

/// How deeply script functions may call each other.
pub const MAX_CALL_DEPTH: usize = 200;
/// A check at every step would add a twentieth to a script's time.
const STEPS_PER_STACK_CHECK: u64 = 32;

/// Why a script was stopped, if not on request.
#[derive(Clone)]
pub struct StackIsFull;

/// An engine with every primitive, whose output goes to `session`.
pub fn new(session: &Arc<Session>, loader: &Arc<Loader>) -> Engine {
    let mut engine = parser::new();
    engine
        .register_global_module(StandardPackage::new().as_shared_module())
        .set_strict_variables(true)
        .set_fail_on_invalid_map_property(true)
        .set_max_call_levels(MAX_CALL_DEPTH)
        .set_module_resolver(Resolver(loader.clone()))
        .set_default_tag(Dynamic::from(session.clone()));

    let own = session.clone();
    engine.on_print(move |line| own.console.write_line(line));
    let own = session.clone();
    engine.on_debug(move |line, _, _| own.console.message(&format!("{line}\n")));
    let own = session.clone();
    engine.on_progress(move |steps| {
        if steps % STEPS_PER_STACK_CHECK == 1 && threads::is_stack_low() {
            return Some(Dynamic::from(StackIsFull));
        }
        own.should_stop().then_some(Dynamic::UNIT)
    });

    calls::limit_closures(&mut engine);
    let natives = resources::natives().into_iter().map(|native| (native.name, native.manifests));
    let mut methods = methods::register(&mut engine, natives);
    api::register_extras(&mut methods);
    engine.register_global_module(methods.into());
    resources::install(&mut engine, loader.clone());
    engine
}
