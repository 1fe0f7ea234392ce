use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use regex::bytes::Regex;

use super::*;

/// The spellings of the tokens of `text`, with `¶` for the end of a directive.
fn spellings(text: &str) -> Vec<String> {
    let spell = |token: Token| match token.kind {
        Kind::DirectiveEnd => "¶".to_owned(),
        _ => String::from_utf8(token.spelling(text.as_bytes()).into()).unwrap(),
    };
    Lexer::new(text.as_bytes()).unwrap().map(spell).collect()
}

fn kinds(text: &str) -> Vec<Kind> {
    let tokens = Lexer::new(text.as_bytes()).unwrap();
    tokens.map(|token| token.kind).collect()
}

#[test]
fn operators_are_as_long_as_possible_except_closing_angles() {
    assert_eq!(
        spellings("a+++b<<=c->d...e..f<<<g>>>h>=i"),
        "a ++ + b <<= c -> d ... e . . f <<< g > > > h >= i".split(' ').collect::<Vec<_>>()
    );
}

#[test]
fn numbers_keep_separators_exponents_and_suffixes() {
    assert_eq!(
        spellings("1'000'000ull 0x1p-3f .5e+2 1+2 1,'a'"),
        ["1'000'000ull", "0x1p-3f", ".5e+2", "1", "+", "2", "1", ",", "'a'"]
    );
}

#[test]
fn a_raw_string_ends_only_at_its_own_delimiter() {
    let raw = "u8R\"x(a)\" // b\n)x\"";
    assert_eq!(spellings(&format!("{raw} c")), [raw, "c"]);
    assert_eq!(spellings("FOOR\"(\" x"), ["FOOR", "\"(\"", "x"]);
}

#[test]
fn escapes_do_not_end_a_literal() {
    assert_eq!(spellings(r#"L"a\"b\\" '\'' x"#), [r#"L"a\"b\\""#, r"'\''", "x"]);
}

#[test]
fn a_quote_that_never_closes_spoils_only_its_line() {
    assert_eq!(spellings("don't x\ny"), ["don", "'t x", "y"]);
}

#[test]
fn splices_join_names_operators_and_comments() {
    assert_eq!(spellings("fo\\\no +\\ \r\n= x\\\n y"), ["foo", "+=", "x", "y"]);
    assert_eq!(kinds("// a \\\r\n b\nc"), [Kind::Comment, Kind::Identifier]);
    assert_eq!(kinds("/\\\n* a *\\\n/ c"), [Kind::Comment, Kind::Identifier]);
}

#[test]
fn a_directive_runs_through_splices_and_block_comments() {
    assert_eq!(
        spellings("\u{feff}/**/ # define A \\\n #b /*\n*/ c\r\nd # e"),
        ["/**/", "#", "define", "A", "#", "b", "/*\n*/", "c", "¶", "d", "#", "e"]
    );
    assert_eq!(spellings("#endif"), ["#", "endif", "¶"]);
}

#[test]
fn header_names_are_whole_tokens_only_where_a_header_can_stand() {
    assert_eq!(spellings("#include <a//b.h>")[2], "<a//b.h>");
    assert_eq!(spellings("#include \"dir\\\"")[2], "\"dir\\\"");
    assert_eq!(spellings("#if __has_include(<a.h>)")[4], "<a.h>");
    assert_eq!(spellings("#if include <a> b")[3], "<");
}

#[test]
fn lines_count_from_one_and_start_after_the_mark() {
    let index = LineIndex::new(b"\xEF\xBB\xBFa\r\nb\n");
    assert_eq!([3, 5, 6, 8].map(|offset| index.line(offset)), [1, 1, 2, 3]);
    assert_eq!([1, 2, 4].map(|line| index.start_of(line)), [Some(3), Some(6), None]);
}

static BLANK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\A([ \r\n]|\\ *[\r\n])*\z").unwrap());

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

    #[test]
    fn only_blanks_and_splices_lie_between_tokens(
        text in prop::collection::vec(prop::sample::select(&b"R\"'()\\\n\r /*#<>.1e+u8\xE9\0"[..]), 0..60)
    ) {
        let mut gaps = Vec::new();
        let mut at = 0;
        for token in Lexer::new(&text).unwrap() {
            gaps.push(&text[at..token.range().start]);
            at = token.range().end;
        }
        gaps.push(&text[at..]);
        prop_assert!(gaps.iter().all(|gap| BLANK.is_match(gap)), "{gaps:?}");
    }
}
