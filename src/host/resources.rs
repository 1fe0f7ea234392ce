//! What scripts can ask of the library that they come from.

use std::sync::Arc;

use rhai::{Array, Dynamic, FuncRegistration, Module, NativeCallContext};

use super::library::Script;
use super::loader::Loader;
use crate::api::ScriptResult;
use crate::api::convert::to_path;

/// The `library` module.
pub fn module(loader: &Arc<Loader>) -> Module {
    let mut module = Module::new();
    module.set_doc("/// The scripts and data files that rhoc's search path holds.");

    let own = loader.clone();
    FuncRegistration::new("read")
        .with_volatility(true)
        .with_params_info(["name: &str", "Bytes"])
        .with_comments([
            "/// A data file of the library. As with modules, a team's copy comes first.",
        ])
        .set_into_module(&mut module, move |name: &str| -> ScriptResult<_> {
            Ok(own.library.resource(name)?)
        });

    let own = loader.clone();
    let run = move |context: NativeCallContext, path: Dynamic, name: &str, arguments: Array| {
        let script = Script::read(&to_path(&path)?)?;
        let module = own.module(context.engine(), &script, context.call_position())?;
        super::call_in(context.engine(), &module, name, arguments)
    };
    FuncRegistration::new("invoke")
        .with_volatility(true)
        .with_params_info(["path: Dynamic", "function: &str", "arguments: Array", "Dynamic"])
        .with_comments([
            "/// Calls a function of the script file at `path`, and returns its result.",
        ])
        .set_into_module(&mut module, run);
    module
}
