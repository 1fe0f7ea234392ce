//! Derived metrics in `rhoc spm-decode`.

use serde_json::{Value, json};

use crate::mutate::damaged_texts;
use crate::spm_drivers::sample;
use crate::spm_layout::rhoc;
use crate::support::{Run, Sandbox};

/// Decodes the metric `M` with this expression. The first sample has TCA_HIT = [30, 10],
/// TCA_MISS = [4, 6] and SQ_WAVES = [3, 5], the second is idle, and the third has ten more misses.
fn decode(expression: &str, options: &str) -> Run {
    let definitions = [
        ("M", format!("expression: {}", json!(expression))),
        ("Hits", "expression: reduce(TCA_HIT, sum)".into()),
        ("SQ_WAVES", "block: SQ\n      event: 4".into()),
        ("TCA_HIT", "block: TCA\n      event: 1".into()),
        ("TCA_MISS", "block: TCA\n      event: 2".into()),
    ];
    let item = |(name, body)| format!("{name}:\n  architectures:\n    gfx942:\n      {body}\n");
    let sandbox = Sandbox::with(&[("defs", &definitions.map(item).concat())]);
    let busy = sample(1, &[(4, 30), (5, 10), (16, 4), (17, 6), (32, 3), (64, 5)]);
    sandbox.write("data", [busy, sample(2, &[]), sample(3, &[(16, 10)])].concat());
    let list = "TCA_HIT[*] TCA_MISS[*] SQ_WAVES";
    let start = "spm-decode gfx942 data --shader-engines 2 --catalog defs --format json";
    rhoc(&sandbox, &format!("{start} {list} {options}"))
}

fn rows(run: Run) -> Value {
    serde_json::from_str(&run.exits(0).stdout).unwrap()
}

#[test]
fn expressions_have_their_usual_meaning() {
    for (expression, value) in [
        ("Hits - 8 - 2 * 3 / 4 / 3", 31.5),
        ("-(1e1 + 0.5) * -reduce(SQ_WAVES,max)", 52.5),
        ("reduce(TCA_HIT,avr) + reduce(TCA_MISS,min) / wave_front_size", 20.0625),
        ("reduce(TCA_HIT * TCA_MISS, max)", 120.0),
        ("SQ_WAVES * 512", 4096.0),
    ] {
        let rows = rows(decode(expression, "M --deny-warnings"));
        assert_eq!(rows[0]["M"].as_f64(), Some(value), "{expression}");
    }
}

#[test]
fn a_ratio_is_empty_when_idle_and_its_total_is_the_ratio_of_the_sums() {
    let run = |options| decode("100*Hits/(Hits+reduce(TCA_MISS,sum))", options);
    let each = rows(run("M M[1] --deny-warnings"));
    assert_eq!([0, 1, 2].map(|row| each[row]["M"].as_f64()), [Some(80.0), None, Some(0.0)]);
    assert_eq!(each[0]["M[1]"], 62.5);
    let total = &rows(run("M --totals"))[5];
    let figures = ["total", "samples", "mean"].map(|key| total[key].as_f64().unwrap());
    assert_eq!(figures, [4000.0 / 60.0, 2.0, 40.0]);
    assert!(run("M --format svg").stdout.contains("<title>M</title>"));
}

#[test]
fn what_cannot_be_computed_is_left_out_with_the_reason() {
    let deep = format!("{}1{}", "(".repeat(30), ")".repeat(30));
    for (expression, reason) in [
        ("Hits / simd_count", "does not give simd_count"),
        ("reduce(accumulate(SQ_WAVES, HIGH_RES),sum)", "no `accumulate`"),
        ("TCA_HIT / TCA_MISS", "do not add up"),
        ("M + 1", "needs itself"),
        ("Hits +", "unexpected `)`"),
        ("1) + (2", "unexpected `)`"),
        (&deep, "20 deep"),
        (&["1"; 600].join("+"), "1000 words"),
    ] {
        let rows = rows(decode(expression, "M").says("M is not computed").says(reason));
        assert_eq!((rows[0].get("M"), &rows[0]["SQ_WAVES"]), (None, &json!(8)));
    }
}

#[test]
fn damaged_expressions_are_computed_or_refused() {
    let words = ["(", ")", ",", "reduce(", "sum", "-", "1e999", "0", ".", "M", "\u{e9}"];
    for text in damaged_texts(b"1.5*Hits/(reduce(TCA_MISS*2,max)-SQ_WAVES)", &words, 16) {
        decode(&String::from_utf8_lossy(&text), "M --format svg").survives();
    }
}
