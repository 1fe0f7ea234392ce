//! Operands, arguments and template argument lists, told apart without a parser.

use super::{Kind, Source, Syntax, Tokens};

/// How far to look for the other end of a template argument list, in tokens and bracketed groups.
const MAX_TEMPLATE_LENGTH: usize = 512;

/// Words that can stand before an operand or a parenthesis without being part of it.
pub(super) const STATEMENT_WORDS: [&[u8]; 10] = [
    b"if",
    b"else",
    b"for",
    b"while",
    b"do",
    b"switch",
    b"return",
    b"case",
    b"throw",
    b"constexpr",
];

/// Words that start a type, and so cannot follow a comparison.
pub(super) const TYPE_WORDS: [&[u8]; 12] = [
    b"bool",
    b"char",
    b"const",
    b"double",
    b"float",
    b"int",
    b"long",
    b"short",
    b"signed",
    b"typename",
    b"unsigned",
    b"void",
];

impl Source {
    /// The end of what starts at `at` and cannot be split: a token, a bracketed group or a
    /// directive. `None` where the enclosing group ends, or a bracket never closes.
    #[inline]
    pub fn unit_end(&self, at: usize) -> Option<usize> {
        let token = self.tokens.get(at)?;
        match (token.kind, token.first) {
            (Kind::Punct, b'(' | b'[' | b'{') | (Kind::DirectiveStart | Kind::Open, _) => {
                Some(self.partner(at)? + 1)
            }
            (Kind::Punct, b')' | b']' | b'}') | (Kind::DirectiveEnd | Kind::Close, _) => None,
            _ => Some(at + 1),
        }
    }

    /// As [`Self::unit_end`], and a template argument list that ends by `limit` is a unit too.
    pub fn term_end(&self, at: usize, limit: usize) -> Option<usize> {
        self.template_end(at, limit).or_else(|| self.unit_end(at))
    }

    /// The end of the template argument list that opens at `at`, if it is one.
    ///
    /// Only a compiler can be sure that `a < b, c > (d)` is two comparisons. What follows the `>`
    /// settles most cases, and the author's spacing the rest.
    pub(super) fn template_end(&self, at: usize, limit: usize) -> Option<usize> {
        if !self.opens_template(at) {
            return None;
        }
        let (mut end, mut depth) = (at, 0);
        for _ in 0..MAX_TEMPLATE_LENGTH {
            match &*self.spelling(end) {
                _ if end >= limit => return None,
                b"<" if self.opens_template(end) => depth += 1,
                b">" if depth == 1 => return self.closes_template(at, end).then_some(end + 1),
                b">" => depth -= 1,
                b";" | b"=" | b"<<<" => return None,
                _ => {}
            }
            end = self.unit_end(end)?;
        }
        None
    }

    pub(super) fn opens_template(&self, at: usize) -> bool {
        self.is_punct(at, b'<') && at > 0 && self.tokens[at - 1].kind == Kind::Identifier
    }

    fn closes_template(&self, open: usize, close: usize) -> bool {
        let Some(after) = self.tokens.get(close + 1) else { return true };
        let spaced_as_comparison = !self.is_joined(open) && !self.is_joined(open + 1);
        let is_shift = after.is_punct(b'>') && self.is_joined(close + 1) && !self.is_joined(close);
        match (after.kind, after.first) {
            _ if TYPE_WORDS.contains(&&*self.spelling(open + 1)) => true,
            (Kind::Number | Kind::String | Kind::Char, _) | (Kind::Punct, b'~') => false,
            (Kind::Identifier, _) => self.is_joined(close) && !self.is_joined(close + 1),
            (Kind::Punct, b'(' | b'+' | b'-' | b'*' | b'&' | b'!' | b'>') => {
                !spaced_as_comparison && !is_shift
            }
            _ => true,
        }
    }

    /// Splits `tokens` at the commas outside brackets and template arguments, or into CMake's items.
    pub fn arguments(&self, tokens: Tokens) -> Vec<Tokens> {
        if self.syntax == Syntax::Cmake {
            return self.items(tokens);
        }
        let mut arguments = Vec::new();
        let (mut start, mut at) = (tokens.start, tokens.start);
        while at < tokens.end {
            if self.is_punct(at, b',') {
                arguments.push(start..at);
                start = at + 1;
            }
            at = self.term_end(at, tokens.end).unwrap_or(at + 1);
        }
        arguments.extend((!tokens.is_empty()).then_some(start..tokens.end));
        arguments
    }

    /// Whether a macro would split `tokens`, since they have a comma outside parentheses.
    pub fn has_bare_comma(&self, tokens: Tokens) -> bool {
        let step =
            |&at: &usize| if self.is_punct(at, b'(') { self.unit_end(at) } else { Some(at + 1) };
        let outside = std::iter::successors(Some(tokens.start), step);
        outside.take_while(|&at| at < tokens.end).any(|at| self.is_punct(at, b','))
    }

    /// The start of the operand that ends just before `end`, such as `ns::table[i].run<T, 2>`.
    pub fn operand_start(&self, end: usize) -> Option<usize> {
        let floor = self.code_start(end.checked_sub(1)?);
        let mut start = None;
        let mut at = end;
        while let Some(piece) = self.piece_start(at).filter(|&piece| piece >= floor) {
            (start, at) = (Some(piece), piece);
            if self.tokens[piece].kind == Kind::Punct {
                continue;
            }
            let before =
                |at: usize| if at > floor { self.spelling(at - 1) } else { Default::default() };
            at -= usize::from(*before(at) == *b"template");
            match &*before(at) {
                // A leading `::` is part of the name, and what is before it is not.
                b"::" if self.is_punct(at.wrapping_sub(2), b')') => return Some(at - 1),
                b"::" => start = Some(at - 1),
                b"." | b"->" | b"##" => {}
                _ => break,
            }
            at -= 1;
        }
        start
    }

    /// The start of the name, literal, group or template argument list that ends before `end`.
    pub(super) fn piece_start(&self, end: usize) -> Option<usize> {
        let last = end.checked_sub(1)?;
        let is_statement_word = |at: usize| STATEMENT_WORDS.contains(&&*self.spelling(at));
        match (self.tokens[last].kind, self.tokens[last].first) {
            (Kind::Identifier, _) => (!is_statement_word(last)).then_some(last),
            (Kind::Number | Kind::String | Kind::Char, _) => Some(last),
            (Kind::Punct, b')' | b']') => self.partner(last).filter(|&open| {
                // The parentheses after `if` hold its condition, but those after `return` a value.
                let word = self.spelling(open.wrapping_sub(1));
                !matches!(&*word, b"if" | b"for" | b"while" | b"switch" | b"constexpr")
            }),
            (Kind::Punct, b'>') if self.is_punct(last, b'>') => self.template_start(last),
            _ => None,
        }
    }

    pub(super) fn template_start(&self, close: usize) -> Option<usize> {
        let (mut at, mut depth) = (close, 0);
        for _ in 0..MAX_TEMPLATE_LENGTH {
            match &*self.spelling(at) {
                b">" => depth += 1,
                b"<" if self.opens_template(at) && depth == 1 => return Some(at),
                b"<" if self.opens_template(at) => depth -= 1,
                b")" | b"]" | b"}" => at = self.partner(at)?,
                b"(" | b"[" | b"{" | b";" => return None,
                _ => {}
            }
            at = at.checked_sub(1)?;
        }
        None
    }

    /// The end of the operand that starts at `start`, such as `-ns::table[i].run<T, 2>(x)`.
    pub fn operand_end(&self, start: usize) -> Option<usize> {
        let mut first = start;
        while let Some(next) = self.prefix_end(first) {
            first = next;
        }
        if self.kind(first) == Some(Kind::Punct) && !self.is_punct(first, b'(') {
            return None;
        }
        let mut end = self.unit_end(first)?;
        loop {
            let longer = match &*self.spelling(end) {
                b"(" | b"[" => self.unit_end(end),
                b"<" => self.template_end(end, usize::MAX),
                b"::" | b"." | b"->" | b"##" => self.unit_end(end + 1),
                b"++" | b"--" => Some(end + 1),
                _ => None,
            };
            match longer {
                Some(longer) => end = longer,
                None => return Some(end),
            }
        }
    }

    /// The end of the prefix operator, cast or leading `::` that starts at `at`.
    fn prefix_end(&self, at: usize) -> Option<usize> {
        if !self.is_punct(at, b'(') {
            return (self.may_be_prefix(at) || *self.spelling(at) == *b"::").then_some(at + 1);
        }
        let is_value =
            |kind| matches!(kind, Kind::Identifier | Kind::Number | Kind::String | Kind::Char);
        self.unit_end(at).filter(|&end| self.kind(end).is_some_and(is_value))
    }

    /// The statement around `at`, without its `;`. Braces, and the ends of a macro's body, bound it too.
    pub fn statement(&self, at: usize) -> Tokens {
        /// Enough for any statement that a rule should judge, and few enough to ask at every token.
        const REACH: usize = 256;
        let in_directive = self.tokens[at].in_directive;
        let is_edge = |&at: &usize| {
            let token = self.tokens[at];
            token.in_directive != in_directive
                || token.kind == Kind::DirectiveEnd
                || token.kind == Kind::Punct && matches!(token.first, b';' | b'{' | b'}')
        };
        let lowest = self.code_start(at).max(at.saturating_sub(REACH)).min(at);
        let highest = self.tokens.len().min(at + REACH);
        let start = (lowest..at).rfind(is_edge).map_or(lowest, |edge| edge + 1);
        start..(at..highest).find(is_edge).unwrap_or(highest)
    }

    /// The first token that can be part of an expression with `at`: in a macro, that of its body.
    pub(super) fn code_start(&self, at: usize) -> usize {
        let Some(directive) = self.directive_at(at) else { return 0 };
        let after_name = directive.start + 3;
        if *self.spelling(directive.start + 1) != *b"define" {
            directive.start + 2
        } else if self.is_punct(after_name, b'(') && self.is_joined(after_name) {
            self.unit_end(after_name).unwrap_or(after_name)
        } else {
            after_name
        }
    }
}
