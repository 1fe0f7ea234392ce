//! The catalogue of functions as script values, for `rhoc doc`.

use std::collections::BTreeMap;
use std::sync::Arc;

use rhai::{Array, Dynamic, Engine, Map, Scope};

use super::catalog::{self, Function};
use super::loader::Loader;
use crate::api::ScriptResult;
use crate::api::convert::to_array;

/// A map per module: the native ones, then the library's, each in order of name.
pub fn modules(engine: &Engine, loader: &Arc<Loader>) -> ScriptResult<Array> {
    let documented = super::engine::documented(loader);
    // The engine tells a module's own doc comment in no other form.
    let described = documented.gen_fn_metadata_to_json(false).map_err(|cause| cause.to_string())?;
    let described: serde_json::Value = serde_json::from_str(&described).unwrap_or_default();
    let mut native = BTreeMap::<_, Vec<_>>::new();
    for function in catalog::native(&documented) {
        native.entry(function.module.clone()).or_default().push(function);
    }
    let mut modules = Array::new();
    for (name, functions) in native {
        let doc = catalog::without_markers(described["modules"][&name]["doc"].as_str());
        modules.push(module(name, doc, functions));
    }
    for name in loader.library.modules() {
        // A team's module that does not compile is reported when it is used.
        let script = loader.find(&name)?;
        if let Ok(ast) = loader.compile(engine, &Scope::new(), &script) {
            let functions = catalog::scripted(&name, &ast);
            modules.push(module(name, script.description(), functions));
        }
    }
    Ok(modules)
}

fn module(name: String, doc: String, functions: Vec<Function>) -> Dynamic {
    let functions: Array = functions.into_iter().map(function).collect();
    record([("name", name.into()), ("doc", doc.into()), ("functions", functions.into())])
}

fn function(function: Function) -> Dynamic {
    let (signature, owner) = (function.to_string(), function.owner().to_owned());
    let parameters = function.parameters.into_iter();
    let parameters =
        parameters.map(|(name, kind)| record([("name", name.into()), ("type", kind.into())]));
    record([
        ("name", function.name.into()),
        ("form", format!("{:?}", function.form).to_lowercase().into()),
        ("owner", owner.into()),
        ("signature", signature.into()),
        ("parameters", to_array(parameters).into()),
        ("result", function.result.into()),
        ("doc", function.doc.into()),
    ])
}

fn record<const N: usize>(fields: [(&str, Dynamic); N]) -> Dynamic {
    fields.into_iter().map(|(key, value)| (key.into(), value)).collect::<Map>().into()
}
