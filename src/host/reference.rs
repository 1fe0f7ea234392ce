//! The catalogue of functions as script values, for `rhoc doc`.

use rhai::{Array, Dynamic, Engine, Map};

use super::catalog::{self, Function};
use super::loader::Loader;
use crate::api::convert::{to_array, to_map};
use crate::api::{Native, ScriptResult};

/// A map for each module that one of `functions`, which are of `natives` or of Rhai, belongs to.
pub fn native<'a>(natives: &[Native], functions: impl Iterator<Item = &'a Function>) -> Array {
    let functions: Vec<_> = functions.cloned().collect();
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
    to_map([("name", name.into()), ("doc", doc.into()), ("functions", functions.into())]).into()
}

fn function(function: &Function) -> Map {
    let parameters = function.parameters.iter();
    let parameters =
        parameters.map(|(name, kind)| to_map([("name", name.into()), ("type", kind.into())]));
    to_map([
        ("name", function.name.as_str().into()),
        ("form", format!("{:?}", function.form).to_lowercase().into()),
        ("owner", function.owner().into()),
        ("signature", function.to_string().into()),
        ("parameters", to_array(parameters).into()),
        ("result", function.result.as_str().into()),
        ("doc", function.doc.as_str().into()),
    ])
}
