//! Just enough of Rhai's syntax to colour and complete a line that is half typed.

use std::iter;
use std::ops::Range;

use crate::primitives::lexer::is_word_byte;

/// What `_` is called in the code that runs: to Rhai, a lone underscore is no name.
pub const LAST_VALUE: &str = "_last";

pub const KEYWORDS: [&str; 24] = [
    "as", "break", "catch", "const", "continue", "do", "else", "export", "false", "fn", "for",
    "if", "import", "in", "let", "loop", "private", "return", "switch", "this", "throw", "true",
    "try", "while",
];

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Kind {
    Word,
    Number,
    /// A string, a character, or a piece of a string between its `${…}`.
    Text,
    Comment,
    Open,
    Close,
    Operator,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
    /// Whether the code ends before this string or comment does.
    pub is_unclosed: bool,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// How this changes the number of open brackets.
    pub fn nesting(&self) -> i32 {
        i32::from(self.kind == Kind::Open) - i32::from(self.kind == Kind::Close)
    }

    pub fn is_dot(&self) -> bool {
        matches!(self.text, "." | "?.")
    }

    /// Whether this can be a variable, or the name of a function.
    pub fn is_name(&self) -> bool {
        self.kind == Kind::Word && !KEYWORDS.contains(&self.text)
    }
}

/// A place between two tokens.
#[derive(Default)]
struct Cursor {
    at: usize,
    /// For each bracket that is open, whether it is the `${` of a string.
    open: Vec<bool>,
    resumes_text: bool,
}

impl Cursor {
    fn peek<'a>(&self, code: &'a str) -> Option<Token<'a>> {
        let rest = if self.resumes_text { &code[self.at..] } else { code[self.at..].trim_start() };
        let (kind, length) = match rest {
            _ if self.resumes_text => (Kind::Text, template(rest, 0)),
            "" => return None,
            _ => next(rest),
        };
        let text = &rest[..length.unwrap_or(rest.len())];
        Some(Token { kind, text, start: code.len() - rest.len(), is_unclosed: length.is_none() })
    }

    fn pass(&mut self, token: &Token) {
        self.at = token.end();
        self.resumes_text = token.kind == Kind::Close && self.open.pop() == Some(true);
        self.open.extend((token.kind == Kind::Open).then_some(token.text == "${"));
    }
}

/// Every token, comments included.
pub fn tokens(code: &str) -> Vec<Token<'_>> {
    let mut cursor = Cursor::default();
    iter::from_fn(|| cursor.peek(code).inspect(|token| cursor.pass(token))).collect()
}

/// Every token but the comments.
pub fn code_tokens(code: &str) -> Vec<Token<'_>> {
    tokens(code).into_iter().filter(|token| token.kind != Kind::Comment).collect()
}

/// The kind of the first token, and its length if it has an end.
fn next(rest: &str) -> (Kind, Option<usize>) {
    let word = rest.bytes().take_while(|&byte| is_word_byte(byte) && byte != b'$').count();
    let hashes = rest.len() - rest.trim_start_matches('#').len();
    let until = |from: usize, end: &str| Some(from + rest[from..].find(end)? + end.len());
    match rest.as_bytes() {
        [b'/', b'/', ..] => (Kind::Comment, rest.find('\n').or(Some(rest.len()))),
        [b'/', b'*', ..] => (Kind::Comment, block_comment(rest.as_bytes())),
        [b'`', ..] => (Kind::Text, template(rest, 1)),
        [quote @ (b'"' | b'\''), after @ ..] => {
            let mut escaped = false;
            let end = after.iter().position(|byte| {
                let ends = !escaped && (byte == quote || *byte == b'\n');
                escaped = !escaped && *byte == b'\\';
                ends
            });
            (Kind::Text, end.map(|end| end + 2))
        }
        [b'#', ..] if rest[hashes..].starts_with('"') => {
            (Kind::Text, until(hashes + 1, &format!("\"{}", &rest[..hashes])))
        }
        [b'#', b'#', ..] => (Kind::Operator, Some(hashes)),
        [b'#' | b'$', b'{', ..] | [b'?', b'[', ..] => (Kind::Open, Some(2)),
        [b'(' | b'[' | b'{', ..] => (Kind::Open, Some(1)),
        [b')' | b']' | b'}', ..] => (Kind::Close, Some(1)),
        [b'0'..=b'9', ..] => (Kind::Number, Some(word)),
        _ if word > 0 => (Kind::Word, Some(word)),
        [b':', b':', ..] | [b'?' | b'.', b'.', ..] | [b'=', b'>', ..] => (Kind::Operator, Some(2)),
        _ => (Kind::Operator, rest.chars().next().map(char::len_utf8)),
    }
}

/// The length of a `/* … */`, which may hold others.
fn block_comment(rest: &[u8]) -> Option<usize> {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        (depth, at) = match rest.get(at..at + 2)? {
            b"/*" => (depth + 1, at + 2),
            b"*/" => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    Some(at)
}

/// The length of a backtick string, up to its end or its next `${`.
fn template(rest: &str, from: usize) -> Option<usize> {
    let rest = rest.as_bytes();
    let mut marks = memchr::memchr2_iter(b'`', b'$', &rest[from..]).map(|at| from + at);
    marks.find_map(|at| match rest[at..] {
        [b'`', ..] => Some(at + 1),
        [b'$', b'{', ..] => Some(at),
        _ => None,
    })
}

/// What is entered at the prompt, which may take many lines. Each is read once.
#[derive(Default)]
pub struct Entry {
    text: String,
    /// After the last token that is whole.
    cursor: Cursor,
    ends_in_operator: bool,
    /// Whether the string or comment that is open there, if one is, can go on in the next line.
    unclosed_goes_on: Option<bool>,
}

impl Entry {
    pub fn of(lines: &str) -> Self {
        let mut entry = Self::default();
        entry.push(lines);
        entry
    }

    /// Adds whole lines.
    pub fn push(&mut self, lines: &str) {
        self.text += lines;
        // All after the cursor is read again, so only when these lines can make a difference.
        let matters = match self.unclosed_goes_on {
            Some(true) => ["`", "${", "*/", "\"#"].iter().any(|end| lines.contains(end)),
            _ => !lines.trim().is_empty(),
        };
        if matters {
            self.unclosed_goes_on = self.read_on();
        }
    }

    fn read_on(&mut self) -> Option<bool> {
        loop {
            let token = self.cursor.peek(&self.text)?;
            if token.is_unclosed {
                // A plain string cannot go on, so the parser may as well say so now.
                return Some(self.cursor.resumes_text || !token.text.starts_with(['"', '\'']));
            }
            self.cursor.pass(&token);
            if token.kind != Kind::Comment {
                self.ends_in_operator = token.kind == Kind::Operator && token.text != ";";
            }
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether it is code in which something is open, or which ends in an operator.
    pub fn needs_more(&self) -> bool {
        let is_open = !self.cursor.open.is_empty() || self.ends_in_operator;
        !self.text.trim_start().starts_with(':') && self.unclosed_goes_on.unwrap_or(is_open)
    }
}

/// The innermost bracket that is still open after `tokens`.
pub fn unclosed_bracket(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().rposition(|token| {
        depth += token.nesting();
        depth > 0
    })
}

/// Where the chain of properties, calls and indices that ends `tokens` starts.
pub fn chain_start(tokens: &[Token]) -> Option<usize> {
    let mut at = tokens.len().checked_sub(1)?;
    loop {
        let is_bracket = tokens[at].kind == Kind::Close;
        match tokens[at].kind {
            Kind::Close => at = unclosed_bracket(&tokens[..at])?,
            Kind::Word | Kind::Text | Kind::Number => {}
            _ => return None,
        }
        match &tokens[..at] {
            [.., last] if is_bracket && (last.is_name() || matches!(last.text, ")" | "]")) => {
                at -= 1
            }
            [.., _, last] if !is_bracket && (last.is_dot() || last.text == "::") => at -= 2,
            _ => return Some(at),
        }
    }
}

/// `code` with each of `edits`, which are in order, made.
pub fn edited(code: &str, edits: impl IntoIterator<Item = (Range<usize>, String)>) -> String {
    let (mut result, mut done) = (String::new(), 0);
    for (range, text) in edits {
        result.extend([&code[done..range.start], &text]);
        done = range.end;
    }
    result + &code[done..]
}

/// `code` with [`LAST_VALUE`] for each `_` that is not the default case of a `switch`.
pub fn with_last_value(code: &str) -> String {
    let tokens = code_tokens(code);
    let is_value = |&(at, token): &(usize, &Token)| {
        token.text == "_" && tokens.get(at + 1).is_none_or(|next| next.text != "=>")
    };
    let values = tokens.iter().enumerate().filter(is_value);
    edited(code, values.map(|(_, token)| (token.start..token.end(), LAST_VALUE.to_owned())))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn open_things_need_another_line() {
        let open = ["fn f() {", "[1,\n2", "`${ 1 }'", "`${ #{", "1 +", "x. // why", "/* /* */"];
        for code in open {
            assert!(Entry::of(code).needs_more(), "{code}");
        }
        for code in ["", "1;", r#""{""#, "'('", "`${ 1 }{`", "1 // {", r##"#"a"{"#"##, "\"a", ")"] {
            assert!(!Entry::of(code).needs_more(), "{code}");
        }
    }

    #[test]
    fn an_underscore_is_the_last_value_only_where_it_is_a_value() {
        let code = r#"switch _ { _ => `_${_}` + "_" + a_ }"#;
        assert_eq!(with_last_value(code), r#"switch _last { _ => `_${_last}` + "_" + a_ }"#);
    }

    #[test]
    fn a_chain_starts_at_its_first_value() {
        for (before, chain) in [("1 + ", "a.b(c.d)[0]?.e"), ("if ", "(a + b).c"), ("f(", "m::g()")]
        {
            let code = format!("{before}{chain}");
            let tokens = code_tokens(&code);
            assert_eq!(tokens[chain_start(&tokens).unwrap()].start, before.len(), "{code}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_half_typed_line_splits_into_tokens(code in r#"[a1_é…"'`$#{}()\[\]\\/*.?: \n]{0,24}"#) {
            let joined: String = tokens(&code).iter().map(|token| token.text).collect();
            prop_assert_eq!(joined.replace([' ', '\n'], ""), code.replace([' ', '\n'], ""));
            chain_start(&code_tokens(&code));

            let mut entry = Entry::default();
            code.split_inclusive('\n').for_each(|line| entry.push(line));
            prop_assert_eq!(entry.needs_more(), Entry::of(&code).needs_more());
        }
    }
}
