//! `rhoc wrap`: its tracers are built, and run on a small library.

mod fetching;
mod input;
mod outputs;
mod safety;

use regex::Regex;
use serde_json::Value;

use crate::support::{Run, Sandbox, project};

fn fixture(name: &str) -> String {
    project("tests/fixtures/wrap").join(name).display().to_string()
}

fn make(sandbox: &Sandbox, folder: &str) {
    sandbox.tool("make", &["-C", folder, "CFLAGS=-O1 -Wall -Wextra -Werror"]);
}

/// A sandbox with the library, a program `client` that calls it, and a tracer in `tracer`.
fn traced_library() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.rhoc(&["wrap", &fixture("shapes.h"), "--out-dir", "tracer"]).exits(0);
    make(&sandbox, "tracer");
    sandbox.tool(
        "cc",
        &["-std=gnu17", "-shared", "-fPIC", "-o", "libshapes.so", &fixture("shapes.c")],
    );
    let client = fixture("client.c");
    sandbox.tool("cc", &["-std=gnu17", "-pthread", "-o", "client", &client, "./libshapes.so"]);
    sandbox
}

/// A sandbox with `lib.h`, a tracer for it, `lib.so` of `library`, and a program `app` of `main`.
fn traced_sources(header: &str, library: &str, main: &str, libraries: &[&str]) -> Sandbox {
    let sandbox = Sandbox::with(&[("lib.h", header), ("lib.c", library), ("app.c", main)]);
    sandbox.rhoc(&["wrap", "lib.h", "--out-dir", "tracer"]).exits(0);
    make(&sandbox, "tracer");
    sandbox.tool("cc", &["-shared", "-fPIC", "-o", "lib.so", "lib.c"]);
    sandbox.tool(
        "cc",
        &[&["-D_GNU_SOURCE", "-pthread", "-o", "app", "app.c", "-ldl"], libraries].concat(),
    );
    sandbox
}

/// Runs a program of the sandbox under its tracer, with each of `settings` after `RHOC_TRACE_`.
fn preloaded(sandbox: &Sandbox, program: &str, mode: &str, settings: &[(&str, &str)]) -> Run {
    let mut command = sandbox.program(sandbox.path(program), &[mode]);
    command.env("LD_PRELOAD", sandbox.path("tracer/libtrace.so"));
    command.envs(settings.iter().map(|(name, value)| (format!("RHOC_TRACE_{name}"), value)));
    Run::of(&mut command, b"")
}

/// The lines of a trace, without durations and threads, which each must have, or varying addresses.
fn calls(trace: &str) -> Vec<String> {
    let line = Regex::new(r"^(.*) \[\d+\.\d{3} us, thread \d+\]$").unwrap();
    let address = Regex::new("0x[0-9a-f]{6,}").unwrap();
    let call = |text| line.captures(text).unwrap_or_else(|| panic!("not a call: {text}"));
    trace.lines().map(|text| address.replace_all(&call(text)[1], "ADDRESS").into()).collect()
}

const VALUES: [&str; 10] = [
    "paint(box={corner={x=1, y=-2}, filled=1, label=NULL}, with=GREEN, twice=true) = 6",
    r"scale(arg1_=1.5, arg2=2, arg3='\n', arg1=<00010000>) = 269",
    r#"greet(name="\"\xc3\xa9\"\x1b") = "hello""#,
    "greet(name=NULL) = NULL",
    "fill(buffer=NULL, values=NULL, each=NULL)",
    "fail(error=22) = 11",
    "add_all(terms=0, ...) = 0",
    "old_style() = 42",
    "renamed(n=4) = -4",
    "quit(status=0)",
];

#[test]
#[ignore = "needs make"]
fn a_tracer_shows_each_call_and_changes_none() {
    let sandbox = traced_library();
    assert_eq!(calls(&preloaded(&sandbox, "client", "values", &[]).exits(0).stderr), VALUES);
    let run = preloaded(&sandbox, "client", "variadic", &[("FILTER", "add_all")]).exits(0);
    assert_eq!(calls(&run.stderr), ["add_all(terms=3, ...) = 6"]);

    let run = preloaded(&sandbox, "client", "strings", &[("STRINGS", "8")]).exits(0);
    let expected = [
        r#"count(bytes="public", length=6) = 6"#,
        r#"greet(name="xxxxxxxx"...) = "hello""#,
        r#"greet(name="xxx"...) = "hello""#,
        r#"greet(name=0x10) = "hello""#,
        "fill(buffer=0x10, values=0x20, each=NULL)",
    ];
    assert_eq!(calls(&run.stderr), expected);
    let run = preloaded(&sandbox, "client", "strings", &[("STRINGS", "9999")]).exits(0);
    assert!(calls(&run.stderr)[1].ends_with(r#"xxx...) = "hello""#));
}

#[test]
#[ignore = "needs make"]
fn settings_choose_the_functions_the_file_and_the_format() {
    let sandbox = traced_library();
    let run = |mode, settings: &[_]| preloaded(&sandbox, "client", mode, settings).exits(0);
    assert_eq!(
        calls(&run("values", &[("FILTER", "f*, quit,-fill")]).stderr),
        [VALUES[5], VALUES[9]]
    );
    assert_eq!(calls(&run("values", &[("FILTER", "-*e*,-*l*")]).stderr), [VALUES[0], VALUES[9]]);
    run("values", &[("FORMAT", "xml")]).says("expected lines, summary or perfetto");

    assert_eq!(run("crowd", &[("OUTPUT", "lines.txt")]).stderr, "");
    assert_eq!(calls(&sandbox.read("lines.txt")).len(), 1601);

    let summary = run("crowd", &[("FORMAT", "summary")]).stderr;
    let count = |row: &str| row.split_whitespace().step_by(3).collect::<Vec<_>>().join(" ");
    let mut counts: Vec<_> =
        summary.lines().filter(|row| !row.contains("calls")).map(count).collect();
    counts.sort();
    assert_eq!(counts, ["1 greet", "800 renamed", "800 renamed"]);

    run("crowd", &[("FORMAT", "perfetto")]);
    let events: Vec<Value> = serde_json::from_str(&sandbox.read("trace.json")).unwrap();
    assert_eq!(events.len(), 1601);
    assert_eq!(events[0]["args"]["call"], r#"greet(name="a \"crowd\"") = "hello""#);
    assert!(events.iter().all(|it| it["ph"] == "X" && it["ts"].is_f64() && it["dur"].is_f64()));

    let before = sandbox.read("lines.txt");
    run("values", &[("FORMAT", "perfetto"), ("OUTPUT", "lines.txt")]).says("expected a new file");
    assert_eq!(sandbox.read("lines.txt"), before);
}

#[test]
#[ignore = "needs make"]
fn a_library_that_was_opened_privately_is_found_and_a_missing_function_is_named() {
    let sandbox = traced_library();
    sandbox.tool("cc", &["-o", "local", &fixture("local.c"), "-ldl"]);
    let run = preloaded(&sandbox, "local", "renamed64", &[]).exits(0);
    assert_eq!(calls(&run.stderr), ["renamed(n=1) = -1", "renamed(n=2) = -2"]);
    preloaded(&sandbox, "local", "absent", &[]).exits(127).says("absent was called, but no loaded");
}

#[test]
#[ignore = "needs make"]
fn link_time_stubs_trace_a_static_library_that_lacks_some_functions() {
    let sandbox = Sandbox::new();
    sandbox.rhoc(&["wrap", &fixture("shapes.h"), "--out-dir", "t", "--link-time"]).exits(0);
    make(&sandbox, "t");
    sandbox.tool("cc", &["-std=gnu17", "-c", &fixture("shapes.c"), &fixture("client.c")]);
    sandbox.tool("ar", &["rcs", "libshapes.a", "shapes.o"]);
    sandbox
        .tool("cc", &["-o", "client", "client.o", "t/libtrace.a", "@t/link.flags", "libshapes.a"]);
    assert_eq!(calls(&sandbox.tool(sandbox.path("client"), &["values"]).stderr), VALUES);
}

#[test]
#[ignore = "needs make"]
fn paths_and_definitions_reach_the_compiler_as_text() {
    let sandbox = Sandbox::with(&[
        ("a $(b); 'c'/types.h", "typedef KIND size;"),
        ("first.h", "typedef char letter;"),
        (
            "$(x) y/lib.h",
            "#include <types.h>\nsize measure(letter);\n_Static_assert(sizeof NOTE == 6, \"\");",
        ),
    ]);
    let definitions = ["-DKIND=unsigned long", r#"-DNOTE="$(x)\\""#, "--include", "first.h"];
    let wrap = ["wrap", "$(x) y/lib.h", "-o", "t", "-I", "a $(b); 'c'", "--deny-warnings"];
    sandbox.rhoc(&[&wrap[..], &definitions].concat()).exits(0);
    make(&sandbox, "t");
    assert!(sandbox.read("t/wrappers.c").contains("size rhoc_wrap_measure(letter arg1)"));
}

#[test]
#[ignore = "needs make"]
fn a_sysroot_stands_in_for_the_system_s_headers() {
    let sandbox = Sandbox::with(&[
        ("lib.h", "#include <stdio.h>\nonly_there f(void);"),
        ("a root/usr/include/stdio.h", "typedef short only_there;"),
        ("host.h", "#include <errno.h>\nint f(void);"),
    ]);
    let wrap = |header, root| sandbox.rhoc(&["wrap", header, "-o", "t", "--sysroot", root]);
    wrap("host.h", "a root").exits(2).says("cannot find <errno.h>");
    wrap("lib.h", "a root/usr").exits(2).says("error[bad-sysroot]");
    wrap("lib.h", "a root").exits(0);
    make(&sandbox, "t");
    // This root has a C library, so the whole tracer is built against it.
    wrap("host.h", "/").exits(0);
    let log = sandbox.tool("make", &["-C", "t"]).stdout;
    assert_eq!(log.matches("@system.flags").count(), 3, "{log}");
}

#[test]
fn whatever_is_not_wrapped_is_named() {
    let header = "#include <omp.h>\nint fine(handle h);\nEXPORT int lost(void);\n\
        int control(int, ...);\nstruct hidden take(void);\nint vfork(void);\n";
    let sandbox = Sandbox::with(&[("lib.h", header)]);
    let run = sandbox.rhoc(&["wrap", "lib.h", "-o", "t", "--message-format", "short"]).exits(0);
    let expected = [
        "lib.h:1:1: warning[missing-include]: cannot find <omp.h>",
        "lib.h:3:1: warning[unreadable-declaration]: `EXPORT` is neither a type nor a macro",
        "lib.h:2:5: warning[undeclared-type]: the type `handle` is never declared",
        "lib.h:5:15: note[not-wrapped]: `take` is left alone: it passes the incomplete type struct hidden",
        "lib.h:6:5: note[not-wrapped]: `vfork` is left alone: it returns twice",
        "lib.h:4:5: note[not-wrapped]: `control` is left alone: it is variadic",
    ];
    expected.into_iter().fold(run, Run::says);
    sandbox.rhoc(&["wrap", "lib.h", "-o", "t"]).exits(0).says("Functions wrapped: 1.");
}

#[test]
fn a_header_that_gives_nothing_is_an_error() {
    let sandbox = Sandbox::with(&[
        ("all.h", "#include \"parts/one.h\""),
        ("parts/one.h", "int one(void);"),
        ("stop.h", "int f(void);\n#error pick a platform"),
        ("loop.h", "#include \"loop.h\""),
    ]);
    let wrap = |header| sandbox.rhoc(&["wrap", header, "-o", "t"]).exits(2);
    wrap("all.h").says("error[no-functions]").says("parts/one.h");
    wrap("stop.h").says("the header stops here: pick a platform").says("stop.h:2:1");
    wrap("loop.h").says("includes nest more than 200 deep");
    assert!(!sandbox.path("t").exists());
    sandbox.rhoc(&["wrap", "all.h", "-o", "t", "--part", "parts"]).exits(0).says("wrapped: 1.");
}

#[test]
fn a_tracer_replaces_an_earlier_one_but_not_a_project_s_files() {
    let sandbox = Sandbox::with(&[("lib.h", "int f(void);"), ("Makefile", "all:")]);
    sandbox.rhoc(&["wrap", "lib.h", "-o", "."]).exits(2).says("error[would-overwrite]");
    assert_eq!(sandbox.read("Makefile"), "all:");
    sandbox.rhoc(&["wrap", "lib.h", "-o", "t"]).exits(0);
    sandbox.rhoc(&["wrap", "lib.h", "-o", "t", "--link-time"]).exits(0);
    assert!(sandbox.read("t/Makefile").contains("libtrace.a:"));
}

#[test]
#[ignore = "needs make, zlib1g-dev and libsqlite3-dev"]
fn tracers_of_real_libraries_compile_without_warnings() {
    let sandbox = Sandbox::new();
    for name in ["zlib", "sqlite3"] {
        let header = format!("/usr/include/{name}.h");
        sandbox.rhoc(&["wrap", &header, "-o", name, "--deny-warnings"]).exits(0);
        make(&sandbox, name);
    }
}

#[test]
#[ignore = "needs make"]
fn a_tracer_can_trace_the_functions_that_it_uses_itself() {
    let sandbox = traced_library();
    for (header, call) in
        [("pthread", "pthread_create("), ("string", "strcmp("), ("unistd", "fork(")]
    {
        sandbox.rhoc(&["wrap", &format!("/usr/include/{header}.h"), "-o", "tracer"]).exits(0);
        make(&sandbox, "tracer");
        preloaded(&sandbox, "client", "crowd", &[]).exits(0).says(call);
    }
}
