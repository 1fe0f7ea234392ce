//! Calling a script's closures, also from several threads.
//!
//! A closure shares the variables that it captures, and Rhai refuses a second thread access to
//! them. A callback holds copies instead. They are constants, so that an assignment, which could
//! never reach the original, is an error rather than lost.

use rhai::{Array, Dynamic, FnPtr, Map, NativeCallContext};

use super::ScriptResult;

/// A closure, with copies of what it captured.
#[derive(Clone, Debug)]
pub struct Callback {
    function: FnPtr,
    captured: Vec<Dynamic>,
}

impl Callback {
    /// Detaches `function` from the variables that it captured.
    pub fn new(mut function: FnPtr) -> ScriptResult<Self> {
        let mut captured = function.curry().to_vec();
        captured.iter_mut().try_for_each(detach)?;
        function.set_curry([]);
        Ok(Self { function, captured })
    }

    /// Calls the closure. Each call copies the captured values.
    pub fn call<const N: usize>(
        &self,
        context: &NativeCallContext,
        arguments: [Dynamic; N],
    ) -> ScriptResult<Dynamic> {
        let captured = self.captured.iter().map(|value| value.clone().into_read_only());
        call(&self.function, context, captured.chain(arguments).collect::<Vec<_>>())
    }

    /// The closure for one thread to call many times: the captured values are copied only once.
    pub fn for_this_thread(&self) -> FnPtr {
        let captured =
            self.captured.iter().map(|value| value.clone().into_read_only().into_shared());
        let mut function = self.function.clone();
        function.set_curry(captured);
        function
    }
}

/// Calls a script's function.
///
/// A closure brings the modules that it was made among. Called in the usual way, it would stack them
/// on the caller's, and every look-up inside it would search them all, at each level of nesting.
pub fn call(
    function: &FnPtr,
    context: &NativeCallContext,
    arguments: impl AsMut<[Dynamic]>,
) -> ScriptResult<Dynamic> {
    if !function.is_anonymous() {
        return function.call_raw(context, None, arguments);
    }
    apart(context, |bare| function.call_raw(bare, None, arguments))
}

/// Gives `work` a context like `context`, but with none of its modules.
pub(super) fn apart<T>(
    context: &NativeCallContext,
    work: impl FnOnce(&NativeCallContext) -> T,
) -> T {
    let (engine, caller) = (context.engine(), context.global_runtime_state());
    let mut global = engine.new_global_runtime_state();
    (global.level, global.source) = (caller.level, caller.source.clone());
    let bare = (engine, context.fn_name(), None, &global, context.call_position());
    work(&bare.into())
}

/// Replaces everything in `value` that is shared with a variable by a copy.
pub fn detach(value: &mut Dynamic) -> ScriptResult<()> {
    /// Far more than real data nests. A closure that captures itself would nest without end.
    const MAX_DEPTH: usize = 64;

    fn visit(value: &mut Dynamic, depth: usize) -> ScriptResult<()> {
        if depth == MAX_DEPTH {
            return Err(
                "a value that threads share may nest 64 deep, and not contain itself".into()
            );
        }
        if value.is_shared() {
            *value = value.flatten_clone();
        }
        let inner = |item: &mut Dynamic| visit(item, depth + 1);
        if let Some(mut array) = value.write_lock::<Array>() {
            return array.iter_mut().try_for_each(inner);
        }
        if let Some(mut map) = value.write_lock::<Map>() {
            return map.values_mut().try_for_each(inner);
        }
        if let Some(mut function) = value.write_lock::<FnPtr>() {
            return function.iter_curry_mut().try_for_each(inner);
        }
        Ok(())
    }
    visit(value, 0)
}
