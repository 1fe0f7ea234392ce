use std::fs;

use tempfile::TempDir;

use super::*;

/// A project of these files. Those that end in `.cu` or `.h` are its inputs.
fn project(files: &[(&str, &str)], mut settings: Settings) -> (TempDir, Arc<Project>) {
    let folder = TempDir::new().unwrap();
    let mut inputs = Vec::new();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        inputs.extend((name.ends_with(".cu") || name.ends_with(".h")).then(|| path.into()));
    }
    settings.folders.iter_mut().for_each(|path| *path = folder.path().join(&path));
    let project = Project::new(&inputs, &[], settings, &|name| name == b"time.h");
    (folder, project.into())
}

/// Asks about the argument of the last `ask(…)` in the first file.
fn ask<T>(files: &[(&str, &str)], question: impl Fn(&View, &Source, Range) -> T) -> T {
    let (_folder, project) = project(files, Settings::default());
    let source = project.files[0].source().unwrap();
    let open = source.uses_of(b"ask").last().unwrap() + 1;
    question(&View::new(project, 0), &source, open + 1..source.partner(open).unwrap())
}

type Range = std::ops::Range<usize>;

fn value_in(files: &[(&str, &str)]) -> Option<i128> {
    ask(files, |view, source, tokens| view.value(source, tokens, &Given::default()))
}

fn value(text: &str) -> Option<i128> {
    value_in(&[("a.cu", text)])
}

#[test]
fn values_are_those_that_a_compiler_computes() {
    for (text, expected) in [
        ("ask(96 * 1024 >> 1)", 49152),
        ("#define A 1 + 2\nask(A * 3)", 7),
        ("const int A = 1 + 2, B{A}; ask(B * 3)", 9),
        ("#define CC(a, b) ((a) * 100 + (b) * 10)\nask(CC(7, 5))", 750),
        ("static constexpr unsigned ALL = -1; ask(ALL)", 0xffff_ffff),
        ("typedef std::uint32_t u32; constexpr auto M = ~u32(0); ask(M)", 0xffff_ffff),
        ("ask(static_cast<unsigned char>(257) + (UINT_MAX + 1))", 1),
        ("enum { A, B, C = 8, D, E }; ask(B + E)", 11),
        ("enum class K : int { A = 4, B }; ask((int)K::B)", 5),
        ("struct S { static const int W = 32, H = W / 2; }; const int W = 1; ask(S::H + W)", 17),
        ("namespace a { const int N = 2; } namespace b { const int N = 3; } ask(a::N)", 2),
        ("const int N = 32, M = N; void f() { const int N = 64; ask(M + N); }", 96),
        ("const int N = 32; void f(int N) {} void g() { x = y & N; ask(N); }", 32),
        ("#define N 1\n#undef N\n#define N 2\nask(N)", 2),
        ("#if 0\n#define N 1\n#else\n#define N 2\n#endif\nask(N)", 2),
        ("#if A\n#define N 1\n#else\n#define N 2\nask(N)\n#endif", 2),
        ("#define SUM ask(N)\n#define N 5", 5),
    ] {
        assert_eq!(value(text), Some(expected), "{text}");
    }
}

#[test]
fn what_may_vary_has_no_value() {
    for text in [
        "int N = 32; ask(N)",
        "const float N = 32; ask(N / 64)",
        "const int N = 32; void f(unsigned a, unsigned N) { ask(N); }",
        "const int N = 32; void f(const int N = 32) { ask(N); }",
        "const int N = 32; void f() { int a = g(1, 2), N; ask(N); }",
        "const int N = 32; template <const int N = 32> void f() { ask(N); }",
        "void f() { const int N = 32; } ask(N)",
        "struct S { static const int N = 32; }; ask(N)",
        "#if A\n#define N 1\n#else\n#define N 2\n#endif\nask(N)",
        "enum { A,\n#if X\nB,\n#endif\nN }; ask(N)",
        "#define N 1\n#undef N\nask(N)",
        "#define A B\n#define B A\nask(A)",
    ] {
        assert_eq!(value(text), None, "{text}");
    }
}

#[test]
fn definitions_that_double_at_each_step_are_given_up() {
    let macros = (1..60).map(|n| format!("#define A{n} (A{0} + A{0})\n", n - 1));
    assert_eq!(value(&format!("#define A0 0\n{}ask(A59)", String::from_iter(macros))), None);
    let constants = (1..60).map(|n| format!("const int A{n} = A{0} + A{0};", n - 1));
    assert_eq!(value(&format!("const int A0 = 0;{}ask(A59)", String::from_iter(constants))), None);
}

#[test]
fn a_file_sees_its_headers_and_a_header_sees_its_includers() {
    let (cycle, other) = ("#include \"a.cu\"\n#include \"c.inl\"", ("z.cu", "#define N 9"));
    let constants = ("c.inl", "const int M = 16, N = 2 * M;");
    let user = ("a.cu", "#include \"b.h\"\nvoid f() { const int M = 1; ask(N); }");
    assert_eq!(value_in(&[user, ("b.h", cycle), constants, other]), Some(32));

    let (header, one) = (("b.h", "ask(N)"), ("a.cu", "#define N 32\n#include \"b.h\""));
    assert_eq!(value_in(&[header, one, other]), Some(32));
    assert_eq!(value_in(&[header, one, ("c.cu", "#define N 64\n#include \"b.h\"")]), None);
}

#[test]
fn an_alias_stands_for_its_type() {
    let text =
        "#define VEC float4\ntypedef VEC real4, other; using point = other; ask(const point &)";
    assert_eq!(ask(&[("a.cu", text)], View::expanded).unwrap(), "const float4 &");
}

#[test]
fn an_include_is_beside_the_file_then_in_a_folder_then_the_nearest() {
    let text = "#include \"a.h\"\n#include <a.h>\n#include \"x/b.h\"\n#include \"tie.h\"\n\
                #include <time.h>\n#if 0\n#include \"a.h\"\n#elif X\n#include \"..\\p\\a.h\"\n#endif";
    let headers =
        ["p/a.h", "i/a.h", "p/inc/x/b.h", "x/b.h", "p/ax/b.h", "q/tie.h", "r/tie.h", "q/time.h"];
    let files = [&[("p/main.cu", text)], &headers.map(|name| (name, ""))[..]].concat();
    let (_folder, project) =
        project(&files, Settings { folders: vec!["i".into()], ..Settings::default() });
    let includes = project.files[0].facts.includes.iter().map(|it| (it.file, it.is_conditional));
    let certain = [Some(1), Some(2), Some(3), None, None].map(|file| (file, false));
    assert_eq!(Vec::from_iter(includes), [&certain[..], &[(Some(1), true)]].concat());
    assert_eq!(project.reaching(&[1], usize::MAX), [1, 0]);
}

#[test]
fn only_live_code_uses_a_word() {
    let mut settings = Settings::default();
    ["a", "b", "c", "d", "ef"].iter().for_each(|word| settings.watch(word.as_bytes()));
    let text = "// a\n\"b\"\n#if 0\nc\n#endif\n#define X d\ne\\\nf";
    let (_folder, project) = project(&[("a.cu", text)], settings);
    assert_eq!(project.files[0].facts.words, [Arc::from(&b"d"[..]), Arc::from(&b"ef"[..])]);
}

#[test]
fn any_run_of_tokens_can_be_indexed_and_asked_about() {
    let parts: Vec<_> =
        "{ } ( ) [ ] < > , ; = : :: a b 1 const typedef using enum class namespace \
                         template int defined # \n \n#define \n#if \n#else \n#endif \n#undef"
            .split(' ')
            .collect();
    let mut random = fastrand::Rng::with_seed(16);
    for _ in 0..300 {
        let text = Vec::from_iter((0..40).map(|_| parts[random.usize(..parts.len())])).join(" ");
        let source = Source::new(text.into()).unwrap();
        let path = Path::new("a.cu").into();
        let view =
            View::new(Project::of_source(path, &source, Settings::default(), &|_| false).into(), 0);
        for at in source.uses_of(b"a") {
            assert!(
                view.definitions(&source, b"a", at).iter().all(|it| *it.definition.name == *b"a")
            );
            view.value(&source, at..source.tokens().len().min(at + 3), &Given::default());
        }
    }
}
