//! One expression or type of C++, whose names are looked up elsewhere.

use std::rc::Rc;

use foldhash::HashSet;

use super::constant::{self, Scope, Width};
use super::expander::Expander;
use super::limits::MAX_TOKENS;
use super::token::{Spellings, Symbol, Token};
use super::{Span, preprocessor};
use crate::primitives::lexer::{Kind, Lexer};

/// How many tokens one question may read and make. It bounds cycles too.
const MAX_WORK: usize = 4096;

/// How many constants and aliases may lie between a name and its meaning.
const MAX_STEPS: usize = 64;

/// What a name stands for. `P` is the place from which the names in that text are seen.
pub enum Meaning<P> {
    /// All that follows the name in its `#define`.
    Macro(Vec<u8>),
    /// The text of a constant's value, or of an alias's type.
    Text(Vec<u8>, P),
}

/// The definitions around an expression.
pub trait Names {
    /// Where a name is written.
    type Place: Clone;

    /// What `name`, or `owner::name`, stands for, if that is known.
    fn meaning(
        &self,
        owner: Option<&[u8]>,
        name: &[u8],
        place: &Self::Place,
    ) -> Option<Meaning<Self::Place>>;

    /// The answer to `defined(name)`, if that is known.
    fn is_defined(&self, name: &[u8]) -> Option<bool>;
}

/// The integer that `text` computes.
pub fn integer<N: Names>(text: &[u8], names: &N, place: &N::Place) -> Option<i128> {
    let mut resolver = Resolver::new(names);
    let tokens = resolver.resolve(text, place, 0)?;
    let tokens = with_plain_casts(&tokens, &resolver.expander.spellings);
    let spellings = &resolver.expander.spellings;
    constant::evaluate(&tokens, spellings, 0, &mut Builtins(spellings))
}

/// `text`, with each macro, alias and constant replaced by what it stands for.
pub fn expanded<N: Names>(text: &[u8], names: &N, place: &N::Place) -> Option<String> {
    let mut resolver = Resolver::new(names);
    let tokens = resolver.resolve(text, place, 0)?;
    Some(resolver.expander.spellings.join(&tokens))
}

struct Resolver<'a, N> {
    names: &'a N,
    expander: Expander,
    /// The names that the expander has been told about.
    known: HashSet<Symbol>,
}

impl<'a, N: Names> Resolver<'a, N> {
    fn new(names: &'a N) -> Self {
        let mut expander = Expander::new();
        // The expander's own limit is that of a whole header.
        let _ = expander.spend(MAX_TOKENS - MAX_WORK, Span::default());
        Self { names, expander, known: HashSet::default() }
    }

    fn lex(&mut self, text: &[u8]) -> Option<Vec<Token>> {
        let (mut tokens, mut end, span) = (Vec::<Token>::new(), 0, Span::default());
        for lexed in Lexer::new(text).ok()?.filter(|token| token.kind != Kind::Comment) {
            self.expander.spend(1, span).ok()?;
            let symbol = self.expander.spellings.intern(&lexed.spelling(text));
            let spaced = std::mem::replace(&mut end, lexed.end) != lexed.start;
            let token = Token { symbol, kind: lexed.kind, span, spaced, painted: false };
            match tokens.last_mut() {
                Some(last) if last.is(b'>') && token.is(b'>') && !spaced => {
                    last.symbol = Symbol::SHIFT_RIGHT;
                }
                _ => tokens.push(token),
            }
        }
        Some(tokens)
    }

    /// Defines the macros that `tokens` use, and those that these use.
    fn load_macros(&mut self, tokens: &[Token], place: &N::Place) -> Option<()> {
        let mut waiting = tokens.to_vec();
        while let Some(name) = waiting.pop() {
            if !name.is_name() || !self.known.insert(name.symbol) {
                continue;
            }
            let spelling = self.expander.spellings.bytes(name.symbol);
            if let Some(Meaning::Macro(rest)) = self.names.meaning(None, spelling, place) {
                let line = [vec![name], self.lex(&rest)?].concat();
                let definition = preprocessor::definition(&line, name.span)?;
                waiting.extend(&definition.body);
                self.expander.set(name.symbol, Some(Rc::new(definition)));
            }
        }
        Some(())
    }

    fn resolve(&mut self, text: &[u8], place: &N::Place, steps: usize) -> Option<Vec<Token>> {
        let written = self.lex(text).filter(|_| steps <= MAX_STEPS)?;
        self.load_macros(&written, place)?;
        let (mut expanded, mut out) = (Vec::new(), Vec::new());
        self.expander.expand(&written, true, &mut expanded).ok()?;
        let mut rest = &expanded[..];
        while let Some(&first) = rest.first() {
            let spelt = |token: &Token| self.expander.spellings.bytes(token.symbol);
            if first.symbol == Symbol::DEFINED {
                let is_bracketed = rest.get(1)?.is(b'(');
                let name = spelt(rest.get(1 + usize::from(is_bracketed))?);
                let digit = if self.names.is_defined(name)? { b'1' } else { b'0' };
                out.push(Token { symbol: Symbol::of(digit), kind: Kind::Number, ..first });
                rest = rest.get(if is_bracketed { 4 } else { 2 }..)?;
                continue;
            }
            let qualifiers = rest.chunks(2).take_while(|pair| match pair {
                [owner, colons] => owner.is_name() && spelt(colons) == b"::",
                _ => false,
            });
            let path = rest.split_off(..=2 * qualifiers.count())?;
            let owner = path.len().checked_sub(3).map(|at| spelt(&path[at]));
            let name = path.last().filter(|name| name.is_name());
            match name.and_then(|name| self.names.meaning(owner, spelt(name), place)) {
                Some(Meaning::Text(text, place)) => {
                    let start = out.len();
                    out.extend(self.resolve(&text, &place, steps + 1)?);
                    out.get_mut(start)?.spaced = first.spaced;
                }
                _ => out.extend(path),
            }
        }
        Some(out)
    }
}

/// `tokens`, with `(int)(x)` for `static_cast<int>(x)` and for `int(x)`, and without `std::`.
fn with_plain_casts(mut tokens: &[Token], spellings: &Spellings) -> Vec<Token> {
    let spelt = |token: &Token| spellings.bytes(token.symbol);
    let (mut out, mut is_casting) = (Vec::new(), false);
    while let Some(&token) = tokens.split_off_first() {
        let bracket = |byte| Token { symbol: Symbol::of(byte), kind: Kind::Punct, ..token };
        match (spelt(&token), tokens.first().map(spelt)) {
            (b"std", Some(b"::")) => tokens = &tokens[1..],
            (b"static_cast", Some(b"<")) => {
                (tokens, is_casting) = (&tokens[1..], true);
                out.push(bracket(b'('));
            }
            (b">", _) if std::mem::take(&mut is_casting) => out.push(bracket(b')')),
            (_, Some(b"(")) if token.is_name() => out.extend([bracket(b'('), token, bracket(b')')]),
            _ => out.push(token),
        }
    }
    out
}

/// The names that the language and its standard headers define.
struct Builtins<'a>(&'a Spellings);

impl Scope<'_> for Builtins<'_> {
    const INT_BITS: u8 = 32;

    fn value(&self, name: Symbol) -> Option<i128> {
        match self.0.bytes(name) {
            b"false" => Some(0),
            b"true" => Some(1),
            b"INT_MAX" | b"INT32_MAX" => Some(i32::MAX.into()),
            b"UINT_MAX" | b"UINT32_MAX" => Some(u32::MAX.into()),
            b"ULLONG_MAX" | b"UINT64_MAX" => Some(u64::MAX.into()),
            _ => None,
        }
    }

    fn integer_type(&mut self, tokens: &[Token], _depth: usize) -> Option<Width> {
        let mut width = Width { bits: 32, unsigned: false };
        for token in tokens {
            let word = self.0.bytes(token.symbol);
            width.unsigned |= word.starts_with(b"u") || word == b"size_t";
            width.bits = match word.strip_prefix(b"u").unwrap_or(word) {
                b"nsigned" | b"signed" | b"int" | b"const" => width.bits,
                b"char" | b"int8_t" => 8,
                b"short" | b"int16_t" => 16,
                b"int32_t" => 32,
                b"long" | b"int64_t" | b"size_t" => 64,
                _ => return None,
            };
        }
        (!tokens.is_empty()).then_some(width)
    }
}
