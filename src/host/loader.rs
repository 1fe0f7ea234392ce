//! Compiling scripts, and resolving `import`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use rhai::{AST, Engine, EvalAltResult, Module, ModuleResolver, Position, Scope};

use super::constants;
use super::library::{Library, Script};
use super::lookahead::Lookahead;
use crate::api::ScriptResult;
use crate::io::diagnostic::Diagnostic;

thread_local! {
    /// The labels of the scripts whose top level this thread is running, outermost first.
    static LOADING: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// Compiles each script of a library once, when it is first imported.
#[derive(Default)]
pub struct Loader {
    pub library: Library,
    pub lookahead: Lookahead,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Everything compiled so far, by label, for showing the lines of an error.
    scripts: HashMap<String, Script>,
    /// Modules by label.
    modules: HashMap<String, Arc<Module>>,
    /// The answer to each import, by importer and name, so that a repeated one reads no file.
    imports: HashMap<(String, String), Arc<Module>>,
    /// For an override that imports the module it replaces, that module.
    replaced: HashMap<String, Arc<Module>>,
}

impl Loader {
    pub fn new(library: Library) -> Self {
        Self { library, ..Self::default() }
    }

    fn with<T>(&self, act: impl FnOnce(&mut State) -> T) -> T {
        act(&mut self.state.lock())
    }

    /// A script that has been compiled.
    pub fn script(&self, label: &str) -> Option<Script> {
        self.with(|state| state.scripts.get(label).cloned())
    }

    /// Keeps the text of `script`, for showing the lines of an error.
    pub fn remember(&self, script: &Script) {
        self.with(|state| state.scripts.insert(script.label.clone(), script.clone()));
    }

    /// Compiles `script`, in which the variables of `scope` count as defined.
    pub fn compile(&self, engine: &Engine, scope: &Scope, script: &Script) -> ScriptResult<AST> {
        self.remember(script);
        let parsed = self.lookahead.take(script).filter(|_| scope.is_empty());
        let mut ast = parsed.map_or_else(|| constants::compile(engine, scope, &script.text), Ok)?;
        ast.set_source(script.label.as_str());
        Ok(ast)
    }

    /// Runs the top level of a compiled script, and returns its functions as a module.
    pub fn instantiate(&self, engine: &Engine, ast: &AST) -> ScriptResult<Arc<Module>> {
        let label = ast.source().unwrap_or_default().to_owned();
        if LOADING.with_borrow(|loading| loading.contains(&label)) {
            return Err("this module imports itself, through the imports listed here".into());
        }
        LOADING.with_borrow_mut(|loading| loading.push(label.clone()));
        let module = Module::eval_ast_as_new(Scope::new(), ast, engine);
        LOADING.with_borrow_mut(Vec::pop);
        let mut module = module?;
        // An override defines only what it changes.
        if let Some(replaced) = self.with(|state| state.replaced.get(&label).cloned()) {
            module.fill_with(&replaced).build_index();
        }
        let module = Arc::new(module);
        self.with(|state| state.modules.insert(label, module.clone()));
        Ok(module)
    }

    /// `script` as a module.
    pub fn module(
        &self,
        engine: &Engine,
        script: &Script,
        at: Position,
    ) -> ScriptResult<Arc<Module>> {
        let is_current = |state: &State| {
            state.scripts.get(&script.label).is_some_and(|old| old.text == script.text)
        };
        let known = |state: &mut State| {
            state.modules.get(&script.label).filter(|_| is_current(state)).cloned()
        };
        if let Some(module) = self.with(known) {
            return Ok(module);
        }
        self.compile(engine, &Scope::new(), script)
            .and_then(|ast| self.instantiate(engine, &ast))
            .map_err(|error| EvalAltResult::ErrorInModule(script.label.clone(), error, at).into())
    }

    /// The script that a top-level `import` of `name` would load.
    pub fn find(&self, name: &str) -> Result<Script, Diagnostic> {
        if is_path(name) {
            return Script::read(format!("{name}.rhai").as_ref());
        }
        let missing = || Diagnostic::error("script", format!("there is no module `{name}`"));
        self.library.scripts(name).next().ok_or_else(missing)?
    }

    /// The module that `importer` means by `name`.
    pub fn import(
        &self,
        engine: &Engine,
        importer: &str,
        name: &str,
        at: Position,
    ) -> ScriptResult<Arc<Module>> {
        let key = (importer.to_owned(), name.to_owned());
        if let Some(module) = self.with(|state| state.imports.get(&key).cloned()) {
            return Ok(module);
        }
        let mut found = if is_path(name) {
            let path = Path::new(importer).with_file_name(format!("{name}.rhai"));
            vec![Script::read(&path.components().collect::<std::path::PathBuf>())?]
        } else {
            self.library.scripts(name).collect::<Result<_, _>>()?
        };
        // A module that imports its own name means the one that it replaces.
        let own = found.iter().position(|script| script.label == importer);
        let script = found.drain(own.map_or(0, |own| own + 1)..).next();
        let script = script.ok_or_else(|| EvalAltResult::ErrorModuleNotFound(name.into(), at))?;
        let module = self.module(engine, &script, at)?;
        self.with(|state| {
            if own.is_some() {
                state.replaced.insert(importer.to_owned(), module.clone());
            }
            state.imports.insert(key, module.clone());
        });
        Ok(module)
    }
}

/// Whether an import names a file, rather than a module of the library.
fn is_path(name: &str) -> bool {
    name.starts_with("./") || name.starts_with("../") || Path::new(name).has_root()
}

/// A [`Loader`] as the engine sees it.
pub struct Resolver(pub Arc<Loader>);

impl ModuleResolver for Resolver {
    fn resolve(
        &self,
        engine: &Engine,
        importer: Option<&str>,
        name: &str,
        at: Position,
    ) -> ScriptResult<Arc<Module>> {
        self.0.import(engine, importer.unwrap_or_default(), name, at)
    }
}
