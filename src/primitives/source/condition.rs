//! Which branches can be active when only some macros are known.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;

use super::{Kind, Source, Tokens};
use crate::primitives::lexer::IntegerLiteral;

/// Parentheses in a condition that nest deeper than this are taken as unknown.
const MAX_DEPTH: usize = 64;

/// Macros that are taken to be set or not set. Of any other macro nothing is known.
#[derive(Clone, Debug, Default)]
pub struct Assumptions {
    names: HashMap<Vec<u8>, bool>,
    words: Vec<(Vec<u8>, bool)>,
    least: HashMap<Vec<u8>, u64>,
}

/// Whether a branch is compiled, given the branches around it too.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Liveness {
    /// Never.
    Dead,
    /// It depends on macros that are not known.
    Possible,
    /// Always.
    Certain,
}

/// The latest answers of [`Source::liveness`].
pub(super) type Livenesses = Mutex<Vec<(Arc<Assumptions>, Arc<[Liveness]>)>>;

impl Assumptions {
    /// Assumes that a macro is set or not. `*WORD*` stands for every macro that has `WORD` among
    /// the parts between its underscores. A whole name comes first, and then the earliest word.
    pub fn assume(&mut self, name: &str, is_set: bool) {
        match name.strip_prefix('*').and_then(|name| name.strip_suffix('*')) {
            Some(word) => self.words.push((word.into(), is_set)),
            None => drop(self.names.insert(name.into(), is_set)),
        }
    }

    /// Assumes that a macro is at least `number`, wherever a condition compares it with a literal.
    pub fn assume_least(&mut self, name: &str, number: u64) {
        self.least.insert(name.into(), number);
    }

    /// The same, without what [`Self::assume_least`] has added.
    pub fn without_least(&self) -> Self {
        Self { least: HashMap::default(), ..self.clone() }
    }

    fn compare(&self, name: &[u8], operator: &[u8], literal: &[u8]) -> Option<bool> {
        let (least, limit) = (*self.least.get(name)?, IntegerLiteral::parse(literal)?.value);
        match operator {
            b">=" | b"<" if least >= limit => Some(operator == b">="),
            b">" | b"!=" if least > limit => Some(true),
            b"<=" | b"==" if least > limit => Some(false),
            _ => None,
        }
    }

    fn get(&self, name: &[u8]) -> Option<bool> {
        let has = |word: &[u8]| name.split(|&byte| byte == b'_').any(|part| part == word);
        let by_word = || self.words.iter().find(|(word, _)| has(word)).map(|&(_, is_set)| is_set);
        self.names.get(name).copied().or_else(by_word)
    }
}

impl Source {
    /// The first branch of each conditional that tests one of the `macros`, in any of its branches.
    pub fn conditionals_on(&self, macros: &Assumptions) -> Vec<usize> {
        let is_known = |at| {
            self.kind(at) == Some(Kind::Identifier) && macros.get(&self.spelling(at)).is_some()
        };
        let testing =
            self.branches().iter().filter(|branch| branch.directive.clone().skip(2).any(is_known));
        let mut firsts: Vec<_> = testing.map(|branch| branch.first).collect();
        firsts.sort_unstable();
        firsts.dedup();
        firsts
    }

    /// The branches that cannot be active, among those of the conditional that starts with `first`.
    pub fn excluded(&self, first: usize, assumptions: &Assumptions) -> Vec<usize> {
        let mut taken = false;
        let is_excluded = |&branch: &usize| {
            let holds = self.condition(self.branches()[branch].directive.clone(), assumptions);
            let excluded = taken || holds == Some(false);
            taken |= holds == Some(true);
            excluded
        };
        self.alternatives(first).filter(is_excluded).collect()
    }

    /// How live each branch is. The include guard is certain.
    pub fn liveness(&self, assumptions: &Arc<Assumptions>) -> Arc<[Liveness]> {
        const REMEMBERED: usize = 4;
        let mut known = self.livenesses.lock();
        if let Some((_, all)) = known.iter().find(|(key, _)| Arc::ptr_eq(key, assumptions)) {
            return all.clone();
        }
        let mut all = Vec::with_capacity(self.branches().len());
        // For each conditional, whether the preprocessor gets as far as its next branch.
        let mut arrives = vec![Liveness::Certain; self.branches().len()];
        for (index, branch) in self.branches().iter().enumerate() {
            let (holds, fails) = match self.condition(branch.directive.clone(), assumptions) {
                _ if self.guard() == Some(index) => (Liveness::Certain, Liveness::Dead),
                Some(true) => (Liveness::Certain, Liveness::Dead),
                Some(false) => (Liveness::Dead, Liveness::Certain),
                None => (Liveness::Possible, Liveness::Possible),
            };
            let outer = branch.parent.map_or(Liveness::Certain, |parent| all[parent]);
            all.push(outer.min(arrives[branch.first]).min(holds));
            arrives[branch.first] = arrives[branch.first].min(fails);
        }
        known.truncate(REMEMBERED);
        known.insert(0, (assumptions.clone(), all.into()));
        known[0].1.clone()
    }

    fn condition(&self, directive: Tokens, assumptions: &Assumptions) -> Option<bool> {
        let test = (directive.start + 2).min(directive.end - 1)..directive.end - 1;
        let value = Evaluator { source: self, assumptions }.value(test, 0);
        match &*self.spelling(directive.start + 1) {
            b"else" => Some(true),
            b"ifndef" | b"elifndef" => value.map(|holds| !holds),
            _ => value,
        }
    }
}

/// Three-valued logic, in which `None` is unknown.
struct Evaluator<'a> {
    source: &'a Source,
    assumptions: &'a Assumptions,
}

impl Evaluator<'_> {
    fn value(&self, tokens: Tokens, depth: usize) -> Option<bool> {
        if depth > MAX_DEPTH || self.split(tokens.clone(), b"?").len() > 1 {
            return None;
        }
        for (operator, decisive) in [(b"||", true), (b"&&", false)] {
            let operands = self.split(tokens.clone(), operator);
            if operands.len() > 1 {
                let values: Vec<_> =
                    operands.into_iter().map(|t| self.value(t, depth + 1)).collect();
                let all_known = values.iter().all(Option::is_some).then_some(!decisive);
                return values.contains(&Some(decisive)).then_some(decisive).or(all_known);
            }
        }
        self.operand(tokens, depth)
    }

    fn operand(&self, tokens: Tokens, depth: usize) -> Option<bool> {
        let Tokens { start, end } = tokens;
        match &*self.source.spelling(start) {
            _ if start >= end || depth > MAX_DEPTH => None,
            b"!" => self.operand(start + 1..end, depth + 1).map(|holds| !holds),
            b"defined" => self.operand(start + 1..end, depth + 1),
            b"(" if self.closing(start, end) == Some(end - 1) => {
                self.value(start + 1..end - 1, depth + 1)
            }
            name if start + 3 == end => {
                let spelling = |at| self.source.spelling(start + at);
                self.assumptions.compare(name, &spelling(1), &spelling(2))
            }
            _ if start + 1 < end => None,
            b"0" => Some(false),
            b"1" => Some(true),
            name => self.assumptions.get(name),
        }
    }

    /// The tokens outside parentheses, and the outermost closing ones. Conditions are short, so
    /// counting is cheaper than pairing the brackets of the whole file.
    fn top_level(&self, tokens: Tokens) -> impl Iterator<Item = usize> {
        let mut depth = 0;
        tokens.filter(move |&at| {
            depth += i32::from(self.source.is_punct(at, b'('))
                - i32::from(self.source.is_punct(at, b')'));
            depth == 0
        })
    }

    fn closing(&self, open: usize, end: usize) -> Option<usize> {
        self.top_level(open..end).next()
    }

    fn split(&self, tokens: Tokens, operator: &[u8]) -> Vec<Tokens> {
        let cuts =
            self.top_level(tokens.clone()).filter(|&at| *self.source.spelling(at) == *operator);
        let mut start = tokens.start;
        cuts.chain([tokens.end]).map(|cut| std::mem::replace(&mut start, cut + 1)..cut).collect()
    }
}
