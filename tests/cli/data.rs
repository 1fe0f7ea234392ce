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
fn a_column_is_computed_once_per_distinct_input() {
    let script = r#"
        let calls = 0;
        let rows = table::of(["n"], [[3], [4], [3]]).with_column("square", "n", |n| { calls += 1; n * n });
        print(`${rows.column("square")} ${calls} ${rows.filter("n", [4, 5])[-1].square}`);"#;
    assert_eq!(prints(script), "[9, 16, 9] 2 16\n");
}

#[test]
fn rows_are_selected_alike_by_a_closure_a_query_or_a_value() {
    let script = r#"
        let rows = table::of(["n", "flags"], [[1, 4], [2, 3], [3, 6], [4, ()]]);
        let odd = [rows.filter(|row| row.n % 2 == 1), rows.filter("flags & 4 > 0"), rows.filter("n", [1, 3])];
        for found in odd { for row in found { console::write(`${row.n} `); } }
        print([rows.find(|row| row.n > 2).flags, rows.find("n >> 1 == 1").n, rows.find("n", 5)]);
        print(rows.with_column("sum", |row| row.n + (row.flags ?? 0)).column("sum - 1"));
        rows.filter(|row| row.n);"#;
    let run = Sandbox::new().script(script, &[]).exits(2).says("true or false");
    assert_eq!(run.stdout, "1 3 1 3 1 3 [6, 2, ()]\n[4, 4, 8, 3]\n");
}

#[test]
fn a_removed_function_names_its_successor() {
    let run = Sandbox::new().script(r#"table::of(["n"], []).having("n", 1)"#, &[]);
    run.exits(2).says("did you mean `filter(name, value)`?");
}

#[test]
fn msgpack_can_be_looped_over_calculated_with_and_reached_into() {
    let script = r#"
        let root = msgpack::of(#{ list: [#{ ".a": [#{ ".n": 4 }], "b.c": 1, d: #{ e: 2 } }, #{ d: 0 }], n: [1, 2.5] });
        let total = 0;
        for number in root.n { total += number * 2; }
        for key in root { console::write(key + " "); }
        print([total, 8 >> root.n[0], -root.n[0], root.n[0] + root.n[1]]);
        let rows = root.list.to_table([".a[0].n", "b.c", "d.e"]);
        print(json::compact(rows.filter(".a[0].n == 4 || d.e == null")));
        msgpack::parse(bytes::from_hex("cf ff ff ff ff ff ff ff ff")) + 1"#;
    let run =
        Sandbox::new().script(script, &[]).exits(2).says("18446744073709551615 is not between");
    let rows = r#"[{".a[0].n":4,"b.c":1,"d.e":2},{".a[0].n":null,"b.c":null,"d.e":null}]"#;
    assert_eq!(run.stdout, format!("list n [7.0, 4, -1, 3.5]\n{rows}\n"));
}

#[test]
fn a_string_has_the_parts_of_a_path() {
    let script = r#"let it = "a/b.CU"; print(`${it.name} ${it.stem} ${it.extension} ${it.parent.join("c")} ${"a".join(it)} ${it.relative_to("a")}`)"#;
    assert_eq!(prints(script), "b.CU b cu a/c a/a/b.CU b.CU\n");
}

#[test]
fn numbers_are_formatted_as_python_does() {
    let cases = [
        ("2.675", ".2f", "2.67"),
        ("7", ".1", "7.0"),
        ("-1234567", ",", "-1,234,567"),
        ("999.96", ",.1f", "1,000.0"),
        ("-5", "05", "-0005"),
        ("42", "<4", "42  "),
        ("42", "4d", "  42"),
        ("255", "#06x", "0x00ff"),
        ("5", "b", "101"),
        (r#""é""#, "3", "é  "),
        // These are our own: 64 bits as they are stored, and sizes.
        ("-1", "X", "FFFFFFFFFFFFFFFF"),
        ("1023", "size", "1023 B"),
        ("1048575", "size", "1.0 MiB"),
    ];
    let script = cases.map(|(value, spec, _)| format!("print(({value}).format({spec:?}));"));
    assert!(prints(&script.concat()).lines().eq(cases.map(|(.., text)| text)));
    for wrong in [r#"1.5.format("x")"#, r#"1.format("{}")"#, r#"1.format("99999")"#] {
        Sandbox::new().script(wrong, &[]).exits(2).says("cannot format");
    }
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
        root["z"][1]["n"].keys();"#;
    let run = sandbox
        .script(script, &[])
        .exits(2)
        .says("at offset 0xb: expected a msgpack map, found int");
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
