//! Matching a pattern at one place.

use super::Error;
use super::pattern::{Element, Pattern};
use crate::primitives::lexer::{Kind, Syntax};
use crate::primitives::source::{ASSIGNMENT, Binding, POSTFIX, Source, Tokens};

/// Steps that matching may take for each token of a file. Real patterns need a handful, but one
/// with several `...` holes can need a power of the argument count.
const STEPS_PER_TOKEN: usize = 200;
const STEPS_PER_ELEMENT: usize = 16;
const MIN_STEPS: usize = 10_000_000;
/// More tokens than this are looked up in the index of identifiers.
const LONG_STRETCH: usize = 4096;

/// Where a pattern matched.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub struct Match {
    /// The whole match.
    pub tokens: Tokens,
    /// The pattern's first literal.
    pub anchor: usize,
    /// What each hole matched.
    pub captures: Vec<Tokens>,
}

/// Matches patterns in one source, within one budget of steps.
pub(super) struct Matcher<'a> {
    source: &'a Source,
    steps_left: usize,
    captures: Vec<Option<Tokens>>,
    /// The [`Pattern::floors`] of the pattern in hand.
    floors: &'a [Binding],
}

impl<'a> Matcher<'a> {
    pub fn new(source: &'a Source) -> Self {
        let steps_left = MIN_STEPS + STEPS_PER_TOKEN * source.tokens().len();
        Self { source, steps_left, captures: Vec::new(), floors: &[] }
    }

    /// The match of `pattern` whose first literal is the token at `anchor`.
    pub fn at(&mut self, pattern: &'a Pattern, anchor: usize) -> Result<Option<Match>, Error> {
        // The budget is against ambiguity, so each pattern brings enough for one plain attempt.
        self.steps_left += STEPS_PER_ELEMENT * pattern.elements.len();
        self.floors = &pattern.floors;
        self.captures.clear();
        self.captures.resize(pattern.names().len(), None);
        let end = self.rest(&pattern.elements, anchor);
        let start = match pattern.leading.filter(|_| end.is_some()) {
            None => Some(anchor),
            Some(hole) => self.leading_operand(pattern, hole, anchor),
        };
        if self.steps_left == 0 {
            return Err(Error::TooAmbiguous(self.source.offsets(anchor..anchor + 1)));
        }
        let captures = self.captures.iter().flatten().cloned();
        let tokens = start.zip(end).map(|(start, end)| start..end);
        let tokens = tokens.filter(|tokens| !self.steals_operand(pattern, tokens));
        Ok(tokens.map(|tokens| Match { tokens, anchor, captures: captures.collect() }))
    }

    /// Whether the match has taken the operand of a neighbouring operator, as `$a + $b` would in
    /// `1 + 2 * 3`.
    fn steals_operand(&self, pattern: &Pattern, tokens: &Tokens) -> bool {
        pattern.binding.is_some_and(|own| {
            self.source.loses_first_operand(tokens, own)
                || self.source.loses_last_operand(tokens, own)
                || pattern.compares && self.source.cuts_template(tokens)
        })
    }

    fn leading_operand(&mut self, pattern: &Pattern, hole: usize, anchor: usize) -> Option<usize> {
        let mut start = self.source.operand_start(anchor)?;
        // In `-a * b`, the sign is part of the operand. In `-a.b()` it is not.
        while pattern.binding.is_some()
            && self.floors[hole] < POSTFIX
            && let Some(earlier) = self.source.prefix_start(start)
        {
            start = earlier;
        }
        self.steps_left = self.steps_left.saturating_sub(anchor - start);
        self.with_capture(hole, start..anchor, &[]).map(|_| start)
    }

    /// The end of a match of `elements` from `at`.
    fn rest(&mut self, mut elements: &[Element], mut at: usize) -> Option<usize> {
        loop {
            self.steps_left = self.steps_left.checked_sub(1)?;
            match elements {
                [] => return Some(at),
                [Element::Literal(literal), after @ ..] if self.source.is_spelt(at, literal) => {
                    (elements, at) = (after, at + 1);
                }
                // `f($a, $rest...)` matches `f(x)` too, and so does `f($rest..., $a)`.
                [Element::Literal(comma), Element::Many(hole), after @ ..] if **comma == *b"," => {
                    return self.with_capture(*hole, at..at, after);
                }
                [Element::Literal(_), ..] => return None,
                [Element::One(hole), after @ ..] if self.source.syntax() == Syntax::Cmake => {
                    return self.with_capture(*hole, at..self.source.item_end(at)?, after);
                }
                [Element::One(hole)] => {
                    return self.with_capture(*hole, at..self.source.operand_end(at)?, &[]);
                }
                [Element::One(hole), after @ ..] => return self.one(*hole, at, after),
                [Element::Many(hole), after @ ..] => return self.many(*hole, at, after),
            }
        }
    }

    fn one(&mut self, hole: usize, start: usize, after: &[Element]) -> Option<usize> {
        // The second half of `>>` starts nothing.
        if self.source.is_punct(start, b'>') {
            return None;
        }
        let (floor, mut end) = (self.floors[hole], start);
        while !self.source.is_punct(end, b',')
            && !self.source.is_punct(end, b';')
            && self.steps_left > 0
        {
            if floor > ASSIGNMENT && end > start && self.splits(start..end, floor) {
                return None;
            }
            end = self.source.term_end(end, usize::MAX)?;
            if let Some(matched) = self.with_capture(hole, start..end, after) {
                return Some(matched);
            }
        }
        None
    }

    /// Whether going on past `taken` would give a hole an operator that is looser than `floor`.
    fn splits(&self, taken: Tokens, floor: Binding) -> bool {
        self.source.binary_binding(taken.end).is_some_and(|binding| binding < floor)
            || floor == POSTFIX && self.source.prefix_start(taken.end) == Some(taken.start)
    }

    fn many(&mut self, hole: usize, start: usize, after: &[Element]) -> Option<usize> {
        let next = match after.first() {
            Some(Element::Literal(next)) => &**next,
            _ => &[],
        };
        let mut end = start;
        loop {
            let is_statement_end = self.source.is_punct(end, b';') && !matches!(next, b")" | b"}");
            // Before a `>`, what looks like template arguments may be a comparison and that `>`.
            let step = if next == b">" {
                self.source.unit_end(end)
            } else {
                self.source.term_end(end, usize::MAX)
            };
            let step = step.filter(|_| !is_statement_end && self.steps_left > 0);
            if (!after.is_empty() || step.is_none())
                && let Some(matched) = self.with_capture(hole, start..end, after)
            {
                return Some(matched);
            }
            match step {
                Some(longer) => end = longer,
                None if next == b"," => return self.with_capture(hole, start..start, &after[1..]),
                None => return None,
            }
        }
    }

    /// Matches `after` with `hole` bound to `tokens`. A hole that repeats must match the same tokens.
    fn with_capture(&mut self, hole: usize, tokens: Tokens, after: &[Element]) -> Option<usize> {
        let source = self.source;
        let end = tokens.end;
        if let Some(earlier) = self.captures[hole].clone() {
            let spelling = |at| source.spelling(at);
            let is_same =
                earlier.len() == tokens.len() && earlier.map(spelling).eq(tokens.map(spelling));
            return if is_same { self.rest(after, end) } else { None };
        }
        self.captures[hole] = Some(tokens);
        let matched = self.rest(after, end);
        if matched.is_none() {
            self.captures[hole] = None;
        }
        matched
    }
}

impl Pattern {
    /// Every match whose first literal is among `tokens`, in order.
    pub fn find_all(&self, source: &Source, tokens: Tokens) -> Result<Vec<Match>, Error> {
        let mut matcher = Matcher::new(source);
        let is_anchor = |&at: &usize| {
            source.kind(at) != Some(Kind::HeaderName) && source.is_spelt(at, self.anchor())
        };
        let first = tokens.clone().find(is_anchor);
        // Rules follow each variable through its scope, so a long one is not read again for each.
        let is_long = source.syntax() == Syntax::C
            && tokens.len() > LONG_STRETCH.max(source.tokens().len() / 16);
        let anchors: Vec<_> = match first {
            Some(at) if is_long && source.kind(at) == Some(Kind::Identifier) => {
                source.uses_of(self.anchor()).filter(|at| tokens.contains(at)).collect()
            }
            Some(at) => (at..tokens.end).filter(is_anchor).collect(),
            None => Vec::new(),
        };
        anchors.into_iter().filter_map(|at| matcher.at(self, at).transpose()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_stretch_has_the_matches_that_start_in_it() {
        let source = Source::new("f(1); g f(2); f ".repeat(LONG_STRETCH).into()).unwrap();
        let pattern = Pattern::with_syntax("f($a)", Syntax::C).unwrap();
        let starts = |tokens| -> Vec<_> {
            pattern.find_all(&source, tokens).unwrap().iter().map(|it| it.anchor).collect()
        };
        // Each round has 12 tokens, with calls at 0 and 6.
        assert_eq!(starts(1..13), [6, 12]);
        assert_eq!(starts(1..12_000), Vec::from_iter((6..12_000).step_by(6)));
    }
}
