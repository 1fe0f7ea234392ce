//! `rhoc spm-decode` on the captures of each driver: their orders, descriptors and marks.

use serde_json::{Value, json};

use crate::mutate::damaged_binaries;
use crate::spm_layout::rhoc;
use crate::support::{Run, Sandbox};

/// No two orders place these alike.
const LIST: &str = "SPI_A SQ_B TCC_C[1] TCC_C[0]";
const GLOBAL: u16 = 0x8000;
const EACH_ARRAY: u16 = 0x4000;
const EACH_WGP: u16 = 0x2000;
const WIDE: u16 = 0x1000;

/// A sample of two global lines and two lines for each of two engines, with these slots set.
pub fn sample(timestamp: u16, values: &[(usize, u16)]) -> Vec<u8> {
    let mut slots = [0; 96];
    slots[0] = timestamp;
    values.iter().for_each(|&(slot, value)| slots[slot] = value);
    slots.map(u16::to_le_bytes).concat()
}

/// Each slot holds its own number.
fn numbered() -> Vec<u8> {
    sample(9, &Vec::from_iter((4..96).map(|slot| (slot, slot as u16))))
}

/// The words of `SpmBufferDesc`, padding included, and then its counter map.
fn descriptor(words: &[u32], entries: &[u16]) -> Vec<u8> {
    let mut bytes = Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    bytes.extend(entries.iter().flat_map(|entry| entry.to_le_bytes()));
    bytes.resize(4096, 0);
    bytes
}

fn earlier(entries: &[u16]) -> Vec<u8> {
    descriptor(&[1, 2, 2, 2, 0, 8, entries.len() as u32, 0], entries)
}

fn later(count: u32, entries: &[u16]) -> Vec<u8> {
    descriptor(&[1, 2, 2, 2, 2, 2, 1, 0xdead, count, 0], entries)
}

fn decode(data: &[u8], options: &str) -> Run {
    let sandbox = Sandbox::new();
    sandbox.write("data", data);
    rhoc(&sandbox, &format!("spm-decode gfx942 data --shader-engines 2 --format csv {options}"))
}

fn described(descriptor: &[u8], line: &str) -> Run {
    let sandbox = Sandbox::new();
    sandbox.write("data", numbered());
    sandbox.write("desc", descriptor);
    rhoc(&sandbox, &format!("{line} --descriptor desc"))
}

/// The row of `numbered` for `LIST` in each order. Engines start at slots 32 and 64.
fn rows() -> [String; 3] {
    let high = (48 + 80) << 16;
    [
        format!("9,{},{},4,5", 32 + 64, 33 + 65 + high),
        format!("9,{},{},5,4", 32 + 64, 33 + 65),
        format!("9,{},{},5,4", 33 + 65, 32 + 64 + high),
    ]
}

fn row(run: Run) -> String {
    run.exits(0).stdout.lines().nth(1).unwrap().to_owned()
}

#[test]
fn each_order_reads_its_own_slots_and_none_is_guessed() {
    let run = |order| row(decode(&numbered(), &format!("{LIST} --order {order}")));
    assert_eq!(["request", "instance", "wide-first"].map(run), rows());
    assert_eq!(decode(&numbered(), LIST).exits(2).says("[unknown-order]").stdout, "");
    assert_eq!(decode(&numbered(), "SQ_B TCC_C[0-1]").exits(0).stderr, "");
}

#[test]
fn the_installed_rocm_gives_the_order_if_its_release_is_known() {
    let sandbox = Sandbox::new();
    sandbox.write("data", numbered());
    let run = |version: &str, options: &str| {
        sandbox.write("rocm/.info/version", version);
        let line =
            format!("spm-decode gfx942 data --shader-engines 2 --format csv {LIST} {options}");
        let words = Vec::from_iter(line.split_whitespace());
        Run::of(sandbox.command(&words).env("ROCM_PATH", "rocm"), b"")
    };
    let known = [("6.4.1-83\n", 0), ("7.0.2", 0), ("7.14.0\r\n", 1), ("10.0.0", 1), ("10.2.0", 2)];
    for (version, order) in known {
        assert_eq!(row(run(version, "").says("[installed-order]")), rows()[order]);
    }
    assert_eq!(row(run("10.2.0", "--order request")), rows()[0]);
    run("7.2.0", "").exits(2).says("the order of ROCm 7.2 is not known");
    run("unknown", "").exits(2).says("[unknown-order]");
}

#[test]
fn a_descriptor_of_either_form_gives_the_slots_and_the_engines() {
    let line = format!("spm-decode gfx942 data {LIST} --format csv --deny-warnings");
    assert_eq!(row(described(&earlier(&[0, 1, GLOBAL | 5, GLOBAL | 4]), &line)), rows()[1]);
    let wide_first = later(4, &[1, WIDE, GLOBAL | 5, GLOBAL | 4]);
    assert_eq!(row(described(&wide_first, &line)), rows()[2]);
    let layout = described(&wide_first, &format!("spm-layout gfx942 {LIST}")).exits(0).stdout;
    let expected = "1: T64 TCC_C[0] TCC_C[1] X160 X256 \n2: SQ_B SPI_A X224 SQ_B X240 \n";
    assert_eq!(layout, expected);
    // These two entries are the bytes of the later form's count of one.
    let line = "spm-decode gfx942 data TD_A TA_B --format csv";
    assert_eq!(row(described(&earlier(&[1, 0]), line)), "9,98,96");
}

#[test]
fn a_chip_with_no_table_is_decoded_with_its_arrays_and_wgps() {
    let entries = [EACH_ARRAY | EACH_WGP | 16, GLOBAL | 6, EACH_ARRAY | 1, 17, 18, 19, 2];
    let list = "SQ_A GL2C_B[31] GL1A_C";
    let line = format!("spm-decode gfx1201 data {list} --format csv --per-engine");
    let sums = [48 + 49 + 50 + 51, 80 + 81 + 82 + 83, 6, 33 + 34, 65 + 66].map(|n| n.to_string());
    assert_eq!(row(described(&later(3, &entries), &line)), format!("9,{}", sums.join(",")));
    let layout = |format| {
        let line = format!("spm-layout gfx1201 {list} --format {format}");
        described(&later(3, &entries), &line).exits(0).stdout
    };
    assert!(layout("text").starts_with("1: T64 X16 X16 GL2C_B[31] X144 X256 \n2: X16 GL1A_C "));
    assert!(layout("c").contains("offsetof(struct spm_engine, sq_a_sa1_wgp0) == 36"));
    described(&later(3, &entries), "spm-layout gfx1201 SQ_A[*]").exits(2).says("is not known");
}

#[test]
fn a_descriptor_that_is_damaged_or_not_the_lists_is_refused_with_the_cause() {
    let good = later(2, &[0, GLOBAL | 4]);
    let with = |word: usize, value: u32| {
        [&good[..4 * word], &value.to_le_bytes(), &good[4 * word + 4..]].concat()
    };
    for (bytes, cause) in [
        (vec![], "only 0 bytes"),
        ([&good[..], &[0]].concat(), "more than 4096 bytes"),
        (good[..42].to_vec(), "ends before its entry 2"),
        (with(0, 2), "its version is 2"),
        (with(1, 3), "not 3"),
        (with(2, 258), "not 258"),
        (with(3, 0), "1 to 256 shader engines"),
        (with(8, 3), "has 3 counters, and the list has 2"),
        (later(2, &[32, GLOBAL | 4]), "slot 32 of the engine segment, which has 2 lines"),
        (later(2, &[0, GLOBAL | 3]), "T64 and TCC_B are both in slot 3"),
        (later(2, &[WIDE | 16, GLOBAL | 4]), "starts in an odd line"),
        (later(2, &[GLOBAL | 4, 0]), "is in the global segment, and TD_A is not"),
    ] {
        described(&bytes, "spm-decode gfx942 data TD_A TCC_B").exits(2).says(cause).says("desc");
    }
}

#[test]
fn damaged_descriptors_are_read_or_refused() {
    let entries = [EACH_ARRAY | 1, WIDE, GLOBAL | 5, GLOBAL | 4, 2];
    let commands = ["spm-decode gfx942 data", "spm-layout gfx1201 --format map"];
    for original in [later(4, &entries), earlier(&[0, 1, GLOBAL | 5, GLOBAL | 4])] {
        // Damage to one word at a time reaches past the checks of the others.
        let copies = damaged_binaries(&original[..52], 13);
        for (word, copy) in copies.iter().enumerate() {
            let (range, mut bytes) = (4 * word..4 * word + 4, original.clone());
            bytes[range.clone()].copy_from_slice(&copy[range]);
            for bytes in [&bytes, copy] {
                described(bytes, &format!("{} {LIST}", commands[word % 2])).survives();
            }
        }
    }
}

#[test]
fn a_value_of_all_ones_is_empty_and_in_no_total() {
    // The low half of SQ_A alone is no mark, and nor is a free slot.
    let first = sample(1, &[(4, 0xffff), (32, 0xffff), (64, 1), (7, 0xffff)]);
    let second = sample(2, &[(4, 5), (32, 3), (64, 0xffff), (80, 0xffff)]);
    let data = [first, second, sample(3, &[(4, 7), (32, 2)])].concat();
    let run = |options| decode(&data, &format!("TCC_A SQ_A --order wide-first {options}"));
    let rows = run("--deny-warnings").exits(1).says("no usable value of TCC_A, SQ_A;").stdout;
    assert_eq!(rows, "timestamp,TCC_A,SQ_A\n1,,65536\n2,5,\n3,7,2\n");
    assert!(run("--per-engine").stdout.contains("\n2,5,3,\n"));
    let totals = run("--totals").says("[no-value]").stdout;
    assert_eq!(totals, "counter,total,samples,mean\nTCC_A,12,2,6\nSQ_A,65538,2,32769\n");
    let parsed = |options| serde_json::from_str::<Value>(&run(options).stdout).unwrap();
    assert_eq!(parsed("--format json")[0], json!({"timestamp": 1, "TCC_A": null, "SQ_A": 65536}));
    assert_eq!(parsed("--format perfetto")["traceEvents"][0]["args"], json!({"SQ_A": 65536}));
    // The second line is broken in two.
    assert_eq!(run("--format svg").stdout.matches("<polyline").count(), 3);

    assert_eq!(row(decode(&data, "TCC_A SQ_A").says("give its `--order`")), "1,,65536");
    assert_eq!(row(decode(&data, "TCC_A SQ_A --order request --deny-warnings")), "1,65535,65536");
}
