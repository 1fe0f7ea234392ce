//! The parts of an override that look as if they should change something, and do not.

use rhai::{AST, FnAccess};

use super::library::Script;
use crate::io::diagnostic::{Diagnostic, Place};
use crate::primitives::lexer::LineIndex;
use crate::primitives::suggest;
use crate::quirks::constants;

/// The names that a module defines at its top level.
#[derive(Clone, Default)]
pub struct Names {
    /// Each constant, and whether it is exported.
    constants: Vec<(String, bool)>,
    /// Each function, its number of parameters, and whether it is public.
    functions: Vec<(String, usize, bool)>,
}

impl Names {
    pub fn of(ast: &AST) -> Self {
        let constants =
            constants::declared(ast).map(|(name, is_exported)| (name.into(), is_exported));
        let functions = ast.iter_functions().filter(|function| !function.name.contains('$'));
        let functions =
            functions.map(|it| (it.name.into(), it.params.len(), it.access == FnAccess::Public));
        Self { constants: constants.collect(), functions: functions.collect() }
    }

    pub fn extend(&mut self, other: Self) {
        self.constants.extend(other.constants);
        self.functions.extend(other.functions);
    }

    /// A warning for each slip in `script`, which has these names, over a module that has `base`.
    /// What the override uses itself is no slip, and neither is a function with a new name.
    pub fn slips(&self, script: &Script, base: &Self) -> Vec<Diagnostic> {
        let uses = |text: String, times| script.text.matches(&text).count() > times;
        let constants = self.constants.iter().filter(|(it, _)| !uses(format!("global::{it}"), 0));
        let constants = constants.filter_map(|(name, is_exported)| {
            Some(slip(script, "const", name, base.advice_on_constant(name, *is_exported)?))
        });
        let public = self.functions.iter().filter(|(.., is_public)| *is_public);
        let functions = public.filter(|(name, ..)| !uses(format!("{name}("), 1));
        let functions = functions.filter_map(|(name, count, _)| {
            Some(slip(script, "fn", name, base.advice_on_function(name, *count)?))
        });
        constants.chain(functions).collect()
    }

    fn advice_on_constant(&self, name: &str, is_exported: bool) -> Option<String> {
        let known: Vec<_> = self.constants.iter().map(|(name, _)| name.as_str()).collect();
        Some(match (known.contains(&name), is_exported) {
            (true, true) | (false, false) => return None,
            (true, false) => format!("write `export const {name}`"),
            _ if let Some(near) = suggest::nearest(name, known.iter().copied()) => {
                format!("did you mean `{near}`?")
            }
            _ if known.is_empty() => "that module has no constants".into(),
            _ => format!("that module's constants are {}", known.join(", ")),
        })
    }

    fn advice_on_function(&self, name: &str, count: usize) -> Option<String> {
        if self.functions.contains(&(name.into(), count, true)) {
            return None;
        }
        let distance = |other: &str| strsim::osa_distance(name, other);
        let (near, own, is_public) =
            self.functions.iter().min_by_key(|(it, own, _)| (distance(it), *own != count))?;
        match distance(near) {
            0 if !is_public => Some("it is private there; to change it, eject the module".into()),
            0 => Some(format!("its number of parameters is {own} there, and {count} here")),
            edits => (edits <= 1 + name.len() / 8).then(|| format!("did you mean `{near}`?")),
        }
    }
}

fn slip(script: &Script, keyword: &str, name: &str, help: String) -> Diagnostic {
    let text = script.text.as_bytes();
    let start = script.text.find(&format!("{keyword} {name}")).map(|at| at + keyword.len() + 1);
    let place = start.map_or_else(
        || Place::file(&script.label),
        |start| Place::text(&script.label, text, &LineIndex::new(text), start..start + name.len()),
    );
    let message = format!("`{name}` replaces nothing in the module that this file overrides");
    Diagnostic::warning("override", message).at(place).with_help(help)
}
