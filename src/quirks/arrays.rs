//! The methods of arrays that call a closure for each item.
//!
//! For each item, Rhai first tries the closure with no argument, and makes an error of that. It then
//! copies the caller's stack of modules. These do neither for a closure with one parameter.

use rhai::{
    Array, Dynamic, EvalAltResult, FnPtr, FuncRegistration, Module, NativeCallContext, Position,
};

use super::{ScriptResult, callback};

/// Calls the closure on the item at an index.
type Call<'a> = &'a dyn Fn((usize, &mut Dynamic)) -> ScriptResult<Dynamic>;

/// Adds the methods, which take the place of Rhai's own.
pub fn register(methods: &mut Module) {
    add(methods, "map", |items, call| {
        items.iter_mut().enumerate().map(call).collect::<ScriptResult<Array>>().map(Dynamic::from)
    });
    add(methods, "filter", |items, call| {
        let mut kept = Array::new();
        for (index, item) in items.iter_mut().enumerate() {
            if is_true(&call((index, item))?) {
                kept.push(item.clone());
            }
        }
        Ok(kept.into())
    });
    add(methods, "find", |items, call| Ok(first(items, call, true)?.cloned().unwrap_or_default()));
    add(methods, "some", |items, call| Ok(first(items, call, true)?.is_some().into()));
    add(methods, "all", |items, call| Ok(first(items, call, false)?.is_none().into()));
}

fn is_true(answer: &Dynamic) -> bool {
    answer.as_bool().unwrap_or(false)
}

/// The first item for which the closure gives the `wanted` answer.
fn first<'a>(items: &'a mut Array, call: Call, wanted: bool) -> ScriptResult<Option<&'a Dynamic>> {
    for (index, item) in items.iter_mut().enumerate() {
        if is_true(&call((index, item))?) == wanted {
            return Ok(Some(item));
        }
    }
    Ok(None)
}

fn add(
    methods: &mut Module,
    name: &'static str,
    method: fn(&mut Array, Call) -> ScriptResult<Dynamic>,
) {
    let run = move |context: NativeCallContext, items: &mut Array, function: FnPtr| {
        if items.is_empty() || !takes_only_item(&context, &function) {
            return method(items, &|(index, item)| {
                let index = [Dynamic::from_int(index as i64)];
                function.call_raw_with_extra_args(name, &context, Some(item), [], index, Some(0))
            });
        }
        let result = callback::apart(&context, |bare| {
            method(items, &|(_, item)| function.call_raw(bare, None, [item.clone()]))
        });
        result.map_err(|error| {
            let source = context.call_source().unwrap_or_default().into();
            EvalAltResult::ErrorInFunctionCall(name.into(), source, error, Position::NONE).into()
        })
    };
    FuncRegistration::new(name).with_purity(true).set_into_module(methods, run);
}

/// Whether `function` is known to be a closure with one parameter, besides what it has captured.
fn takes_only_item(context: &NativeCallContext, function: &FnPtr) -> bool {
    let (name, count) = (function.fn_name(), function.curry().len() + 1);
    let mut scripts = context.global_runtime_state().lib.iter().rev();
    function.is_anonymous() && scripts.any(|script| script.get_script_fn(name, count).is_some())
}
