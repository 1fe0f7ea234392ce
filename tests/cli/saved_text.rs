//! Scripts, rules and prompt input: as editors, spreadsheets and PowerShell save them, and damaged.

use crate::mutate::damaged_texts;
use crate::support::{Run, Sandbox, project};

/// The same text, with each line end and in each encoding that has a byte-order mark.
fn ways_to_save(text: &str) -> Vec<Vec<u8>> {
    let encode = |text: String| {
        let marked = format!("\u{feff}{text}");
        let wide = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
        [wide(u16::to_le_bytes), wide(u16::to_be_bytes), marked.into_bytes(), text.into_bytes()]
    };
    ["\n", "\r\n", "\r"].into_iter().flat_map(|end| encode(text.replace('\n', end))).collect()
}

#[test]
fn code_runs_however_it_is_saved() {
    let sandbox = Sandbox::new();
    for code in ways_to_save("// two lines\nlet text = `é\nb`;\nprint(text)\n") {
        sandbox.write("script.rhai", &code);
        assert_eq!(sandbox.rhoc(&["run", "script.rhai"]).exits(0).stdout, "é\nb\n");
        assert_eq!(Run::of(&mut sandbox.command(&["repl"]), &code).exits(0).stdout, "é\nb\n");
    }
}

#[test]
fn rules_apply_however_they_are_saved() {
    let sandbox = Sandbox::with(&[("a.c", "a c")]);
    let files =
        ["old\tnew\na\té\nc\td\n", "{\"custom_map\": {\n\t\"a\": \"\\u00e9\", \"c\": \"d\"}}"];
    for rules in files.into_iter().flat_map(ways_to_save) {
        sandbox.write("rules", rules);
        assert_eq!(sandbox.rhoc(&["rewrite", "--rules", "rules", "a.c"]).exits(0).stdout, "é d");
    }
}

#[test]
fn latin_1_is_refused_only_where_it_would_change_the_result() {
    let sandbox = Sandbox::with(&[("a.c", "a")]);
    let rewrite = |name, rules: &[u8]| {
        sandbox.write(name, rules);
        sandbox.rhoc(&["rewrite", "--rules", name, "a.c"])
    };
    assert_eq!(rewrite("r.csv", b"# Ren\xe9\na,b").exits(0).stdout, "b");
    assert_eq!(rewrite("r.rhai", b"fn rules(s) { s.rename(`a`, `b`) } // Ren\xe9").stdout, "b");
    rewrite("r.csv", b"a,Ren\xe9").exits(2).says("UTF-8");
    rewrite("r.rhai", b"fn rules(s) { s.rename(`a`, `Ren\xe9`) }").exits(2).says("UTF-8");
}

#[test]
fn an_open_quote_does_not_swallow_the_rules_below_it() {
    let sandbox = Sandbox::with(&[("a.c", "a"), ("r.csv", "x,y\n\na,\"b\nc,d\n")]);
    let run = sandbox.rhoc(&["rewrite", "--rules", "r.csv", "a.c"]).exits(2);
    run.says("never closed").says("r.csv:3:1");
}

#[test]
fn deep_nesting_is_refused_or_cut() {
    let sandbox = Sandbox::with(&[("deep.json", &"{\"a\":".repeat(100_000))]);
    sandbox.rhoc(&["eval", "file.len", "deep.json"]).exits(0).says("recursion limit");
    Run::of(&mut sandbox.command(&["repl"]), &[b'['; 100_000]).exits(2).says("complexity");
    let value = "let a = []; for _i in 0..500 { a = [a.take()]; } a";
    assert!(sandbox.rhoc(&["eval", value]).exits(0).stdout.ends_with("…\n"));
    sandbox.rhoc(&["eval", value, "--format", "json"]).exits(2).says("too-deep");
}

#[test]
fn records_that_share_no_key_are_not_spread_into_a_huge_table() {
    let records: Vec<_> = (0..5000).map(|n| format!("{{\"k{n}\": 1}}")).collect();
    let sandbox = Sandbox::with(&[("sparse.json", &format!("[{}]", records.join(",")))]);
    sandbox.rhoc(&["eval", "file", "sparse.json"]).exits(2).says("too-large");
    let run = sandbox.rhoc(&["eval", "file", "sparse.json", "--format", "json"]).exits(0);
    assert!(run.stdout.contains("\"k4999\": 1"));
}

#[test]
fn no_damaged_entry_ends_the_prompt() {
    let entries = [
        "file.kernels(\"gfx1100\").filter(\"lds > 0 && name ~ 'a'\").rows().map(|row| row.vgpr)",
        "#{ a: [1, `é${_}`], b: file.bytes.slice(0, 9), address: [#{ c: () }, #{ c: 1.5 }] }",
        "import \"rocm/gpu\" as gpu; fn f(a) { a } gpu::nmed(f(1)) /* c */",
        ":help Table.take",
    ];
    let words =
        ["é", "\"", "`", "${", "}", "(", ")", ".", "::", "|", "_", "\t", "\x1b", "\u{202e}"];
    let (sandbox, library) = (Sandbox::new(), project("tests/fixtures/rocm/libmixed.so"));
    for entry in entries.iter().flat_map(|entry| damaged_texts(entry.as_bytes(), &words, 10)) {
        let mut prompt = sandbox.command(&["repl", library.to_str().unwrap()]);
        let run = Run::of(&mut prompt, &[&entry[..], b"\n:save saved.rhai"].concat());
        // The entry is at fault, and never a bundled script that shows its value.
        let is_ours = ["/page.rhai", "/data.rhai", "<bundled>/doc/", "\x1b"];
        assert!(run.status <= 2 && !is_ours.iter().any(|it| run.stderr.contains(it)), "{run:?}");
    }
}

#[test]
fn no_damaged_document_or_rules_table_is_a_fault() {
    let sandbox = Sandbox::with(&[("a.c", "f(1, a);")]);
    let words = ["\"", ",", "\t", "\r", "\n", "{", "}", "[", "]", "null", "1e999", "$", "\\u"];
    let json = r#"{"custom_map": {"a": "b"}, "rows": [{"name": "x", "offset": -1}, {"n": [2]}]}"#;
    for text in [json, "old,new\na,b\n\"f($x, $y)\",g($y)\n"] {
        for damaged in damaged_texts(text.as_bytes(), &words, 15) {
            sandbox.write("d.json", damaged);
            sandbox.rhoc(&["rewrite", "--rules", "d.json", "a.c"]).survives();
            for format in ["table", "csv"] {
                sandbox.rhoc(&["eval", "file", "d.json", "--format", format]).survives();
            }
        }
    }
}
