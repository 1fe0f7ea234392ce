//! The lexer for shell scripts, and for what embeds their commands: Makefiles and autoconf's input.
//!
//! Tokens do not nest. A word runs up to white space or a separator, and takes in plain references,
//! as in `-I$(ROOT)/include`. Each separator is a token, and so is the end of a statement's last line.

use bstr::ByteSlice;

use super::{Kind, Token, TooLarge, first_offset};

/// The tokens of a script, comments included.
#[derive(Clone, Debug)]
pub struct ShellLexer<'a> {
    text: &'a [u8],
    at: usize,
    /// The quote that is open in this statement.
    quote: Option<u8>,
    /// The word that ends the here-document which this statement has announced.
    document_end: Option<&'a [u8]>,
    /// Whether a here-document has had no end. Searching again would take quadratic time.
    has_searched_all: bool,
}

impl<'a> ShellLexer<'a> {
    /// Starts at the beginning of `text`.
    pub fn new(text: &'a [u8]) -> Result<Self, TooLarge> {
        let at = first_offset(text)?;
        Ok(Self { text, at, quote: None, document_end: None, has_searched_all: false })
    }

    /// The kind and length of the token that `rest` starts with.
    fn scan(&mut self, rest: &'a [u8]) -> (Kind, usize) {
        match rest {
            [b'\n', ..] | [b'\r', b'\n', ..] => {
                self.quote = None;
                match self.document_end.take().and_then(|end| self.document(rest, end)) {
                    Some(length) => (Kind::String, length),
                    None => (Kind::Punct, if rest[0] == b'\r' { 2 } else { 1 }),
                }
            }
            [b'#', ..] if self.quote.is_none() && !self.text[..self.at].ends_with(b"{") => {
                (Kind::Comment, rest.lines().next().map_or(1, <[u8]>::len))
            }
            [b'<', b'<', b'<', ..] => (Kind::Punct, 3),
            [b'<', b'<', after @ ..] => {
                self.document_end = document_end(after).filter(|_| self.quote.is_none());
                (Kind::Punct, 2)
            }
            [quote @ (b'"' | b'\''), ..] => {
                self.quote = match self.quote {
                    Some(open) if open == *quote => None,
                    open => open.or(Some(*quote)),
                };
                (Kind::Punct, 1)
            }
            [byte, ..] if is_separator(*byte) => (Kind::Punct, 1),
            _ => (Kind::Word, word(rest)),
        }
    }

    /// The length of the here-document that starts with `rest`, through the line that is `end`.
    fn document(&mut self, rest: &[u8], end: &[u8]) -> Option<usize> {
        if self.has_searched_all {
            return None;
        }
        let mut length = 0;
        for line in rest.lines_with_terminator() {
            if line.trim_ascii() == end {
                return Some(length + line.trim_ascii_end().len());
            }
            length += line.len();
        }
        self.has_searched_all = true;
        None
    }
}

impl Iterator for ShellLexer<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        while let Some(length) = gap(&self.text[self.at..]) {
            self.at += length;
        }
        let (text, start) = (self.text, self.at);
        let first = *text.get(start)?;
        let (kind, length) = self.scan(&text[start..]);
        self.at += length;
        let (start, end) = (start as u32, self.at as u32);
        Some(Token { start, end, kind, first, in_directive: false, respelled: false })
    }
}

/// The length of the space or the line continuation that `rest` starts with.
fn gap(rest: &[u8]) -> Option<usize> {
    match rest {
        [b'\r', b'\n', ..] => None,
        [b' ' | b'\t' | b'\r' | b'\x0C', ..] => Some(1),
        [b'\\', b'\n', ..] => Some(2),
        [b'\\', b'\r', b'\n', ..] => Some(3),
        _ => None,
    }
}

fn is_separator(byte: u8) -> bool {
    b"()[]{}\"'`;|&<>,=".contains(&byte)
}

fn word(rest: &[u8]) -> usize {
    let mut length = 0;
    loop {
        length += match &rest[length..] {
            [] => return length,
            after if gap(after).is_some() => return length,
            [b'\\', _, ..] => 2,
            [b'$', b'(', name @ ..] => reference(name, b')'),
            [b'$', b'{', name @ ..] => reference(name, b'}'),
            [b'$', b'<' | b'$', ..] => 2,
            [byte, ..] if byte.is_ascii_whitespace() || is_separator(*byte) => return length,
            _ => 1,
        };
    }
}

/// The length of the reference whose name starts `rest`, or of its `$` alone if it is more than a name.
fn reference(rest: &[u8], close: u8) -> usize {
    let name = name(rest).len();
    if rest.get(name) == Some(&close) { name + 3 } else { 1 }
}

fn name(rest: &[u8]) -> &[u8] {
    &rest[..rest.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count()]
}

/// The word after a `<<`, unless it is a number, as in a shift.
fn document_end(after: &[u8]) -> Option<&[u8]> {
    let end = name(&after[after.iter().take_while(|byte| b"- \t\\\"'".contains(byte)).count()..]);
    end.first().is_some_and(|first| !first.is_ascii_digit()).then_some(end)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn tokens(text: &str) -> Vec<&str> {
        ShellLexer::new(text.as_bytes()).unwrap().map(|token| &text[token.range()]).collect()
    }

    #[test]
    fn a_word_takes_in_plain_references_only() {
        let expected = ["A+", "=", "-I$(B)/c", "$", "(", "shell", "d", "${E}", "$<", ")", "\r\n"];
        assert_eq!(tokens("A+=-I$(B)/c \\\r\n $(shell d ${E} $<)\r\n"), expected);
    }

    #[test]
    fn a_hash_in_quotes_or_in_a_word_starts_no_comment() {
        assert_eq!(tokens("a '# b' $# # c 'd"), ["a", "'", "#", "b", "'", "$#", "# c 'd"]);
    }

    #[test]
    fn a_here_document_is_one_token_if_it_ends() {
        assert_eq!(tokens("<<-END\na b\n\tEND\nc"), ["<<", "-END", "\na b\n\tEND", "\n", "c"]);
        assert_eq!(tokens("<<END\na b"), ["<<", "END", "\n", "a", "b"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn no_token_is_empty(text in "[a$(){}<'\"#\\\\ \r\n\x0C-]{0,24}") {
            prop_assert!(tokens(&text).iter().take(99).all(|token| !token.is_empty()));
        }
    }
}
