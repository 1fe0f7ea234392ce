//! `rhoc spm-decode` on the JSON of `rocprofv3 --spm`.

use serde_json::{Value, json};

use crate::mutate::damaged_texts;
use crate::spm_layout::rhoc;
use crate::support::{Run, Sandbox};

const XCD: u64 = 1;
const ENGINE: u64 = 1 << 12;
const WGP: u64 = 1 << 30;
const INSTANCE: u64 = 1 << 36;

/// A dispatch on a GPU. Each record is a counter, its coordinates, a time and a value.
fn dispatch(agent: u64, records: &[(u64, u64, u64, f64)]) -> Value {
    let record = |&(counter, at, time, value): &(u64, u64, u64, f64)| {
        let id = counter << 48 | at;
        json!({"counter_id": {"handle": counter}, "instance_id": id, "timestamp": time, "value": value})
    };
    let info = json!({"dispatch_info": {"agent_id": {"handle": agent}}});
    json!({"dispatch_data": info, "records": Vec::from_iter(records.iter().map(record))})
}

fn document(dispatches: &[Value]) -> String {
    let counter = |agent, id, name| json!({"agent_id": {"handle": agent}, "id": {"handle": id}, "name": name});
    let process = json!({
        "agents": [{"id": {"handle": 7}, "name": "gfx1201"}],
        "counters": [counter(7, 1, "SQ_WAVES"), counter(7, 2, "GL2C_HIT"), counter(8, 1, "TA_BUSY")],
        "callback_records": {"spm_counter_collection": dispatches},
    });
    json!({"rocprofiler-sdk-tool": [process]}).to_string()
}

/// Two samples, of which the later comes first and has an unusable value.
fn two_samples() -> String {
    let sample = |time, first| {
        let waves = [(1, 0, time, first), (1, WGP, time, 2.0), (1, ENGINE, time, 70000.0)];
        dispatch(7, &[&waves[..], &[(2, 0, time, 65535.0), (2, 2 * INSTANCE, time, 5.0)]].concat())
    };
    document(&[sample(200, u64::MAX as f64), sample(100, 1.0)])
}

fn decode(text: impl AsRef<[u8]>, options: &str) -> Run {
    let sandbox = Sandbox::new();
    sandbox.write("results", text);
    rhoc(&sandbox, &format!("spm-decode gfx1201 results --format csv {options}"))
}

#[test]
fn records_become_rows_in_order_of_time() {
    let rows = "timestamp,GL2C_HIT[0],GL2C_HIT[2],SQ_WAVES\n100,65535,5,70003\n200,65535,5,\n";
    assert_eq!(decode(two_samples(), "").exits(0).says("no usable value of SQ_WAVES").stdout, rows);
    let saved = format!("\u{feff}{}", two_samples().replace(',', ",\r\n"));
    assert_eq!(decode(saved, "").stdout, rows);
    let sandbox = Sandbox::new();
    let mut piped = sandbox.command(&["spm-decode", "gfx1201", "-", "--format", "csv"]);
    assert_eq!(Run::of(&mut piped, two_samples().as_bytes()).stdout, rows);
    let chosen = decode(two_samples(), "sq_waves GL2C_HIT[2] --per-engine").stdout;
    let expected = "timestamp,SQ_WAVES.se0,SQ_WAVES.se1,GL2C_HIT[2]\n100,3,70000,5\n200,,70000,5\n";
    assert_eq!(chosen, expected);
    decode(two_samples(), "TA_BUSY").exits(2).says("it has GL2C_HIT, SQ_WAVES");
    decode(two_samples(), "GL2C_HIT[1]").exits(2).says("no samples of GL2C_HIT[1]");
}

#[test]
fn the_samples_of_different_xcds_and_gpus_are_never_mixed_unasked() {
    let first = dispatch(7, &[(1, 0, 100, 1.0), (1, XCD, 100, 20.0)]);
    let text = document(std::slice::from_ref(&first));
    decode(&text, "").exits(2).says("[several-xcds]");
    assert_eq!(decode(&text, "--xcd 1/2").stdout, "timestamp,SQ_WAVES\n100,20\n");
    assert_eq!(decode(&text, "--xcd 0/1").stdout, "timestamp,SQ_WAVES\n100,1\n100,20\n");
    assert!(decode(&text, "--totals").stdout.contains("\nSQ_WAVES,21,2,"));
    decode(&text, "--xcd 5/8").exits(2).says("there is no XCD 5");
    let three = document(&[dispatch(7, &[(1, 0, 100, 1.0), (1, 2 * XCD, 100, 20.0)])]);
    decode(three, "--xcd 0/2").exits(2).says("`--xcd 0/3`");
    let text = document(&[first, dispatch(8, &[(1, 0, 5, 6.0)])]);
    decode(&text, "").exits(2).says("[several-gpus]");
    assert_eq!(decode(&text, "--agent 2").stdout, "timestamp,TA_BUSY\n5,6\n");
    decode(&text, "--agent 3").exits(2).says("no agent 3");
}

#[test]
fn a_file_that_is_not_such_a_capture_is_refused_with_the_cause() {
    let good = two_samples();
    for (text, cause) in [
        (good[..good.len() - 9].to_owned(), "line 1 column"),
        (good.replace("timestamp", "time"), "needs an integer in `timestamp`"),
        (good.replace("gfx1201", "gfx942"), "from gfx942, not gfx1201"),
        (good.replace("SQ_WAVES", "<b>"), "must be an identifier"),
        (good.replace("dispatch_data", "data"), "not in the form"),
        (document(&[dispatch(7, &[(1, 0, 9, 1.0), (1, 0, 9, 2.0)])]), "values at the time 9"),
        (document(&[dispatch(7, &[(1, 0, 9, 1.0), (1, 1 << 42, 9, 2.0)])]), "different values"),
        (document(&[]), "no SPM records"),
        (document(&[dispatch(7, &[(3, 0, 1, 1.0)])]), "does not name counter 3"),
    ] {
        decode(text, "").exits(2).says(cause).says("results");
    }
    decode(good, "--order instance").exits(2).says("is for raw samples");
}

#[test]
fn damaged_documents_are_decoded_or_refused() {
    let good = two_samples();
    for text in damaged_texts(good.as_bytes(), &["[", "{", "-", "9", "e9", "null", ","], 8) {
        decode(text, "").survives();
    }
    // These stay JSON, and so reach the scripts.
    let values = ["null", "[]", "{}", "-1", "\"a\"", "[7]", "1.5"];
    let keys = ["agents", "name", "counters", "id", "handle", "records", "instance_id", "value"];
    let mut random = fastrand::Rng::with_seed(1);
    for key in keys.iter().chain(&keys).map(|key| format!("\"{key}\":")) {
        let (at, _) = random.choice(Vec::from_iter(good.match_indices(&key))).unwrap();
        let (head, tail) = good.split_at(at + key.len());
        let value = random.choice(values).unwrap();
        decode(format!("{head}{value},\"old\":{tail}"), "").survives();
    }
}
