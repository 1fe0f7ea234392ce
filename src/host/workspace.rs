//! Code that arrives a piece at a time, as at a prompt.

use rhai::{AST, Dynamic, Expr, Scope, Stmt};

use super::library::Script;
use super::parser;
use super::runner::Host;
use crate::io::diagnostic::Diagnostic;
use crate::primitives::terminal::printable;
use crate::quirks::{ScriptResult, paths};

/// An `import` statement that has run.
#[derive(Clone, Debug)]
pub(crate) struct Import {
    /// The module's name in the library.
    pub path: String,
    /// What the code calls it; empty if it has no `as`.
    pub alias: String,
}

/// Variables, functions and imports that last from one piece of code to the next, even past errors.
///
/// The pieces count as the lines of one growing file, so that an error can show a function that
/// was defined long before.
pub struct Workspace<'a> {
    pub(crate) host: &'a Host,
    /// The variables.
    pub scope: Scope<'static>,
    file: Script,
    /// The functions so far, and the imports as statements that run before each piece.
    pub(crate) carried: AST,
    pub(crate) imports: Vec<Import>,
}

impl<'a> Workspace<'a> {
    /// An empty workspace, whose code messages call `label`.
    pub fn new(host: &'a Host, label: &str) -> Self {
        let file = Script::new(label, "");
        Self { host, scope: Scope::new(), file, carried: AST::empty(), imports: Vec::new() }
    }

    /// How many lines have been entered.
    pub(crate) fn line_count(&self) -> usize {
        self.file.text.matches('\n').count()
    }

    /// Runs `code`, keeps what it defines, and returns its value.
    pub fn enter(&mut self, code: &str) -> Result<Dynamic, Diagnostic> {
        // The parser must see the imports. They stand in for the first of the earlier lines.
        let named = self.imports.iter().filter(|import| !import.alias.is_empty());
        let imports: String = named.map(Import::statement).collect();
        let text = format!("{imports}{}{code}", "\n".repeat(self.line_count()));
        self.file.text.to_mut().extend([code, "\n"]);
        self.host.loader.remember(&self.file);

        let (host, label) = (self.host, self.file.label.clone());
        host.guarded(&label, || {
            let ast = parser::compile(&host.engine, &self.scope, &Script::new(&label, text))?;
            let result = self.run(&ast);
            self.carried.combine(ast.clone_functions_only());
            for import in ast.statements().iter().filter_map(Import::of) {
                // One that fails is the cause of `result`, or was never reached.
                let _ = self.keep(import);
            }
            result
        })
    }

    /// Makes the methods that the module `path` defines for a type available.
    pub(crate) fn use_methods(&mut self, path: &str) -> Result<(), Diagnostic> {
        let import = Import { path: path.into(), alias: String::new() };
        self.host.guarded(path, || self.keep(import))
    }

    /// The value of an expression, if it has one, without a trace in the workspace's file.
    pub(crate) fn peek(&mut self, expression: &str) -> Option<Dynamic> {
        let host = self.host;
        let ast = host.engine.compile_expression_with_scope(&self.scope, expression).ok()?;
        host.guarded("", || self.run(&ast)).ok()
    }

    fn run(&mut self, ast: &AST) -> ScriptResult<Dynamic> {
        let mut whole = self.carried.merge(ast);
        whole.set_source(self.file.label.as_str());
        self.host.engine.eval_ast_with_scope(&mut self.scope, &whole)
    }

    fn keep(&mut self, import: Import) -> ScriptResult<()> {
        if !self.imports.iter().any(|old| old.path == import.path && old.alias == import.alias) {
            let script = Script::new(&self.file.label, import.statement());
            let statement = parser::compile(&self.host.engine, &Scope::new(), &script)?;
            self.host.engine.run_ast(&statement)?;
            self.carried.combine(statement);
            self.imports.retain(|old| old.alias.is_empty() || old.alias != import.alias);
            self.imports.push(import);
        }
        Ok(())
    }
}

impl Import {
    fn of(statement: &Stmt) -> Option<Self> {
        let Stmt::Import(parts, _) = statement else { return None };
        let (Expr::StringConstant(path, _), alias) = &**parts else { return None };
        Some(Self { path: path.to_string(), alias: paths::without_suffix(&alias.name).into() })
    }

    fn statement(&self) -> String {
        let path = quoted(&self.path);
        match &*self.alias {
            "" => format!("import {path};"),
            alias => format!("import {path} as {alias};"),
        }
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
