use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Cell::{Float, Int, Null, Text};
use super::*;

fn fruit() -> Table {
    Table::from_rows(
        ["name", "colour", "price"],
        [
            [Text("pear"), Text("green"), Int(30)],
            [Text("cherry"), Text("red"), Int(120)],
            [Text("lime"), Text("green"), Int(5)],
            [Text("quince"), Text("yellow"), Null],
        ],
    )
}

fn written(table: &Table, format: Format) -> String {
    let mut out = Vec::new();
    table.write(format, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn names(table: &Table) -> String {
    table.column("name").unwrap().iter().map(|cell| cell.to_string()).collect::<Vec<_>>().join(" ")
}

fn filtered(condition: &str) -> Result<String> {
    Ok(names(&fruit().filter(&Expression::parse(condition)?)?))
}

#[test]
fn a_patch_changes_only_its_rows_and_a_template_escapes_its_cells() {
    let rows = [(255, "a"), (0, "b"), (-1, "")].map(|(n, text)| [Cell::Int(n), Cell::Text(text)]);
    let table = Table::from_rows(["n", "text"], rows);
    let changes = Table::from_rows(["row", "text"], [[Cell::Int(1), Cell::Text("\x1b")]]);
    let pieces = [vec!["{n:3x}".into()], vec!["={text};".into(), ";".into()]];
    let patched = table.patch(&changes, "row").unwrap();
    assert_eq!(patched.fill(&pieces).unwrap(), r"0ff=a;000=\u{1b};ffffffffffffffff;");
    assert!(changes.patch(&changes, "row").is_err());
}

#[test]
fn each_format_writes_the_same_rows() {
    let table = fruit().pick(&[1, 3]);
    let aligned = "name    colour  price\ncherry  red       120\nquince  yellow      -\n";
    assert_eq!(written(&table, Format::Table), aligned);
    assert_eq!(written(&table, Format::Csv), "name,colour,price\ncherry,red,120\nquince,yellow,\n");
    assert_eq!(written(&table, Format::Tsv), written(&table, Format::Csv).replace(',', "\t"));
    let json: serde_json::Value = serde_json::from_str(&written(&table, Format::Json)).unwrap();
    assert_eq!(json[1], serde_json::json!({"name": "quince", "colour": "yellow", "price": null}));
    assert_eq!(written(&table.pick::<usize>(&[]), Format::Json), "[]\n");
}

#[test]
fn text_stays_text_in_terminals_and_spreadsheets() {
    let cells = [Text("=1+1"), Text("\x1b[2J\ta"), Text("\"@x\", y"), Int(-1)];
    let table = Table::from_rows(["x"], cells.map(|cell| [cell]));
    assert_eq!(written(&table, Format::Tsv), "x\n'=1+1\n\\u{1b}[2J\\ta\n'\"@x\", y\n-1\n");
    assert_eq!(written(&table, Format::Csv), "x\n'=1+1\n\\u{1b}[2J\\ta\n\"\"\"@x\"\", y\"\n-1\n");
    assert!(!written(&table, Format::Table).contains('\x1b'));
}

#[test]
fn a_row_of_one_empty_cell_is_no_blank_line_in_csv() {
    assert_eq!(written(&Table::from_rows(["x"], [[Null]]), Format::Csv), "x\n\"\"\n");
}

#[test]
fn a_long_table_keeps_its_order() {
    let table = Table::from_rows(["n"], (0..10_000).map(|n| [Int(n)]));
    let expected: String = (0..10_000).rev().map(|n| format!("{n}\n")).collect();
    assert_eq!(written(&table.sort(&["-n"]).unwrap(), Format::Tsv), format!("n\n{expected}"));
}

#[test]
fn conditions_select_rows() {
    for (condition, expected) in [
        ("price > 10", "pear cherry"),
        ("price <= 0x1e and colour = 'green'", "pear lime"),
        ("price == null", "quince"),
        ("price ?? 0 < 10", "lime quince"),
        ("price != 5", "pear cherry quince"),
        ("!(price < 100) || name ~ '^l'", "cherry lime quince"),
        ("not name.contains(\"e\") or `price` - 2 * 10 == 10", "pear"),
        ("price / 4 > 1.2 && name !~ 'rr'", "pear lime"),
        ("price & 2 != 0", "pear quince"),
        ("price >> 3 | 1 << 4 == 19 || price ^ 4 == 1", "pear lime"),
        ("(price > 10) & (colour == 'green')", "pear"),
        ("-price < -100", "cherry"),
    ] {
        assert_eq!(filtered(condition).unwrap(), expected, "{condition}");
    }
}

#[test]
fn a_mistaken_condition_is_an_error() {
    for (condition, expected) in [
        ("prise > 1", "did you mean `price`?"),
        ("colour == red", "the columns are name, colour, price"),
        ("price > '1'", "cannot compare a number (`30`) with text (`1`)"),
        ("price", "expected a condition"),
        ("price >", "at the end"),
        ("(price > 1", "never closed"),
        ("name ~ '('", "`(` is not a regular expression: unclosed group"),
        ("1 < price < 9", "cannot compare true or false"),
        ("price > 1 & price < 9", "join conditions with `&&`"),
        ("price << 64 > 0", "cannot shift by 64 bits"),
        (&"(".repeat(100_000), "at most 500 parts"),
        (&"(".repeat(500), "at the end"),
    ] {
        let message = filtered(condition).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn sorting_is_stable_and_takes_several_keys() {
    assert_eq!(names(&fruit().sort(&["colour"]).unwrap()), "pear lime cherry quince");
    assert_eq!(names(&fruit().sort(&["colour:desc", "price"]).unwrap()), "quince cherry lime pear");
    assert!(Int(1) == Float(1.0) && Int(i64::MAX - 1) < Int(i64::MAX) && Float(0.5) < Int(1));
}

#[test]
fn groups_are_summarised_without_their_empty_cells() {
    let summaries = ["count", "sum(price)", "mean(price) as mean", "min(name)"];
    assert_eq!(
        written(&fruit().group(&["colour"], &summaries).unwrap(), Format::Csv),
        "colour,count,sum_price,mean,min_name\n\
         green,2,35,17.5,lime\nred,1,120,120,cherry\nyellow,1,0,,quince\n"
    );
}

#[test]
fn join_and_concat_leave_gaps_empty() {
    let codes = Table::from_rows(["colour", "code"], [[Text("red"), Text("f00")]]);
    let joined = fruit().join(&codes, &["colour"]).unwrap();
    let both =
        Table::concat(&[joined.pick(&[0, 1]), codes]).select(&["name as n", "code"]).unwrap();
    assert_eq!(written(&both, Format::Csv), "n,code\npear,\ncherry,f00\n,f00\n");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn csv_reads_back(rows in prop::collection::vec(["[a-z][ -~é]{0,40}", "[a-z,\"]{0,9}"], 0..40)) {
        let table = Table::from_rows(["a", "b"], rows.iter().map(|[a, b]| [Text(a), Text(b)]));
        let text = written(&table, Format::Csv);
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        let read: Vec<_> = reader.records().map(|record| record.unwrap()).collect();
        prop_assert_eq!(read, rows.iter().map(csv::StringRecord::from_iter).collect::<Vec<_>>());
    }

    #[test]
    fn no_query_panics(
        query in r"(price|name|max\(| as |\?\?|\.contains|[-+*/%&|^()!~<=.'`é ]|0|9223372036854775807){0,9}",
    ) {
        let _ = (filtered(&query), fruit().sort(&[&query]), fruit().group(&["colour"], &[&query]));
    }
}
