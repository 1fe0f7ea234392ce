//! Tables and binary data, as scripts use them.

use crate::support::Sandbox;

fn prints(script: &str) -> String {
    Sandbox::new().script(script, &[]).exits(0).stdout
}

#[test]
fn a_command_declares_its_format_once() {
    let script = r#"
        fn cli() { command().table_format() }
        fn main(args) { table::of(["a", "b"], [[1, "x,y"], #{ b: [1] }]).show(args.format); }"#;
    let run = |arguments| Sandbox::new().script(script, arguments);
    assert_eq!(run(&[]).exits(0).stdout, "a  b\n1  x,y\n-  [1]\n");
    assert_eq!(run(&["--format", "csv"]).exits(0).stdout, "a,b\n1,\"x,y\"\n,[1]\n");
    run(&["--format", "xml"]).exits(2).says("table, tsv, csv, json");
}

#[test]
fn derive_calls_once_per_distinct_input() {
    let script = r#"
        let calls = 0;
        let rows = table::of(["n"], [[3], [4], [3]]).derive("square", "n", |n| { calls += 1; n * n });
        print(`${rows.column("square")} ${calls} ${rows.having("n", [4, 5])[-1].square}`);"#;
    assert_eq!(prints(script), "[9, 16, 9] 2 16\n");
}

#[test]
fn a_layout_reads_what_it_wrote() {
    let script = r#"
        let layout = bytes::layout(2, [["low", 0, 4], ["delta", 6, 6, "signed"]]);
        let record = layout.write(#{ low: 9, delta: -2 });
        print(`${record.hex} ${layout.read(record, 0).delta} ${record.unsigned(0, 2).to_hex()}`);
        layout.write(#{ low: 16 });"#;
    let run =
        Sandbox::new().script(script, &[]).exits(2).says("16 does not fit the 4 bits of `low`");
    assert_eq!(run.stdout, "890f -2 f89\n");
}

#[test]
fn msgpack_is_read_lazily_and_in_order() {
    let sandbox = Sandbox::new();
    // {"z": [{"n": 1}, {"n": 300}], "a": nil}
    sandbox.write("data", b"\x82\xa1z\x92\x81\xa1n\x01\x81\xa1n\xcd\x01\x2c\xa1a\xc0");
    let script = r#"
        let root = msgpack::parse(fs::read("data"));
        print(`${root.keys().map(|key| key.decode())} ${root["z"].to_table(["n as m"]).column("m")}`);
        print(json::compact(root.decode()));
        root["z"][1]["n"].integer(0, 255);"#;
    let run =
        sandbox.script(script, &[]).exits(2).says("at offset 0xb: 300 is not between 0 and 255");
    assert_eq!(run.stdout, "[\"z\", \"a\"] [1, 300]\n{\"a\":null,\"z\":[{\"n\":1},{\"n\":300}]}\n");
}

#[test]
fn yaml_becomes_script_values() {
    let script = r#"print(json::compact(yaml::parse("\uFEFFa: [1, x]\r\n2: {b: true}\r\n")));"#;
    assert_eq!(prints(script), "{\"2\":{\"b\":true},\"a\":[1,\"x\"]}\n");
}

#[test]
fn a_msgpack_value_compares_as_its_value_from_either_side() {
    let script = r#"
        let values = ["a", "b", 1, 2, 1.5, true, [1, "a"], #{ k: [2] }];
        for a in values {
            for b in values {
                for pair in [[msgpack::of(a), b], [a, msgpack::of(b)], [msgpack::of(a), msgpack::of(b)]] {
                    let x = pair[0];
                    let y = pair[1];
                    let is_right = (x == y) == (a == b) && (x != y) == (a != b) && (x in [y]) == (a == b);
                    if type_of(a) !in ["array", "map"] {
                        is_right &= [x < y, x <= y, x > y, x >= y] == [a < b, a <= b, a > b, a >= b];
                    }
                    if !is_right { print(`wrong for ${a} and ${b}`); }
                }
            }
        }
        let node = msgpack::of(#{ name: "abc", sizes: [4, 8], nothing: () });
        let huge = msgpack::parse(bytes::from_hex("cf ff ff ff ff ff ff ff ff"));
        print(["name" in node, "x" in node, 8 in node.sizes, "bc" in node.name, node.nothing == (), node == ()]);
        print([huge > 0, huge == -1, 0.5 < huge, node.name in #{ abc: 1 }, node.sizes[0] in 5..9]);"#;
    assert_eq!(
        prints(script),
        "[true, false, true, true, true, false]\n[true, false, true, true, false]\n"
    );
}

#[test]
fn a_handle_compares_rightly_or_not_at_all() {
    let right = r#"print(["a" == fs::path("a"), "a" != bytes::of("a"), () == text::regex("a")])"#;
    assert_eq!(prints(right), "[true, false, false]\n");
    let wrong =
        [r#"text::regex("a") == "a""#, "1 < table::of([], [])", r#""a" in [warning("a", "a")]"#];
    for comparison in wrong {
        Sandbox::new().script(&format!("print({comparison})"), &[]).exits(2).says("cannot compare");
    }
}

#[test]
fn a_name_that_the_demangler_would_never_finish_stays_mangled() {
    let endless = format!("_Z1fI{}", "SaI".repeat(40));
    let rows = format!(r#"table::of(["name"], [["_Z1fi"], ["{endless}"], ["_Z1gv"]])"#);
    let script = format!(r#"{rows}.demangle("name", "name").show("tsv")"#);
    let run = Sandbox::new().script(&script, &[]).exits(0);
    assert_eq!(run.stdout, format!("name\nf(int)\n{endless}\ng()\n"));
}
