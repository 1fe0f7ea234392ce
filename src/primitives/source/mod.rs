//! A lexed file, and as much of its structure as tokens alone can tell: brackets, operands,
//! arguments and the branches of the preprocessor. Positions are token indexes unless named offsets.

mod brackets;
mod branches;
mod cmake;
mod condition;
mod expressions;
mod grouping;
mod identifiers;
mod operators;
mod search;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use bytes::Bytes;

use super::lexer::{
    BOM, CmakeLexer, Kind, Lexer, LineIndex, ShellLexer, Syntax, Token, TooLarge, line_end,
    line_start,
};
use brackets::Brackets;
pub use branches::Branch;
use branches::Branches;
pub use cmake::CmakeFault;
pub use condition::{Assumptions, Liveness};
pub use grouping::Grip;
use identifiers::Identifiers;
pub use operators::{ASSIGNMENT, Binding, POSTFIX, PREFIX};

/// A run of tokens, by index.
pub type Tokens = Range<usize>;

/// Source text and its tokens. What few files need is worked out on first use.
#[derive(Debug)]
pub struct Source {
    syntax: Syntax,
    text: Bytes,
    tokens: Vec<Token>,
    comments: Vec<Token>,
    /// From each `#` to its end token, inclusive.
    directives: Vec<Tokens>,
    lines: OnceLock<LineIndex>,
    identifiers: OnceLock<Identifiers>,
    brackets: OnceLock<Brackets>,
    branches: OnceLock<Branches>,
    commands: OnceLock<Vec<cmake::Command>>,
    searches: search::Searches,
    livenesses: condition::Livenesses,
}

/// A copy has the tokens, and works out the rest anew.
impl Clone for Source {
    fn clone(&self) -> Self {
        let Self { syntax, text, tokens, comments, directives, .. } = self;
        Self::of_tokens(*syntax, text.clone(), tokens.clone(), comments.clone(), directives.clone())
    }
}

impl Source {
    /// Lexes C, C++ or CUDA.
    pub fn new(text: Bytes) -> Result<Self, TooLarge> {
        Self::with_syntax(text, Syntax::C)
    }

    /// Lexes any language that there is a lexer for.
    pub fn with_syntax(text: Bytes, syntax: Syntax) -> Result<Self, TooLarge> {
        Ok(match syntax {
            Syntax::C => Self::gather(syntax, text.clone(), Lexer::new(&text)?),
            Syntax::Cmake => Self::gather(syntax, text.clone(), CmakeLexer::new(&text)?),
            Syntax::Shell => Self::gather(syntax, text.clone(), ShellLexer::new(&text)?),
        })
    }

    fn gather(syntax: Syntax, text: Bytes, lexer: impl Iterator<Item = Token>) -> Self {
        let mut tokens = Vec::with_capacity(text.len() / 3);
        let (mut comments, mut directives) = (Vec::new(), Vec::new());
        let mut directive_start = 0;
        for token in lexer {
            match token.kind {
                Kind::Comment => {
                    comments.push(token);
                    continue;
                }
                Kind::DirectiveStart => directive_start = tokens.len(),
                Kind::DirectiveEnd => directives.push(directive_start..tokens.len() + 1),
                _ => {}
            }
            tokens.push(token);
        }
        Self::of_tokens(syntax, text, tokens, comments, directives)
    }

    fn of_tokens(
        syntax: Syntax,
        text: Bytes,
        tokens: Vec<Token>,
        comments: Vec<Token>,
        directives: Vec<Tokens>,
    ) -> Self {
        let (lines, identifiers, brackets, branches, commands, searches, livenesses) =
            Default::default();
        Self {
            syntax,
            text,
            tokens,
            comments,
            directives,
            lines,
            identifiers,
            brackets,
            branches,
            commands,
            searches,
            livenesses,
        }
    }

    /// The language of the text.
    pub fn syntax(&self) -> Syntax {
        self.syntax
    }

    /// The text, exactly as it was given.
    pub fn text(&self) -> &Bytes {
        &self.text
    }

    /// Every token but the comments.
    pub fn tokens(&self) -> &[Token] {
        &self.tokens
    }

    /// The comments.
    pub fn comments(&self) -> &[Token] {
        &self.comments
    }

    /// Each directive, from its `#` to its end token.
    pub fn directives(&self) -> &[Tokens] {
        &self.directives
    }

    /// The name in each `#define`.
    pub fn macro_names(&self) -> impl Iterator<Item = usize> {
        let keywords = self.directives.iter().map(|directive| directive.start + 1);
        keywords.filter(|&at| *self.spelling(at) == *b"define").map(|at| at + 1)
    }

    /// The identifiers that are spelt `name`, in order.
    pub fn uses_of(&self, name: &[u8]) -> impl Iterator<Item = usize> {
        let chains = self.identifiers.get_or_init(|| Identifiers::new(&self.text, &self.tokens));
        chains.like(name).filter(move |&at| *self.spelling(at) == *name)
    }

    /// Where the lines start.
    pub fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(&self.text))
    }

    /// How the first line ends, which is how added lines should.
    pub fn newline(&self) -> &'static [u8] {
        match memchr::memchr2(b'\r', b'\n', &self.text).map(|at| &self.text[at..]) {
            Some([b'\r', b'\n', ..]) => b"\r\n",
            Some([b'\r', ..]) => b"\r",
            _ => b"\n",
        }
    }

    /// The offset of the first byte after the byte-order mark.
    pub fn start(&self) -> usize {
        if self.text.starts_with(BOM) { BOM.len() } else { 0 }
    }

    /// The spelling of a token. Empty past the last one.
    #[inline]
    pub fn spelling(&self, at: usize) -> Cow<'_, [u8]> {
        self.tokens.get(at).map_or(Cow::Borrowed(&[]), |token| token.spelling(&self.text))
    }

    /// Whether the token at `at` is spelt `word`, in any letter case if it names a command.
    #[inline]
    pub fn is_spelt(&self, at: usize, word: &[u8]) -> bool {
        let spelling = self.spelling(at);
        *spelling == *word
            || self.kind(at) == Some(Kind::Command) && spelling.eq_ignore_ascii_case(word)
    }

    /// The kind of a token, if there is one at `at`.
    #[inline]
    pub fn kind(&self, at: usize) -> Option<Kind> {
        self.tokens.get(at).map(|token| token.kind)
    }

    /// Whether the token at `at` is the one-byte operator or bracket `byte`.
    #[inline]
    pub fn is_punct(&self, at: usize, byte: u8) -> bool {
        self.tokens.get(at).is_some_and(|token| token.is_punct(byte))
    }

    /// Whether the token at `at` directly follows the one before it.
    pub fn is_joined(&self, at: usize) -> bool {
        at > 0 && self.tokens.get(at).is_some_and(|token| token.start == self.tokens[at - 1].end)
    }

    /// The offsets that `tokens` cover. An empty run lies at the end of the token before it.
    pub fn offsets(&self, tokens: Tokens) -> Range<usize> {
        let end =
            tokens.end.checked_sub(1).map_or(self.start(), |last| self.tokens[last].end as usize);
        if tokens.is_empty() { end..end } else { self.tokens[tokens.start].start as usize..end }
    }

    /// The tokens that lie at least partly within `offsets`.
    pub fn tokens_in(&self, offsets: Range<usize>) -> Tokens {
        let start = self.tokens.partition_point(|token| token.end as usize <= offsets.start);
        start..self.tokens.partition_point(|token| (token.start as usize) < offsets.end).max(start)
    }

    /// The whole lines that `offsets` touch, and those that a splice, a comment or a token joins
    /// to them. A directive can stand before and after the result.
    pub fn logical_lines(&self, offsets: Range<usize>) -> Range<usize> {
        let text = &self.text[..];
        // Whether the line that starts at `at` continues the one before.
        let continues = |at: usize| {
            let straddles = |tokens: &[Token]| {
                let next = tokens.partition_point(|token| token.end as usize <= at);
                tokens.get(next).is_some_and(|token| (token.start as usize) < at)
            };
            let line = &text[line_start(text, at - 1)..at];
            line.trim_ascii_end().ends_with(b"\\")
                || straddles(&self.tokens)
                || straddles(&self.comments)
        };
        let mut start = line_start(text, offsets.start);
        while start > self.start() && continues(start) {
            start = line_start(text, start - 1);
        }
        let mut end = line_end(text, offsets.end.saturating_sub(1).max(offsets.start));
        while end < text.len() && continues(end) {
            end = line_end(text, end);
        }
        start..end
    }

    /// The directive that the token at `at` is part of.
    pub fn directive_at(&self, at: usize) -> Option<Tokens> {
        let index = self.directives.partition_point(|directive| directive.end <= at);
        self.directives.get(index).filter(|directive| directive.contains(&at)).cloned()
    }

    /// The token after `at`. From code this skips directives, and in a directive it stays there.
    pub fn next(&self, at: usize) -> Option<usize> {
        self.neighbour(at, at + 1..self.tokens.len(), Kind::DirectiveEnd)
    }

    /// The token before `at`, by the rules of [`Self::next`].
    pub fn previous(&self, at: usize) -> Option<usize> {
        self.neighbour(at, (0..at).rev(), Kind::DirectiveStart)
    }

    fn neighbour(
        &self,
        at: usize,
        mut towards: impl Iterator<Item = usize>,
        edge: Kind,
    ) -> Option<usize> {
        match self.tokens.get(at)? {
            token if token.kind == edge => None,
            token if token.in_directive => {
                towards.next().filter(|&to| self.tokens[to].kind != edge)
            }
            _ => towards.find(|&to| !self.tokens[to].in_directive),
        }
    }
}
