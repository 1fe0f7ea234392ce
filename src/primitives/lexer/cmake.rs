//! The lexer for the CMake language.
//!
//! Names hide inside arguments, as in `"${A} $<$<B:C>:d>"`, so an argument is several tokens: its
//! words, and the quotes, variable references and generator expressions around them.

use bstr::ByteSlice;
use memchr::memmem;

use super::{Kind, Token, TooLarge, first_offset};

const REFERENCES: [&[u8]; 3] = [b"${", b"$ENV{", b"$CACHE{"];

/// Something that is open.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
enum Nest {
    Parentheses,
    Quotes,
    Reference,
    /// The `@name@` of a file that `configure_file` fills in.
    Placeholder,
    /// A generator expression, up to its colon. It has a name unless it is a condition.
    Expression {
        has_name: bool,
    },
    /// After that colon. Commas separate only the parameters of an expression with a name.
    Parameters {
        has_name: bool,
    },
}

/// The tokens of a CMake file, comments included.
#[derive(Clone, Debug)]
pub struct CmakeLexer<'a> {
    text: &'a [u8],
    at: usize,
    open: Vec<Nest>,
    in_quotes: bool,
}

impl<'a> CmakeLexer<'a> {
    /// Starts at the beginning of `text`.
    pub fn new(text: &'a [u8]) -> Result<Self, TooLarge> {
        Ok(Self { text, at: first_offset(text)?, open: Vec::new(), in_quotes: false })
    }

    /// The kind and length of the token that `rest` starts with.
    fn scan(&mut self, rest: &[u8]) -> (Kind, usize) {
        use Nest::*;
        match (rest, self.open.last().copied()) {
            ([b'"', ..], _) if !self.in_quotes => self.enter(Quotes, Kind::Open, 1),
            ([b'(', ..], _) if !self.in_quotes => self.enter(Parentheses, Kind::Punct, 1),
            ([b'"', ..], Some(Quotes))
            | ([b'}', ..], Some(Reference))
            | ([b'@', ..], Some(Placeholder)) => self.leave(Kind::Close, 1),
            ([b'>', ..], Some(Expression { .. } | Parameters { .. })) => self.leave(Kind::Close, 1),
            ([b')', ..], Some(Parentheses) | None) => self.leave(Kind::Punct, 1),
            // Text such as "$<" is legal. What it seems to open ends with its quotes or command.
            ([b'"', ..], _) => self.leave(Kind::Close, 0),
            ([b')', ..], _) if !self.in_quotes => self.leave(Kind::Close, 0),
            ([b'$', b'<', name @ ..], _) => {
                let has_name = name.first().is_some_and(u8::is_ascii_alphabetic);
                self.enter(Expression { has_name }, Kind::Open, 2)
            }
            ([b'$', ..], _) if let Some(length) = reference(rest) => {
                self.enter(Reference, Kind::Open, length)
            }
            ([b'@', ..], _) if is_placeholder(rest) => self.enter(Placeholder, Kind::Open, 1),
            ([b':', ..], Some(Expression { has_name })) => {
                self.open.pop();
                self.enter(Parameters { has_name }, Kind::Punct, 1)
            }
            ([b'#', comment @ ..], _) if !self.in_quotes => match bracketed(comment) {
                Some(Some(length)) => (Kind::Comment, length + 1),
                Some(None) => (Kind::Other, rest.len()),
                None => (Kind::Comment, rest.lines().next().map_or(0, <[u8]>::len)),
            },
            ([b'[', ..], _)
                if self.starts_argument()
                    && let Some(length) = bracketed(rest) =>
            {
                length.map_or((Kind::Other, rest.len()), |length| (Kind::String, length))
            }
            ([b'=', ..], _) => (Kind::Word, 1),
            _ if self.ends_word(rest) => (Kind::Punct, 1),
            _ => self.word(rest),
        }
    }

    fn enter(&mut self, nest: Nest, kind: Kind, length: usize) -> (Kind, usize) {
        self.open.push(nest);
        self.in_quotes |= nest == Nest::Quotes;
        (kind, length)
    }

    fn leave(&mut self, kind: Kind, length: usize) -> (Kind, usize) {
        self.in_quotes &= self.open.pop() != Some(Nest::Quotes);
        (kind, length)
    }

    fn starts_argument(&self) -> bool {
        let is_gap = |&byte: &u8| is_space(byte) || matches!(byte, b'(' | b')');
        !self.in_quotes && self.text[..self.at].last().is_none_or(is_gap)
    }

    fn word(&self, rest: &[u8]) -> (Kind, usize) {
        let mut length = 0;
        while let Some(&byte) = rest.get(length)
            && (byte.is_ascii_alphanumeric() || !self.ends_word(&rest[length..]))
        {
            length += match byte {
                b'\\' => continuation(&rest[length..]).unwrap_or(2),
                // Make's `$(name)` is plain text, parentheses and all.
                b'$' => enclosed_name(&rest[length..], b"$(", b')').map_or(1, |name| name + 3),
                _ => 1,
            };
        }
        let (word, after) = rest.split_at(length.min(rest.len()));
        let is_command = self.open.is_empty() && after.trim_ascii_start().starts_with(b"(");
        (if is_command { Kind::Command } else { Kind::Word }, word.len())
    }

    #[inline]
    fn ends_word(&self, rest: &[u8]) -> bool {
        use Nest::*;
        match (rest, self.open.last()) {
            ([b'"' | b';' | b'=', ..] | [b'$', b'<', ..], _) => true,
            ([b'$', ..], _) => reference(rest).is_some(),
            ([b'@', ..], top) => top == Some(&Placeholder) || is_placeholder(rest),
            ([b'(' | b')' | b'#', ..], _) => !self.in_quotes,
            ([b'}', ..], Some(Reference))
            | ([b':' | b'>', ..], Some(Expression { .. }))
            | ([b'>', ..], Some(Parameters { .. }))
            | ([b',', ..], Some(Parameters { has_name: true })) => true,
            // The option after a prefix such as `SHELL:` is a word of its own, and so is a label.
            ([b':', b'-' | b' ', ..], _) => true,
            // A word goes on where the line does.
            _ if let Some(length) = continuation(rest) => {
                rest.get(length).is_none_or(|&next| is_space(next) || b"\"\\;$".contains(&next))
            }
            _ => self.gap(rest) > 0,
        }
    }

    /// The length of the white space, plain or escaped, or the continuation that `rest` starts with.
    #[inline]
    fn gap(&self, rest: &[u8]) -> usize {
        match rest {
            [b'\\', b't' | b'n' | b'r', ..] if self.in_quotes => 2,
            [b'\\', ..] => continuation(rest).unwrap_or(0),
            &[byte, ..] => is_space(byte).into(),
            [] => 0,
        }
    }
}

impl Iterator for CmakeLexer<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        while let gap @ 1.. = self.gap(&self.text[self.at..]) {
            self.at += gap;
        }
        let (start, text) = (self.at, self.text);
        let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
        let (kind, length) = self.scan(rest);
        self.at += length;
        Some(Token {
            start: start as u32,
            end: self.at as u32,
            kind,
            first: if length == 0 { 0 } else { rest[0] },
            in_directive: false,
            respelled: kind == Kind::Command && rest[..length].iter().any(u8::is_ascii_uppercase),
        })
    }
}

/// A form feed is no space to CMake.
fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n')
}

/// The length of the backslash and line end that `rest` starts with.
fn continuation(rest: &[u8]) -> Option<usize> {
    [&b"\\\n"[..], b"\\\r\n"].into_iter().find(|end| rest.starts_with(end)).map(<[u8]>::len)
}

/// If `rest` starts with `open`, a name and `close`, the length of the name.
fn enclosed_name(rest: &[u8], open: &[u8], close: u8) -> Option<usize> {
    let name = rest.strip_prefix(open)?;
    let length = name.iter().position(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_')?;
    (name[length] == close).then_some(length)
}

fn is_placeholder(rest: &[u8]) -> bool {
    enclosed_name(rest, b"@", b'@').is_some_and(|length| length > 0)
}

/// The length of the opening of the variable reference that `rest` starts with.
fn reference(rest: &[u8]) -> Option<usize> {
    REFERENCES.iter().find(|opening| rest.starts_with(opening)).map(|opening| opening.len())
}

/// If `rest` starts with a bracket such as `[==[`, the length through its partner, if it has one.
fn bracketed(rest: &[u8]) -> Option<Option<usize>> {
    let level = rest.strip_prefix(b"[")?.iter().take_while(|&&byte| byte == b'=').count();
    let content = rest[level + 1..].strip_prefix(b"[")?;
    let close = [b"]", &rest[1..=level], b"]"].concat();
    Some(memmem::find(content, &close).map(|length| length + 2 * close.len()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The tokens, with `|` between them.
    fn lex(text: &str) -> String {
        let tokens = CmakeLexer::new(text.as_bytes()).unwrap();
        tokens.map(|token| &text[token.range()]).collect::<Vec<_>>().join("|")
    }

    #[test]
    fn arguments_are_split_into_words() {
        assert_eq!(
            lex(r#"f(a;b "c ${d_${e}}/f" -g=1)"#),
            r#"f|(|a|;|b|"|c|${|d_|${|e|}|}|/f|"|-g|=|1|)"#
        );
        assert_eq!(lex(r#"f("(# \" \${a}" $ENV{B})"#), r#"f|(|"|(#|\"|\${a}|"|$ENV{|B|}|)"#);
        assert_eq!(lex("f(\"SHELL:-a \\\n b\")"), "f|(|\"|SHELL|:|-a|b|\"|)");
    }

    #[test]
    fn a_placeholder_is_a_reference_and_a_make_variable_is_text() {
        assert_eq!(lex("f(a@B@/c d@e.f @@)"), "f|(|a|@|B|@|/c|d@e.f|@@|)");
        assert_eq!(lex("f(-a=$(B)c $(d e))"), "f|(|-a|=|$(B)c|$|(|d|e|)|)");
    }

    #[test]
    fn only_a_line_feed_ends_a_comment() {
        assert_eq!(lex("# a\rf()\r\ng(b\rc\x0Cd)"), "# a\rf()|g|(|b|c\x0Cd|)");
    }

    #[test]
    fn escapes_part_words_only_where_they_stand_for_white_space() {
        assert_eq!(lex(r#"f("a\tb\nc\\nd" e\ f)"#), r#"f|(|"|a|b|c\\nd|"|e\ f|)"#);
        assert_eq!(lex("f(\"a,\\\r\nb\\\n c\")"), "f|(|\"|a,\\\r\nb|c|\"|)");
    }

    #[test]
    fn a_label_is_a_word_without_its_colon() {
        assert_eq!(lex(r#"f("A: b::c")"#), r#"f|(|"|A|:|b::c|"|)"#);
    }

    #[test]
    fn commas_separate_only_named_expressions_parameters() {
        assert_eq!(lex("f($<$<A:B,C>:d::e -f,g>)"), "f|(|$<|$<|A|:|B|,|C|>|:|d::e|-f,g|>|)");
    }

    #[test]
    fn brackets_end_at_their_own_level() {
        assert_eq!(
            lex("f([=[ ]] ) ]=] a[[b]]) #[[\n]] g() #[x\n"),
            "f|(|[=[ ]] ) ]=]|a[[b]]|)|#[[\n]]|g|(|)|#[x"
        );
    }

    #[test]
    fn an_unclosed_expression_ends_with_its_quotes_or_command() {
        assert_eq!(lex(r#"f("$<" ${a) g(>)"#), r#"f|(|"|$<||"|${|a||)|g|(|>|)"#);
    }

    #[test]
    fn only_command_names_lose_their_case() {
        let text = b"SET (A)";
        let spellings: Vec<_> = CmakeLexer::new(text).unwrap().map(|t| t.spelling(text)).collect();
        assert_eq!(spellings, [&b"set"[..], b"(", b"A", b")"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn only_white_space_lies_between_tokens(text in r##"[a-c"#$@<>{}()\[\]=:;,\\ \n-]{0,60}"##) {
            let mut end = 0;
            for token in CmakeLexer::new(text.as_bytes()).unwrap() {
                prop_assert!(text[end..token.range().start].replace("\\\n", "").trim().is_empty());
                end = token.range().end;
            }
            prop_assert!(text[end..].replace("\\\n", "").trim().is_empty());
        }
    }
}
