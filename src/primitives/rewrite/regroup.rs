//! Brackets that keep a moved or a replaced expression or statement whole.
//!
//! They are decided on the finished text, since other edits change both what an expression holds
//! and what stands beside it.

use std::cmp::Reverse;
use std::ops::Range;

use bytes::Bytes;
use foldhash::{HashMap, HashSet};

use super::Rendered;
use crate::primitives::lexer::is_word_byte;
use crate::primitives::source::{Grip, Source, Tokens};

/// Tokens of the original, and what became of them.
#[derive(Debug)]
pub(super) struct Unit {
    pub original: Tokens,
    /// Offsets in the new text.
    pub result: Range<usize>,
    /// The index of the unit around this one, which is lower than its own.
    pub parent: Option<usize>,
    /// Whether the tokens were quoted, rather than replaced.
    pub is_quoted: bool,
}

impl Unit {
    /// Most results are a name or a call, and are not worth lexing the new text for.
    pub fn may_tear(&self, source: &Source, text: &[u8]) -> bool {
        let is_in_macro = source.tokens()[self.original.start].in_directive;
        is_in_macro && self.is_quoted || !text[self.result.clone()].iter().all(|&b| is_word_byte(b))
    }

    /// The grip of the original, if it was an expression that its neighbours left whole.
    fn old_grip(&self, source: &Source) -> Option<Grip> {
        let tokens = with_owner(source, self.original.clone());
        let grip = grip_of(source, &tokens, |_| None)?;
        let is_list = grip == Grip::Comma && !source.is_comma_expression(&tokens);
        let was_torn = source.tears_start(&tokens, grip) || source.tears_end(&tokens, grip);
        (!is_list && !was_torn).then_some(grip)
    }
}

/// An expression in the new text.
#[derive(Clone)]
struct Expression {
    tokens: Tokens,
    old_grip: Grip,
}

/// Brackets each unit that was one expression in `source`, and would not be one in `done`.
pub(super) fn regroup(source: &Source, units: &[Unit], done: &mut Rendered) {
    let may_tear: Vec<_> = units.iter().map(|unit| unit.may_tear(source, &done.text)).collect();
    if !may_tear.contains(&true) {
        return;
    }
    let Ok(new) = Source::new(Bytes::copy_from_slice(&done.text)) else { return };
    let expressions: Vec<_> = (units.iter().zip(&may_tear))
        .map(|(unit, may_tear)| may_tear.then(|| expression(source, &new, unit))?)
        .collect();
    let mut groups: HashMap<usize, usize> = HashMap::default();
    let mut pairs = Vec::new();
    // Inner units come first, since their brackets may spare those of the unit around them.
    for (unit, found) in units.iter().zip(&expressions).rev() {
        let Some(Expression { tokens, old_grip }) = found else { continue };
        let group_end = |at| groups.get(&at).copied().filter(|&end| end <= tokens.end);
        let Some(grip) = grip_of(&new, tokens, group_end) else { continue };
        // At an end that it shares with the expression around it, that one answers for it.
        let outer = unit.parent.and_then(|parent| expressions[parent].as_ref());
        let shares_start = outer.is_some_and(|outer| outer.tokens.start == tokens.start);
        let shares_end = outer.is_some_and(|outer| outer.tokens.end == tokens.end);
        let is_exposed = if grip == Grip::Comma {
            *old_grip == Grip::Comma && is_argument(&new, tokens)
        } else {
            grip < *old_grip && new.is_macro_body(tokens) && !new.is_macro_operand(tokens)
                || grip < Grip::Prefix && new.ends_template_early(tokens)
        };
        if !shares_start && new.tears_start(tokens, grip)
            || !shares_end && new.tears_end(tokens, grip)
            || !(shares_start && shares_end) && is_exposed
        {
            groups.insert(tokens.start, tokens.end);
            pairs.push((new.offsets(tokens.clone()), *b"()"));
        }
    }
    let mut braced = HashSet::default();
    for (unit, _) in
        units.iter().zip(may_tear).filter(|(unit, may_tear)| *may_tear && !unit.is_quoted)
    {
        let tokens = new.tokens_in(unit.result.clone());
        if !tokens.is_empty()
            && let Some(body) = new.loose_body(&tokens)
            && source.loose_body(&unit.original).is_none()
            && braced.insert(body.start)
        {
            pairs.push((new.offsets(body), *b"{}"));
        }
    }
    insert_brackets(pairs, done);
}

/// What a unit became, if that is an expression now and was one before.
fn expression(source: &Source, new: &Source, unit: &Unit) -> Option<Expression> {
    let tokens = new.tokens_in(unit.result.clone());
    let offsets = new.offsets(tokens.clone());
    let before = new.spelling(tokens.start.wrapping_sub(1));
    // A hole may be part of a word or of a string, or be pasted or made a string by a macro.
    let is_part = tokens.is_empty()
        || offsets.start < unit.result.start
        || offsets.end > unit.result.end
        || matches!(&*before, b"#" | b"##")
        || new.is_spelt(tokens.end, b"##")
        || unit.is_quoted && is_member(new, &tokens);
    if is_part {
        return None;
    }
    let tokens = with_owner(new, tokens);
    new.grip(tokens.clone(), |_| None)?;
    Some(Expression { tokens, old_grip: unit.old_grip(source)? })
}

/// As [`Source::grip`]. A macro's parameter may stand for any expression.
fn grip_of(
    source: &Source,
    tokens: &Tokens,
    group_end: impl Fn(usize) -> Option<usize>,
) -> Option<Grip> {
    if group_end(tokens.start).is_none() && source.is_macro_operand(tokens) {
        return Some(Grip::Conditional);
    }
    source.grip(tokens.clone(), group_end)
}

fn is_member(source: &Source, tokens: &Tokens) -> bool {
    matches!(&*source.spelling(tokens.start.wrapping_sub(1)), b"." | b"->" | b"::")
}

/// A member with what it belongs to, since no bracket can open after the dot of `v.size()`.
fn with_owner(source: &Source, tokens: Tokens) -> Tokens {
    let owner = is_member(source, &tokens).then(|| source.operand_start(tokens.start + 1));
    owner.flatten().unwrap_or(tokens.start)..tokens.end
}

fn is_argument(source: &Source, tokens: &Tokens) -> bool {
    let before = tokens.start.wrapping_sub(1);
    source.is_punct(before, b',')
        || source.is_punct(before, b'(') && !source.is_comma_expression(tokens)
}

/// Puts brackets around each of `pairs`, and moves the results of the edits along.
fn insert_brackets(pairs: Vec<(Range<usize>, [u8; 2])>, done: &mut Rendered) {
    let mut opens: Vec<_> = pairs.iter().map(|(pair, _)| (pair.start, Reverse(pair.end))).collect();
    let mut closes: Vec<_> =
        pairs.iter().map(|(pair, _)| (pair.end, Reverse(pair.start))).collect();
    opens.sort_unstable();
    closes.sort_unstable();
    for (_, result) in &mut done.edits {
        let Range { start, end } = *result;
        let new_start = start
            + opens.partition_point(|&open| open < (start, Reverse(end)))
            + closes.partition_point(|close| close.0 <= start);
        let new_end = end
            + opens.partition_point(|open| open.0 < end)
            + closes.partition_point(|&close| close <= (end, Reverse(start)));
        *result = new_start..new_end.max(new_start);
    }
    let mut brackets: Vec<_> = pairs
        .iter()
        .flat_map(|(pair, [open, close])| [(pair.start, *open), (pair.end, *close)])
        .collect();
    brackets
        .sort_unstable_by_key(|&(at, bracket)| (at, b")}{(".iter().position(|&it| it == bracket)));
    let (mut text, mut copied) = (Vec::with_capacity(done.text.len() + brackets.len()), 0);
    for (at, bracket) in brackets {
        text.extend_from_slice(&done.text[copied..at]);
        text.push(bracket);
        copied = at;
    }
    text.extend_from_slice(&done.text[copied..]);
    done.text = text;
}
