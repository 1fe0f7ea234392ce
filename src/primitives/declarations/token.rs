//! Tokens after lexing: every spelling is a small number, so that comparing two is free.

use std::borrow::Cow;
use std::rc::Rc;

use foldhash::HashMap;

use super::Span;
use crate::primitives::lexer::Kind;

/// A spelling. That of a one-byte token is its byte.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(super) struct Symbol(u32);

impl Symbol {
    pub const fn of(byte: u8) -> Self {
        Self(byte as u32)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Declares the spellings that are known by name, numbered after the 256 single bytes.
macro_rules! known_symbols {
    ($($name:ident $spelling:literal)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Known { $($name),* }
        impl Symbol { $(pub const $name: Self = Self(256 + Known::$name as u32);)* }
        const KNOWN: &[&str] = &[$($spelling),*];
    };
}

known_symbols! {
    NOTHING "" PASTE "##" ELLIPSIS "..." SHIFT_RIGHT ">>"
    DEFINED "defined" HAS_INCLUDE "__has_include" HAS_INCLUDE_NEXT "__has_include_next"
    VA_ARGS "__VA_ARGS__" VA_OPT "__VA_OPT__" PRAGMA "_Pragma"
}

/// The spelling of each [`Symbol`].
#[derive(Debug)]
pub(super) struct Spellings {
    /// Indexed by symbol.
    texts: Vec<Rc<[u8]>>,
    symbols: HashMap<Rc<[u8]>, Symbol>,
}

impl Spellings {
    pub fn new() -> Self {
        let texts = (0..=255).map(|byte| Rc::from([byte])).collect();
        let mut spellings = Self { texts, symbols: HashMap::default() };
        for known in KNOWN {
            spellings.intern(known.as_bytes());
        }
        spellings
    }

    #[inline]
    pub fn intern(&mut self, spelling: &[u8]) -> Symbol {
        if let &[byte] = spelling {
            return Symbol::of(byte);
        }
        if let Some(&known) = self.symbols.get(spelling) {
            return known;
        }
        let (symbol, text) = (Symbol(self.len() as u32), Rc::from(spelling));
        self.texts.push(Rc::clone(&text));
        self.symbols.insert(text, symbol);
        symbol
    }

    pub fn len(&self) -> usize {
        self.texts.len()
    }

    #[inline]
    pub fn bytes(&self, symbol: Symbol) -> &[u8] {
        &self.texts[symbol.index()]
    }

    pub fn text(&self, symbol: Symbol) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(symbol))
    }

    /// `tokens` as source text, with a space wherever there was one or must be one.
    pub fn join(&self, tokens: &[Token]) -> String {
        let is_word = |token: &Token| matches!(token.kind, Kind::Identifier | Kind::Number);
        let mut text = String::new();
        for (index, token) in tokens.iter().enumerate() {
            if index > 0 && (token.spaced || is_word(token) && is_word(&tokens[index - 1])) {
                text.push(' ');
            }
            text += &self.text(token.symbol);
        }
        text
    }
}

/// A preprocessing token.
#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub symbol: Symbol,
    pub kind: Kind,
    /// Where it was written or, if it comes from a macro's body, where the macro was called.
    pub span: Span,
    /// White space came before it.
    pub spaced: bool,
    /// It names a macro but was met inside that macro's own expansion, so it never expands.
    pub painted: bool,
}

impl Token {
    #[inline]
    pub fn is(&self, byte: u8) -> bool {
        self.symbol == Symbol::of(byte)
    }

    pub fn is_name(&self) -> bool {
        self.kind == Kind::Identifier
    }
}

/// The index of the bracket that closes the one at `tokens[0]`.
pub(super) fn closing(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().position(|token| {
        depth += nesting(token);
        depth <= 0
    })
}

/// 1 for an opening bracket, -1 for a closing one, else 0.
#[inline]
pub(super) fn nesting(token: &Token) -> isize {
    match u8::try_from(token.symbol.0) {
        Ok(b'(' | b'[' | b'{') => 1,
        Ok(b')' | b']' | b'}') => -1,
        _ => 0,
    }
}
