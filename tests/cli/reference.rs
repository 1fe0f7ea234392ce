//! `rhoc doc`, and the reference that it makes.

use std::fs;

use crate::support::{Run, Sandbox, project};

#[test]
#[cfg(unix)]
fn every_function_has_an_example_that_gives_the_value_shown() {
    let sandbox = Sandbox::new();
    for name in ["examples", "stdlib", "tests"] {
        std::os::unix::fs::symlink(project(name), sandbox.path(name)).unwrap();
    }
    fs::copy(project("LICENSE"), sandbox.path("LICENSE")).unwrap();
    let entries = sandbox.rhoc(&["run", "tests/fixtures/reference/examples.rhai"]).exits(0).stdout;
    assert!(entries.lines().count() > 200);
    sandbox.write("entries", entries);
    let entries = fs::File::open(sandbox.path("entries")).unwrap();
    let output = sandbox.command(&["repl"]).stdin(entries).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn the_reference_page_is_current() {
    let page = Sandbox::new().rhoc(&["doc", "--markdown"]).exits(0).stdout;
    let is_current = page == fs::read_to_string(project("docs/reference.md")).unwrap();
    assert!(is_current, "run `cargo run -- doc --markdown > docs/reference.md`");
}

#[test]
fn a_name_is_found_however_it_is_written() {
    let team = "//! Ours.\n/// Counts things.\nfn count(what) {}\nprivate fn hidden() {}";
    let sandbox = Sandbox::with(&[("team/acme/tools.rhai", team), ("team/acme/bad.rhai", "fn (")]);
    let doc = |name: &[&str]| sandbox.rhoc(&[&["--lib", "team", "doc"], name].concat());
    let found = [
        ("fs::read_text", "fs::read_text(path) -> string"),
        ("fs", "Files and folders."),
        ("Table", "Table.sorted(keys) -> Table"),
        ("Source", "Source.includes -> array"),
        ("file.kernels", "// prompt/file"),
        ("rows.sorted()", "let rows = table::of("),
        ("rocm/gpu", "import \"rocm/gpu\" as gpu;"),
        ("prompt/names", "names::readers()"),
        ("sub_string", "// Rhai"),
        ("tools::count", "Counts things."),
    ];
    for (name, text) in found {
        let Run { stdout, .. } = doc(&[name]).exits(0);
        assert!(stdout.contains(text), "`{text}` is not in:\n{stdout}");
    }
    let list = doc(&[]).exits(0).stdout;
    assert!(list.contains("acme/tools: Ours.\n    count\n") && !list.contains("prompt/names"));
    doc(&["read_txet"]).exits(2).says("did you mean `read_text`?");
}

#[test]
fn editors_get_a_definition_file_for_each_module() {
    let sandbox = Sandbox::new();
    sandbox.rhoc(&["doc", "--definitions", "d"]).exits(0);
    assert!(sandbox.read("d/fs.d.rhai").contains("module fs;\n"));
    assert!(sandbox.read("d/fs.d.rhai").contains("fn read_text(path: ?) -> String;\n"));
    assert!(sandbox.read("d/__static__.d.rhai").contains("fn get names(table: Table) -> Array;"));
    assert!(sandbox.read("d/rocm/gpu.d.rhai").contains("fn named(target: ?) -> ?;"));
}
