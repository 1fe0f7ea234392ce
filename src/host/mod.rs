//! Running scripts.

pub mod arguments;
pub mod catalog;
mod constants;
mod engine;
mod lazy;
mod library;
mod loader;
mod lookahead;
mod parallel;
mod reference;
mod resources;
mod threads;
mod trace;
mod workspace;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;

use rhai::{
    AST, Array, Dynamic, Engine, EvalAltResult, Module, NativeCallContext, Position, Scope,
};

use crate::api::ScriptResult;
use crate::io::console::Console;
use crate::io::diagnostic::Diagnostic;
use crate::io::session::Session;
use crate::io::terminal::printable;
use arguments::{Command, Invocation};
pub use library::{Library, Script};
use loader::Loader;
pub use threads::{on_deep_stack, start_pool};
pub use workspace::{Import, Workspace};

/// How a run ended.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Status {
    /// All went well.
    Success = 0,
    /// The job was done, and a check that the user asked for failed.
    CheckFailed = 1,
    /// Some of the job was not done.
    Error = 2,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

/// An interpreter with rhoc's primitives and a library of scripts.
pub struct Host {
    engine: Engine,
    session: Arc<Session>,
    loader: Arc<Loader>,
}

impl Host {
    /// A host whose scripts come from `library` and print to `console`.
    pub fn new(library: Library, console: Console) -> Self {
        Self::expecting(None, library, console)
    }

    /// As [`Host::new`], for a host that is about to run the script `command`. Another core
    /// meanwhile parses the bundled modules that it imports.
    pub fn expecting(command: Option<Script>, library: Library, console: Console) -> Self {
        let loader = Arc::new(Loader::new(library));
        if let Some(script) = command {
            loader.lookahead.start(script);
        }
        let session = Arc::new(Session::new(console));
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

    /// The interpreter.
    pub fn engine(&self) -> &Engine {
        &self.engine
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
            let module = self.loader.module(&self.engine, script, Position::NONE)?;
            call_in(&self.engine, 0, &module, function, arguments.into_iter().collect())
        })
    }

    /// Compiles `script`, and runs none of it.
    pub fn compile(&self, script: &Script) -> Result<AST, Diagnostic> {
        self.guarded(&script.label, || self.loader.compile(&self.engine, &Scope::new(), script))
    }

    /// The public functions of the library's module `module`.
    pub fn functions_of(&self, module: &str) -> Result<Vec<catalog::Function>, Diagnostic> {
        Ok(catalog::scripted(module, &self.compile(&self.loader.find(module)?)?))
    }

    /// The parser of the command line that `script` declares, as the command `name`.
    pub fn parser(&self, name: &str, script: &Script) -> Result<clap::Command, Diagnostic> {
        let ast = self.compile(script)?;
        let (declared, _) =
            Console::hold(|| self.guarded(&script.label, || self.declared_command(&ast)));
        Ok(declared?.0.to_clap(name, &script.description()))
    }

    /// An interpreter that knows the doc comment and the module of each native function.
    pub fn documented_engine(&self) -> Engine {
        engine::documented(&self.loader)
    }

    /// Runs `script` as the command `name`, with `words` as its command line.
    pub fn run(&self, name: &str, script: &Script, words: Vec<OsString>) -> Status {
        let mut deny_warnings = false;
        let result = self.guarded(&script.label, || {
            let ast = self.loader.compile(&self.engine, &Scope::new(), script)?;
            let (command, module) = self.declared_command(&ast)?;
            let invocation = match command.parse(name, &script.description(), words) {
                Ok(invocation) => invocation,
                Err(usage) => return Ok(self.show_usage(&usage)),
            };
            deny_warnings = invocation.deny_warnings;
            self.call_main(&ast, module, invocation)
        });
        self.finish(result, deny_warnings)
    }

    /// The value of `script`, which sees and may change the variables of `scope`.
    pub fn eval(&self, scope: &mut Scope, script: &Script) -> Result<Dynamic, Diagnostic> {
        self.guarded(&script.label, || {
            let ast = self.loader.compile(&self.engine, scope, script)?;
            self.engine.eval_ast_with_scope(scope, &ast)
        })
    }

    /// Ends a run: reports its error if it has one, writes what is pending and weighs the tally.
    pub fn finish(&self, result: Result<Status, Diagnostic>, deny_warnings: bool) -> Status {
        let console = &self.session.console;
        let status = result.unwrap_or_else(|error| {
            // A script that stopped because its reader left has nothing to tell.
            if !console.is_closed() {
                console.report(error);
            }
            Status::Success
        });
        match console.finish() {
            tally if tally.errors > 0 => Status::Error,
            tally if tally.warnings > 0 && deny_warnings => status.max(Status::CheckFailed),
            _ => status,
        }
    }

    /// Prints clap's help or complaint.
    pub fn show_usage(&self, usage: &clap::Error) -> Status {
        let console = &self.session.console;
        let styled = usage.render();
        if usage.use_stderr() {
            console.message(&styled.to_string());
            return Status::Error;
        }
        let text =
            if console.has_colour() { styled.ansi().to_string() } else { styled.to_string() };
        console.write(text.as_bytes());
        Status::Success
    }

    /// Runs script code on a stack that is deep enough for it, and explains its error.
    fn guarded<T>(
        &self,
        label: &str,
        work: impl FnOnce() -> ScriptResult<T>,
    ) -> Result<T, Diagnostic> {
        self.session.output.forget_folders();
        on_deep_stack(|| work().map_err(|error| trace::explain(&self.loader, label, error)))
    }

    /// The script's command line and, if its top level had to run to learn that, its module.
    fn declared_command(&self, ast: &AST) -> ScriptResult<(Command, Option<Arc<Module>>)> {
        // A script that is only statements must not run before its command line is accepted.
        if !ast.iter_functions().any(|function| matches!(function.name, "cli" | "main")) {
            return Ok((Command::any_words(), None));
        }
        let module = self.loader.instantiate(&self.engine, ast)?;
        let command = match module.get_script_fn("cli", 0) {
            Some(_) => call_in(&self.engine, 0, &module, "cli", Array::new())?
                .try_cast()
                .ok_or("`fn cli()` must return the result of `command()`")?,
            None => Command::any_words(),
        };
        Ok((command, Some(module)))
    }

    fn call_main(
        &self,
        ast: &AST,
        module: Option<Arc<Module>>,
        invocation: Invocation,
    ) -> ScriptResult<Status> {
        self.session.console.set_reporting(invocation.reporting);
        for path in &invocation.writable {
            self.session.output.allow(path)?;
        }
        for path in &invocation.derived {
            self.session.output.allow_derived(path)?;
        }
        let result = match module {
            Some(module) => {
                call_in(&self.engine, 0, &module, "main", vec![invocation.arguments.into()])
            }
            None => self.engine.eval_ast(ast),
        };
        let value = result.or_else(|error| match *error {
            EvalAltResult::Exit(value, _) => Ok(value),
            _ => Err(error),
        })?;
        Ok(match value.as_int() {
            Ok(0) | Err(_) => Status::Success,
            Ok(1) => Status::CheckFailed,
            Ok(_) => Status::Error,
        })
    }
}

/// `text` as a string literal of Rhai, with no character that a terminal would obey.
pub fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if printable(c.encode_utf8(&mut [0; 4])).len() > c.len_utf8() => {
            format!("\\u{:04x}", c as u32)
        }
        _ => c.into(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// Calls a public function of a script's module. The `depth` of its callers counts towards the
/// limit on nesting.
fn call_in(
    engine: &Engine,
    depth: usize,
    module: &Arc<Module>,
    name: &str,
    mut arguments: Array,
) -> ScriptResult<Dynamic> {
    if module.get_script_fn(name, arguments.len()).is_none() {
        let (label, count) = (module.id().unwrap_or_default(), arguments.len());
        let plural = if count == 1 { "" } else { "s" };
        return Err(format!("{label} has no `fn {name}` with {count} parameter{plural}").into());
    }
    let mut global = engine.new_global_runtime_state();
    global.level = depth;
    global.lib.push(module.clone());
    global.source = module.id().map(Into::into);
    let context = NativeCallContext::from((engine, name, None, &global, Position::NONE));
    context.call_fn_raw(name, false, false, &mut arguments.iter_mut().collect::<Vec<_>>())
}
