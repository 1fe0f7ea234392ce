//! The host: it calls a script's functions, and runs a script as a command.

use std::ffi::OsString;
use std::sync::Arc;

use rhai::{AST, ASTFlags, Array, Dynamic, Engine, EvalAltResult, Module, Position, Stmt};

use super::arguments::Command;
use super::explain::explain;
use super::library::{Library, Script};
use super::loader::Loader;
use super::threads::on_deep_stack;
use super::{catalog, engine};
use crate::io::console::{Console, Status};
use crate::io::diagnostic::Diagnostic;
use crate::io::session::Session;
use crate::quirks::ScriptResult;
use crate::quirks::calls::call_in;

enum Body {
    Main(Arc<Module>),
    Statements(AST),
}

/// An interpreter with rhoc's primitives and a library of scripts.
pub struct Host {
    pub(super) engine: Engine,
    session: Arc<Session>,
    pub(super) loader: Arc<Loader>,
}

impl Host {
    /// A host whose scripts come from `library` and print to `console`.
    pub fn new(library: Library, console: Console) -> Self {
        let session = Arc::new(Session::new(console));
        let loader = Arc::new(Loader::new(library, session.clone()));
        Self { engine: engine::new(&session, &loader), session, loader }
    }

    /// The console, and the paths that scripts may write.
    pub fn session(&self) -> &Arc<Session> {
        &self.session
    }

    /// Where scripts come from.
    pub fn library(&self) -> &Library {
        &self.loader.library
    }

    /// The interpreter, for adding functions, types and modules that every script can then use.
    pub fn engine_mut(&mut self) -> &mut Engine {
        &mut self.engine
    }

    /// Calls a public function of the library's module `module`, such as `"rocm/kernels"`.
    pub fn call(
        &self,
        module: &str,
        function: &str,
        arguments: impl IntoIterator<Item = Dynamic>,
    ) -> Result<Dynamic, Diagnostic> {
        self.call_script(&self.loader.find(module)?, function, arguments)
    }

    /// Calls a public function of `script`, whose top level runs before the first such call.
    pub fn call_script(
        &self,
        script: &Script,
        function: &str,
        arguments: impl IntoIterator<Item = Dynamic>,
    ) -> Result<Dynamic, Diagnostic> {
        self.guarded(&script.label, || {
            let loaded = self.loader.load(&self.engine, script, Position::NONE)?;
            call_in(&self.engine, 0, &loaded.module, function, arguments.into_iter().collect())
        })
    }

    /// Compiles `script`, and runs none of it.
    pub(crate) fn compile(&self, script: &Script) -> Result<AST, Diagnostic> {
        self.guarded(&script.label, || self.loader.compile(&self.engine, script))
    }

    /// The public functions of the library's module `module`.
    pub(crate) fn functions_of(&self, module: &str) -> Result<Vec<catalog::Function>, Diagnostic> {
        Ok(catalog::scripted(module, &self.compile(&self.loader.find(module)?)?))
    }

    /// The parser of the command line that `script` declares, as the command `name`.
    pub(crate) fn parser(&self, name: &str, script: &Script) -> Result<clap::Command, Diagnostic> {
        let (declared, _) = Console::hold(|| self.guarded(&script.label, || self.declared(script)));
        Ok(declared?.0.to_clap(name, &script.description()))
    }

    /// Runs `script` as the command `name`, with `words` as its command line.
    pub fn run(&self, name: &str, script: &Script, words: Vec<OsString>) -> Status {
        self.session.console.finish(self.start(name, script, words))
    }

    /// As [`Self::run`], but leaves it to the caller to finish the console.
    pub(crate) fn start(
        &self,
        name: &str,
        script: &Script,
        words: Vec<OsString>,
    ) -> Result<Status, Diagnostic> {
        self.guarded(&script.label, || {
            let (command, body) = self.declared(script)?;
            let arguments = match command.parse(name, &script.description(), words) {
                Ok(matches) => command.apply(&matches, &self.session)?,
                Err(usage) => return Ok(Ok(self.session.console.show_usage(&usage))),
            };
            let result = match body {
                Body::Main(module) => {
                    call_in(&self.engine, 0, &module, "main", vec![arguments.into()])
                }
                Body::Statements(ast) if is_only_rules(&ast) => {
                    let help = "give it to `rhoc hipify` or `rhoc rewrite` with --rules";
                    let fault = Diagnostic::error(
                        "usage",
                        format!("{} is a rules file, not a command", script.label),
                    );
                    return Ok(Err(fault.with_help(help)));
                }
                Body::Statements(ast) => self.engine.eval_ast(&ast),
            };
            let value = result.or_else(|error| match *error {
                EvalAltResult::Exit(value, _) => Ok(value),
                _ => Err(error),
            })?;
            Ok(Ok(match value.as_int() {
                Ok(0) | Err(_) => Status::Success,
                Ok(1) => Status::CheckFailed,
                Ok(_) => Status::Error,
            }))
        })?
    }

    /// Runs script code on a stack that is deep enough for it, and explains its error.
    pub(super) fn guarded<T>(
        &self,
        label: &str,
        work: impl FnOnce() -> ScriptResult<T>,
    ) -> Result<T, Diagnostic> {
        on_deep_stack(|| work().map_err(|error| explain(&self.engine, &self.loader, label, *error)))
    }

    /// The script's command line, and what is left to run once that is accepted.
    fn declared(&self, script: &Script) -> ScriptResult<(Command, Body)> {
        let ast = self.loader.compile(&self.engine, script)?;
        // A script that is only statements must not run before its command line is accepted.
        if !ast.iter_functions().any(|function| matches!(function.name, "cli" | "main")) {
            return Ok((Command::any_words(), Body::Statements(ast)));
        }
        let module = self.loader.run(&self.engine, script, ast)?.module.clone();
        let command = match module.get_script_fn("cli", 0) {
            Some(_) => call_in(&self.engine, 0, &module, "cli", Array::new())?
                .try_cast()
                .ok_or("`fn cli()` must return the result of `command()`")?,
            None => Command::any_words(),
        };
        Ok((command, Body::Main(module)))
    }
}

/// Whether a script defines `rules`, and has no statement that could put them to use.
fn is_only_rules(ast: &AST) -> bool {
    let is_declaration = |statement: &Stmt| match statement {
        Stmt::Var(_, flags, _) => flags.contains(ASTFlags::CONSTANT),
        other => matches!(other, Stmt::Import(..) | Stmt::Export(..) | Stmt::Noop(_)),
    };
    ast.iter_functions().any(|function| function.name == "rules")
        && ast.statements().iter().all(is_declaration)
}
