use super::*;

fn source(text: &str) -> Source {
    Source::new(Bytes::copy_from_slice(text.as_bytes())).unwrap()
}

fn text_of(source: &Source, tokens: Tokens) -> &str {
    str::from_utf8(&source.text()[source.offsets(tokens)]).unwrap()
}

fn find(source: &Source, spelling: &str) -> usize {
    (0..source.tokens().len()).find(|&at| *source.spelling(at) == *spelling.as_bytes()).unwrap()
}

#[test]
fn commas_split_arguments_except_in_brackets_and_template_arguments() {
    let cases: [&[&str]; 9] = [
        &["f(a, b)", "{1, 2}", "x[1, 2]"],
        &["std::pair<int, T>()", "lut<float, 4>", "1"],
        &["a<b<c, d>, e>::value", "f"],
        &["a < b", "c > d"],
        &["a<b", "c>d"],
        &["a < b", "c > (d)"],
        &["i<n", "x >> (2)"],
        &["map<K, V> table", "int n"],
        &["make < int, 2 > (x)", "y"],
    ];
    for expected in cases {
        let source = source(&expected.join(", "));
        let arguments = source.arguments(0..source.tokens().len());
        assert_eq!(
            arguments.into_iter().map(|a| text_of(&source, a)).collect::<Vec<_>>(),
            expected
        );
    }
}

#[test]
fn an_operand_reaches_back_through_names_but_not_into_the_statement_before() {
    let cases = [
        ("x = ", "a::b<c<int>, (1 > 2)>::template d<2>"),
        ("if (n < 4) ", "fill<int, 2>"),
        ("if (ready) ", "(*table[1])"),
        ("if (ready) ", "::global"),
        ("else ", "self->kernels[i].run"),
        ("return ", "pick(1)"),
        ("#define RUN(t) ", "add_##t"),
        ("#define RUN(k) ", "(k)"),
        ("#pragma unroll\n", "k"),
    ];
    for (before, operand) in cases {
        let source = source(&format!("{before}{operand} <<<"));
        let end = find(&source, "<<<");
        assert_eq!(text_of(&source, source.operand_start(end).unwrap()..end), operand);
    }
}

#[test]
fn an_operand_reaches_forward_to_the_next_operator() {
    let source = source("-a.b[1]->c<2>(d) * e");
    assert_eq!(text_of(&source, 0..source.operand_end(0).unwrap()), "-a.b[1]->c<2>(d)");
}

#[test]
fn a_macro_cannot_close_the_brackets_around_it() {
    let source = source("{ a\n#define END }\n b }");
    assert_eq!(source.partner(0), Some(source.tokens().len() - 1));
    assert_eq!(source.enclosing(find(&source, "END")), None);
}

#[test]
fn a_bracket_in_each_branch_of_a_conditional_counts_once() {
    let bodies = [
        "\n#if A\nf() {\n#elif B\ng() {\n#else\nh() {\n#endif\n}",
        "f() {\n#if A\n}\n#else\n}\n#endif\n",
        "\n#if A\nf() {\n#else\nx;\n#endif\n#if A\n}\n#else\n#endif\n",
        "\n#if A\n#if B\nf() {\n#else\ng() {\n#endif\n#else\nh() {\n#endif\n}",
    ];
    for body in bodies {
        let source = source(&format!("{{ {body} last }}"));
        assert_eq!(source.enclosing(find(&source, "last")), Some(0..source.tokens().len()));
    }
}

#[test]
fn a_guard_defines_what_it_tests_and_wraps_all_code() {
    let is_guard = |text| source(text).guard().is_some();
    assert!(is_guard("#ifndef A\n#define A\nint a;\n#endif\n"));
    assert!(is_guard("#pragma once\n#if !defined(A)\n#define A 1\nint a;\n#endif\n"));
    assert!(!is_guard("#ifndef A\n#define B\nint a;\n#endif\n"));
    assert!(!is_guard("#ifndef A\n#define A 4\n#endif\n"));
    assert!(!is_guard("#ifndef A\n#define A\nint a;\n#endif\nint b;"));
}

#[test]
fn a_branch_is_excluded_only_when_the_assumptions_decide_it() {
    let mut assumptions = Assumptions::default();
    assumptions.assume("ON", true);
    assumptions.assume("*OFF*", false);
    let cases: [(&str, &[usize]); 7] = [
        ("#ifdef ON\n#else", &[1]),
        ("#ifndef ON\n#elif X\n#else", &[0]),
        ("#if defined(IS_OFF) && X > 1\n#else", &[0]),
        ("#if defined IS_OFF || X\n#else", &[]),
        ("#if X\n#elif !(OFF || !ON)\n#elif Y\n#else", &[2, 3]),
        ("#if ON < 2\n#else", &[]),
        ("#if COFFEE\n#else", &[]),
    ];
    for (text, excluded) in cases {
        assert_eq!(source(text).excluded(0, &assumptions), excluded, "{text}");
    }
}

#[test]
fn the_tokens_before_one_skip_closed_brackets_and_directives() {
    for (text, expected) in [
        ("a (b[1], (c)) d[] X", "d a"),
        ("f(a, X", ", a ( f"),
        ("a b) c X", "c"),
        ("a\n#if b\nc X", "c a"),
        ("a\n#define b X", ""),
    ] {
        let source = source(text);
        let before = source.outer_before(find(&source, "X")).map(|at| text_of(&source, at..at + 1));
        assert_eq!(before.collect::<Vec<_>>().join(" "), expected, "{text}");
    }
}
