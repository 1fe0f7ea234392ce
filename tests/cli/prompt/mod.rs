//! `rhoc repl` and `rhoc eval`.

#[cfg(unix)]
mod terminal;

use crate::support::{Run, Sandbox, project};

fn fixture(name: &str) -> String {
    project("tests/fixtures/rocm").join(name).display().to_string()
}

fn piped(sandbox: &Sandbox, file: &[&str], lines: &str) -> Run {
    Run::of(&mut sandbox.command(&[&["repl"], file].concat()), lines.as_bytes())
}

#[test]
fn an_error_keeps_variables_functions_and_imports() {
    let lines = "import \"rocm/gpu\" as gpu;\r\nlet n = 2;\r\nfn waves(name) {\r\n  gpu::named(name).waves\r\n}\r\n\
        let m = 3; throw \"no\"\r\nlet = ;\r\nwaves(\"gfx90a\") * n * m\r\n_ +\r\n1\r\n2;\r\n_\r\nwaves(\"none\")";
    let run = piped(&Sandbox::new(), &[], lines).exits(2).says("4 |   gpu::named(name).waves");
    assert_eq!(run.stdout, "48\n49\n49\n");
}

#[test]
fn a_slip_gets_its_remedy() {
    let slips = [
        ("file.kernls()", "did you mean `kernels`?"),
        ("file.kernels.len", "write `kernels()` or `kernels(target)`"),
        ("file.kernel(0).descriptr", "did you mean `descriptor`?"),
        ("file.bytes.lenn", "did you mean `len`?"),
        ("file.kernels().rows().map(|row| row.vgpr)", "did you mean `vgprs`?"),
        ("file.kernel(\"recursiv_\")", "did you mean `recursive`?"),
        ("file.kernel(\"tile\")", "2 kernels go by `tile`"),
        ("file.kernel(\"tile\")", "\"demo::tile<float, 256>\", \"demo::tile<double, 4096>\""),
        ("fs::raed(\"x\")", "did you mean `read`?"),
        ("gpu::named(\"x\")", "first enter `import \"rocm/gpu\" as gpu;`"),
        ("file.kernel(0).kernels()", "not a file with code for an AMD GPU"),
        ("fille", "did you mean `file`?"),
    ];
    for (code, remedy) in slips {
        Sandbox::new().rhoc(&["eval", code, &fixture("libmixed.so")]).exits(2).says(remedy);
    }
}

#[test]
fn a_header_takes_folders_and_macros_and_a_saved_script_keeps_them() {
    let sandbox = Sandbox::with(&[
        ("lib.h", "#include <cell.h>\nstruct row { cell cells[COUNT]; };"),
        ("the folder/cell.h", "typedef short cell;"),
    ]);
    let options = ["lib.h", "-I", "the folder", "-DCOUNT=21"];
    let eval = sandbox.rhoc(&[&["eval", "file.tags[0].size"][..], &options].concat());
    assert_eq!(eval.exits(0).stdout, "42\n");
    let first = ["--lib", ".", "eval", "-DCOUNT=21", "-Ithe folder", "-file.tags[0].size", "lib.h"];
    assert_eq!(sandbox.rhoc(&first).exits(0).stdout, "-42\n");
    let lines = ":open lib.h\nfile.tags[0].size\n:save again.rhai";
    assert_eq!(piped(&sandbox, &options[1..], lines).exits(0).stdout, "42\n");
    assert_eq!(sandbox.rhoc(&["run", "again.rhai"]).exits(0).stdout, "42\n");
}

#[test]
fn a_file_opens_as_what_it_is() {
    let sandbox = Sandbox::with(&[
        ("API.H", "\u{feff}int add(int a, int b);\r\n"),
        ("k.h", "template <class T> struct S;\n__global__ void k();\n"),
        ("k.cu", "#include <cuda.h>\n"),
        ("d.json", "{\"a\": [1, 2]}"),
        ("notes", "plain"),
        ("empty", ""),
    ]);
    sandbox.write("packed", b"\x81\xa1a\x07");
    let opened = [
        ("API.H", "file.functions[0].name", "add"),
        ("k.h", "type_of(file)", "Source"),
        ("k.cu", "file.includes[0].text", "cuda.h"),
        ("d.json", "file.a[1]", "2"),
        ("packed", "file", "a: 7"),
        ("notes", "file.text", "plain"),
        ("empty", "file", "no bytes"),
        (env!("CARGO_BIN_EXE_rhoc"), "type_of(file)", "Elf"),
        (&fixture("v2-gfx900.hsaco"), "file.kernel(\"lds\").args[0].size", "8"),
        (&fixture("libmixed.so"), "file.kernel(\"globals\", \"gfx1100\").target", "gfx1100"),
        (&fixture("libbitcode.a"), "file.targets().column(\"kind\")", "[\"bitcode\", \"bitcode\"]"),
    ];
    for (file, code, value) in opened {
        assert_eq!(sandbox.rhoc(&["eval", code, file]).exits(0).stdout.trim_end(), value, "{file}");
    }
}

#[test]
fn a_damaged_file_opens_as_bytes() {
    let sandbox = Sandbox::with(&[("cut.so", "\x7fELF\x02\x01")]);
    let run = sandbox.rhoc(&["eval", "file.len", "cut.so"]).exits(0).says("open as bytes");
    assert_eq!(run.stdout, "6\n");
}

#[test]
fn a_closure_can_use_the_file_that_its_chain_starts_with() {
    let code = "file.kernels().rows().all(|row| file.kernel(row).code.len == row.code_size)";
    assert_eq!(Sandbox::new().rhoc(&["eval", code, &fixture("libmixed.so")]).stdout, "true\n");
}

#[test]
fn a_kernel_has_all_that_its_row_has() {
    let code = "for row in file.kernels() {
        let kernel = file.kernel(row);
        for key in row.keys() { if kernel[key] != row[key] { throw key; } }
    }
    file.kernel(\"tile<float\").lds";
    let run = Sandbox::new().rhoc(&["eval", code, &fixture("libmixed.so")]).exits(0);
    assert_eq!(run.stdout, "1024\n");
}

#[test]
fn values_print_for_people_and_for_programs() {
    let records = "[#{ name: \"a\\x1b\", offset: 255 }, #{ name: \"b\", offset: 1, n: [1] }]";
    let printed = [
        (records, "table", "name     n    offset\na\\u{1b}  -    0xff\nb        [1]  0x01\n"),
        (records, "csv", "name,n,offset\na\\u{1b},,255\nb,[1],1\n"),
        ("#{ a: #{ address: 16 }, z: [1, 2] }", "table", "z: [1, 2]\na:\n  address: 0x10\n"),
        ("bytes::of(\"hi\")", "table", &format!("00000000  68 69{:44}hi\n", "")),
        ("#{ a: bytes::of(\"hi\") }", "json", "{\n  \"a\": \"6869\"\n}\n"),
        ("[1, 2]", "tsv", "value\n1\n2\n"),
        ("()", "json", "null\n"),
    ];
    for (code, format, text) in printed {
        assert_eq!(Sandbox::new().rhoc(&["eval", code, "--format", format]).exits(0).stdout, text);
    }
}

#[test]
fn a_saved_script_prints_what_worked() {
    let sandbox = Sandbox::with(&[
        ("lib/mine.rhai", "import \"./more\" as more;\nfn twice(n) { more::TWO * n }"),
        ("lib/more.rhai", "export const TWO = 2;"),
        ("old.rhai", "// precious"),
    ]);
    let lines = ":load lib/mine.rhai\nlet n = 1 // no semicolon\nnonsense\nlet k = file.kernel(\"lds\"); k.args\n\
        twice(_.len + n) // four\nfn f() { 5 } f()\n:save old.rhai\n:save \"new one.rhai\"\n";
    let run = piped(&sandbox, &[&fixture("v5-gfx90a.hsaco")], lines).says("of this name already");
    assert!(run.stdout.ends_with("\n4\n5\n"), "{run:?}");
    assert_eq!(sandbox.rhoc(&["run", "new one.rhai"]).exits(0).stdout, run.stdout);
    assert_eq!(sandbox.read("old.rhai"), "// precious");
}

#[test]
fn an_error_in_a_loaded_script_names_its_line() {
    let sandbox = Sandbox::with(&[("bad.rhai", "let a = 1;\na.nothing()")]);
    piped(&sandbox, &[], "1\n:load bad.rhai\n:lod x")
        .exits(2)
        .says("bad.rhai:2:3")
        .says("`:load`?");
}
