//! What scripts can ask of the library that they come from.

use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use include_dir::File;
use rhai::{Array, Dynamic, FuncRegistration, ImmutableString, Map, Module, NativeCallContext};

use super::lazy::LazyModule;
use super::library::{self, Script};
use super::loader::Loader;
use super::reference;
use crate::api::ScriptResult;
use crate::api::convert::{PathHandle, to_array, to_path};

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
    FuncRegistration::new("lazy")
        .with_params_info(["name: &str", "LazyModule"])
        .with_comments([
            "/// A module of the library that is compiled only when one of its functions is first called.",
        ])
        .set_into_module(&mut module, move |context: NativeCallContext, name: ImmutableString| {
            LazyModule::new(own.clone(), context.call_source().unwrap_or_default(), name)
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
        super::call_in(
            context.engine(),
            context.call_level(),
            &load(&context, path)?,
            name,
            arguments,
        )
    };
    FuncRegistration::new("invoke")
        .with_volatility(true)
        .with_params_info(["path: Dynamic", "function: &str", "arguments: Array", "Dynamic"])
        .with_comments([
            "/// Calls a function of the script file at `path`, and returns its result.",
        ])
        .set_into_module(&mut module, run);

    let beside = |context: NativeCallContext, name: &str| -> PathHandle {
        Path::new(context.call_source().unwrap_or_default()).with_file_name(name).into()
    };
    FuncRegistration::new("beside")
        .with_volatility(true)
        .with_params_info(["name: &str", "Path"])
        .with_comments(["/// The path of `name` in the folder of the script that makes this call."])
        .set_into_module(&mut module, beside);

    let bundled = || -> Map {
        let entry = |file: &'static File| {
            let contents = Bytes::from_static(file.contents());
            (file.path().to_string_lossy().as_ref().into(), Dynamic::from(contents))
        };
        library::bundled_files().into_iter().map(entry).collect()
    };
    FuncRegistration::new("bundled")
        .with_volatility(true)
        .with_params_info(["Map"])
        .with_comments(["/// The contents of each script and data file inside rhoc, by name."])
        .set_into_module(&mut module, bundled);

    add_reference(&mut module, loader);
    module
}

/// Adds the functions that `rhoc doc` is made from.
fn add_reference(module: &mut Module, loader: &Arc<Loader>) {
    let own = loader.clone();
    FuncRegistration::new("modules")
        .with_volatility(true)
        .with_params_info(["Array"])
        .with_comments(["/// The name of each module that is written in Rhai, in order."])
        .set_into_module(module, move || to_array(own.library.modules()));

    let own = loader.clone();
    FuncRegistration::new("describe")
        .with_volatility(true)
        .with_params_info(["module: &str", "Dynamic"])
        .with_comments([
            "/// A module's `name`, `doc` and `functions`, each with `name`, `form`, `owner`,",
            "/// `signature`, `parameters`, `result` and `doc`. `()` if it does not compile.",
        ])
        .set_into_module(module, move |context: NativeCallContext, name: &str| {
            reference::scripted(context.engine(), &own, name)
        });

    let own = loader.clone();
    FuncRegistration::new("primitives_about")
        .with_volatility(true)
        .with_params_info(["word: &str", "Array"])
        .with_comments([
            "/// As `primitives`, with only the functions of that name, module or type. Rhai's own",
            "/// are in a module that has no name.",
        ])
        .set_into_module(module, move |word: &str| reference::primitives_about(&own, word));

    let own = loader.clone();
    FuncRegistration::new("primitives")
        .with_volatility(true)
        .with_params_info(["Array"])
        .with_comments(["/// Each native module, as `describe` would give it."])
        .set_into_module(module, move || reference::primitives(&own));
}
