//! What scripts can ask of the library that they come from.

use std::sync::Arc;

use rhai::{Array, Dynamic, FuncRegistration, Module, NativeCallContext};

use super::library::Script;
use super::loader::Loader;
use crate::api::ScriptResult;
use crate::api::convert::{to_array, to_path};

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
    let load = move |context: &NativeCallContext, path: Dynamic| {
        own.module(context.engine(), &Script::read(&to_path(&path)?)?, context.call_position())
    };

    let own = load.clone();
    let list = move |context: NativeCallContext, path: Dynamic| -> ScriptResult<Array> {
        let module = own(&context, path)?;
        Ok(to_array(module.iter_script_fn_info().map(|(_, _, name, ..)| name.to_owned())))
    };
    FuncRegistration::new("functions")
        .with_volatility(true)
        .with_params_info(["path: Dynamic", "Array"])
        .with_comments(["/// The names of the public functions of the script file at `path`."])
        .set_into_module(&mut module, list);

    let run = move |context: NativeCallContext, path: Dynamic, name: &str, arguments: Array| {
        super::call_in(context.engine(), &load(&context, path)?, name, arguments)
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
