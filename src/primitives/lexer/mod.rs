//! Tokens of source text, as byte ranges.
//!
//! Lexing never fails and never decodes. What lies between two tokens is white space, line splices
//! or the byte-order mark, so the tokens and their gaps always add up to the input.

mod c;
mod cmake;
mod integer;
mod lines;
mod shell;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

pub use c::Lexer;
pub use cmake::CmakeLexer;
pub use integer::IntegerLiteral;
pub use lines::{LineIndex, line_end, line_start};
pub use shell::ShellLexer;

/// The UTF-8 byte-order mark.
pub const BOM: &[u8] = b"\xEF\xBB\xBF";

/// The largest text that can be lexed, which keeps every offset within 32 bits.
pub const MAX_TEXT_LEN: usize = 1 << 30;

/// The text is longer than [`MAX_TEXT_LEN`].
#[derive(Debug, thiserror::Error)]
#[error("this source has {0} bytes, and the limit is 1 GiB")]
pub struct TooLarge(pub usize);

/// Where the lexing of `text` starts, if it is within the limit.
fn first_offset(text: &[u8]) -> Result<usize, TooLarge> {
    if text.len() > MAX_TEXT_LEN { Err(TooLarge(text.len())) } else { Ok(line_start(text, 0)) }
}

/// A language that can be lexed.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub enum Syntax {
    /// C, C++ and their dialects.
    #[default]
    C,
    /// The CMake language.
    Cmake,
    /// Shell scripts, Makefiles and autoconf's input.
    Shell,
}

/// What a token is.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Kind {
    /// A name or a keyword.
    Identifier,
    /// A preprocessing number, with its separators and suffix.
    Number,
    /// A string literal, raw or not, with its prefix and quotes, or CMake's bracket argument.
    String,
    /// A character literal, with its prefix and quotes.
    Char,
    /// The `<path>` or `"path"` of an include.
    HeaderName,
    /// An operator or a bracket. `>>` is two tokens, since it may close two templates.
    Punct,
    /// A line or block comment.
    Comment,
    /// The `#` that opens a directive.
    DirectiveStart,
    /// An empty token where a directive's line ends.
    DirectiveEnd,
    /// The name of a CMake command.
    Command,
    /// Plain text in a CMake argument. `=` is a word by itself.
    Word,
    /// The start of CMake's quotes, variable reference or generator expression.
    Open,
    /// The end of one of those. It is empty if the text leaves it out.
    Close,
    /// A stray byte, or a quote that never closes and the rest of its line.
    Other,
}

impl Kind {
    /// The name that scripts see.
    pub fn name(self) -> &'static str {
        match self {
            Self::Identifier => "identifier",
            Self::Number => "number",
            Self::String => "string",
            Self::Char => "char",
            Self::HeaderName => "header",
            Self::Punct => "punct",
            Self::Comment => "comment",
            Self::DirectiveStart => "directive-start",
            Self::DirectiveEnd => "directive-end",
            Self::Command => "command",
            Self::Word => "word",
            Self::Open => "open",
            Self::Close => "close",
            Self::Other => "other",
        }
    }
}

/// One token: a kind and a range of the text.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Token {
    /// The offset of the first byte.
    pub start: u32,
    /// The offset after the last byte.
    pub end: u32,
    /// What the token is.
    pub kind: Kind,
    /// The first byte, or 0 for an empty token. Most decisions need no more than this.
    pub first: u8,
    /// Whether the token is part of a directive, its start and end included.
    pub in_directive: bool,
    /// Whether its spelling differs from its text: a line splice interrupts it, or it is a command
    /// name with capitals.
    pub respelled: bool,
}

impl Token {
    /// Where the token lies in the text.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The token's bytes as written.
    pub fn text(self, text: &[u8]) -> &[u8] {
        &text[self.range()]
    }

    /// The token's bytes as the compiler reads them, without line splices. A command's name is
    /// in lower case.
    #[inline]
    pub fn spelling(self, text: &[u8]) -> Cow<'_, [u8]> {
        let written = self.text(text);
        if !self.respelled {
            return Cow::Borrowed(written);
        }
        if self.kind == Kind::Command {
            return written.to_ascii_lowercase().into();
        }
        let is_splice = |byte: &u8| *byte == b'\\' || byte.is_ascii_whitespace();
        written.iter().copied().filter(|b| !is_splice(b)).collect()
    }

    /// Whether this is the one-byte operator or bracket `byte`.
    #[inline]
    pub fn is_punct(self, byte: u8) -> bool {
        self.first == byte && self.kind == Kind::Punct && self.end - self.start == 1
    }
}

/// Whether `byte` can be part of a name. Every non-ASCII byte can, whatever the encoding.
#[inline]
pub fn is_word_byte(byte: u8) -> bool {
    const WORD_BYTES: [bool; 256] = {
        let mut table = [false; 256];
        let mut index = 0;
        while index < 256 {
            let byte = index as u8;
            table[index] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..);
            index += 1;
        }
        table
    };
    WORD_BYTES[usize::from(byte)]
}

/// Whether `text`, or a part of it, is UTF-16: it has that mark, or letters with a NUL byte between.
/// Compilers skip a stray NUL, so one alone does not count.
pub fn is_utf16(text: &[u8]) -> bool {
    let is_wide = |at| matches!(text[at..], [0, b' '..=b'~', 0, b'\t'..=b'~', ..]);
    matches!(text, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) || memchr::memchr_iter(0, text).any(is_wide)
}

/// How tightly a binary operator of C binds, from 1. `None` for any other token, assignments included.
pub fn precedence(operator: &[u8]) -> Option<u8> {
    Some(match operator {
        b"||" => 1,
        b"&&" => 2,
        b"|" => 3,
        b"^" => 4,
        b"&" => 5,
        b"==" | b"!=" => 6,
        b"<" | b">" | b"<=" | b">=" => 7,
        b"<<" | b">>" => 8,
        b"+" | b"-" => 9,
        b"*" | b"/" | b"%" => 10,
        _ => return None,
    })
}
