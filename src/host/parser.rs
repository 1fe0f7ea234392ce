//! Turning the text of a script into its syntax tree.

use rhai::{AST, Engine, Map, Scope};

use super::library::Script;
use crate::quirks::{ScriptResult, constants, paths};

/// How deeply one expression may nest.
const MAX_EXPRESSION_DEPTH: usize = 256;

/// An engine that parses as the full one does, but knows no function and checks no name.
pub fn new() -> Engine {
    let mut engine = Engine::new_raw();
    engine
        .set_max_expr_depths(MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_DEPTH)
        // Threads that contend for the interner sleep, and it does not pay off on one thread either.
        .set_max_strings_interned(0);
    paths::install(&mut engine);
    engine
}

/// Compiles `script`, in which the variables of `scope` count as defined.
pub fn compile(engine: &Engine, scope: &Scope, script: &Script) -> ScriptResult<AST> {
    Ok(labelled(paths::compile(engine, scope, &script.text, &script.label)?, script))
}

/// Compiles `script` with other `values` for some of its constants.
pub fn compile_with(script: &Script, values: &Map) -> ScriptResult<AST> {
    Ok(labelled(constants::compile_with(new(), &script.text, &script.label, values)?, script))
}

fn labelled(mut ast: AST, script: &Script) -> AST {
    ast.set_source(script.label.as_str());
    ast
}
