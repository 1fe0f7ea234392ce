//! `rhoc spm-decode`.

use serde_json::{Value, json};

use crate::mutate::damaged_binaries;
use crate::spm_layout::rhoc;
use crate::support::{Run, Sandbox};

const LIST: &str = "SQ_WAVES\nTCC_HIT[1]\nTCC_MISS[1]\n";
const SAMPLE_SIZE: usize = 192;
const ROWS: &str = "timestamp,SQ_WAVES,TCC_HIT[1],TCC_MISS[1]\n\
                    5000000000,65539,10,20\n5000000250,65541,11,21\n";

/// Sample `n` of `LIST` on two engines, slot by slot. Free slots hold junk.
fn sample(timestamp: u64, n: u16) -> Vec<u8> {
    let mut lines = [[0xdead_u16; 16]; 6];
    (lines[0][4], lines[1][0]) = (10 + n, 20 + n);
    (lines[2][0], lines[3][0]) = (1 + n, 0);
    (lines[4][0], lines[5][0]) = (2 + n, 1);
    let mut bytes: Vec<u8> =
        lines.as_flattened().iter().flat_map(|slot| slot.to_le_bytes()).collect();
    bytes[..8].copy_from_slice(&timestamp.to_le_bytes());
    bytes
}

fn samples(count: u16) -> Vec<u8> {
    (0..count).flat_map(|n| sample(5_000_000_000 + 250 * u64::from(n), n)).collect()
}

/// A KFD buffer: the header of version 0.4, then `data`.
fn buffer(data: &[u8], data_loss: u32) -> Vec<u8> {
    let header = [4, data.len() as u32, data_loss, 0, 0, 0, 0, 0].map(u32::to_le_bytes);
    [header.as_flattened(), data].concat()
}

fn decode_on(chip: &str, data: &[u8], options: &str) -> Run {
    let sandbox = Sandbox::with(&[("list", LIST)]);
    sandbox.write("data", data);
    rhoc(
        &sandbox,
        &format!("spm-decode {chip} --shader-engines 2 -f list data --format csv {options}"),
    )
}

fn decode(data: &[u8], options: &str) -> Run {
    decode_on("gfx90a", data, options)
}

#[test]
fn engines_are_summed_or_kept_apart() {
    assert_eq!(decode(&samples(2), "--deny-warnings").exits(0).stdout, ROWS);
    let apart = "timestamp\tSQ_WAVES.se0\tSQ_WAVES.se1\tTCC_HIT[1]\tTCC_MISS[1]\n\
                 5000000000\t1\t65538\t10\t20\n";
    assert_eq!(decode(&samples(1), "--per-engine --format tsv").stdout, apart);
    let table = decode(&samples(2), "--format table").stdout;
    let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(",") + "\n";
    assert_eq!(table.lines().map(words).collect::<String>(), ROWS);
    assert!(table.lines().all(|line| line.len() == table.find('\n').unwrap()));
}

#[test]
fn a_long_stream_on_standard_input_gives_totals_and_valid_json() {
    let sandbox = Sandbox::with(&[("list", LIST)]);
    let line = "spm-decode gfx90a --no-catalog --shader-engines 2 -f list - --totals --format csv";
    let mut command = sandbox.command(&line.split(' ').collect::<Vec<_>>());
    let totals = Run::of(&mut command, &samples(10_000)).exits(0).stdout;
    assert!(totals.starts_with("counter,total,samples,mean\nSQ_WAVES,755380000,10000,75538\n"));

    let rows: Value =
        serde_json::from_str(&decode(&samples(10_000), "--format json").stdout).unwrap();
    assert_eq!(
        (rows.as_array().unwrap().len(), &rows[9999]["TCC_MISS[1]"]),
        (10_000, &json!(10_019))
    );
    let none = decode(&[], "--format json").exits(0).says("[no-samples]").stdout;
    assert_eq!(serde_json::from_str::<Value>(&none).unwrap(), json!([]));
}

#[test]
fn a_trace_has_a_counter_event_for_each_sample_in_microseconds() {
    let text = decode(&samples(2), "--format perfetto").exits(0).stdout;
    let event = &serde_json::from_str::<Value>(&text).unwrap()["traceEvents"][1];
    assert_eq!((&event["ph"], &event["ts"]), (&json!("C"), &json!(2.5)));
    assert_eq!(event["args"], json!({"SQ_WAVES": 65541, "TCC_HIT[1]": 11, "TCC_MISS[1]": 21}));
    assert!(decode(&samples(2), "--format perfetto --clock-mhz 25").stdout.contains("\"ts\":10,"));
}

#[test]
fn a_plot_has_a_line_for_each_column_and_stays_small() {
    for (count, lines) in [(0, 0), (1, 4), (5000, 4)] {
        let svg = decode(&samples(count), "--format svg --per-engine").exits(0).stdout;
        assert_eq!(svg.matches("<polyline").count(), lines);
        assert!(svg.len() < 100_000 && !svg.contains("NaN") && svg.ends_with("</svg>\n"));
    }
}

#[test]
fn kfd_buffers_give_the_same_rows_however_they_are_cut_or_padded() {
    let data = samples(2);
    let (head, tail) = data.split_at(SAMPLE_SIZE + 32);
    let stale = |part: &[u8]| [buffer(part, 0), vec![7; 480 - part.len()]].concat();
    for (file, options) in [
        (buffer(&data, 0), ""),
        ([buffer(&data, 0), vec![0; 4001]].concat(), "--header kfd"),
        ([buffer(&[], 0), buffer(head, 0), vec![0; 64], buffer(tail, 0)].concat(), ""),
        ([stale(head), stale(tail)].concat(), "--buffer-size 512"),
    ] {
        assert_eq!(decode(&file, &format!("{options} --deny-warnings")).exits(0).stdout, ROWS);
    }
    assert_eq!(decode(&stale(&data), "").exits(0).says("96 bytes from byte 416").stdout, ROWS);
    decode(&data, "--header kfd").exits(2).says("[bad-header]");
    decode(&buffer(&data, 0), "--buffer-size 64").exits(2).says("overrun");
}

#[test]
fn an_idle_first_sample_is_not_taken_for_a_header() {
    for first in [4, (64 << 32) + 4] {
        let idle = |timestamp: u64| [&timestamp.to_le_bytes()[..], &[0; SAMPLE_SIZE - 8]].concat();
        let rows = decode(&[idle(first), idle(first + 100)].concat(), "--deny-warnings").exits(0);
        assert!(rows.stdout.ends_with(&format!("\n{first},0,0,0\n{},0,0,0\n", first + 100)));
    }
}

#[test]
fn the_buffers_of_different_xcds_are_never_mixed_unasked() {
    let file = [buffer(&sample(9, 9), 1), buffer(&samples(2), 0)].concat();
    decode_on("gfx942", &file, "").exits(2).says("[several-xcds]");
    assert_eq!(decode_on("gfx942", &file, "--xcd 1/2 --deny-warnings").exits(0).stdout, ROWS);
    decode_on("gfx942", &file, "--xcd 2/2").exits(2).says("K below N");
}

#[test]
fn damage_is_reported_and_the_whole_samples_are_kept() {
    let cut = &samples(3)[..2 * SAMPLE_SIZE + 50];
    assert_eq!(decode(cut, "").exits(0).says("only 50 of its 192 bytes").stdout, ROWS);
    assert_eq!(decode(&buffer(&samples(2), 1), "").exits(0).says("[data-loss]").stdout, ROWS);
    let short = &buffer(&samples(3), 0)[..32 + 2 * SAMPLE_SIZE];
    assert_eq!(decode(short, "").says("promises 576 bytes, but only 384 follow").stdout, ROWS);
    decode(&samples(6), "--shader-engines 3").says("[time-reversal]");
}

#[test]
fn damaged_captures_are_decoded_or_refused() {
    let original = [buffer(&samples(1), 0), buffer(&samples(2), 0)].concat();
    let options =
        ["--totals", "--format svg", "--format perfetto", "--buffer-size 224", "--xcd 1/2"];
    for (data, options) in damaged_binaries(&original, 20).iter().zip(options.iter().cycle()) {
        decode(data, options).survives();
    }
}

#[test]
fn one_pass_of_a_longer_list_can_be_decoded() {
    let more = "TCC_A[1] TCC_B[1] TCC_C[1] --pass";
    let second = decode(&sample(7, 0)[..64], &format!("{more} 2")).exits(0).stdout;
    assert_eq!(second, "timestamp,TCC_C[1]\n7,10\n");
    decode(&[], &format!("{more} 3")).exits(2).says("passes 1 to 2");
}
