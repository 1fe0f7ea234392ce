use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn header(text: &str) -> Header {
    parse(Path::new("test.h"), text.into(), &Options::default()).unwrap()
}

fn prototypes(header: &Header) -> Vec<String> {
    let own = header.functions.iter().filter(|function| header.owns(function.name_span));
    own.map(|function| header.declare(function.ty, &function.name)).collect()
}

fn problems(header: &Header) -> Vec<(&str, String)> {
    let place = |span| String::from_utf8_lossy(header.sources.text(span)).into_owned();
    header.problems.iter().map(|problem| (&*problem.message, place(problem.span))).collect()
}

/// `text` after preprocessing, without white space.
fn expanded(text: &str) -> String {
    let done = preprocessor::run(Path::new("test.h"), text.into(), &Options::default()).unwrap();
    assert_eq!(problems(&done.header), []);
    done.spellings.join(&done.tokens).replace(' ', "")
}

fn refusal(text: &str) -> String {
    parse(Path::new("test.h"), text.into(), &Options::default()).unwrap_err().to_string()
}

#[test]
fn declarations_print_back_as_written() {
    for prototype in [
        "void f(void)",
        "int f()",
        "const char *const *f(unsigned long long n, ...)",
        "void (*signal(int number, void (*handler)(int)))(int)",
        "int (*f(volatile struct s *__restrict, enum e))[2 * 3]",
        "_Complex long double f(char *(*(*table)[4])(void))",
    ] {
        assert_eq!(prototypes(&header(&format!("{prototype};"))), [prototype]);
    }
}

#[test]
fn other_spellings_give_the_same_types() {
    let header = header(
        "typedef int handler(long); typedef void nothing;
         int long unsigned a(char const *names[], int grid[static 2][3], handler h, int (int));
         extern handler b, *not_a_function;
         __attribute__((cold)) short int (c)(nothing) __attribute__((__noreturn__));
         __typeof__(b) d;
         [[nodiscard]] signed e(int handler), f(_Atomic(int) *);
         int table[] = { 1, 2 }, (*pointer)(void);
         _Static_assert(sizeof(int) == 4, \"\");",
    );
    let a = "unsigned long a(const char **names, int (*grid)[3], handler *h, int (*)(int))";
    let rest = ["int b(long)", "short c(void)", "int d(long)", "int e(int handler)"];
    assert_eq!(prototypes(&header), [&[a][..], &rest, &["int f(_Atomic int *)"]].concat());
    assert_eq!(header.functions[2].attributes, ["cold", "noreturn"]);
    assert_eq!(problems(&header), []);
}

#[test]
fn a_function_declared_twice_is_listed_once_with_all_that_is_known() {
    let header =
        header(r#"int f(); int f(int n) __asm__("" "f64"); inline int f(int) { return 0; }"#);
    assert_eq!(prototypes(&header), ["int f(int n)"]);
    let function = &header.functions[0];
    assert_eq!((function.label.as_deref(), function.has_body), (Some("f64"), true));
}

#[test]
fn enum_values_follow_the_arithmetic_of_c() {
    let header = header(
        "typedef unsigned char byte;
         enum { A, B = 010, C, D = B | 1 << 4, E = ~0u, F = 1 << 31, G = (byte)-1, H = '\\n',
                I = -1 < 0u, J = 0 ? 1 / 0 : -8 >> 1, K = 1ull << 63, L = sizeof(typeof(1.0)), M };",
    );
    let values: Vec<_> = header.tags[0].constants.iter().map(|constant| constant.value).collect();
    let known = [0, 8, 9, 24, 0xFFFF_FFFF, -0x8000_0000, 255, 10, 0, -4, 1 << 63].map(Some);
    assert_eq!(values, [&known[..], &[None, None]].concat());
}

#[test]
fn structs_list_their_fields_even_when_completed_later() {
    let header = header(
        "typedef struct s s_t; struct s { s_t *next, all[2]; unsigned a : 3, : 5; union { int i; }; };",
    );
    let Shape::Tag(index) = *header.shape(header.typedefs[0].ty) else { panic!("not a tag") };
    let show = |field: &Field| {
        let declaration = header.declare(field.ty, field.name.as_deref().unwrap_or(""));
        format!("{declaration}:{}", field.bits.as_deref().unwrap_or(""))
    };
    let fields: Vec<_> = header.tags[index].fields.iter().map(show).collect();
    let expected =
        ["s_t *next:", "s_t all[2]:", "unsigned int a:3", "unsigned int:5", "union { ... }:"];
    assert_eq!(fields, expected);
}

/// The size and alignment of the typedef `T`.
fn layout_of_t(text: &str) -> Option<(u64, u64)> {
    let header = header(&format!("{text}\ntypedef T last;"));
    assert_eq!(problems(&header), []);
    header.layout(header.typedefs.last().unwrap().ty).map(|it| (it.size, it.alignment))
}

// The expected numbers are GCC's on x86-64.
#[test]
fn types_are_laid_out_as_by_a_compiler() {
    for (text, expected) in [
        ("typedef struct s T; struct s { char a; long double b; char c[]; };", (32, 16)),
        ("typedef struct { char a; int : 0; char b; } T;", (5, 1)),
        ("typedef struct { char a; struct named { long b; }; enum { E }; } T;", (1, 1)),
        ("typedef struct { char a; int b; } __attribute__((packed)) T;", (5, 1)),
        ("typedef struct { char a; int b; } T __attribute__((packed));", (8, 4)),
        ("typedef long U __attribute__((aligned(2))); typedef U T;", (8, 2)),
        ("typedef struct { char a; _Alignas(double) char b, c; } T;", (24, 8)),
        ("typedef struct { int *__attribute__((aligned(16))) *a; } T;", (8, 8)),
        ("typedef enum __attribute__((packed)) { A = -1, B = 128 } T;", (2, 2)),
        ("typedef enum { A = 1ul << 32 } T;", (8, 8)),
        ("typedef enum : unsigned char { A } T;", (1, 1)),
        ("typedef float T __attribute__((vector_size(4 * sizeof(float))));", (16, 16)),
        ("typedef int T __attribute__((__mode__(__word__)));", (8, 8)),
        ("typedef _Atomic struct { char a[4]; } T;", (4, 4)),
        ("typedef int U __attribute__((aligned(1))); typedef _Atomic U T;", (4, 4)),
        ("typedef __builtin_va_list T[2];", (48, 8)),
        ("_Pragma(\"pack(2)\") typedef struct { char a; long b; } T; _Pragma(\"pack()\")", (10, 2)),
        (
            "#pragma pack(push, a, 4)\n#pragma pack(push, b, 1)\n#pragma pack(push, 2)
             #pragma pack(pop, b)\ntypedef struct { char a; long b; } T;",
            (12, 4),
        ),
    ] {
        assert_eq!(layout_of_t(text), Some(expected), "{text}");
    }
}

#[test]
fn a_layout_that_cannot_be_told_is_not_guessed() {
    for text in [
        "typedef struct hidden T;",
        "typedef struct s { struct s inner; } T;",
        "typedef struct { missing_t a; } T;",
        "typedef struct { MEMBERS; } T;",
        "typedef struct { char a[MISSING]; } T;",
        "typedef struct { int a : 33; } T;",
        "typedef struct { int a __attribute__((aligned(3))); } T;",
        "typedef struct __attribute__((ms_struct)) { int a : 1; } T;",
        "typedef enum { A = MISSING } T;",
        "typedef struct __attribute__((aligned(16))) { int a; } __attribute__((aligned(8))) T;",
        "typedef struct { char a; __attribute__((packed)) struct { int b; }; } T;",
        "typedef _Atomic float _Complex T[2];",
        "typedef struct { char a; int *__attribute__((packed)) b; } T;",
        "typedef char T[-1];",
        "typedef char T[1ul << 40][1ul << 40];",
        "typedef struct { char a[1ul << 59], b[1ul << 59], c[1ul << 59]; } T;",
    ] {
        assert_eq!(layout_of_t(text), None, "{text}");
    }
}

#[test]
fn integer_macros_have_their_values_at_the_end_of_the_header() {
    let doubling: String = (1..40).map(|n| format!("#define m{n} m{0} m{0}\n", n - 1)).collect();
    for (body, expected) in [
        ("LATER + TWO", Some(9)),
        ("(enum e)-1", Some(0xFFFF_FFFF)),
        ("(char)200", Some(-56)),
        ("-sizeof(struct s) > 0", Some(1)),
        ("sizeof(int (*[3])(void)) + _Alignof(short)", Some(26)),
        ("sizeof(((struct s *)0)->rows[0])", Some(8)),
        ("__builtin_offsetof(struct s, rows[1].b)", Some(16)),
        ("sizeof(\"abc\")", Some(4)),
        ("'\\e'", Some(27)),
        ("U'a' - 98", Some(0xFFFF_FFFF)),
        ("sizeof(struct unseen)", None),
        ("((void *)0)", None),
        ("1.5", None),
        ("X", None),
        ("m39", None),
        ("CALL(", None),
    ] {
        let header = header(&format!(
            "#define X {body}\n#define CALL(n) n\n{doubling}#define LATER CALL(7)\nenum e {{ TWO = 2 }};
             struct s {{ char first; union {{ struct {{ int a, b; }} rows[TWO]; }}; }};"
        ));
        assert_eq!(header.macros[0].value, expected, "{body}");
        assert_eq!(header.macros.last().unwrap().value, Some(7));
        assert_eq!((problems(&header), header.tags.len()), (vec![], 4));
    }
}

#[test]
fn a_constant_that_is_no_int_has_the_type_of_its_enum() {
    for (body, expected) in [
        ("{ A = 1ul << 32 }", 0xF),
        ("{ A = 1ul << 32, B = -1 }", -1),
        ("{ A = 1u << 31, B = 1ul << 32 }", 0xF),
        ("{ A = 1 }", -1),
        (": unsigned long { A = 1 }", 0xF),
        (": unsigned char { A = 1 }", -1),
    ] {
        let header = header(&format!("#define X ((~A + 0l) >> 60)\nenum e {body};"));
        assert_eq!(header.macros[0].value, Some(expected), "{body}");
    }
}

#[test]
fn a_field_s_type_has_the_size_that_an_attribute_gives_it() {
    let header = header(
        "struct s { float a __attribute__((vector_size(16))); int b __attribute__((mode(QI))); };",
    );
    let sizes = header.tags[0].fields.iter().map(|field| header.layout(field.ty).unwrap().size);
    assert_eq!(Vec::from_iter(sizes), [16, 1]);
}

#[test]
fn comments_go_to_the_declaration_that_they_describe() {
    let header = header(
        "#define API /* Marks exports. */\n/**\n * Opens it.\n */\n\nAPI int a(int n, // OUT\n int m);
         int b(void); ///< Closes it.\nint c(void);\n// One.\n// Two.\nint d(void);",
    );
    let docs: Vec<_> = header.functions.iter().map(|it| header.sources.doc(it.span)).collect();
    let expected = [Some("Opens it."), Some("Closes it."), None, Some("One.\nTwo.")];
    assert_eq!(docs, expected.map(|doc| doc.map(String::from)));
    let parameters = &header.signature(header.functions[0].ty).unwrap().parameters;
    assert_eq!(header.sources.doc(parameters[0].span).as_deref(), Some("OUT"));
    assert_eq!(header.sources.doc(parameters[1].span), None);
    assert_eq!(header.sources.doc(header.macros[0].span).as_deref(), Some("Marks exports."));
}

#[test]
fn an_unreadable_declaration_is_reported_and_the_rest_is_read() {
    let header = header(
        "EXPORT int a(void); int b(void); DECLARE(c); int d(int &r) { return r; } int e(void);
         int f(int; missing_t g(void); int h(void) TRAILER;",
    );
    assert_eq!(prototypes(&header), ["int b(void)", "int e(void)", "missing_t g(void)"]);
    let expected = [
        ("`EXPORT` is neither a type nor a macro", "EXPORT"),
        ("`DECLARE` is neither a type nor a macro", "DECLARE"),
        ("expected `)`, found `&`", "&"),
        ("expected `)`, found `;`", ";"),
        ("expected `;`, found `TRAILER`", "TRAILER"),
    ];
    assert_eq!(problems(&header), expected.map(|(message, place)| (message, place.to_owned())));
}

#[test]
fn a_broken_declaration_is_read_only_once() {
    for unit in ["int x = (){} ", "int __attribute__(((){} "] {
        assert_eq!(header(&unit.repeat(100)).problems.len(), 1);
    }
}

#[test]
fn text_that_is_cut_short_is_reported() {
    for (text, message) in [
        ("/* int f(void);", "this comment never closes"),
        ("#if 0\nint f(void);", "this conditional has no `#endif`"),
        ("#if 1 +\n#endif", "cannot work out this condition"),
        ("#define F(x) x\nF(int f(void);", "the arguments of this macro never close"),
        ("int f(void)", "expected `;`, found the end of the header"),
    ] {
        assert_eq!(header(text).problems[0].message, message);
    }
}

// The expected texts are what GCC's preprocessor gives.
#[test]
fn macros_expand_as_in_a_compiler() {
    for (text, expected) in [
        ("#define a a + b\n#define b a\na b", "a+aa+b"),
        ("#define f(x) x*g\n#define g(x) f(x)\nf(2)(9)", "2*9*g"),
        ("#define id(x) x\n#define n id(n)\nid(id)(1) id(n)", "id(1)n"),
        ("#define c(a, b) a##b\n#define v 1\n#define v2 3\nc(v, 2) c(,v) c(v,) c(,)", "311"),
        ("#define s(x) #x\n#define t(x) s(x)\n#define v 1\ns(v) t(v) s(\"a\")", r#""v""1""\"a\"""#),
        ("#define p(f, ...) q(f, ##__VA_ARGS__)\np(1) p(1, 2, 3)", "q(1)q(1,2,3)"),
        ("#define p(f, r...) f __VA_OPT__(: r)\np(1) p(2, 3, 4)", "12:3,4"),
        ("#define OF(x) x\nf OF((a,\n#ifdef OF\nb\n#else\nc\n#endif\n))", "f(a,b)"),
        ("#define x 1\n#pragma push_macro(\"x\")\n#undef x\nx\n#pragma pop_macro(\"x\")\nx", "x1"),
    ] {
        assert_eq!(expanded(text), expected, "{text}");
    }
}

#[test]
fn conditions_choose_one_branch() {
    for condition in [
        "defined A && !defined(B) && A == 2",
        "HAS_A",
        "UNKNOWN + 1",
        "-1 > 0u",
        "1 || 1 / 0",
        "0xFFFFFFFF + 1 == 1 << 32",
        "256 >> A == 64",
        "defined __has_include && !__has_include(<nowhere.h>)",
    ] {
        let text = format!(
            "#define A 2\n#define HAS_A defined(A)\n#if 0\n#if 1\nno\n#else\nno\n#endif
             #elif {condition}\nyes\n#elif 1\nno\n#else\nno\n#endif"
        );
        assert_eq!(expanded(&text), "yes", "{condition}");
    }
}

#[test]
fn includes_are_followed_and_their_functions_kept_apart() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    };
    write("beside.h", "#pragma once\n#include \"main.h\"\nint beside(void);");
    write("one/t.h", "#include_next <t.h>\n#define NAME named");
    write("two/t.h", "#include <supplied.h>\n?;");
    let part = write("two/part.h", "int part(void);");
    let main = write(
        "main.h",
        "#ifndef MAIN\n#define MAIN\n#include \"beside.h\"\n#include \"./beside.h\"\n#define T <t.h>
         #include T\n#include <part.h>\n#include <gone.h>\nWORD NAME(void);\n#endif",
    );
    let mut search = ["one", "two"].map(|name| Search::Folder(folder.path().join(name))).to_vec();
    search.push(Search::Supplied(vec![("supplied.h".into(), "typedef long word;".into())]));
    let options = Options { prelude: "#define WORD word".into(), search, parts: vec![part] };
    let header = read(&main, &options).unwrap();
    assert_eq!(prototypes(&header), ["int part(void)", "word named(void)"]);
    assert_eq!(problems(&header), [("cannot find <gone.h>", "#include <gone.h>".into())]);

    let endless = write("endless.h", "#include \"endless.h\"\n#include \"endless.h\"");
    let error = read(&endless, &options).unwrap_err();
    assert_eq!(error.to_string(), "includes nest more than 200 deep");
}

#[test]
fn runaway_macros_are_refused() {
    const TOO_MANY: &str = "the header and its macros come to more than 4194304 tokens";
    let doubling: String = (1..64).map(|n| format!("#define m{n} m{0} m{0}\n", n - 1)).collect();
    assert_eq!(refusal(&format!("{doubling}m63")), TOO_MANY);
    let nest = |depth| format!("{}x{}", "f(".repeat(depth), ")".repeat(depth));
    let pasting = format!("#define g(x) x##x\n#define f(x) g(x)\n{}", nest(64));
    assert_eq!(refusal(&pasting), TOO_MANY);
    let deep = format!("#define f(x) x\n{}", nest(300));
    assert_eq!(refusal(&deep), "macro calls nest more than 200 deep");
}

#[test]
fn deep_nesting_is_a_problem_and_not_a_crash() {
    for opener in ["(", "*", "f(int ", "; struct { int ", "; typeof(typeof(int) "] {
        let header = header(&format!("int {}", opener.repeat(5000)));
        assert!(!header.problems.is_empty(), "{opener}");
    }
    let sizes = format!("typedef char T[{}1{}];", "sizeof(char[".repeat(999), "])".repeat(999));
    assert_eq!(layout_of_t(&sizes), None);
    let header = header(&format!("#if {}\n#endif", "(!".repeat(5000)));
    assert_eq!(header.problems[0].message, "cannot work out this condition");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(2000)
    })]

    #[test]
    fn any_soup_of_tokens_gives_spans_within_the_text(
        words in prop::collection::vec(prop::sample::select(SOUP.split(' ').collect::<Vec<_>>()), 0..40)
    ) {
        let text = words.join(" ");
        let header = header(&text);
        let spans = header.problems.iter().map(|it| it.span);
        for span in spans.chain(header.functions.iter().map(|it| it.span)) {
            prop_assert!(text.get(span.range()).is_some());
            header.sources.doc(span);
        }
    }
}

const SOUP: &str = "int a b f ( ) ( ) [ ] { } , ; * = : 1 ... struct enum typedef typeof const \
    __attribute__ asm \n \n \n#define\tf(a,...) \n#define \n#if \n#else \n#endif ## # defined \
    __VA_ARGS__ __VA_OPT__ /**/ \"s\" - ? sizeof _Alignas aligned _Pragma \n#pragma\tpack";
