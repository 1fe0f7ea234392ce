//! Where two pieces of C meet that did not in the original.

use crate::primitives::lexer::is_word_byte;

/// What must be kept apart between the text so far and the next piece.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub(super) enum Seam {
    /// Nothing: they belong together.
    #[default]
    None,
    /// Operators. Inside a replacement, words may be joined on purpose, as in `my_$name`.
    Operators,
    /// Any tokens.
    Tokens,
    /// Lines, since a directive starts or ends here.
    Lines,
}

impl Seam {
    /// What to put between `before` and `after`, so that each lexes as it does alone.
    pub fn filler(self, before: &[u8], after: &[u8], newline: &'static [u8]) -> &'static [u8] {
        let (Some(&last), Some(&first)) = (before.last(), after.first()) else { return b"" };
        let operators_fuse =
            last == first && b"+-&|</".contains(&last) || matches!(&[last, first], b"/*" | b"->");
        let is_break = |byte: Option<&u8>| matches!(byte, Some(b'\r' | b'\n'));
        let is_text = |byte: &&u8| !matches!(byte, b' ' | b'\t');
        match self {
            Self::Lines
                if is_break(before.iter().rfind(is_text))
                    || is_break(after.iter().find(is_text)) =>
            {
                b""
            }
            Self::Lines => newline,
            Self::Tokens if is_word_byte(last) && is_word_byte(first) && last.is_ascii() => b" ",
            Self::Tokens | Self::Operators if operators_fuse => b" ",
            _ => b"",
        }
    }
}
