//! Comparing a handle with another value.
//!
//! To Rhai, values of two types are simply unequal, so `span == 1` and `"a" == span` would both be
//! a quiet `false`. Here a comparison works from either side, or else is an error.

use std::any::TypeId;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use rhai::plugin::RhaiFunc;
use rhai::{
    Array, Blob, Dynamic, FnPtr, FuncRegistration, ImmutableString, Map, Module, NativeCallContext,
};

use super::ScriptResult;

/// Each operator, and the one that says the same with its operands swapped.
const OPERATORS: [(&str, &str); 6] =
    [("==", "=="), ("!=", "!="), ("<", ">"), (">", "<"), ("<=", ">="), (">=", "<=")];

/// The types that Rhai compares itself.
pub const PLAIN_TYPES: [TypeId; 15] = [
    TypeId::of::<Dynamic>(),
    TypeId::of::<()>(),
    TypeId::of::<bool>(),
    TypeId::of::<char>(),
    TypeId::of::<i64>(),
    TypeId::of::<f64>(),
    TypeId::of::<&str>(),
    TypeId::of::<String>(),
    TypeId::of::<ImmutableString>(),
    TypeId::of::<Array>(),
    TypeId::of::<Blob>(),
    TypeId::of::<Map>(),
    TypeId::of::<FnPtr>(),
    TypeId::of::<Range<i64>>(),
    TypeId::of::<RangeInclusive<i64>>(),
];

/// Adds every comparison of the type `handle`. Its own, which are added later, take precedence.
pub fn register(methods: &mut Module, handle: TypeId) {
    let any = TypeId::of::<Dynamic>();
    for (operator, mirror) in OPERATORS {
        let swapped =
            function(move |context, a, b| context.call_native_fn(mirror, (b.clone(), a.clone())));
        FuncRegistration::new(operator).set_into_module_raw(methods, [any, handle], swapped);
        let refusal = function(move |context, a, b| refuse(context, operator, a, b));
        FuncRegistration::new(operator).set_into_module_raw(methods, [handle, any], refusal);
    }
}

fn function(
    compare: impl Fn(&NativeCallContext, &Dynamic, &Dynamic) -> ScriptResult<bool>
    + Send
    + Sync
    + 'static,
) -> RhaiFunc {
    RhaiFunc::Method {
        func: Arc::new(move |context, operands| {
            let context = context.expect("the function asks for its context");
            compare(&context, operands[0], operands[1]).map(Dynamic::from)
        }),
        has_context: true,
        is_pure: true,
        is_volatile: false,
    }
}

/// A handle is never `()`. Any other comparison that its type does not define is a mistake.
fn refuse(
    context: &NativeCallContext,
    operator: &str,
    handle: &Dynamic,
    other: &Dynamic,
) -> ScriptResult<bool> {
    if other.is_unit() && matches!(operator, "==" | "!=") {
        return Ok(operator == "!=");
    }
    let [handle, other] = [handle, other].map(|it| context.engine().map_type_name(it.type_name()));
    Err(format!("cannot compare {handle} with {other}; compare its text, or a property").into())
}
