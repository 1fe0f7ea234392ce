//! `rhoc kfd-wrap`, against stand-ins for roctracer and the KFD library.

use crate::support::{Sandbox, project};

const HEADER: &str = "root/inc/kfd_prof_str.h";

fn ids(sandbox: &Sandbox) -> Vec<String> {
    let header = sandbox.read(HEADER);
    let entries = header.lines().filter_map(|line| line.strip_prefix("  KFD_API_ID_"));
    entries.map(|entry| entry.trim_end_matches(',').to_owned()).collect()
}

fn generate(sandbox: &Sandbox, names: &[&str]) {
    let declare = |name: &&str| format!("int HSAKMTAPI {name}(void);\n");
    sandbox.write("include/hsakmt.h", names.iter().map(declare).collect::<String>());
    sandbox.rhoc(&["kfd-wrap", "root", "include"]).exits(0);
}

#[test]
#[ignore = "needs a C++ compiler"]
fn wrappers_pass_results_back_and_record_every_argument() {
    let sandbox = Sandbox::new();
    let fixtures = project("tests/fixtures/kfd").display().to_string();
    sandbox.rhoc(&["kfd-wrap", "root", &fixtures]).exits(0).says("`hsaKmtLog` is left alone");
    sandbox.tool("cc", &["-shared", "-fPIC", "-o", "libkfd.so", &format!("{fixtures}/library.c")]);
    let cxx = |arguments: &[&str]| {
        let strict = ["-std=c++11", "-Wall", "-Wextra", "-Werror", "-pthread", "-Iroot/inc"];
        sandbox.tool("c++", &[&strict[..], &["-isystem", &fixtures], arguments].concat())
    };
    cxx(&["-shared", "-fPIC", "-o", "libwrapper.so", "root/src/kfd/kfd_wrapper.cpp", "-ldl"]);
    let client = format!("{fixtures}/client.cpp");
    cxx(&["-o", "client", &client, "-Wl,--no-as-needed", "./libwrapper.so", "./libkfd.so"]);

    let run = sandbox.tool(sandbox.path("client"), &[]);
    let expected = "9 9 hsaKmtOpenKFD() = 20\n\
        10 10 hsaKmtAllocMemory(2, {0x00000105}, <263>) = 0\n\
        11 11 hsaKmtAllocMemory(2, {0x00000000}, NULL) = 0\n\
        12 12 hsaKmtWatch(-1, 1, 0x40, NULL) = void\n\
        13 13 hsaKmtNotExported() = 10\n";
    assert_eq!(run.stdout, expected);
    run.says("hsaKmtNotExported was called, but no loaded library defines it");
}

#[test]
fn functions_are_numbered_in_the_order_of_the_header() {
    let sandbox = Sandbox::new();
    let fixtures = project("tests/fixtures/kfd").display().to_string();
    let run = sandbox.rhoc(&["kfd-wrap", "root", &fixtures]).exits(0);
    let source = "root/src/kfd/kfd_wrapper.cpp";
    assert_eq!(run.stdout, format!("Generating \"{HEADER}\"\nGenerating \"{source}\"\n"));
    let names = ["OpenKFD = 0", "AllocMemory = 1", "NotExported = 2", "Watch = 3", "Name = 4"];
    let expected = names.map(|name| format!("hsaKmt{name}"));
    assert_eq!(ids(&sandbox), [&expected[..], &["NUMBER = 5".into(), "ANY = 6".into()]].concat());
}

#[test]
fn an_id_never_changes_and_is_never_reused() {
    let sandbox = Sandbox::new();
    generate(&sandbox, &["a", "b", "c"]);
    generate(&sandbox, &["new", "b", "a"]);
    sandbox.write(HEADER, sandbox.read(HEADER).replace('\n', "\r\n"));
    generate(&sandbox, &["newer", "c", "new"]);
    let expected = ["a = 0", "b = 1", "c = 2", "new = 3", "newer = 4", "NUMBER = 5", "ANY = 6"];
    assert_eq!(ids(&sandbox), expected);
}

#[test]
fn bad_input_leaves_earlier_output_alone() {
    let sandbox = Sandbox::new();
    generate(&sandbox, &["a", "b"]);
    let damaged = sandbox.read(HEADER).replace("KFD_API_ID_b = 1", "KFD_API_ID_b = 0");
    sandbox.write(HEADER, &damaged);
    sandbox.rhoc(&["kfd-wrap", "root", "include"]).exits(2).says("the ID of b is given twice");
    sandbox.write("include/hsakmt.h", "typedef int nothing;");
    sandbox.rhoc(&["kfd-wrap", "root", "include"]).exits(2).says("error[no-functions]");
    sandbox.rhoc(&["kfd-wrap", "root", "nowhere"]).exits(2).says("nowhere/hsakmt.h");
    assert_eq!(sandbox.read(HEADER), damaged);
}

#[test]
fn an_id_in_another_base_is_not_misread() {
    let sandbox = Sandbox::with(&[("hsakmt.h", "int a(void);")]);
    for id in ["0x10", "010", "-1"] {
        sandbox.write(HEADER, format!("enum {{ KFD_API_ID_a = {id} }};"));
        sandbox.rhoc(&["kfd-wrap", "root", "."]).exits(2).says("not a decimal number");
    }
}

#[test]
fn results_that_differ_only_in_const_share_a_field() {
    let sandbox = Sandbox::with(&[("hsakmt.h", "int a(void); const int b(void);")]);
    sandbox.rhoc(&["kfd-wrap", "root", "."]).exits(0);
    assert_eq!(sandbox.read(HEADER).matches("> int_retval;").count(), 1);
}

#[test]
#[ignore = "needs a C++ compiler"]
fn what_cxx_would_refuse_is_renamed_or_left_out_with_a_note() {
    let header = "#pragma once\n#include <stdbool.h>\n#include <stdarg.h>
        typedef int node; typedef unsigned unsigned_int;
        typedef struct { const int id; } Fixed;
        typedef struct { Fixed inner[2]; } Holder;
        typedef struct { int length; char bytes[]; } Open;
        typedef struct { const char *text; int class; } Plain;
        int fixed(Fixed a); Holder holder(void); int open_ended(Open a); int shaky(volatile Plain a);
        int NUMBER(void); int labelled(void) __asm__(\"other\");
        bool keywords(int new, int new_, Plain this, bool flag);
        node shadows(node *first, int node, int kfd_call, int shadows);
        unsigned one(const Fixed *a, va_list rest, int (*each)(int));
        unsigned_int two(char *__restrict text, int numbers[4]);
        void delete(void);
        #define two(text) two(text, 0)\n";
    let sandbox = Sandbox::with(&[("hsakmt.h", header)]);
    let run = sandbox.rhoc(&["kfd-wrap", "root", "."]).exits(0);
    for name in ["fixed", "holder", "open_ended", "shaky", "NUMBER", "labelled"] {
        assert!(run.stderr.contains(&format!("`{name}` is left alone")), "{}", run.stderr);
    }
    assert_eq!(
        ids(&sandbox)[..6],
        ["keywords = 0", "shadows = 1", "one = 2", "two = 3", "delete = 4", "NUMBER = 5"]
    );
    let fixtures = project("tests/fixtures/kfd").display().to_string();
    let source = "root/src/kfd/kfd_wrapper.cpp";
    sandbox.tool("c++", &["-std=c++11", "-c", "-I.", "-Iroot/inc", "-I", &fixtures, source]);
}

#[test]
fn only_generated_files_are_replaced_without_force() {
    let source = "root/src/kfd/kfd_wrapper.cpp";
    let sandbox = Sandbox::with(&[("hsakmt.h", "int a(void);"), (source, "int mine;")]);
    sandbox.rhoc(&["kfd-wrap", "root", "."]).exits(2).says("error[would-overwrite]");
    assert!(sandbox.read(source) == "int mine;" && !sandbox.path(HEADER).exists());
    sandbox.rhoc(&["kfd-wrap", "root", ".", "--force"]).exits(0);

    sandbox.write(HEADER, "// automatically generated\nenum { KFD_API_ID_a = 7 };");
    sandbox.rhoc(&["kfd-wrap", "root", "."]).exits(0);
    assert_eq!(ids(&sandbox)[0], "a = 7");
}

#[test]
fn an_id_that_cannot_be_read_is_not_given_afresh() {
    let sandbox = Sandbox::with(&[("hsakmt.h", "int a(void);")]);
    for entry in ["KFD_API_ID_a = FIRST", "KFD_API_ID_a", "KFD_API_ID_a = 1 + 2"] {
        sandbox.write(HEADER, format!("// automatically generated\nenum {{ {entry} }};"));
        sandbox.rhoc(&["kfd-wrap", "root", "."]).exits(2).says("error[bad-id]");
    }
}
