//! Each test shows a behaviour in a plain engine, and then the work-around. If the first half
//! fails with a new version of Rhai, the work-around may have lost its reason.

use std::any::TypeId;
use std::sync::Arc;

use rhai::module_resolvers::StaticModuleResolver;
use rhai::plugin::*;
use rhai::{AST, FnPtr, Map, Scope};

use super::callback::{self, Callback};
use super::{ScriptResult, calls, comparison, constants, methods, paths};

fn mended() -> Engine {
    let mut engine = Engine::new();
    paths::install(&mut engine);
    let methods = methods::register(&mut engine, []);
    engine.register_global_module(methods.into());
    engine
}

fn compile(engine: &Engine, text: &str) -> AST {
    paths::compile(engine, &Scope::new(), text, text).unwrap()
}

/// Rhai's own count of the modules that it searches for a function.
fn stacked(context: NativeCallContext) -> i64 {
    context.global_runtime_state().lib.len() as i64
}

#[test]
fn rhai_needs_a_write_lock_to_read_a_constant() {
    let read_while_another_reads = |mut engine: Engine| {
        engine.register_fn("meanwhile", |context: NativeCallContext, read: FnPtr| {
            let constants = context.global_runtime_state().constants.clone().unwrap();
            let _reader = constants.read();
            read.call_within_context::<i64>(&context, ())
        });
        let ast = compile(&engine, "const A = 1; meanwhile(|| global::A)");
        std::thread::spawn(move || engine.eval_ast::<i64>(&ast).unwrap()).join().ok()
    };
    assert_eq!(read_while_another_reads(Engine::new()), None);
    assert_eq!(read_while_another_reads(mended()), Some(1));
}

#[test]
fn rhai_gives_a_closure_its_callers_module_of_the_same_alias() {
    let inner = r#"import "mine" as m; fn f() { call(|| m::name()) }"#;
    let main = r#"import "theirs" as m; import "inner" as inner; inner::f() + inner::m::name()"#;
    let run = |mut engine: Engine| {
        let mut resolver = StaticModuleResolver::new();
        let leaves = [("mine", "fn name() { `mine` }"), ("theirs", "fn name() { `theirs` }")];
        for (name, text) in leaves.into_iter().chain([("inner", inner)]) {
            let ast = compile(&engine, text);
            let mut module = Module::eval_ast_as_new(Scope::new(), &ast, &engine).unwrap();
            paths::restore_aliases(&mut module);
            resolver.insert(name, module);
            engine.set_module_resolver(resolver.clone());
        }
        engine.eval_ast::<String>(&compile(&engine, main)).unwrap()
    };
    assert_eq!(run(Engine::new()), "theirsmine");
    assert_eq!(run(mended()), "minemine");
}

#[test]
fn rhai_copies_a_literal_constant_into_later_statements() {
    let (engine, text) = (mended(), "const A = 1; const B = A + 1; fn b() { global::B }");
    let plain = engine.compile(text).unwrap();
    assert!(format!("{:?}", plain.statements()[1]).contains(", 2 @"));

    let (module, old) = constants::evaluate(&engine, plain).unwrap();
    let values = Map::from([("A".into(), 10_i64.into())]);
    let changed = constants::compile_with(mended(), text, text, &values).unwrap();
    old.copy_from(&constants::evaluate(&engine, changed).unwrap().1);
    let b = calls::call_in(&engine, 0, &Arc::new(module), "b", Vec::new());
    assert_eq!(b.unwrap().as_int(), Ok(11));
}

#[test]
fn rhai_counts_the_depth_of_calls_anew_in_call_fn() {
    let mut engine = mended();
    engine.register_fn("depth", |context: NativeCallContext| context.call_level() as i64);
    let ast = compile(&engine, "fn f() { depth() }");
    assert!(engine.call_fn::<i64>(&mut Scope::new(), &ast, "f", ()).unwrap() < 5);
    let module = Arc::new(constants::evaluate(&engine, ast).unwrap().0);
    assert!(calls::call_in(&engine, 5, &module, "f", Vec::new()).unwrap().as_int().unwrap() > 5);
}

#[test]
fn rhai_doubles_its_stack_of_modules_in_each_nested_closure() {
    let mut engine = Engine::new();
    engine.set_max_call_levels(200).register_fn("stacked", stacked);
    engine.register_fn("apart", |context: NativeCallContext, work: FnPtr| {
        callback::call(&work, &context, [])
    });
    calls::limit_closures(&mut engine);
    let nest = |how: &str, depth: usize| -> ScriptResult<i64> {
        let f = format!("fn f(n) {{ if n == 0 {{ stacked() }} else {{ {how}(|| f(n - 1)) }} }}");
        engine.eval(&format!("{f} f({depth})"))
    };
    assert_eq!((nest("call", 8).unwrap(), nest("apart", 8).unwrap()), (256, 1));
    assert!(nest("call", 30).unwrap_err().to_string().contains("closures nest too deep"));
}

#[test]
fn rhai_stacks_modules_for_the_closure_of_an_array_method() {
    let run = |mut engine: Engine, script: &str| {
        let result = engine.register_fn("stacked", stacked).eval::<Dynamic>(script);
        result.map_or_else(|error| error.to_string(), |value| value.to_string())
    };
    let nested = "[0].map(|a| [0].map(|b| stacked()))";
    assert_eq!([run(Engine::new(), nested), run(mended(), nested)], ["[[4]]", "[[1]]"]);

    let functions = "|n| n > 1; |n| n > limit; |n, index| index == 1; || this > 1; |n| n; \
        |n| { throw n }; |n| n.missing(); |a, b, c| a; is_even; Fn(`is_odd`); (|a, b| a < b).curry(1)";
    for method in ["map", "filter", "find", "some", "all"] {
        for (items, function) in functions.split("; ").flat_map(|f| [("[]", f), ("[1, 2, 3]", f)]) {
            let start = format!("fn is_even(n) {{ n % 2 == 0 }} let limit = 2; const A = {items};");
            let script = format!("{start} A.{method}({function})");
            // In an error, Rhai names the method that its `find` is built on.
            let result = |engine| run(engine, &script).replace("'index_of'", "'find'");
            assert_eq!(result(mended()), result(Engine::new()), "{script}");
        }
    }
}

#[test]
fn rhai_shares_what_a_closure_captures_with_its_variable() {
    let closure: FnPtr = Engine::new().eval("let n = [1]; || n").unwrap();
    let variable = closure.curry()[0].clone();
    let copy = Callback::new(closure.clone()).unwrap().for_this_thread();
    variable.clone().write_lock::<rhai::Array>().unwrap().clear();
    let captured = |function: &FnPtr| function.curry()[0].flatten_clone().to_string();
    assert_eq!([captured(&closure), captured(&copy)], ["[]", "[1]"]);
}

#[export_module(manifest)]
mod handles {
    pub type Handle = Arc<i64>;

    pub fn one() -> Handle {
        Arc::new(1)
    }

    #[rhai_fn(return_raw)]
    pub fn fail() -> ScriptResult<()> {
        Err("no".into())
    }

    #[rhai_fn(global, pure)]
    pub fn value(handle: &mut Handle) -> i64 {
        **handle
    }
}

#[test]
fn rhai_finds_values_of_two_types_quietly_unequal() {
    let mut engine = Engine::new();
    engine.register_fn("one", handles::one);
    assert!(!engine.eval::<bool>("one() == 1").unwrap());
    let mut module = Module::new();
    comparison::register(&mut module, TypeId::of::<Arc<i64>>());
    engine.register_global_module(module.into());
    assert!(engine.eval::<bool>("1 == one()").unwrap_err().to_string().contains("cannot compare"));
}

#[test]
fn rhai_searches_each_named_module_that_has_methods() {
    assert!(exported_module!(handles).build_index().contains_indexed_global_functions());
    let mut engine = Engine::new();
    let methods = methods::register(&mut engine, [("handles", &[exported_manifest!(handles)][..])]);
    engine.register_global_module(methods.into());
    assert_eq!(engine.eval::<i64>("handles::one().value()").unwrap(), 1);
    assert!(engine.eval::<i64>("handles::value(handles::one())").is_err());
}

#[test]
fn rhai_gives_no_position_to_the_error_of_a_named_function() {
    let (mut plain, mut engine) = (Engine::new(), Engine::new());
    plain.register_static_module("handles", exported_module!(handles).into());
    methods::register(&mut engine, [("handles", &[exported_manifest!(handles)][..])]);
    let line = |engine: Engine| engine.run("\nhandles::fail()").unwrap_err().position().line();
    assert_eq!([line(plain), line(engine)], [None, Some(2)]);
}

#[test]
fn rhai_prints_its_inner_name_for_a_closure() {
    let printed = |engine: Engine| engine.eval::<String>("`${[|| 1]}`").unwrap();
    assert!(printed(Engine::new()).contains("anon$"));
    assert_eq!(printed(mended()), "[Fn(closure)]");
}
