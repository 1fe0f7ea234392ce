//! Giving a module's constants other values.
//!
//! Rhai keeps a module's constants where only its running code can reach them, and its optimizer
//! copies a literal constant into the statements that follow. So one more statement hands the
//! constants out, and a module that is to have other values is parsed again without the optimizer.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::{Arc, RwLock};

use rhai::{
    AST, ASTFlags, Dynamic, Engine, Expr, FuncRegistration, ImmutableString, Map, Module,
    NativeCallContext, OptimizationLevel, Scope, Stmt,
};

use super::{ScriptResult, paths};

const HAND_OUT: &str = "hand_out_constants";

/// What the functions of a module see as `global::NAME`.
#[derive(Clone, Default)]
pub struct Constants(Option<Arc<RwLock<BTreeMap<ImmutableString, Dynamic>>>>);

thread_local! {
    static HANDED_OUT: Cell<Constants> = Cell::default();
}

impl Constants {
    /// Takes on the values of `other`.
    pub fn copy_from(&self, other: &Self) {
        if let (Some(own), Some(other)) = (&self.0, &other.0)
            && let (Ok(mut own), Ok(other)) = (own.write(), other.read())
        {
            own.clone_from(&other);
        }
    }
}

/// Adds the property that [`evaluate`] needs.
pub fn register(methods: &mut Module) {
    let hand_out = |context: NativeCallContext, _: bool| {
        HANDED_OUT.set(Constants(context.global_runtime_state().constants.clone()));
    };
    FuncRegistration::new_getter(HAND_OUT).with_volatility(true).set_into_module(methods, hand_out);
}

/// Runs the top level of `ast`, and returns it as a module.
pub fn evaluate(engine: &Engine, mut ast: AST) -> ScriptResult<(Module, Constants)> {
    ast.combine(engine.compile(format!("true.{HAND_OUT}"))?);
    let mut module = Module::eval_ast_as_new(Scope::new(), &ast, engine)?;
    paths::restore_aliases(&mut module);
    Ok((module, HANDED_OUT.take()))
}

/// The name of each constant at the top level of `ast`, and whether it is exported there.
pub fn declared(ast: &AST) -> impl Iterator<Item = (&str, bool)> {
    ast.statements().iter().filter_map(|statement| match statement {
        Stmt::Var(parts, flags, _) if flags.contains(ASTFlags::CONSTANT) => {
            Some((parts.0.as_str(), flags.contains(ASTFlags::EXPORTED)))
        }
        _ => None,
    })
}

/// As [`paths::compile`] with the `parser` given, but each constant in `values` has that value.
pub fn compile_with(
    mut parser: Engine,
    text: &str,
    owner: &str,
    values: &Map,
) -> ScriptResult<AST> {
    parser.set_optimization_level(OptimizationLevel::None);
    let ast = paths::compile(&parser, &Scope::new(), text, owner)?;
    let mut statements = ast.statements().to_vec();
    for statement in &mut statements {
        if let Stmt::Var(parts, flags, position) = statement
            && let Some(value) = values.get(parts.0.as_str())
            && flags.contains(ASTFlags::CONSTANT)
        {
            parts.1 = Expr::DynamicConstant(Box::new(value.clone()), *position);
        }
    }
    let ast = AST::new(statements, ast.shared_lib().clone());
    Ok(parser.optimize_ast(&Scope::new(), ast, OptimizationLevel::Simple))
}
