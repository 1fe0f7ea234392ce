//! `rhoc wrap` and `rhoc kfd-wrap` on headers that are odd, damaged or without end.

use fastrand::Rng;

use crate::mutate::damaged_texts;
use crate::support::Sandbox;

const SHAPES: &str = include_str!("../../fixtures/wrap/shapes.h");

/// Macros of which `A{levels}` stands for 2 to that power copies of `text`.
fn doubling(text: &str, levels: usize) -> String {
    let level = |n| format!("#define A{} A{n} A{n}\n", n + 1);
    format!("#define A0 {text}\n{}", (0..levels).map(level).collect::<String>())
}

#[test]
fn a_few_lines_cannot_ask_for_any_amount() {
    let names = (0..2000).map(|n| format!("f{n}")).collect::<Vec<_>>().join(",");
    for (header, cause) in [
        (format!("{}int f(int (*a)[A18]);", doubling(&"x".repeat(99_999), 18)), "4194304 tokens"),
        (format!("{}A14", doubling(");", 14)), "more than 10000 things cannot be read"),
        ("#x\n".repeat(10_001), "lib.h:1:1"),
        (format!("typedef int F(int{}); F {names};", ",int".repeat(2000)), "more than 64 MiB"),
    ] {
        let sandbox = Sandbox::with(&[("lib.h", &header)]);
        let run = sandbox.rhoc(&["wrap", "lib.h", "-o", "t", "--message-format", "short"]);
        run.exits(2).says("[header-limit]").says(cause);
    }
}

#[test]
fn a_header_gives_one_tracer_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let wrap = |text: &[u8]| {
        sandbox.write("lib.h", text);
        sandbox.rhoc(&["wrap", "lib.h", "-o", "t"])
    };
    wrap(SHAPES.as_bytes()).exits(0);
    let expected = sandbox.read("t/wrappers.c");
    for line_end in ["\r\n", "\r"] {
        let text = SHAPES.replace('\n', line_end);
        wrap(&[b"\xEF\xBB\xBF/* caf\xE9 */", text.as_bytes()].concat()).exits(0);
        assert_eq!(sandbox.read("t/wrappers.c"), expected);
    }
    wrap(b"\xFF\xFEi\0n\0t\0").exits(2).says("UTF-16");
}

#[test]
fn a_symbol_that_is_not_a_name_never_reaches_the_output() {
    let header =
        r#"int f(void); int a(void) asm("x\"); evil(\""); int b(void) asm("$(shell evil)");"#;
    let sandbox = Sandbox::with(&[("lib.h", header)]);
    sandbox.rhoc(&["wrap", "lib.h", "-o", "t", "--link-time"]).exits(0).says("`b` is left alone");
    for file in ["t/wrappers.c", "t/link.flags", "t/Makefile"] {
        assert!(!sandbox.read(file).contains("evil"));
    }
}

#[cfg(unix)]
#[test]
fn a_file_with_two_paths_is_read_once() {
    let sandbox = Sandbox::with(&[
        ("lib.h", "#include \"once.h\"\n#include \"link.h\"\nint f(void);"),
        ("once.h", "#pragma once\n#ifdef SEEN\n#error twice\n#endif\n#define SEEN"),
    ]);
    std::os::unix::fs::symlink("once.h", sandbox.path("link.h")).unwrap();
    sandbox.rhoc(&["wrap", "lib.h", "-o", "t"]).exits(0);
}

#[test]
fn damaged_headers_are_wrapped_or_refused() {
    #[rustfmt::skip]
    let words = [
        "(", ")", "[]", "{", "}", ",", ";", "*", "...", " void ", " const ", " struct ", " enum ", " typedef ",
        " typeof(paint) ", " __builtin_va_list ", " _Complex ", " _Atomic ", ":1", "\"", "@", "\u{e9}", " asm(\"\") ",
        "\n#define ", "\n#if ", "\n#endif\n", "\n#include ", "##", "\\\n", "/*", " HSAKMT_STATUS ",
    ];
    let sandbox = Sandbox::new();
    for text in damaged_texts(SHAPES.as_bytes(), &words, 20) {
        sandbox.write("hsakmt.h", text);
        sandbox.rhoc(&["wrap", "hsakmt.h", "-o", "t"]).survives();
        sandbox.rhoc(&["kfd-wrap", "root", "."]).survives();
    }
}

/// A random declaration of `name`, with at most `depth` pointers around it.
fn declaration(random: &mut Rng, name: &str, depth: usize) -> String {
    #[rustfmt::skip]
    const TYPES: [&str; 14] = [
        "int", "const char", "volatile unsigned", "long double", "_Bool", "float _Complex", "__int128",
        "struct s", "const struct s", "union u", "enum e", "T", "_Atomic int", "__typeof__(1)",
    ];
    let mut declarator = name.to_owned();
    for _ in 0..random.usize(..=depth) {
        declarator = match random.u8(..4) {
            0 => format!("*{declarator}"),
            1 => format!("*const {declarator}"),
            2 => format!("(*{declarator})[3]"),
            _ => format!("(*{declarator})({})", declaration(random, "", depth - 1)),
        };
    }
    format!("{} {declarator}", random.choice(TYPES).unwrap())
}

/// Each wrapper asserts that it has the type that the compiler gives the header's function.
#[test]
fn the_compiler_agrees_with_every_random_declaration() {
    let mut header = "struct s { int a; char *b; unsigned c : 3; }; union u { int a; float b; };\n\
        enum e { A, B = -1 }; typedef struct { int q[2]; struct s r; enum e f : 2; } T;\n"
        .to_owned();
    let random = &mut Rng::with_seed(0);
    for number in 0..200 {
        let parameters = ["name", "", "len"].map(|name| declaration(random, name, 2));
        let function = format!("f{number}({})", parameters[random.usize(..3)..].join(", "));
        header += &(declaration(random, &function, 2) + ";\n");
    }
    let sandbox = Sandbox::with(&[("lib.h", &header)]);
    sandbox.rhoc(&["wrap", "lib.h", "-o", "t", "--deny-warnings"]).exits(0).says("wrapped: 200");
    sandbox.tool("cc", &["-fsyntax-only", "t/wrappers.c"]);
}
