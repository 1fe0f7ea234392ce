//! Whether a run of tokens is an expression, and whether its neighbours leave it whole.

use super::expressions::{STATEMENT_WORDS, TYPE_WORDS};
use super::{Kind, Source, Tokens};
use crate::primitives::lexer::precedence;

/// How tightly an expression holds together, which its loosest operator decides.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Grip {
    /// A comma operator, or a list.
    Comma,
    /// `=` and its kin, or `throw`.
    Assignment,
    /// `?:`.
    Conditional,
    /// A binary operator with this [`precedence`].
    Binary(u8),
    /// A prefix operator or a cast.
    Prefix,
    /// A name, a literal, a bracket, a call, an index or a member.
    Postfix,
}

const PREFIX_WORDS: [&[u8]; 5] = [b"sizeof", b"delete", b"co_await", b"not", b"compl"];

/// How far to look for a `?` or a template's bracket, in tokens and bracketed groups.
const REACH: usize = 256;

impl Source {
    /// The grip of `tokens`, or `None` if they are no expression: a type, a declaration, a
    /// statement or a fragment. `group_end` gives the end of what will be bracketed from a token on.
    pub fn grip(&self, tokens: Tokens, group_end: impl Fn(usize) -> Option<usize>) -> Option<Grip> {
        let (mut grip, mut at, mut wants_operand) = (Grip::Postfix, tokens.start, true);
        while at < tokens.end {
            let (own, end);
            if self.kind(at) == Some(Kind::DirectiveStart) && at > tokens.start {
                (own, end) = (Grip::Postfix, self.unit_end(at)?);
            } else if let Some(group_end) = group_end(at).filter(|_| wants_operand) {
                (own, end, wants_operand) = (Grip::Postfix, group_end, false);
            } else if wants_operand {
                (own, end, wants_operand) = self.step_to_operand(at, tokens.end)?;
            } else {
                (own, end, wants_operand) = self.step_after_operand(at, tokens.end)?;
                // `T *p = q` declares, since nothing can be assigned to a product.
                if own == Grip::Assignment && matches!(grip, Grip::Binary(_)) {
                    return None;
                }
            }
            (grip, at) = (grip.min(own), end);
        }
        (at == tokens.end && !wants_operand).then_some(grip)
    }

    /// The grip and the end of what stands where an operand is due, and whether one still is.
    fn step_to_operand(&self, at: usize, limit: usize) -> Option<(Grip, usize, bool)> {
        let word = &*self.spelling(at);
        Some(match (self.kind(at)?, word) {
            (_, b"throw") => (Grip::Assignment, at + 1, true),
            (_, b"sizeof") if self.is_punct(at + 1, b'(') => (Grip::Postfix, at + 1, false),
            // GNU's `a ?: b`.
            (_, b":") if self.is_punct(at.wrapping_sub(1), b'?') => {
                (Grip::Conditional, at + 1, true)
            }
            (_, b"::") => (Grip::Postfix, at + 1, true),
            (_, b"new") => {
                let is_type = |&end: &usize| {
                    end < limit && (self.infix(end).is_none() || self.is_joined(end))
                };
                let ends = std::iter::successors(Some(at + 1), |&end| self.term_end(end, limit));
                (Grip::Prefix, ends.take(REACH).find(|end| !is_type(end))?, false)
            }
            _ if self.may_be_prefix(at) || PREFIX_WORDS.contains(&word) => {
                (Grip::Prefix, at + 1, true)
            }
            (_, b"(") => {
                let end = self.unit_end(at)?;
                let is_cast = end < limit && self.is_cast(at, end);
                (if is_cast { Grip::Prefix } else { Grip::Postfix }, end, is_cast)
            }
            // A lambda's captures.
            (_, b"[") => (Grip::Postfix, self.unit_end(at)?, false),
            _ if STATEMENT_WORDS.contains(&word) => return None,
            _ if TYPE_WORDS.contains(&word) && !matches!(&*self.spelling(at + 1), b"(" | b"{") => {
                return None;
            }
            _ if self.is_value(at) => (Grip::Postfix, at + 1, false),
            _ => return None,
        })
    }

    /// As [`Self::step_to_operand`], after one.
    fn step_after_operand(&self, at: usize, limit: usize) -> Option<(Grip, usize, bool)> {
        if let Some(end) = self.template_end(at, limit) {
            return Some((Grip::Postfix, end, false));
        }
        if let Some(grip) = self.infix(at) {
            // `>>` and `<=>` are two tokens each.
            let has_second = self.is_joined(at + 1) && self.tokens[at + 1].first == b'>';
            return Some((grip, at + 1 + usize::from(has_second), true));
        }
        let is_string = |at| self.kind(at) == Some(Kind::String);
        Some(match &*self.spelling(at) {
            b"(" | b"[" | b"{" | b"++" | b"--" => (Grip::Postfix, self.unit_end(at)?, false),
            b"." | b"->" | b"::" | b"##" => {
                (Grip::Postfix, at + 1 + usize::from(self.is_spelt(at + 1, b"template")), true)
            }
            b":" => (Grip::Conditional, at + 1, true),
            // Strings join, also with a macro between them.
            _ if self.is_value(at) && (is_string(at) || is_string(at - 1)) => {
                (Grip::Postfix, at + 1, false)
            }
            _ => return None,
        })
    }

    fn is_value(&self, at: usize) -> bool {
        matches!(self.kind(at), Some(Kind::Identifier | Kind::Number | Kind::String | Kind::Char))
    }

    /// Whether the parentheses from `open` to `end` cast what follows. `(a) - b` is no cast.
    fn is_cast(&self, open: usize, end: usize) -> bool {
        let last = self.spelling(end - 2);
        let is_type = TYPE_WORDS.contains(&&*last) || *last == *b"*" || last.ends_with(b"_t");
        match &*self.spelling(end) {
            b"(" | b"!" | b"~" => self.kind(open + 1) == Some(Kind::Identifier),
            _ if self.may_be_prefix(end) => is_type,
            _ => self.is_value(end) && self.infix(end).is_none(),
        }
    }

    /// The grip of the token at `at`, taken as an operator between two operands.
    fn infix(&self, at: usize) -> Option<Grip> {
        let at = at - usize::from(self.continues_shift(at));
        let spelling = self.spelling(at);
        let operator: &[u8] = match &*spelling {
            b"," => return Some(Grip::Comma),
            b"?" => return Some(Grip::Conditional),
            b">" if self.continues_shift(at + 1) && self.is_punct(at + 1, b'>') => b">>",
            b">" if self.continues_shift(at + 1) => b">>=",
            b"and" => b"&&",
            b"or" => b"||",
            b"xor" => b"^",
            operator => operator,
        };
        let assigns = self.kind(at) == Some(Kind::Punct) && operator.ends_with(b"=");
        precedence(operator).map(Grip::Binary).or(assigns.then_some(Grip::Assignment))
    }

    /// Whether what stands before `tokens` would take only their first operand.
    pub fn tears_start(&self, tokens: &Tokens, grip: Grip) -> bool {
        let floor = self.code_start(tokens.start);
        let Some(before) = self.previous(tokens.start).filter(|&at| at >= floor) else {
            return false;
        };
        let spelling = &*self.spelling(before);
        let is_prefix = match spelling {
            b")" => self.ends_cast(before),
            b"!" | b"~" | b"++" | b"--" => true,
            b"]" => self.is_spelt(before.wrapping_sub(2), b"delete"),
            _ if self.may_be_prefix(before) => {
                let open = before.checked_sub(1).and_then(|close| self.partner(close));
                !self.follows_operand(before)
                    || open.is_some_and(|open| {
                        self.ends_cast(before - 1) && self.is_cast(open, before)
                    })
            }
            _ => PREFIX_WORDS.contains(&spelling),
        };
        match self.infix(before).filter(|_| !self.is_template_bracket(before)) {
            _ if is_prefix => grip < Grip::Prefix,
            Some(Grip::Assignment) => grip == Grip::Comma,
            Some(other @ Grip::Binary(_)) if grip == other => match spelling {
                b"&&" | b"||" | b"and" | b"or" => false,
                // No string can be shifted, so `"n = " << n` goes on with a stream's chain.
                b"<<" => !self.outline(tokens).any(|at| self.kind(at) == Some(Kind::String)),
                _ => true,
            },
            Some(other @ Grip::Binary(_)) => grip < other,
            _ if spelling == b":" && grip < Grip::Conditional => {
                self.leftwards(before).any(|at| self.is_punct(at, b'?'))
            }
            _ => false,
        }
    }

    /// Whether what stands after `tokens` would take only their last operand.
    pub fn tears_end(&self, tokens: &Tokens, grip: Grip) -> bool {
        let Some(after) = self.next(tokens.end - 1) else { return false };
        match (&*self.spelling(after), self.infix(after)) {
            (b"(" | b"[", _) => grip < Grip::Postfix && !self.is_declarator(tokens),
            (b"." | b"->" | b"++" | b"--", _) => grip < Grip::Postfix,
            (_, Some(other @ Grip::Binary(_))) => grip < other && !self.is_template_bracket(after),
            (_, Some(Grip::Assignment | Grip::Conditional)) => grip <= Grip::Conditional,
            _ => false,
        }
    }

    /// Whether a `>` among `tokens` would end the template argument list that they stand in.
    pub fn ends_template_early(&self, tokens: &Tokens) -> bool {
        let is_close = |at| self.is_punct(at, b'>');
        let is_open = |at| self.opens_template(at) && self.is_joined(at);
        let rest = std::iter::successors(Some(tokens.end), |&at| self.term_end(at, usize::MAX));
        self.outline(tokens).any(is_close)
            && rest.take(REACH).take_while(|&at| !self.is_punct(at, b';')).any(is_close)
            && self
                .leftwards(tokens.start)
                .any(|at| is_open(at) && self.template_end(at, tokens.start).is_none())
    }

    /// Whether the commas among `tokens` are operators, as after `return` or `if (`.
    pub fn is_comma_expression(&self, tokens: &Tokens) -> bool {
        let word = |back: usize| self.spelling(tokens.start.wrapping_sub(back));
        *word(1) == *b"return" || *word(1) == *b"(" && STATEMENT_WORDS.contains(&&*word(2))
    }

    /// `tokens` and their `;`, if they are the body of an `if` or a loop and need braces to be one
    /// statement there: they are several, or an `if` that would take the `else` after them.
    pub fn loose_body(&self, tokens: &Tokens) -> Option<Tokens> {
        let before = self.previous(tokens.start)?;
        let is_body = match &*self.spelling(before) {
            b")" => self.partner(before).is_some() && self.piece_start(before + 1).is_none(),
            word => matches!(word, b"else" | b"do"),
        };
        let end = tokens.end + usize::from(self.is_punct(tokens.end, b';'));
        let ends_statement = |at: usize| {
            self.is_punct(at, b';') && at + 1 < end
                || self.is_punct(at, b'{')
                    && self.unit_end(at).is_some_and(|after| {
                        after < end && self.is_value(after) && !self.is_spelt(after, b"while")
                    })
        };
        let is_loose = || {
            self.outline(tokens).any(ends_statement)
                || self.is_spelt(tokens.start, b"if") && self.is_spelt(end, b"else")
        };
        let is_whole = self.is_punct(end - 1, b';') || self.is_punct(end - 1, b'}');
        (is_body && is_whole && is_loose()).then_some(tokens.start..end)
    }

    /// Whether `tokens` hold one bracket of a template argument list without the other.
    pub fn cuts_template(&self, tokens: &Tokens) -> bool {
        let is_angle = |at| self.is_punct(at, b'<') || self.is_punct(at, b'>');
        self.outline(tokens).any(|at| {
            is_angle(at)
                && self.template_end(at, tokens.end).is_none()
                && self.is_template_bracket(at)
        })
    }

    /// Whether `tokens` are the whole body of a macro, whose neighbours could be anything.
    pub fn is_macro_body(&self, tokens: &Tokens) -> bool {
        self.directive_at(tokens.start).is_some_and(|directive| {
            self.is_spelt(directive.start + 1, b"define")
                && *tokens == (self.code_start(tokens.start)..directive.end - 1)
        })
    }

    /// Whether `tokens` are one parameter of a macro, in a place where it stands for a value.
    pub fn is_macro_operand(&self, tokens: &Tokens) -> bool {
        let (at, after) = (tokens.start, tokens.end);
        let Some(directive) = self.directive_at(at).filter(|_| tokens.len() == 1) else {
            return false;
        };
        let mut parameters = (directive.start + 3..self.code_start(at)).take(REACH);
        let is_typed = match &*self.spelling(after) {
            b"(" | b"{" | b"::" | b"=" => true,
            b"*" | b"&" | b"&&" => {
                self.is_joined(after) != self.is_joined(after + 1)
                    || matches!(&*self.spelling(after + 1), b")" | b">" | b"," | b"*" | b"")
                    || self.is_punct(after + 2, b'=')
            }
            _ => false,
        };
        !is_typed
            && !self.follows_type(at)
            && parameters.any(|parameter| self.spelling(parameter) == self.spelling(at))
    }

    /// Whether `tokens` are the `*p` of `int *p[2]`, or the `T *p` of the statement `T *p[2]`.
    fn is_declarator(&self, tokens: &Tokens) -> bool {
        let is_name_or_star = |at| match &*self.spelling(at) {
            b"*" | b"&" | b"::" | b"<" => true,
            _ => self.kind(at) == Some(Kind::Identifier),
        };
        let starts_statement = self.kind(tokens.start) == Some(Kind::Identifier)
            && self.statement(tokens.start).start == tokens.start;
        (starts_statement || self.follows_type(tokens.start))
            && self.outline(tokens).all(is_name_or_star)
    }

    /// Whether a word stands before `at` that neither is an operator nor starts a statement.
    fn follows_type(&self, at: usize) -> bool {
        at > self.code_start(at)
            && self.kind(at - 1) == Some(Kind::Identifier)
            && self.infix(at - 1).is_none()
            && !PREFIX_WORDS.contains(&&*self.spelling(at - 1))
            && self.follows_operand(at)
    }

    /// Whether the `)` at `close` ends a cast, given that an operand follows it.
    fn ends_cast(&self, close: usize) -> bool {
        let group = |end: usize| {
            let close = end.checked_sub(1).filter(|&close| self.is_punct(close, b')'))?;
            self.piece_start(end).filter(|&open| open >= self.code_start(close))
        };
        let first = std::iter::successors(group(close + 1), |&open| group(open)).take(REACH).last();
        first.is_some_and(|open| !self.follows_operand(open))
    }

    /// The tokens among `tokens` that are outside brackets and template arguments.
    fn outline(&self, tokens: &Tokens) -> impl Iterator<Item = usize> {
        let end = tokens.end;
        std::iter::successors(Some(tokens.start), move |&at| self.term_end(at, end))
            .take_while(move |&at| at < end)
    }

    /// The tokens and groups before `at`, nearest first, within its statement and its brackets.
    fn leftwards(&self, at: usize) -> impl Iterator<Item = usize> {
        let step = |&at: &usize| {
            let before = self.previous(at)?;
            match &*self.spelling(before) {
                b"(" | b"[" | b"{" | b"}" | b";" => None,
                b")" | b"]" => self.partner(before),
                _ => Some(before),
            }
        };
        std::iter::successors(Some(at), step).skip(1).take(REACH)
    }
}
