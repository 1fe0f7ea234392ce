//! Loading each module once, resolving `import`, and laying an override over what it replaces.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;
use rhai::{AST, Engine, EvalAltResult, Map, Module, ModuleResolver, Position, Scope};

use super::library::{Library, Script};
use super::overrides::Names;
use super::parser;
use crate::io::console::Console;
use crate::io::diagnostic::{Diagnostic, Place};
use crate::io::session::Session;
use crate::quirks::constants::{self, Constants};
use crate::quirks::{ScriptResult, paths};

thread_local! {
    /// The labels of the scripts whose top level this thread is running, outermost first.
    static LOADING: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// Compiles each script of a library once, when it is first imported.
pub struct Loader {
    pub library: Library,
    session: Arc<Session>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Everything compiled so far, by label, for showing the lines of an error.
    scripts: HashMap<String, Script>,
    /// The scripts that were parsed ahead of their import, by name. `None` until then, and once taken.
    ahead: HashMap<String, Option<(Script, AST)>>,
    /// The scripts whose top level has run, by label.
    loaded: HashMap<String, Arc<Loaded>>,
    /// The answer to each import, by importer and name, so that a repeated one reads no file.
    imports: HashMap<(String, String), Arc<Module>>,
    /// For an override that imports the module it replaces, that module.
    replaced: HashMap<String, Arc<Loaded>>,
}

/// A script whose top level has run.
pub struct Loaded {
    script: Script,
    pub module: Arc<Module>,
    constants: Constants,
    /// Its own names, and those that it inherits.
    names: Names,
    /// The module that it overrides.
    base: Option<Arc<Loaded>>,
}

impl Loader {
    pub fn new(library: Library, session: Arc<Session>) -> Self {
        Self { library, session, state: Mutex::default() }
    }

    /// A script that has been compiled.
    pub fn script(&self, label: &str) -> Option<Script> {
        self.state.lock().scripts.get(label).cloned()
    }

    /// Every script that has been compiled.
    pub fn scripts(&self) -> Vec<Script> {
        self.state.lock().scripts.values().cloned().collect()
    }

    /// Keeps the text of `script`, for showing the lines of an error.
    pub fn remember(&self, script: &Script) {
        self.state.lock().scripts.insert(script.label.clone(), script.clone());
    }

    /// Compiles `script`, and runs none of it.
    pub fn compile(&self, engine: &Engine, script: &Script) -> ScriptResult<AST> {
        self.remember(script);
        let is_it = |(parsed, _): &mut (Script, AST)| {
            parsed.label == script.label && parsed.text == script.text
        };
        let ahead = self.state.lock().ahead.values_mut().find_map(|slot| slot.take_if(is_it));
        ahead.map_or_else(|| parser::compile(engine, &Scope::new(), script), |(_, ast)| Ok(ast))
    }

    /// Parses on every core the modules of these `names`, and those that they import at their top.
    /// This only saves time: whatever fails here fails again at its `import`.
    pub fn parse_ahead(&self, engine: &Engine, mut names: Vec<&str>) {
        let mut state = self.state.lock();
        names.retain(|&name| !state.ahead.contains_key(name));
        state.ahead.extend(names.iter().map(|&name| (name.to_owned(), None)));
        drop(state);
        names.into_par_iter().with_max_len(1).for_each(|name| {
            let Some(Ok(module)) = self.library.scripts(name).next() else { return };
            self.parse_ahead(engine, top_imports(&module));
            if let Ok(ast) = parser::compile(engine, &Scope::new(), &module) {
                self.state.lock().ahead.insert(name.to_owned(), Some((module, ast)));
            }
        });
    }

    /// Runs the top level of `script`, which compiles to `ast`.
    pub fn run(&self, engine: &Engine, script: &Script, ast: AST) -> ScriptResult<Arc<Loaded>> {
        if LOADING.with_borrow(|loading| loading.contains(&script.label)) {
            return Err("this module imports itself, through the imports listed here".into());
        }
        // Inside a parallel map, the cores are busy already.
        if LOADING.with_borrow(Vec::is_empty) && !Console::is_holding() {
            self.parse_ahead(engine, top_imports(script));
        }
        let mut names = Names::of(&ast);
        LOADING.with_borrow_mut(|loading| loading.push(script.label.clone()));
        let evaluated = constants::evaluate(engine, ast);
        LOADING.with_borrow_mut(Vec::pop);
        let (mut module, constants) = evaluated?;
        if script.is_bundled() {
            paths::hide_imports(&mut module);
        }
        let base = self.state.lock().replaced.get(&script.label).cloned();
        if let Some(base) = &base {
            let slips = names.slips(script, &base.names);
            slips.into_iter().for_each(|slip| self.session.console.report(slip));
            names.extend(base.names.clone());
            inherit(engine, &mut module, base, Map::new())?;
        }
        module.build_index();
        let loaded =
            Loaded { script: script.clone(), module: module.into(), constants, names, base };
        let loaded = Arc::new(loaded);
        self.state.lock().loaded.insert(script.label.clone(), loaded.clone());
        Ok(loaded)
    }

    /// Compiles `script` and runs its top level, unless that has been done.
    pub fn load(
        &self,
        engine: &Engine,
        script: &Script,
        at: Position,
    ) -> ScriptResult<Arc<Loaded>> {
        let known = self.state.lock().loaded.get(&script.label).cloned();
        if let Some(loaded) = known.filter(|loaded| loaded.script.text == script.text) {
            return Ok(loaded);
        }
        self.compile(engine, script)
            .and_then(|ast| self.run(engine, script, ast))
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
}

/// Gives the override `module` whatever else `base` defines, with the constants of `module` and
/// the further `values` in force there.
fn inherit(
    engine: &Engine,
    module: &mut Module,
    base: &Loaded,
    mut values: Map,
) -> ScriptResult<()> {
    values.extend(module.iter_var().map(|(name, value)| (name.into(), value.clone())));
    if values.is_empty() {
        module.fill_with(&base.module);
        return Ok(());
    }
    // Its top level runs again, so that the constants that it derives from these follow.
    let in_base =
        |error| EvalAltResult::ErrorInModule(base.script.label.clone(), error, Position::NONE);
    let ast = parser::compile_with(&base.script, &values)?;
    let (mut changed, constants) = constants::evaluate(engine, ast).map_err(in_base)?;
    // The override's own functions go on calling the module that they imported.
    base.constants.copy_from(&constants);
    if let Some(next) = &base.base {
        inherit(engine, &mut changed, next, values)?;
    }
    module.fill_with(&changed);
    Ok(())
}

fn top_imports(script: &Script) -> Vec<&str> {
    let imports = script.text.lines().filter_map(|line| line.strip_prefix("import \""));
    imports.filter_map(|rest| rest.split('"').next()).collect()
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
        let (loader, importer) = (&self.0, importer.unwrap_or_default());
        let key = (importer.to_owned(), name.to_owned());
        if let Some(module) = loader.state.lock().imports.get(&key) {
            return Ok(module.clone());
        }
        let found = if is_path(name) {
            let path = Path::new(importer).with_file_name(format!("{name}.rhai"));
            vec![Script::read(&path.components().collect::<PathBuf>())?]
        } else {
            loader.library.scripts(name).collect::<Result<_, _>>()?
        };
        // A module that imports its own name means the one that it replaces.
        let own = found.iter().position(|script| script.label == importer);
        let [script, hidden @ ..] = &found[own.map_or(0, |own| own + 1)..] else {
            return Err(EvalAltResult::ErrorModuleNotFound(name.into(), at).into());
        };
        let loaded = loader.load(engine, script, at)?;
        let has_functions = |script: &Script| script.text.contains("fn ");
        if loaded.base.is_none() && !has_functions(script) && hidden.iter().any(has_functions) {
            let message = format!("this file hides every function of `{name}`");
            let help = format!("to change only constants, start it with `import \"{name}\";`");
            let place = Place::file(&script.label);
            return Err(Diagnostic::error("override", message).at(place).with_help(help).into());
        }
        let mut state = loader.state.lock();
        if own.is_some() {
            state.replaced.insert(importer.to_owned(), loaded.clone());
        }
        state.imports.insert(key, loaded.module.clone());
        Ok(loaded.module.clone())
    }
}
