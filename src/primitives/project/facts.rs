//! What the index keeps of one file.

use std::sync::Arc;

use super::definitions::{self, Definition};
use super::{FileId, Settings};
use crate::primitives::lexer::Kind;
use crate::primitives::source::{Liveness, Source, Tokens};

/// A live `#include`.
#[derive(Debug)]
pub struct Include {
    /// The path as it is written.
    pub name: Box<[u8]>,
    /// Whether that is in quotes.
    pub is_quoted: bool,
    /// Whether an `#if` may leave it out.
    pub is_conditional: bool,
    /// Whether it names a header that comes with the system.
    pub is_system: bool,
    /// Its line.
    pub line: usize,
    /// The file that it means, if that was found.
    pub file: Option<FileId>,
}

/// All that is known of a file once its tokens are gone.
#[derive(Debug, Default)]
pub struct Facts {
    /// Its includes, in order.
    pub includes: Vec<Include>,
    /// What it defines for other files, in order.
    pub definitions: Vec<Arc<Definition>>,
    /// The watched words that it uses, sorted.
    pub words: Vec<Arc<[u8]>>,
    /// The names in its conditions, sorted.
    pub tested: Vec<Arc<[u8]>>,
}

impl Facts {
    pub(super) fn of(source: &Source, settings: &Settings) -> Self {
        let liveness = source.liveness(&settings.assumptions);
        let definitions = definitions::scan(source, &liveness, false);
        let definitions = definitions.into_iter().map(Arc::new).collect();
        let mut facts = Self { definitions, ..Self::default() };
        // An old version's fallback may yet be the only branch that is of use.
        let liveness = source.liveness(&settings.for_any_version);
        for directive in source.directives() {
            let state =
                source.branch_at(directive.start).map_or(Liveness::Certain, |at| liveness[at]);
            facts.directive(source, directive.clone(), state);
        }
        facts.find_words(source, settings, &liveness);
        for names in [&mut facts.words, &mut facts.tested] {
            names.sort_unstable();
            names.dedup();
            names.shrink_to_fit();
        }
        facts
    }

    fn directive(&mut self, source: &Source, directive: Tokens, state: Liveness) {
        let operand = directive.start + 2;
        match &*source.spelling(directive.start + 1) {
            b"if" | b"ifdef" | b"ifndef" | b"elif" | b"elifdef" | b"elifndef" => {
                let is_name = |&at: &usize| source.kind(at) == Some(Kind::Identifier);
                let names = (operand..directive.end).filter(is_name).map(|at| source.spelling(at));
                self.tested.extend(names.filter(|name| **name != *b"defined").map(Arc::from));
            }
            _ if state > Liveness::Dead && source.kind(operand) == Some(Kind::HeaderName) => {
                let token = source.tokens()[operand];
                let written = token.text(source.text());
                self.includes.push(Include {
                    name: written[1..written.len() - 1].into(),
                    is_quoted: token.first == b'"',
                    is_conditional: state != Liveness::Certain,
                    is_system: false,
                    line: source.lines().line(token.start as usize),
                    file: None,
                });
            }
            _ => {}
        }
    }

    fn find_words(&mut self, source: &Source, settings: &Settings, liveness: &[Liveness]) {
        let mut found = foldhash::HashSet::default();
        for (at, token) in source.tokens().iter().enumerate() {
            if settings.may_watch(token)
                && let Some(word) = settings.words.get(&*token.spelling(source.text()))
                && !found.contains(word)
                && source.branch_at(at).is_none_or(|branch| liveness[branch] != Liveness::Dead)
            {
                found.insert(word);
            }
        }
        self.words = found.into_iter().cloned().collect();
    }
}
