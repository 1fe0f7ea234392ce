//! Functions that are fetched with `dlsym` are traced, and no look-up finds another function.

use super::{calls, make, preloaded, traced_sources};
use crate::support::{Run, Sandbox};

const HEADER: &str = "int dev_count(int *n); int dev_absent(void);";
const LIBRARY: &str = "int dev_count(int *n) { *n = 4242; return 0; }";

const FETCH: &str = r#"
    #include <assert.h>
    #include <dlfcn.h>
    static int count_of(const char *path) {
        void *library = dlopen(path, RTLD_NOW);
        assert(!dlsym(library, "dev_absent") && dlerror());
        int n, (*count)(int *) = dlsym(library, "dev_count");
        assert(!dlerror());
        count(&n);
        return n;
    }
    int main(void) { assert(count_of("./lib.so") == 4242 && count_of("./other.so") == 1); }"#;

fn shared(sandbox: &Sandbox, name: &str, source: &str, more: &[&str]) {
    sandbox.write("shared.c", source);
    let flags = ["-D_GNU_SOURCE", "-shared", "-fPIC", "-o", name, "shared.c", "-Wl,--no-as-needed"];
    sandbox.tool("cc", &[&flags, more].concat());
}

fn under(sandbox: &Sandbox, preload: &str) -> Vec<String> {
    calls(
        &Run::of(sandbox.program(sandbox.path("app"), &[]).env("LD_PRELOAD", preload), b"")
            .exits(0)
            .stderr,
    )
}

#[test]
#[ignore = "needs make"]
fn a_fetched_function_is_traced_and_its_namesake_is_left_alone() {
    let sandbox = traced_sources(HEADER, LIBRARY, FETCH, &[]);
    shared(&sandbox, "other.so", "int dev_count(int *n) { return *n = 1; }", &[]);
    let line = "dev_count(n=ADDRESS → 4242) = 0";
    assert_eq!(under(&sandbox, "tracer/libtrace.so"), [line]);
    assert_eq!(preloaded(&sandbox, "app", "", &[("FILTER", "-dev_*")]).exits(0).stderr, "");

    sandbox.write("unrelated.h", "int unrelated(void);");
    sandbox.rhoc(&["wrap", "unrelated.h", "-o", "second"]).exits(0);
    make(&sandbox, "second");
    assert_eq!(under(&sandbox, "second/libtrace.so tracer/libtrace.so"), [line]);
    assert_eq!(under(&sandbox, "tracer/libtrace.so second/libtrace.so"), [line]);
}

#[test]
#[ignore = "needs make"]
fn a_look_up_still_starts_from_the_library_that_asks() {
    let main = r#"
        #include <dlfcn.h>
        int level(void);
        int main(void) {
            int (*ask)(void) = dlsym(dlopen("./plugin.so", RTLD_NOW), "ask");
            return level() != 21 || ask() != 7;
        }"#;
    let shim = |digit| {
        format!(
            "#include <dlfcn.h>
            int level(void) {{ return {digit} + 10 * ((int (*)(void))dlsym(RTLD_NEXT, \"level\"))(); }}"
        )
    };
    // Only the plugin can see the library that it depends on.
    let plugin = r#"
        #include <dlfcn.h>
        int ask(void) { return *(int *)dlsym(RTLD_DEFAULT, "hidden"); }"#;
    let sandbox = traced_sources(HEADER, "int level(void) { return 2; }", main, &["./lib.so"]);
    shared(&sandbox, "shim.so", &shim(1), &[]);
    shared(&sandbox, "private.so", "int hidden = 7;", &[]);
    shared(&sandbox, "plugin.so", plugin, &["./private.so"]);
    sandbox.tool("make", &["-B", "-C", "tracer", "CFLAGS=-O0"]);
    for preload in ["./shim.so", "./shim.so tracer/libtrace.so", "tracer/libtrace.so ./shim.so"] {
        assert_eq!(under(&sandbox, preload), [""; 0]);
    }
}

#[test]
#[ignore = "needs make, python3 and zlib1g-dev"]
fn python_s_ctypes_is_traced() {
    let sandbox = Sandbox::new();
    sandbox.rhoc(&["wrap", "/usr/include/zlib.h", "-o", "tracer"]).exits(0);
    make(&sandbox, "tracer");
    let code = "import ctypes; ctypes.CDLL('libz.so.1').adler32(1, b'Wikipedia', 9)";
    let mut python = sandbox.program("python3", &["-S", "-c", code]);
    let run = Run::of(python.env("LD_PRELOAD", sandbox.path("tracer/libtrace.so")), b"");
    run.exits(0).says(&format!("len=9) = {}", 0x11E6_0398));
}
