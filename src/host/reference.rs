//! The catalogue of functions as script values, for `rhoc doc`.

use std::sync::Arc;

use rhai::{Array, Dynamic, Engine, Map, Scope};

use super::catalog::{self, Function};
use super::engine::documented;
use super::loader::Loader;
use crate::api::ScriptResult;
use crate::api::convert::to_array;

/// A map per native module, in order of name.
pub fn primitives(loader: &Arc<Loader>) -> ScriptResult<Array> {
    let engine = documented(loader);
    // The engine tells a module's own doc comment in no other form.
    let described = engine.gen_fn_metadata_to_json(false).map_err(|cause| cause.to_string())?;
    let described: serde_json::Value = serde_json::from_str(&described).unwrap_or_default();
    let functions = catalog::native_where(&engine, |module, _| !module.is_empty());
    let modules = functions.chunk_by(|a, b| a.module == b.module).map(|functions| {
        let name = &functions[0].module;
        module(
            name,
            catalog::without_markers(described["modules"][name]["doc"].as_str()),
            functions,
        )
    });
    Ok(modules.collect())
}

/// The library's module `name`, or `()` if it does not compile: that is reported when it is used.
pub fn scripted(engine: &Engine, loader: &Loader, name: &str) -> ScriptResult<Dynamic> {
    let script = loader.find(name)?;
    let Ok(ast) = loader.compile(engine, &Scope::new(), &script) else { return Ok(Dynamic::UNIT) };
    Ok(module(name, script.description(), &catalog::scripted(name, &ast)))
}

/// Rhai's own functions called `name`, as a module that has no name.
pub fn built_in(name: &str) -> Dynamic {
    let is_wanted = |module: &str, own: &str| module.is_empty() && own.ends_with(name);
    let mut functions = catalog::native_where(&Engine::new(), is_wanted);
    functions.retain(|function| function.name == name);
    module("", String::new(), &functions)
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
