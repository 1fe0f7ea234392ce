//! What scripts can ask of the library that they come from.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use bytes::Bytes;
use rhai::plugin::*;
use rhai::{Array, Map};

use super::catalog::{self, Function};
use super::library::{self, Script};
use super::loader::Loader;
use super::{arguments, parallel, reference};
use crate::api::convert::{PathHandle, to_array, to_path, to_strings};
use crate::api::{self, Native, native};
use crate::io::console::Console;
use crate::quirks::{ScriptResult, calls};

/// A name that no script can write.
const LOADER: &str = "$loader";

/// The functions of Rhai and of the native modules.
pub static NATIVE_FUNCTIONS: LazyLock<Vec<Function>> =
    LazyLock::new(|| catalog::native(&natives()));

/// Every native module: those of `api`, and those that need the host.
pub fn natives() -> Vec<Native> {
    static OWN: &[Native] = &[
        native!("arguments", arguments::bindings::module),
        native!("library", module),
        native!("parallel", parallel::module),
    ];
    [api::MODULES, OWN].concat()
}

/// Lets the functions of `library::` reach `loader`.
pub fn install(engine: &mut Engine, loader: Arc<Loader>) {
    engine.register_fn(LOADER, move || loader.clone());
}

fn loader(context: &NativeCallContext) -> Arc<Loader> {
    context.call_native_fn(LOADER, ()).expect("every host installs its loader")
}

fn load(context: &NativeCallContext, path: &Dynamic) -> ScriptResult<Arc<Module>> {
    let script = Script::read(&to_path(path)?)?;
    Ok(loader(context).load(context.engine(), &script, context.call_position())?.module.clone())
}

/// The scripts and data files that rhoc's search path holds.
#[export_module(manifest)]
pub mod module {
    /// A data file of the library. As with modules, a team's copy comes first.
    /// > library::read("hipify/headers.tsv").text.contains("cuda_runtime.h") // => true
    #[rhai_fn(return_raw, volatile)]
    pub fn read(context: NativeCallContext, name: &str) -> ScriptResult<Bytes> {
        Ok(loader(&context).library.resource(name)?)
    }

    /// The names of the public functions of the script file at `path`.
    /// > library::functions("stdlib/rocm/gpu.rhai").contains("named") // => true
    #[rhai_fn(return_raw, volatile)]
    pub fn functions(context: NativeCallContext, path: Dynamic) -> ScriptResult<Array> {
        let module = load(&context, &path)?;
        Ok(to_array(module.iter_script_fn_info().map(|(_, _, name, ..)| name.to_owned())))
    }

    /// Calls a function of the script file at `path`, and returns its result.
    /// > library::invoke("stdlib/rocm/gpu.rhai", "named", ["gfx90a"]).number // => 0x3f
    #[rhai_fn(return_raw, volatile)]
    pub fn invoke(
        context: NativeCallContext,
        path: Dynamic,
        function: &str,
        arguments: Array,
    ) -> ScriptResult<Dynamic> {
        let module = load(&context, &path)?;
        calls::call_in(context.engine(), context.call_level(), &module, function, arguments)
    }

    /// As `invoke`, for the module that `import` would find by this name. A closure keeps what all
    /// of its maker's callers have imported, and is slower for each. One that is made here does not.
    /// > library::invoke_in("rocm/gpu", "named", ["gfx90a"]).number // => 0x3f
    #[rhai_fn(return_raw, volatile)]
    pub fn invoke_in(
        context: NativeCallContext,
        module: &str,
        function: &str,
        arguments: Array,
    ) -> ScriptResult<Dynamic> {
        let (engine, at) = (context.engine(), context.call_position());
        let module = engine.module_resolver().resolve(engine, context.call_source(), module, at)?;
        calls::call_in(engine, context.call_level(), &module, function, arguments)
    }

    /// Parses these modules on every core, so that using one after the other takes less time.
    /// > library::prepare(["rocm/gpu", "rocm/binary"])
    #[rhai_fn(return_raw, volatile)]
    pub fn prepare(context: NativeCallContext, modules: Array) -> ScriptResult<()> {
        let names = to_strings(modules.into())?;
        // Inside a parallel map, the cores are busy already.
        if !Console::is_holding() {
            loader(&context).parse_ahead(context.engine(), names.iter().map(|it| &**it).collect());
        }
        Ok(())
    }

    /// The path of `name` in the folder of the script that makes this call.
    /// > library::beside("team.tsv").name // => "team.tsv"
    #[rhai_fn(volatile)]
    pub fn beside(context: NativeCallContext, name: &str) -> PathHandle {
        Path::new(context.call_source().unwrap_or_default()).with_file_name(name).into()
    }

    /// The contents of each script and data file inside rhoc, by name.
    /// > "kernels.rhai" in library::bundled() // => true
    #[rhai_fn(volatile)]
    pub fn bundled() -> Map {
        let entries = library::bundled_files().into_iter().map(|file| {
            let contents = Bytes::from_static(file.contents());
            (file.path().to_string_lossy().as_ref().into(), Dynamic::from(contents))
        });
        entries.collect()
    }

    /// The name of each module that is written in Rhai, in order.
    /// > "rocm/gpu" in library::modules() // => true
    #[rhai_fn(volatile)]
    pub fn modules(context: NativeCallContext) -> Array {
        to_array(loader(&context).library.modules())
    }

    /// A module's `name`, `doc` and `functions`, each with `name`, `form`, `owner`,
    /// `signature`, `parameters`, `result` and `doc`. `()` if it does not compile.
    /// > library::describe("test/assert").name // => "test/assert"
    #[rhai_fn(return_raw, volatile)]
    pub fn describe(context: NativeCallContext, module: &str) -> ScriptResult<Dynamic> {
        reference::scripted(context.engine(), &loader(&context), module)
    }

    /// Each native module, as `describe` would give it.
    /// > library::primitives().some(|unit| unit.name == "json") // => true
    #[rhai_fn(volatile)]
    pub fn primitives() -> Array {
        reference::native(&natives(), NATIVE_FUNCTIONS.iter().filter(|it| !it.module.is_empty()))
    }

    /// As `primitives`, with only the functions of that name, module or type. Rhai's own
    /// are in a module that has no name.
    /// > library::primitives_about("sub_string")[0].functions[0].result // => "string"
    #[rhai_fn(volatile)]
    pub fn primitives_about(word: &str) -> Array {
        let is_type = word.starts_with(char::is_uppercase);
        let is_meant = |it: &&Function| {
            let is_on_type = is_type && it.parameters.first().is_some_and(|(_, kind)| kind == word);
            it.name == word || !it.module.is_empty() && (it.module == word || is_on_type)
        };
        reference::native(&natives(), NATIVE_FUNCTIONS.iter().filter(is_meant))
    }
}
