//! Calls into a module, and the limits on their nesting.
//!
//! - `Engine::call_fn` runs a script's top level again, and starts to count the depth from nothing.
//! - Rhai stacks a closure's modules on its caller's, so each closure that runs inside another
//!   doubles them. Recursion through `call` would use up all memory before it met the limit on calls.

use std::sync::Arc;

use rhai::{Array, Dynamic, Engine, EvalAltResult, Module, NativeCallContext, Position};

use super::ScriptResult;

const MAX_STACKED_MODULES: usize = 1 << 20;

/// Calls a public function of a script's module. The `depth` of its callers counts towards the
/// limit on nesting.
pub fn call_in(
    engine: &Engine,
    depth: usize,
    module: &Arc<Module>,
    name: &str,
    mut arguments: Array,
) -> ScriptResult<Dynamic> {
    if module.get_script_fn(name, arguments.len()).is_none() {
        let (label, count) = (module.id().unwrap_or_default(), arguments.len());
        let plural = if count == 1 { "" } else { "s" };
        return Err(format!("{label} has no `fn {name}` with {count} parameter{plural}").into());
    }
    let mut global = engine.new_global_runtime_state();
    global.level = depth;
    global.lib.push(module.clone());
    global.source = module.id().map(Into::into);
    let context = NativeCallContext::from((engine, name, None, &global, Position::NONE));
    context.call_fn_raw(name, false, false, &mut arguments.iter_mut().collect::<Vec<_>>())
}

/// Makes closures that nest too deep an error.
pub fn limit_closures(engine: &mut Engine) {
    // This is the one hook that sees the stack of modules.
    engine.on_var(|_, _, context| {
        let global = context.global_runtime_state();
        let is_too_deep = global.lib.len() + global.num_imports() > MAX_STACKED_MODULES;
        if is_too_deep { Err(closures_too_deep()) } else { Ok(None) }
    });
}

#[cold]
fn closures_too_deep() -> Box<EvalAltResult> {
    "closures nest too deep; where a function calls itself, use a `for` loop in place of one".into()
}
