//! The `declarations` module, as scripts use it, and beside clang.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::{Sandbox, project};

#[test]
fn a_script_sees_every_kind_of_declaration() {
    let header = "#define MAX(a, b) a > b ? a : b\n/** A size. */\ntypedef const long size;\n\
        enum mode { READ = 2, WRITE };\nstruct file { char name[8]; // Short.\n int open : 1; };\n\
        void (*on(enum mode, size limit))(int);";
    let script = r#"
        let header = declarations::open("lib.h", #{});
        for m in header.macros { print(`${m.name} ${m.parameters} ${m.body}`); }
        for t in header.typedefs { print(`${t.name} ${t.type.kind} ${t.type.bits} ${t.span.doc}`); }
        for c in header.tags[0].constants { print(`${c.name} ${c.value}`); }
        for f in header.tags[1].fields { print(`${f.type.declare(f.name)}|${f.bits}|${f.span.doc}`); }
        for f in header.functions { print(`${f.span.line}: ${f.type.target} ${f.type.parameters[1].type.resolved}`); }
    "#;
    let run = Sandbox::with(&[("lib.h", header)]).script(script, &[]).exits(0);
    let expected = "MAX [\"a\", \"b\"] a > b ? a : b\nsize signed 64 A size.\nREAD 2\nWRITE 3\n\
        char name[8]||Short.\nint open|1|\n7: void (*)(int) const long\n";
    assert_eq!(run.stdout, expected);
}

/// Prints C in which clang checks the type of each function, with a comment that counts its parameters.
const ASSERTIONS: &str = r##"
    import "trace/header" as header;
    fn cli() { header::with_options(command().positional("header", "HEADER", "")) }
    fn main(args) {
        print(header::include_line(args.header));
        for function in header::read(header::locate(fs::path(args.header), args)).functions {
            let name = function.name;
            print(`#undef ${name}`);
            print(`_Static_assert(__builtin_types_compatible_p(__typeof__(${name}), ${function.type}), "");`);
            print(`// ${name} ${function.type.parameters.len}`);
        }
    }
"##;

/// The number of parameters of each function that clang's AST places in `header`.
fn functions_in(ast: &Value, header: &str) -> BTreeMap<String, usize> {
    /// A location names its file only where that differs from the location before it.
    fn follow<'a>(node: &'a Value, file: &mut &'a str) {
        *file = node["file"].as_str().unwrap_or(file);
        let entries = node.as_object().into_iter().flatten();
        let values = entries.filter(|(key, _)| *key != "includedFrom").map(|(_, value)| value);
        values.chain(node.as_array().into_iter().flatten()).for_each(|it| follow(it, file));
    }
    let (mut file, mut functions) = ("", BTreeMap::new());
    for node in ast["inner"].as_array().unwrap() {
        follow(&node["loc"], &mut file);
        if node["kind"] == "FunctionDecl" && file == header && node["isImplicit"] != true {
            let inner = node["inner"].as_array().into_iter().flatten();
            let count = inner.filter(|it| it["kind"] == "ParmVarDecl").count();
            functions.insert(node["name"].as_str().unwrap().to_owned(), count);
        }
        follow(&node["range"], &mut file);
        follow(&node["inner"], &mut file);
    }
    functions
}

#[test]
#[ignore = "needs clang-22 and the headers of ROCm, zlib and SQLite"]
fn functions_agree_with_clang() {
    let sandbox = Sandbox::new();
    let system =
        "hsakmt.h hsa/hsa.h hsa/hsa_ext_amd.h hip/hip_runtime_api.h amd_comgr.h zlib.h sqlite3.h";
    let own = project("tests/fixtures/wrap/shapes.h").display().to_string();
    for header in system.split(' ').map(|name| format!("/usr/include/{name}")).chain([own]) {
        let checks = sandbox.script(ASSERTIONS, &[&header, "--deny-warnings"]).exits(0).stdout;
        sandbox.write("checks.c", &checks);
        let clang = ["-std=gnu17", "-D__HIP_PLATFORM_AMD__", "-fsyntax-only", "-w", "checks.c"];
        let ast = sandbox.tool("clang-22", &[&clang[..], &["-Xclang", "-ast-dump=json"]].concat());
        let counts = checks.lines().filter_map(|line| line.strip_prefix("// ")?.split_once(' '));
        let ours: BTreeMap<_, _> =
            counts.map(|(name, n)| (name.into(), n.parse().unwrap())).collect();
        assert!(!ours.is_empty());
        assert_eq!(
            ours,
            functions_in(&serde_json::from_str(&ast.stdout).unwrap(), &header),
            "{header}"
        );
    }
}
