//! Just enough of Rhai's syntax to colour and complete a line that is half typed.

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

    pub fn is_dot(&self) -> bool {
        matches!(self.text, "." | "?.")
    }

    /// Whether this can be a variable, or the name of a function.
    pub fn is_name(&self) -> bool {
        self.kind == Kind::Word && !KEYWORDS.contains(&self.text)
    }
}

/// Every token, comments included.
pub fn tokens(code: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut open = Vec::new();
    let (mut start, mut resumes_text) = (0, false);
    loop {
        if !resumes_text {
            start = code.len() - code[start..].trim_start().len();
        }
        let rest = &code[start..];
        let (kind, length) = match rest {
            _ if resumes_text => (Kind::Text, template(rest, 0)),
            "" => return tokens,
            _ => next(rest),
        };
        let text = &rest[..length.unwrap_or(rest.len())];
        resumes_text = kind == Kind::Close && open.pop() == Some("${");
        open.extend((kind == Kind::Open).then_some(text));
        tokens.push(Token { kind, text, start, is_unclosed: length.is_none() });
        start += text.len();
    }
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
        [b'/', b'*', ..] => (Kind::Comment, until(2, "*/")),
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
        [b'#' | b'$', b'{', ..] | [b'?', b'[', ..] => (Kind::Open, Some(2)),
        [b'(' | b'[' | b'{', ..] => (Kind::Open, Some(1)),
        [b')' | b']' | b'}', ..] => (Kind::Close, Some(1)),
        [b'0'..=b'9', ..] => (Kind::Number, Some(word)),
        _ if word > 0 => (Kind::Word, Some(word)),
        [b':', b':', ..] | [b'?' | b'.', b'.', ..] | [b'=', b'>', ..] => (Kind::Operator, Some(2)),
        _ => (Kind::Operator, rest.chars().next().map(char::len_utf8)),
    }
}

/// The length of a backtick string, up to its end or its next `${`.
fn template(rest: &str, from: usize) -> Option<usize> {
    let end = rest[from..].find('`').map(|at| from + at + 1);
    rest[from..end.unwrap_or(rest.len())].find("${").map(|at| from + at).or(end)
}

/// Whether `code` needs another line: something in it is open, or it ends in an operator.
pub fn is_unfinished(code: &str) -> bool {
    if tokens(code).last().is_some_and(|last| last.is_unclosed) {
        // A plain string cannot go on, so the parser may as well say so now.
        return !tokens(code).last().is_some_and(|last| last.text.starts_with(['"', '\'']));
    }
    let tokens = code_tokens(code);
    unclosed_bracket(&tokens).is_some()
        || tokens.last().is_some_and(|last| last.kind == Kind::Operator && last.text != ";")
}

/// The innermost bracket that is still open after `tokens`.
pub fn unclosed_bracket(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().rposition(|token| {
        depth += i32::from(token.kind == Kind::Close) - i32::from(token.kind == Kind::Open);
        depth < 0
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
        for code in ["fn f() {", "[1,\n2", "`a ${ 1 } b", "`${ #{", "1 +", "x. // why", "/* a"] {
            assert!(is_unfinished(code), "{code}");
        }
        for code in ["", "1;", r#""{""#, "'('", "`${ 1 }{`", "1 // {", r##"#"a"{"#"##, "\"a", ")"] {
            assert!(!is_unfinished(code), "{code}");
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
        }
    }
}
