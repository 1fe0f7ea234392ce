//! What has no entry of its own in the reference: loops, and handles that stand in for plain values.

use std::any::TypeId;
use std::sync::Arc;

use rhai::plugin::RhaiFunc;
use rhai::{Dynamic, EvalAltResult, FuncRegistration, ImmutableString, Module, NativeCallContext};

use super::ScriptResult;
use super::convert::{PathHandle, TableHandle, to_path};
use super::msgpack::{self, Node};
use super::table;

const ARITHMETIC: &str = "+ - * / % ** & | ^ << >> .. ..= min max";

/// Names that people know from an earlier release or another language, and what to write instead.
const SUCCESSORS: &[(&str, &str)] = &[
    ("big_endian", "parse_int(bytes.slice(offset, size).hex, 16)"),
    ("compute", "with_column(name, |row| …)"),
    ("derive", "with_column(name, inputs, work)"),
    ("has", "names.contains(name)"),
    ("having", "filter(name, value)"),
    ("hex", "number.format(\"#x\")"),
    ("insert_line_after", "insert_below(line)"),
    ("integer", "decode()"),
    ("items", "values()"),
    ("map", "rows().map(…)"),
    ("msgpack::of_pairs", "msgpack::of(map)"),
    ("named_parameters", "parameters"),
    ("remove_items", "remove_word()"),
    ("round", "format(\".2\")"),
    ("sum", "reduce(|sum, item| sum + item, 0)"),
    ("table::sort_column", "table::columns_in(key)[0]"),
    ("to_blob", "slice(offset, size)"),
    ("warn", "head().warn(code, message, help)"),
    ("where", "filter(query)"),
    ("write_each", "write(fields, old)"),
];

/// Adds these to the module that holds every method.
pub fn register_extras(methods: &mut Module) {
    let [node, int, float] = [TypeId::of::<Node>(), TypeId::of::<i64>(), TypeId::of::<f64>()];
    methods.set_iter(TypeId::of::<TableHandle>(), |rows| Box::new(table::iterate(rows.cast())));
    methods.set_iter_result(node, |node| match node.cast::<Node>().iterate() {
        Ok(items) => Box::new(items.into_iter().map(Ok)),
        Err(error) => Box::new(std::iter::once(Err(error))),
    });
    for name in ARITHMETIC.split(' ') {
        for types in [[node, node], [node, int], [node, float], [int, node], [float, node]] {
            forward(methods, name, &types, msgpack::operand);
        }
    }
    for name in ["-", "abs", "to_int", "to_float", "to_hex"] {
        forward(methods, name, &[node], msgpack::operand);
    }

    let string = TypeId::of::<ImmutableString>();
    let as_path = |text: Dynamic| to_path(&text).map(Dynamic::from);
    for name in ["get$name", "get$stem", "get$extension", "get$parent", "get$escaped"] {
        forward(methods, name, &[string], as_path);
    }
    for name in ["join", "relative_to", "with_suffix"] {
        forward(methods, name, &[string, string], as_path);
        forward(methods, name, &[string, TypeId::of::<PathHandle>()], as_path);
    }
}

/// Makes `name` take `types`: it converts the first argument and any msgpack, and calls `name` again.
fn forward(
    methods: &mut Module,
    name: &'static str,
    types: &[TypeId],
    convert: fn(Dynamic) -> ScriptResult<Dynamic>,
) {
    let func = Arc::new(move |context: Option<NativeCallContext>, given: &mut [&mut Dynamic]| {
        let mut arguments = vec![convert(given[0].clone())?];
        arguments.extend(given.get(1).map(|it| msgpack::operand((**it).clone())).transpose()?);
        context.expect("the function asks for its context").call_native_fn(name, arguments)
    });
    let code = RhaiFunc::Method { func, has_context: true, is_pure: true, is_volatile: false };
    FuncRegistration::new(name).set_into_module_raw(methods, types, code);
}

/// Advice for a script that calls a function by one of those names.
pub fn successor(error: &EvalAltResult) -> Option<String> {
    let EvalAltResult::ErrorFunctionNotFound(signature, _) = error else { return None };
    let name = signature.split(' ').next()?;
    let (_, new) = SUCCESSORS.iter().find(|(old, _)| *old == name)?;
    Some(format!("did you mean `{new}`?"))
}
