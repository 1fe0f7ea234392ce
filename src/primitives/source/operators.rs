//! How tightly the operators around an expression, and inside it, bind.

use super::{Kind, Source, Tokens};
use crate::primitives::lexer::precedence;

/// How tightly an operator binds. The binary ones lie between the first two of these.
pub type Binding = u8;
/// An assignment or `?`. These group from the right.
pub const ASSIGNMENT: Binding = 0;
/// A prefix operator or a cast.
pub const PREFIX: Binding = 11;
/// A call, an index or a member.
pub const POSTFIX: Binding = 12;

impl Source {
    /// The binding of the token at `at`, if it is a binary operator, or half of `>>`.
    pub fn binary_binding(&self, at: usize) -> Option<Binding> {
        if self.kind(at) != Some(Kind::Punct) || self.is_template_bracket(at) {
            return None;
        }
        let at = at - usize::from(self.continues_shift(at));
        let binding = match &*self.spelling(at) {
            b">" if self.continues_shift(at + 1) && self.is_punct(at + 1, b'>') => {
                precedence(b">>")
            }
            b">" if self.continues_shift(at + 1) => Some(ASSIGNMENT),
            operator @ (b"?" | [.., b'=']) => precedence(operator).or(Some(ASSIGNMENT)),
            operator => precedence(operator),
        };
        binding.filter(|_| self.follows_operand(at))
    }

    /// Where the prefix operator or the cast starts that ends just before `end`, if one does.
    pub fn prefix_start(&self, end: usize) -> Option<usize> {
        let last = end.checked_sub(1)?;
        let start = match &*self.spelling(last) {
            b")" => self.partner(last).filter(|_| self.follows_operand(end))?,
            _ if self.may_be_prefix(last) => last,
            _ => return None,
        };
        (start >= self.code_start(last) && !self.follows_operand(start)).then_some(start)
    }

    /// Whether `tokens`, whose loosest operator has the binding `own`, lose their first operand to
    /// what stands before them, as `x + b` does in `k * x + b`.
    pub fn loses_first_operand(&self, tokens: &Tokens, own: Binding) -> bool {
        let Some(before) = tokens.start.checked_sub(1) else { return false };
        matches!(&*self.spelling(before), b"." | b"->" | b"::")
            || self.prefix_start(tokens.start).is_some()
            || self.binary_binding(before).is_some_and(|other| other >= own.max(ASSIGNMENT + 1))
    }

    /// As [`Self::loses_first_operand`], for the last one.
    pub fn loses_last_operand(&self, tokens: &Tokens, own: Binding) -> bool {
        let is_postfix = matches!(
            &*self.spelling(tokens.end),
            b"." | b"->" | b"::" | b"(" | b"[" | b"++" | b"--"
        );
        is_postfix && self.follows_operand(tokens.end)
            || self.binary_binding(tokens.end).is_some_and(|other| other > own || own == ASSIGNMENT)
    }

    pub(super) fn may_be_prefix(&self, at: usize) -> bool {
        matches!(&*self.spelling(at), b"-" | b"+" | b"!" | b"~" | b"*" | b"&" | b"++" | b"--")
    }

    pub(super) fn follows_operand(&self, at: usize) -> bool {
        let is_step = at > 0 && matches!(&*self.spelling(at - 1), b"++" | b"--");
        let end = at - usize::from(is_step);
        end > 0 && end > self.code_start(end - 1) && self.piece_start(end).is_some()
    }

    /// Whether the token at `at` is the second of the two that `>>` and `>>=` are lexed as.
    pub(super) fn continues_shift(&self, at: usize) -> bool {
        self.is_joined(at) && self.is_punct(at - 1, b'>') && self.tokens[at].first == b'>'
    }

    pub(super) fn is_template_bracket(&self, at: usize) -> bool {
        let open = if self.is_punct(at, b'>') { self.template_start(at) } else { Some(at) };
        let end = open.and_then(|open| self.template_end(open, usize::MAX));
        end.is_some_and(|end| open == Some(at) || end == at + 1)
    }
}
