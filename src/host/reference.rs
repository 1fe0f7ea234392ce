//! The catalogue of functions as script values, for `rhoc doc`.

use rhai::{Array, Dynamic, Engine, FuncMetadata, Map, Module};

use super::catalog::{self, Function};
use super::loader::Loader;
use crate::api::convert::to_array;
use crate::api::{Native, ScriptResult};

/// An engine that runs nothing, but knows each native function's module, parameters and comment.
pub fn documented(natives: &[Native]) -> Engine {
    let mut engine = Engine::new();
    for native in natives {
        let mut module = Module::new();
        for manifest in native.manifests {
            manifest.init_eager(&mut module);
            manifest.functions.iter().for_each(|function| function.register_into(&mut module));
        }
        engine.register_static_module(native.name, module.into());
    }
    engine
}

/// A map per native module, in order of name.
pub fn primitives(natives: &[Native]) -> Array {
    native(natives, |module, _| !module.is_empty())
}

/// The same, with only the functions that `word` could mean: those of that name, Rhai's own
/// included, and those of the module or the type of that name.
pub fn primitives_about(natives: &[Native], word: &str) -> Array {
    let is_type = word.starts_with(char::is_uppercase);
    let is_on_type = |function: &FuncMetadata| {
        function.params_info.first().is_some_and(|first| catalog::parameter(first).1 == word)
    };
    native(natives, |module, function| {
        let name = function.name.trim_start_matches("get$").replace("index$get$", "[]");
        name == word || !module.is_empty() && (module == word || is_type && is_on_type(function))
    })
}

fn native(natives: &[Native], is_wanted: impl Fn(&str, &FuncMetadata) -> bool) -> Array {
    let functions = catalog::native_where(&documented(natives), is_wanted);
    let modules = functions.chunk_by(|a, b| a.module == b.module).map(|functions| {
        let name = &functions[0].module;
        let native = natives.iter().find(|native| native.name == name);
        let doc = native.map(|native| (native.doc)()).unwrap_or_default();
        module(name, catalog::without_markers([&*doc]), functions)
    });
    modules.collect()
}

/// The library's module `name`, or `()` if it does not compile: that is reported when it is used.
pub fn scripted(engine: &Engine, loader: &Loader, name: &str) -> ScriptResult<Dynamic> {
    let script = loader.find(name)?;
    let Ok(ast) = loader.compile(engine, &script) else { return Ok(Dynamic::UNIT) };
    Ok(module(name, script.description(), &catalog::scripted(name, &ast)))
}

fn module(name: &str, doc: String, functions: &[Function]) -> Dynamic {
    let functions = to_array(functions.iter().map(function));
    record([("name", name.into()), ("doc", doc.into()), ("functions", functions.into())])
}

fn function(function: &Function) -> Dynamic {
    let parameters = function.parameters.iter();
    let parameters =
        parameters.map(|(name, kind)| record([("name", name.into()), ("type", kind.into())]));
    record([
        ("name", function.name.as_str().into()),
        ("form", format!("{:?}", function.form).to_lowercase().into()),
        ("owner", function.owner().into()),
        ("signature", function.to_string().into()),
        ("parameters", to_array(parameters).into()),
        ("result", function.result.as_str().into()),
        ("doc", function.doc.as_str().into()),
    ])
}

fn record<const N: usize>(fields: [(&str, Dynamic); N]) -> Dynamic {
    fields.into_iter().map(|(key, value)| (key.into(), value)).collect::<Map>().into()
}
