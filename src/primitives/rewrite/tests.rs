use std::convert::Infallible;
use std::sync::Arc;

use bytes::Bytes;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::primitives::source::Source;

mod grouping;

fn rules(pairs: &[(&str, &str)]) -> Result<Rules<Infallible>, Error> {
    let mut rules = Rules::default();
    for (pattern, template) in pairs {
        let pattern = Pattern::new(pattern)?;
        let action = Action::Replace(Template::new(template, &pattern)?);
        rules.add(Rule::new(Trigger::Pattern(Arc::new(pattern)), action));
    }
    Ok(rules)
}

fn source(text: &str) -> Source {
    Source::new(Bytes::copy_from_slice(text.as_bytes())).unwrap()
}

fn apply(rules: &Rules<Infallible>, text: &str) -> Result<String, Error> {
    let (source, mut draft) = (source(text), Draft::default());
    rules.apply(&source, "a.c".as_ref(), &mut draft)?;
    Ok(String::from_utf8(draft.render(&source)?.text).unwrap())
}

fn rewrite(pairs: &[(&str, &str)], text: &str) -> String {
    apply(&rules(pairs).unwrap(), text).unwrap()
}

#[test]
fn no_rule_sees_the_output_of_another() {
    assert_eq!(rewrite(&[("a", "b"), ("b", "a")], "a b ab \"a\" // a"), "b a ab \"a\" // a");
}

#[test]
fn the_later_rule_wins() {
    assert_eq!(rewrite(&[("f($x)", "first"), ("f", "second")], "f(1)"), "second(1)");
    assert_eq!(rewrite(&[("a b", "first"), ("b c", "second")], "a b c"), "a second");
    assert_eq!(rewrite(&[("b c", "first"), ("a b", "second")], "a b c"), "second c");
}

#[test]
fn a_hole_takes_one_argument_whatever_it_nests() {
    let swap = [("f($a, $b)", "g($b, $a)")];
    assert_eq!(rewrite(&swap, "f(h(1, 2), pair<A, B>{3, 4})"), "g(pair<A, B>{3, 4}, h(1, 2))");
    for unmatched in ["f(1)", "f(1, 2, 3)", "f(pair<A, B>())", "f(1, 2", "f(, 2)"] {
        assert_eq!(rewrite(&swap, unmatched), unmatched);
    }
}

#[test]
fn an_empty_rest_takes_its_comma_with_it() {
    let rule = [("f($a, $rest...)", "g($rest..., $a) + h($a, $rest...)")];
    assert_eq!(rewrite(&rule, "f(1, 2, 3)"), "g(2, 3, 1) + h(1, 2, 3)");
    assert_eq!(rewrite(&rule, "f(1)"), "g(1) + h(1)");
    assert_eq!(rewrite(&[("f($rest..., $last)", "$last")], "f(1, 2, 3) f(4)"), "3 4");
}

#[test]
fn edits_nest_inside_captures() {
    let rules = [("f($a)", "g($a, $a)"), ("old", "new")];
    assert_eq!(rewrite(&rules, "f(f(old))"), "g(g(new, new), g(new, new))");
}

#[test]
fn a_hole_at_either_end_takes_one_operand() {
    assert_eq!(rewrite(&[("$a.at($i)", "$a[$i]")], "1 + x->y.at(2)"), "1 + x->y[2]");
    assert_eq!(rewrite(&[("not $a", "!($a)")], "not a.b() && c"), "!(a.b()) && c");
}

#[test]
fn a_hole_at_either_end_leaves_a_tighter_operator_its_operand() {
    let sum = [("$a + $b", "add($a, $b)")];
    assert_eq!(
        rewrite(&sum, "x = 1 + 2 < 3; 1 + 2 * 3; 1 * 2 + 3; 1 - 2 + 3;"),
        "x = add(1, 2) < 3; 1 + 2 * 3; 1 * 2 + 3; 1 - 2 + 3;"
    );
}

#[test]
fn a_pattern_with_operators_matches_only_a_whole_expression() {
    let fma = ("$a * $x + $y", "fma($a, $x, $y)");
    let cases = [
        (fma, "z = -a * (T)x[i] + (T)y(1);", "z = fma(-a, (T)x[i], (T)y(1));"),
        (fma, "a * x - b + y; a * b < c + d; T *p = q + 1;", ""),
        (fma, "if (c) a * N<1 + 2> + y >> 1;", "if (c) fma(a, N<1 + 2>, y) >> 1;"),
        (("$a == NULL", "!$a"), "(char*)p == NULL || ++q == NULL", "!(char*)p || !++q"),
        (("$a / 2", "half($a)"), "#define H(f) (int)f / 2\n", "#define H(f) half((int)f)\n"),
        (("$a / 2", "half($a)"), "#define H(f) f / 2\n", "#define H(f) half(f)\n"),
        (("x + $a", "add(x, $a)"), "k * x + b; s.x + b; -x + b; (T)x + b;", ""),
        (("$a.size() == 0", "$a.empty()"), "v.size() == 0 + k; !v.size() == 0", ""),
        (("$a == x", "is($a)"), "p == x.y; p == x[0]; p == x >> 1;", ""),
        (("f($a * $b)", "g($a, $b)"), "f(x + y * z); f(x * y + z);", ""),
        (("f($a + $b)", "g($a, $b)"), "f(x * y - 1 + z * 2);", "g(x * y - 1, z * 2);"),
        (("f($a.size())", "g($a)"), "f(n + v.size()); f(-v.size());", ""),
        (("f(!$a)", "g($a)"), "f(!x && y); f(!*x);", "f(!x && y); g(*x);"),
        (
            ("$c ? $a : $b", "pick($c, $a, $b)"),
            "x > 0 ? a : b; c ? a : d ? e : f;",
            "x > 0 ? a : b; c ? a : pick(d, e, f);",
        ),
        (("$a >> $b", "shift($a, $b)"), "x < y >> 1; x + y >> 1;", "x < shift(y, 1); x + y >> 1;"),
        (
            ("$a < $b", "lt($a, $b)"),
            "v<int> a; f<T, 2>(x); i < g<T>(1);",
            "v<int> a; f<T, 2>(x); lt(i, g<T>(1));",
        ),
        (("$a > $b", "gt($a, $b)"), "v<int> a; f<T>(x); n > 1;", "v<int> a; f<T>(x); gt(n, 1);"),
        (("Old *", "New"), "ns::Old *(*f)();", "ns::New(*f)();"),
    ];
    for (rule, before, after) in cases {
        assert_eq!(rewrite(&[rule], before), if after.is_empty() { before } else { after });
    }
}

#[test]
fn a_replacement_never_fuses_with_its_neighbours() {
    assert_eq!(rewrite(&[("neg($a)", "-$a")], "-neg(-1)"), "- - -1");
    assert_eq!(
        rewrite(&[("at($a)", "*$a"), ("($a)", "$a")], "return(x); 1/at(p)"),
        "return x; 1/ *p"
    );
    assert_eq!(rewrite(&[("f($a)", "my_$a")], "1/f(/**/ b)"), "1/ /**/ my_b");
}

#[test]
fn a_moved_directive_keeps_its_line() {
    let moved = rewrite(&[("f($a, $b)", "g($b, $a)")], "f(1,\n#if A\n2\n#endif\n);");
    assert_eq!(moved, "g(\n#if A\n2\n#endif\n, 1);");
}

#[test]
fn a_search_rules_out_only_text_that_cannot_match() {
    let rules = rules(&[("old($a)", "new")]).unwrap();
    assert_eq!(
        [&b"old"[..], b"o\\\nld(1)", b"new \\\n"].map(|text| rules.may_match(text)),
        [true, true, false]
    );
}

#[test]
fn a_repeated_hole_must_match_the_same_tokens() {
    assert_eq!(rewrite(&[("max($a, $a)", "$a")], "max(i+1, i + 1) max(i, j)"), "i+1 max(i, j)");
}

#[test]
fn a_match_does_not_leave_its_directive() {
    let text = "#define OPEN f(a,\nb)";
    assert_eq!(rewrite(&[("f($a, $b)", "g")], text), text);
    assert_eq!(
        rewrite(&[("#pragma old $rest...", "#pragma new($rest)")], "#pragma old a, b\nc"),
        "#pragma new(a, b)\nc"
    );
}

#[test]
fn comments_between_captures_survive_and_new_lines_match_the_file() {
    let rewritten = rewrite(&[("f($a, $b)", "g($a,\n$b)")], "f(/* a */ 1, // b\r\n2 /* c */ + 3)");
    assert_eq!(rewritten, "/* a */ // b\r\ng(1,\r\n2 /* c */ + 3)");
}

#[test]
fn a_table_renames_by_its_first_filled_column() {
    let table = NameTable::new(Bytes::from(
        "\u{feff}# names\r\nold\tA\tb\r\n\r\nx\t\ty\r\np\tq\tr\r\nz\r\n",
    ))
    .unwrap();
    let columns = vec![table.column("a").unwrap(), table.column("b").unwrap()];
    let mut rules = Rules::default();
    rules.add(Rule::new(Trigger::Names(table, columns), Action::Replace(Template::literal("?"))));
    assert_eq!(apply(&rules, "old x p z x\\\n").unwrap(), "old y q ? y\\\n");
}

#[test]
fn quoted_text_stands_for_the_original_only_as_whole_words() {
    let (source, mut draft) = (source("a"), Draft::default());
    let mut quotes = Quotes::default();
    quotes.read(0..1, true);
    let outer = quotes.replacement(&source, "wrap(a)", &(0..1), None);
    draft.edit(0..1, outer, Cause { priority: 1, ..Cause::default() });
    draft.edit(0..1, Replacement::text("b"), Cause::default());
    assert_eq!(draft.render(&source).unwrap().text, b"wrap(b)");
}

#[test]
fn a_comment_at_the_end_of_a_replacement_hides_no_code() {
    assert_eq!(
        rewrite(&[("f();", "g(); // was f")], "f(); h();\nf();\n"),
        "g(); // was f\n h();\ng(); // was f\n"
    );
}

#[test]
fn thousands_of_rules_may_share_their_first_token() {
    let shapes = [("at::n#", "a#"), ("at($x, n#)", "b#($x)"), ("at(n#, $x...)", "c#($x)")];
    let mut pairs: Vec<_> = (0..2000)
        .flat_map(|n| shapes.map(|(old, new)| [old, new].map(|it| it.replace('#', &n.to_string()))))
        .collect();
    pairs.push(["at::n1".into(), "later".into()]);
    let pairs: Vec<_> = pairs.iter().map(|[old, new]| (&**old, &**new)).collect();
    let line = "at::Tensor at::n0 at::n1 at::n1999 at(f(1), n1500) at(n700) at(1, 2)\n";
    let expected = "at::Tensor a0 later a1999 b1500(f(1)) c700() at(1, 2)\n";
    assert!(rewrite(&pairs, &line.repeat(2000)) == expected.repeat(2000));
}

#[test]
fn a_senseless_rule_is_refused_with_its_reason() {
    let cases = [
        ("f(", "", "unpaired"),
        ("$a", "", "not a hole"),
        ("f($a $b)", "", "two holes"),
        ("f($a)", "$b", "no hole `$b`"),
    ];
    for (pattern, template, reason) in cases {
        assert!(rules(&[(pattern, template)]).unwrap_err().to_string().contains(reason));
    }
}

#[test]
fn runaway_rewrites_are_refused() {
    let nest = |depth| format!("{}x{}", "f(".repeat(depth), ")".repeat(depth));
    let run = |pattern, template, text: &str| apply(&rules(&[(pattern, template)]).unwrap(), text);
    assert!(matches!(run("f($a)", "g($a)", &nest(100_000)), Err(Error::TooDeep(_))));
    assert!(matches!(run("f($a)", "g($a, $a)", &nest(60)), Err(Error::TooLong(_))));
    let wide = format!("f({}x)", "x,".repeat(2000));
    assert!(matches!(run("f($a..., $b..., $c..., y)", "", &wide), Err(Error::TooAmbiguous(_))));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), cases: 1000, ..Default::default() })]

    #[test]
    fn rules_that_repeat_their_match_keep_every_token(
        words in prop::collection::vec(prop::sample::select(
            &["f", "a", "(", ")", "<", ">", ",", ";", ".", "::", "{", "}", "\n#define ", "\n", "<<<"][..]
        ), 0..40)
    ) {
        let same = ["f ( $a )", "f < $a > ( $b... )", "$k <<< $c... > > >", "$a . $b", "{ $a... }"];
        let text = words.join(" ");
        let rewritten = rewrite(&same.map(|pattern| (pattern, pattern)), &text);
        prop_assert!(rewritten.split_whitespace().eq(text.split_whitespace()), "{rewritten}");
    }
}
