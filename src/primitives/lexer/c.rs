//! The lexer for C, C++ and CUDA.

use memchr::{memchr, memchr2, memchr3, memmem};

use super::{Kind, Token, TooLarge, first_offset, is_word_byte};

/// The longest delimiter that C++ allows in a raw string.
const MAX_RAW_DELIMITER: usize = 16;

/// The tokens of C-family source, comments included, in every branch of the preprocessor.
#[derive(Clone, Debug)]
pub struct Lexer<'a> {
    text: &'a [u8],
    at: usize,
    /// No token but comments has been seen on this line, so a `#` would open a directive.
    line_is_empty: bool,
    in_directive: bool,
    /// The next token may be a header name, in which `//` and `\` mean nothing.
    expects_header: bool,
    /// The last token was a directive's `#`.
    expects_keyword: bool,
    spliced: bool,
}

impl<'a> Lexer<'a> {
    /// Starts at the beginning of `text`.
    pub fn new(text: &'a [u8]) -> Result<Self, TooLarge> {
        Ok(Self {
            text,
            at: first_offset(text)?,
            line_is_empty: true,
            in_directive: false,
            expects_header: false,
            expects_keyword: false,
            spliced: false,
        })
    }

    /// The byte at `at`, or 0 past the end.
    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        self.text.get(at).copied().unwrap_or(0)
    }

    /// The first offset from `at` that is not inside a line splice.
    #[inline(always)]
    fn past_splices(&self, mut at: usize) -> usize {
        while self.byte(at) == b'\\'
            && let Some(end) = self.splice_end(at)
        {
            at = end;
        }
        at
    }

    /// The end of the splice whose backslash is at `at`. Compilers allow blanks after the backslash.
    #[cold]
    fn splice_end(&self, mut at: usize) -> Option<usize> {
        at += 1;
        while matches!(self.byte(at), b' ' | b'\t') {
            at += 1;
        }
        match (self.byte(at), self.byte(at + 1)) {
            (b'\r', b'\n') => Some(at + 2),
            (b'\r' | b'\n', _) => Some(at + 1),
            _ => None,
        }
    }

    /// Takes the next byte, and any splices before it, if `accept` says so.
    #[inline(always)]
    fn take_if(&mut self, accept: impl FnOnce(u8) -> bool) -> bool {
        let next = self.past_splices(self.at);
        let accepted = accept(self.byte(next));
        if accepted {
            self.spliced |= next != self.at;
            self.at = next + 1;
        }
        accepted
    }

    #[inline(always)]
    fn take(&mut self, byte: u8) -> bool {
        self.take_if(|next| next == byte)
    }

    /// Takes both bytes or neither.
    fn take_pair(&mut self, first: u8, second: impl FnOnce(u8) -> bool) -> bool {
        let before = (self.at, self.spliced);
        let taken = self.take(first) && self.take_if(second);
        if !taken {
            (self.at, self.spliced) = before;
        }
        taken
    }

    #[inline(always)]
    fn word(&mut self, start: usize) -> Kind {
        loop {
            self.at += self.text[self.at..].iter().take_while(|&&byte| is_word_byte(byte)).count();
            match self.byte(self.at) {
                b'\\' if self.take_if(is_word_byte) => {}
                quote @ (b'"' | b'\'') => return self.prefixed_literal(start, quote),
                _ => return Kind::Identifier,
            }
        }
    }

    /// A word directly before a quote is either the literal's prefix or a token of its own.
    fn prefixed_literal(&mut self, start: usize, quote: u8) -> Kind {
        match &self.text[start..self.at] {
            b"R" | b"LR" | b"uR" | b"UR" | b"u8R" if quote == b'"' => self.raw_string(),
            b"L" | b"u" | b"U" | b"u8" => {
                self.at += 1;
                self.quoted(quote)
            }
            _ => Kind::Identifier,
        }
    }

    fn raw_string(&mut self) -> Kind {
        let rest = &self.text[self.at + 1..];
        let head = &rest[..rest.len().min(MAX_RAW_DELIMITER + 1)];
        let ends_delimiter = |&byte: &u8| matches!(byte, b'(' | b')' | b'\\' | ..=b' ');
        let Some(open) = head.iter().position(ends_delimiter).filter(|&at| head[at] == b'(') else {
            return Kind::Identifier;
        };
        let close = [b")", &rest[..open], b"\""].concat();
        let length = memmem::find(rest, &close).map_or(rest.len(), |at| at + close.len());
        self.at += 1 + length;
        Kind::String
    }

    fn quoted(&mut self, quote: u8) -> Kind {
        let mut escaped = false;
        loop {
            self.at = self.past_splices(self.at);
            match self.text.get(self.at) {
                None | Some(b'\n' | b'\r') => return Kind::Other,
                Some(&byte) => {
                    self.at += 1;
                    if byte == quote && !escaped {
                        return if quote == b'"' { Kind::String } else { Kind::Char };
                    }
                    escaped = byte == b'\\' && !escaped;
                }
            }
        }
    }

    #[inline]
    fn number(&mut self) -> Kind {
        loop {
            let after_exponent = matches!(self.byte(self.at - 1), b'e' | b'E' | b'p' | b'P');
            let continues = |byte| {
                is_word_byte(byte) || byte == b'.' || after_exponent && matches!(byte, b'+' | b'-')
            };
            if !self.take_if(continues) && !self.take_pair(b'\'', is_word_byte) {
                return Kind::Number;
            }
        }
    }

    fn line_comment(&mut self) -> Kind {
        while let Some(length) = memchr2(b'\n', b'\r', &self.text[self.at..]) {
            let line = self.text[self.at..][..length].trim_ascii_end();
            let splice = line.ends_with(b"\\").then(|| self.at + line.len() - 1);
            match splice.and_then(|backslash| self.splice_end(backslash)) {
                Some(next_line) => self.at = next_line,
                None => {
                    self.at += length;
                    return Kind::Comment;
                }
            }
        }
        self.at = self.text.len();
        Kind::Comment
    }

    fn block_comment(&mut self) -> Kind {
        while let Some(star) = memchr(b'*', &self.text[self.at..]) {
            self.at += star + 1;
            // Banners are rows of stars, which are not worth a search each.
            while self.byte(self.at) == b'*' {
                self.at += 1;
            }
            if self.take(b'/') {
                return Kind::Comment;
            }
        }
        self.at = self.text.len();
        Kind::Comment
    }

    fn header_name(&mut self, open: u8) -> bool {
        let close = if open == b'<' { b'>' } else { b'"' };
        let rest = &self.text[self.at..];
        let end = memchr3(close, b'\n', b'\r', rest).filter(|&end| rest[end] == close);
        self.at += end.map_or(0, |end| end + 1);
        end.is_some()
    }

    /// Takes the longest operator that starts with `first`.
    #[inline(always)]
    fn operator(&mut self, first: u8) -> Kind {
        match first {
            b'+' | b'&' | b'|' => self.take_if(|next| next == first || next == b'='),
            b'-' => self.take_if(|next| matches!(next, b'-' | b'=' | b'>')),
            b'<' => self.take(b'=') || self.take(b'<') && (self.take(b'<') || self.take(b'=')),
            b':' | b'#' => self.take(first),
            b'.' => self.take_pair(b'.', |next| next == b'.'),
            _ => self.take(b'='),
        };
        Kind::Punct
    }

    /// Lexes the token that starts with `first`, which is already taken.
    #[inline(always)]
    fn token(&mut self, start: usize, first: u8) -> Kind {
        match first {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | 0x80.. => self.word(start),
            b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';' | b'?' | b'~' => Kind::Punct,
            b'0'..=b'9' => self.number(),
            b'<' | b'"' if self.expects_header && self.header_name(first) => Kind::HeaderName,
            b'"' | b'\'' => self.quoted(first),
            b'/' if self.take(b'/') => self.line_comment(),
            b'/' if self.take(b'*') => self.block_comment(),
            b'.' if self.take_if(|next| next.is_ascii_digit()) => self.number(),
            b'#' if self.line_is_empty => {
                self.in_directive = true;
                Kind::DirectiveStart
            }
            b'+' | b'-' | b'*' | b'/' | b'%' | b'^' | b'&' | b'|' | b'!' | b'=' | b'<' | b'>'
            | b':' | b'#' | b'.' => self.operator(first),
            _ => Kind::Other,
        }
    }

    /// Notes whether a header name can follow `token`, which is part of a directive.
    fn track_directive(&mut self, token: Token) {
        self.expects_header = match &*token.spelling(self.text) {
            b"include" | b"include_next" | b"import" => self.expects_keyword,
            b"__has_include" | b"__has_include_next" => true,
            b"(" => self.expects_header,
            _ => false,
        };
        self.expects_keyword = token.kind == Kind::DirectiveStart;
    }

    fn end_directive(&mut self) -> Token {
        self.in_directive = false;
        self.expects_header = false;
        Token {
            start: self.at as u32,
            end: self.at as u32,
            kind: Kind::DirectiveEnd,
            first: 0,
            in_directive: true,
            respelled: false,
        }
    }
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    #[inline(always)]
    fn next(&mut self) -> Option<Token> {
        let first = loop {
            match self.text.get(self.at) {
                Some(b' ') => {
                    self.at +=
                        self.text[self.at..].iter().take_while(|&&byte| byte == b' ').count();
                }
                Some(b'\t' | 0x0B | 0x0C) => self.at += 1,
                None | Some(b'\n' | b'\r') if self.in_directive => {
                    return Some(self.end_directive());
                }
                Some(b'\n' | b'\r') => {
                    self.line_is_empty = true;
                    self.at += 1;
                }
                Some(b'\\') if let Some(end) = self.splice_end(self.at) => self.at = end,
                Some(&byte) => break byte,
                None => return None,
            }
        };
        let start = self.at;
        self.at += 1;
        self.spliced = false;
        let kind = self.token(start, first);
        let token = Token {
            start: start as u32,
            end: self.at as u32,
            kind,
            first,
            in_directive: self.in_directive,
            respelled: self.spliced
                && matches!(kind, Kind::Identifier | Kind::Number | Kind::Punct),
        };
        if kind != Kind::Comment {
            self.line_is_empty = false;
            if self.in_directive {
                self.track_directive(token);
            }
        }
        Some(token)
    }
}
