//! Brackets where precedence needs them, and nowhere else.

use std::iter::Peekable;

use super::*;

/// Checks each rule on its text.
#[track_caller]
fn check(cases: &[(&str, &str, &str, &str)]) {
    for (pattern, template, before, after) in cases {
        assert_eq!(rewrite(&[(pattern, template)], before), *after);
    }
}

#[test]
fn a_hole_is_bracketed_beside_a_tighter_operator() {
    check(&[
        (
            "f($x)",
            "$x * 2",
            "f(a + b); f(a / b); f(-a); f(g(a + b));",
            "(a + b) * 2; a / b * 2; -a * 2; g(a + b) * 2;",
        ),
        (
            "f($x)",
            "1 - $x",
            "f(a - b); f(a * b); f(a >> 1);",
            "1 - (a - b); 1 - a * b; 1 - (a >> 1);",
        ),
        ("f($x)", "c && $x", "f(a && b); f(a or b);", "c && a && b; c && (a or b);"),
        ("f($x)", "(int)(T)$x", "f(a + b); f(*p);", "(int)(T)(a + b); (int)(T)*p;"),
        ("f($x)", "(int)-$x", "f(a * b);", "(int)-(a * b);"),
        (
            "f($x)",
            "-$x",
            "f(sizeof(int) + 1); f(int{1} + 1); f(a ?: b); f(a <=> b);",
            "-(sizeof(int) + 1); -(int{1} + 1); -(a ?: b); -(a <=> b);",
        ),
        ("f($x)", "delete[] $x", "f(p - 1);", "delete[] (p - 1);"),
        ("f($x)", "sizeof $x", "f(a + b);", "sizeof (a + b);"),
        (
            "f($x)",
            "$x->y",
            "f(*p); f((T*)p); f(new T(1)); f(p[1]);",
            "(*p)->y; ((T*)p)->y; (new T(1))->y; p[1]->y;",
        ),
        ("f($x)", "$x[0] = 1", "f(*p); f(p + 1);", "(*p)[0] = 1; (p + 1)[0] = 1;"),
        ("f($x)", "$x ? $x : $x", "f(a ? b : c);", "(a ? b : c) ? a ? b : c : a ? b : c;"),
        ("f($x)", "c ? $x : $x", "f(a = b);", "c ? a = b : (a = b);"),
        ("f($x)", "if (!$x) stop()", "f(a == b);", "if (!(a == b)) stop();"),
        (
            "f($x)",
            "tile<$x>()",
            "f(a > b); f(a | b); f(v<a>);",
            "tile<(a > b)>(); tile<a | b>(); tile<v<a>>();",
        ),
        ("if ($x...)", "if (likely($x))", "if (a, b) c;", "if (likely((a, b))) c;"),
    ]);
}

#[test]
fn a_replacement_is_bracketed_beside_a_tighter_operator() {
    check(&[
        (
            "f($x, $y)",
            "$x + $y",
            "2 * f(a * b, c); g(f(a, b)); x = f(a, b) - 1;",
            "2 * (a * b + c); g(a + b); x = a + b - 1;",
        ),
        ("f($x)", "$x", "f(a + b).y; if (c) f(a + b);", "(a + b).y; if (c) a + b;"),
        ("N", "n + 1", "a[N] = -N;", "a[n + 1] = -(n + 1);"),
        ("last()", "size() - 1", "2 * p->v.last();", "2 * (p->v.size() - 1);"),
        ("f($x)", "log(), $x", "y = f(1); f(2);", "y = (log(), 1); log(), 2;"),
    ]);
}

#[test]
fn statements_get_braces_where_only_one_can_stand() {
    check(&[
        (
            "f($x)",
            "g($x); h()",
            "if (c) f(1); else f(2); f(3);",
            "if (c) {g(1); h();} else {g(2); h();} g(3); h();",
        ),
        ("f($x);", "for (;;) {} h();", "while (c) f(1);", "while (c) {for (;;) {} h();}"),
        (
            "f($x)",
            "if ($x) g()",
            "if (c) f(1); else f(2);",
            "if (c) {if (1) g();} else if (2) g();",
        ),
        (
            "f($x)",
            "do { g(); h(); } while (0)",
            "if (c) f(1);",
            "if (c) do { g(); h(); } while (0);",
        ),
        ("f(); g();", "g(); f();", "if (c) f(); g();", "if (c) g(); f();"),
    ]);
}

#[test]
fn brackets_follow_what_other_rules_make_of_a_hole() {
    let rules = [("twice($x)", "$x * 2"), ("add($x, $y)", "$x + $y")];
    assert_eq!(rewrite(&rules, "twice(add(a, b)) + 1"), "(a + b) * 2 + 1");
    assert_eq!(rewrite(&rules, "1 / twice(twice(add(a, b)))"), "1 / ((a + b) * 2 * 2)");
}

#[test]
fn a_macro_stays_as_safe_to_use_as_it_was() {
    check(&[
        ("f($x)", "$x * 2", "#define D(n) f(n)\n", "#define D(n) ((n) * 2)\n"),
        ("f($x)", "$x * 2", "#define D(n) g(f(m))\n", "#define D(n) g(m * 2)\n"),
        ("$x + 1", "$x + 2", "#define D(n) n + 1\n", "#define D(n) n + 2\n"),
        ("f($x)", "$x", "#define D(n) f(n)\n", "#define D(n) n\n"),
        ("f($t)", "$t *p = new $t[2]", "#define D(T) f(T)\n", "#define D(T) T *p = new T[2]\n"),
    ]);
}

#[test]
fn what_is_no_expression_is_never_bracketed() {
    check(&[
        (
            "f($t)",
            "$t *p",
            "f(unsigned int); f(A<B, C>); f(T *);",
            "unsigned int *p; A<B, C> *p; T * *p;",
        ),
        ("f($d)", "$d[4]", "f(T *p); int f(*p);", "T *p[4]; int *p[4];"),
        (
            "Old",
            "std::vector<int>",
            "Old *p; Old &r = v; Old(3);",
            "std::vector<int> *p; std::vector<int> &r = v; std::vector<int>(3);",
        ),
        ("Old", "const char *", "Old *p = (Old)q;", "const char * *p = (const char *)q;"),
        ("f($x)", "return $x", "if (c) f(a + b);", "if (c) return a + b;"),
        ("f($op)", "a $op b", "f(+);", "a + b;"),
        ("$k<<<1>>>($x...)", "run($k, $x)", "k<<<1>>>(a, b);", "run(k, a, b);"),
        ("f($x...)", "g(&$x)", "f(a, b);", "g(&a, b);"),
        ("XY", "x, y", "g(XY);\n#define P XY\n", "g(x, y);\n#define P x, y\n"),
        ("f($x)", "out << $x", "f(\"n\" << n); f(n & 1);", "out << \"n\" << n; out << (n & 1);"),
        ("f($x)", "g(\"-$x\")", "f(a + b);", "g(\"-a + b\");"),
    ]);
}

#[test]
fn an_edits_result_includes_its_brackets() {
    let (source, mut draft) = (source("2 * f(a + b, c) + c"), Draft::default());
    let rules = rules(&[("f($x, $y)", "-$x - $y"), ("c", "d")]).unwrap();
    rules.apply(&source, "a.c".as_ref(), &mut draft).unwrap();
    let done = draft.render(&source).unwrap();
    let results: Vec<_> = done.edits.iter().map(|(_, at)| &done.text[at.clone()]).collect();
    assert_eq!(results, [&b"(-(a + b) - d)"[..], b"d", b"d"]);
}

/// Functions, each with a body that has its value.
const FUNCTIONS: [(&str, &str); 6] = [
    ("A($a, $b)", "$a + $b"),
    ("B($a, $b)", "$a * $b - $a"),
    ("C($a, $b)", "$a ? $b : ~$b"),
    ("D($a, $b)", "$b"),
    ("E($a, $b)", "~$a & $b | 1"),
    ("F($a, $b)", "3 < $a - $b"),
];

/// The value of an expression of single digits and [`FUNCTIONS`], by the grammar of C.
fn value(tokens: &mut Peekable<impl Iterator<Item = char>>, level: usize) -> i64 {
    const LEVELS: [&str; 6] = ["?", "|", "&", "<", "+-", "*"];
    let Some(operators) = LEVELS.get(level) else {
        return match tokens.next().unwrap() {
            '(' => (value(tokens, 0), tokens.next()).0,
            '~' => !value(tokens, level),
            digit @ '0'..='9' => i64::from(digit as u8 - b'0'),
            name => {
                let [a, b] = [(); 2].map(|()| (tokens.next(), value(tokens, 0)).1);
                tokens.next();
                match name {
                    'A' => a.wrapping_add(b),
                    'B' => a.wrapping_mul(b).wrapping_sub(a),
                    'C' if a == 0 => !b,
                    'C' | 'D' => b,
                    'E' => !a & b | 1,
                    _ => i64::from(3 < a.wrapping_sub(b)),
                }
            }
        };
    };
    let mut left = value(tokens, level + 1);
    while let Some(operator) = tokens.next_if(|&next| operators.contains(next)) {
        let right = value(tokens, if operator == '?' { 0 } else { level + 1 });
        left = match operator {
            '?' => [right, (tokens.next(), value(tokens, 0)).1][usize::from(left == 0)],
            '|' => left | right,
            '&' => left & right,
            '<' => i64::from(left < right),
            '+' => left.wrapping_add(right),
            '-' => left.wrapping_sub(right),
            _ => left.wrapping_mul(right),
        };
    }
    left
}

fn evaluate(text: &str) -> i64 {
    value(&mut text.chars().filter(|&c| c != ' ').peekable(), 0)
}

/// The same expression with every operation in brackets, so that equal trees give equal text.
fn tree(tokens: &mut Peekable<impl Iterator<Item = char>>, level: usize) -> String {
    let Some(operators) = ["?", "|", "&", "<", "+-", "*"].get(level) else {
        return match tokens.next().unwrap() {
            '(' => (tree(tokens, 0), tokens.next()).0,
            '~' => format!("(~{})", tree(tokens, level)),
            digit => digit.into(),
        };
    };
    let mut left = tree(tokens, level + 1);
    while let Some(operator) = tokens.next_if(|&next| operators.contains(next)) {
        left = match operator {
            '?' => format!("({left}?{}:{})", tree(tokens, 0), (tokens.next(), tree(tokens, 0)).1),
            _ => format!("({left}{operator}{})", tree(tokens, level + 1)),
        };
    }
    left
}

/// Expressions whose only brackets are those of calls.
fn expressions() -> impl Strategy<Value = String> {
    "[0-9]".prop_recursive(4, 24, 3, |inner| {
        (0..4, inner.clone(), inner.clone(), inner, "[-+*&|<]", "[A-F]").prop_map(
            |(shape, a, b, c, operator, name)| match shape {
                0 => format!("{a} {operator} {b}"),
                1 => format!("~{a} ? {b} : {c}"),
                _ => format!("{name}({a}, {b})"),
            },
        )
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), cases: 1000, ..Default::default() })]

    #[test]
    fn inlining_a_function_keeps_the_value_and_needs_each_bracket(text in expressions()) {
        let rewritten = rewrite(&FUNCTIONS, &text);
        prop_assert_eq!(evaluate(&rewritten), evaluate(&text), "{}", rewritten);
        let shape = |text: &str| tree(&mut text.chars().filter(|&c| c != ' ').peekable(), 0);
        let (whole, mut open) = (shape(&rewritten), Vec::new());
        for (at, bracket) in rewritten.match_indices(['(', ')']).take(40) {
            if bracket == "(" {
                open.push(at);
            } else if let Some(start) = open.pop() {
                let parts = [&rewritten[..start], &rewritten[start + 1..at], &rewritten[at + 1..]];
                prop_assert_ne!(&shape(&parts.concat()), &whole, "{} at {}", rewritten, start);
            }
        }
    }

    #[test]
    fn bracketing_a_match_and_its_holes_keeps_the_value(text in "(~?[1-9] [-+*&|<] ){2,7}~?[1-9]") {
        for pattern in ["$a * $b + $c", "$a - $b", "$a & $b < $c", "2 + $a", "$a | $b * 3", "$a < $b - $c"] {
            let bracketed = ["$a", "$b", "$c"]
                .iter()
                .fold(format!("({pattern})"), |text, hole| text.replace(hole, &format!("({hole})")));
            let rewritten = rewrite(&[(pattern, &bracketed)], &text);
            prop_assert_eq!(evaluate(&rewritten), evaluate(&text), "{}", rewritten);
        }
    }
}
