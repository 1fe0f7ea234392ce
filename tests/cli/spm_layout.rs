//! `rhoc spm-layout`.

use serde_json::Value;

use crate::mutate::damaged_texts;
use crate::support::{Run, Sandbox};

/// Counter lists, each with the layout that aqlprofile's own SPM builder gives it.
const LAYOUTS: &str = include_str!("../fixtures/spm/layouts.jsonl");

/// Counter lists in the two later orders, from a retyped copy of the builder's placement code.
const ORDERS: &str = include_str!("../fixtures/spm/orders.jsonl");

/// A name, and its block and event or its expression.
const DEFINITIONS: [(&str, &str); 8] = [
    ("CU_NUM", "expression: simd_count/simd_per_cu"),
    ("GRBM_COUNT", "block: GRBM\n      event: 0"),
    ("Loop", "expression: Loop+SQ_WAVES"),
    ("SQ_WAVES", "block: SQ\n      event: 4"),
    ("TCA_BUSY", "block: TCA\n      event: 2"),
    ("TCA_BUSY_sum", "expression: reduce(TCA_BUSY,sum)"),
    ("TCA_CYCLE", "block: TCA\n      event: 1"),
    ("Usage", "expression: 1e2*TCA_BUSY_sum/accumulate(SQ_WAVES, HIGH_RES)/GRBM_COUNT/CU_NUM"),
];

/// The same catalogue as ROCm 7 writes it, as ROCm 6 does, and as an editor may save it.
fn catalogs() -> [String; 3] {
    let item = |(name, body)| {
        format!("  - name: {name}\n    definitions:\n    - architectures: [gfx90a]\n      {body}\n")
    };
    let entry =
        |(name, body)| format!("{name}:\n  architectures:\n    gfx908/gfx90a:\n      {body}\n");
    let list = format!("rocprofiler-sdk:\n  counters:\n{}", DEFINITIONS.map(item).concat());
    let saved = format!("\u{feff}{}", list.replace('\n', "\r\n"));
    [list, format!("schema-version: 1\n{}", DEFINITIONS.map(entry).concat()), saved]
}

/// Runs `rhoc` with the words of `line`, and with no ROCm installed.
pub fn rhoc(sandbox: &Sandbox, line: &str) -> Run {
    let words: Vec<_> = line.split_whitespace().collect();
    Run::of(sandbox.command(&words).env_remove("ROCM_PATH"), b"")
}

fn layout(line: &str) -> Run {
    rhoc(&Sandbox::new(), &format!("spm-layout {line}"))
}

fn numbered(prefix: &str, count: usize) -> String {
    (0..count).map(|index| format!("{prefix}{index} ")).collect()
}

#[test]
fn layouts_match_the_drivers() {
    for line in LAYOUTS.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let counters = case["counters"].as_array().unwrap().iter().map(|c| c.as_str().unwrap());
        let words: Vec<_> = case["chip"].as_str().into_iter().chain(counters).collect();
        let run = layout(&format!("{} --deny-warnings", words.join(" "))).exits(0);
        assert_eq!(run.stdout, case["layout"]);
    }
}

#[test]
fn the_later_orders_match_the_drivers_and_a_note_says_when_they_differ() {
    for line in ORDERS.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let counters = case["counters"].as_array().unwrap().iter().map(|c| c.as_str().unwrap());
        let words = Vec::from_iter(case["chip"].as_str().into_iter().chain(counters)).join(" ");
        let (first, mut differs) = (layout(&words).exits(0), false);
        for order in ["instance", "wide-first"] {
            let run = layout(&format!("{words} --order {order}")).exits(0);
            assert_eq!((case[order].as_str().unwrap(), ""), (&*run.stdout, &*run.stderr));
            differs |= run.stdout != first.stdout;
        }
        assert_eq!(first.stderr.contains("note[unknown-order]"), differs);
    }
}

#[test]
fn what_the_later_drivers_refuse_is_said() {
    layout("gfx90a TD_A --deny-warnings").exits(0).says("refuse to stream gfx90a");
    layout("gfx950 SX_A --order instance --deny-warnings").exits(1).says("refuse to stream SX");
    assert_eq!(layout("gfx90a GDS_A --order request").exits(0).stderr, "");
    assert_eq!(layout("gfx950 TCC_A[15] --order wide-first").exits(0).stderr, "");
    layout("gfx1201 SQ_WAVES").exits(2).says("`--descriptor FILE`");
}

#[test]
fn each_chip_has_its_own_engines_and_blocks() {
    let text = layout("GFX1030 GL2C_HIT SQC_LDS_IDX_ACTIVE:7").exits(0).stdout;
    let engine = "SQC_LDS_IDX_ACTIVE X240 ".repeat(2);
    assert_eq!(text, format!("1: T64 GL2C_HIT X176 X256 \n4: {engine}\n"));
    assert!(layout("gfx942:sramecc+:xnack- TD_A").stdout.contains("\n4: TD_A"));
    assert!(layout("gfx90a TD_A --shader-engines 2").stdout.contains("\n2: TD_A"));
    layout("gfx1030 TCC_HIT").exits(2).says("gfx1030 streams no block `TCC`");
    layout("gfx90a TD_A --shader-engines 0").exits(2).says("1 to 256 shader engines");
}

#[test]
fn an_overfull_block_loses_no_counter_and_gains_no_line() {
    for (count, rows) in [(23, 1), (24, 1), (25, 2)] {
        let run = layout(&format!("gfx90a {}", numbered("TCC_E", count))).exits(0);
        assert_eq!(
            (run.stdout.matches("TCC_E").count(), run.stdout.lines().count()),
            (count, rows)
        );
        run.says(&format!("one TCC instance can stream 4 counters at once, not {count}"));
    }
}

#[test]
fn a_file_may_be_written_in_any_usual_way() {
    let expected = "1: T64 TCC_HIT[0] TCC_HIT[1] X160 TCC_MISS X240 \n8: TA_BUSY X240 X256 \n";
    for text in [
        "TCC_HIT[0]\nTCC_HIT[1]\nTCC_MISS\nTA_BUSY",
        "\u{feff}# cache\r\n\r\ntcc_hit[0-1] // both\r\n  Tcc_Miss:19\t\r\nta_busy\r\n",
        "\"TCC_HIT[0..1]:17\",\"TCC_MISS\";TA_BUSY,,\r",
        "pmc : TCC_HIT:0x11[0:1] TCC_MISS\nPMC:TA_BUSY\ngpu: 0 1\nrange: 1:4\nkernel: a<b>\n",
    ] {
        let sandbox = Sandbox::with(&[("list", text)]);
        assert_eq!(rhoc(&sandbox, "spm-layout gfx90a -f list").exits(0).stdout, expected, "{text}");
    }
}

#[test]
fn mistakes_are_errors_with_a_place_and_the_nearest_name() {
    let sandbox = Sandbox::with(&[("list", "# SPJ_BUSY\npmc: TD_A,SPJ_BUSY\nTCC_HIT[40]\n")]);
    let run = rhoc(&sandbox, "spm-layout gfx90a -f list").exits(2);
    assert_eq!(run.stdout, "");
    run.says("list:2:11").says("`SPI_BUSY`").says("list:3:1").says("`TCC_HIT[31]`");
    layout("gfx924 TD_A").exits(2).says("did you mean `gfx942`?");
    layout("gfx90a").exits(2).says("no counter");
    layout("gfx90a TCC_HIT_sum").exits(2).says("`TCC_HIT[*]`");
    layout("gfx90a TCC_HIT_SUM").exits(2).says("`TCC_HIT[*]`");
    layout("gfx90a TCP_UTCL1_STALL_INFLIGHT_MAX").exits(0);
    layout("gfx90a SQ").exits(2).says("not of the form BLOCK_EVENT");
    layout("gfx90a GRBM_COUNT").exits(2).says("collect its counters with rocprof");
    for word in [
        "TD_A[",
        "TD_A[3-1]",
        "TD_A[-1]",
        "TD_A[1]x",
        "TD_A:x",
        "TD_<b>",
        "TD_A[9999999999999999999]",
    ] {
        layout(&format!("gfx90a {word}")).exits(2).says("is not a counter");
    }
    layout(&format!("gfx90a {}", "TCC_A[*] ".repeat(700))).exits(2).says("20000 counters");
    layout(&format!("gfx90a TCP_{}[*]", "A".repeat(200))).exits(2).says("200 characters");
    let passes = format!("gfx90a {} --passes --shader-engines 100", numbered("TA_E", 2001));
    layout(&passes).exits(2).says("may come to 200000");
}

#[test]
fn a_duplicate_keeps_its_slot_and_is_a_finding() {
    let run = layout("gfx90a TCC_HIT TCC_HIT[0] --deny-warnings").exits(1).says("[duplicate]");
    assert_eq!(run.stdout, "1: T64 TCC_HIT X176 TCC_HIT[0] X240 \n");
}

#[test]
fn rows_give_offsets_for_each_engine() {
    let text = layout("gfx90a SQ_WAVES:4 TCC_A[2] TCC_B[2] --shader-engines 2 --format csv").stdout;
    let expected = "\
        counter,block,instance,event,segment,engine,bits,line,slot,offset,high_offset,sample_size\n\
        SQ_WAVES,SQ,0,4,engine,0,32,2,0,64,96,192\n\
        SQ_WAVES,SQ,0,4,engine,1,32,4,0,128,160,192\n\
        TCC_A[2],TCC,2,,global,,16,0,4,8,,192\n\
        TCC_B[2],TCC,2,,global,,16,1,0,32,,192\n";
    assert_eq!(text, expected);
}

#[test]
fn passes_are_as_few_as_the_limits_allow_and_each_one_fits() {
    // 17 SQ counters need three passes of 8. With 64 engines, a sample has room for one pair of
    // lines in each, and so for 16 of the 48 even counters.
    let by_block = format!("gfx90a {} TA_A[*] TA_B[*] TA_C[*] TD_A:5", numbered("SQ_E", 17));
    let by_lines = "gfx90a TA_A[*] TCP_A[*] TCP_B[*] TD_A[*]".to_owned();
    for (list, options, counters) in [(by_block, "", 66), (by_lines, "--shader-engines 64", 64)] {
        layout(&format!("{list} {options}")).exits(0).says("[over-capacity]");
        let text = layout(&format!("{list} {options} --passes --deny-warnings")).exits(0).stdout;
        let passes: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("pmc: ")).collect();
        assert_eq!((passes.len(), passes.join(" ").split(' ').count()), (3, counters));
        for pass in passes {
            let alone = layout(&format!("gfx90a {pass} {options} --deny-warnings")).exits(0);
            assert!(text.contains(&alone.stdout));
        }
    }
    layout("gfx90a TA_A --shader-engines 200 --passes").exits(2).says("no pass can hold TA_A");
}

#[test]
fn a_catalogue_expands_metrics_and_catches_misspellings() {
    for catalog in catalogs() {
        let sandbox = Sandbox::with(&[("defs.yaml", &catalog)]);
        let run = |words| rhoc(&sandbox, &format!("spm-layout gfx90a --catalog defs.yaml {words}"));
        let expected =
            "1: T64 TCA_BUSY[0] TCA_BUSY[1] X160 X256 \n8: SQ_WAVES X240 SQ_WAVES X240 \n";
        for words in ["Usage", "usage tca_busy_sum", "Loop Usage sq_waves"] {
            let run = run(words).exits(0).says("also needs GRBM_COUNT");
            assert_eq!((&*run.stdout, run.stderr.contains("duplicate")), (expected, false));
        }
        assert!(run("tca_cycle --format csv").stdout.contains("\nTCA_CYCLE,TCA,0,1,"));
        run("SQ_WAVE").exits(2).says("did you mean `SQ_WAVES`?");
        run("SQ_UNLISTED:9 SX_ANYTHING --deny-warnings").exits(0);
    }
}

#[test]
fn the_installed_catalogue_is_found_and_a_damaged_one_is_named() {
    let path = "rocm/share/rocprofiler-sdk/counter_defs.yaml";
    let sandbox = Sandbox::with(&[(path, &catalogs()[0])]);
    let run = |options: &[&str]| {
        let words = [&["spm-layout", "gfx90a", "SQ_WAVE"], options].concat();
        Run::of(sandbox.command(&words).env("ROCM_PATH", "rocm"), b"")
    };
    run(&[]).exits(2).says("[unknown-counter]");
    run(&["--no-catalog"]).exits(0);
    let later = "rocm/share/rocprofiler-sdk/config.yaml";
    sandbox.write(later, catalogs()[0].replace("SQ_WAVES", "SQ_WAVE"));
    run(&[]).exits(0);
    std::fs::remove_file(sandbox.path(later)).unwrap();
    for (text, cause) in
        [("a: 1\nb: [\n", "line 3"), ("[1]", "not in the form"), ("a: 1", "no counter")]
    {
        sandbox.write(path, text);
        run(&[]).exits(2).says(path).says(cause);
    }
}

#[test]
fn damaged_lists_and_catalogues_are_read_or_refused() {
    let list = "pmc: SQ_WAVES Usage # a\nTCA_BUSY[0-1]:2, tca_cycle;TCA_BUSY_sum\ngpu: 0\n";
    let list_words = [
        "[",
        "]",
        "[*]",
        ":",
        "-",
        "..",
        "0x",
        "_",
        " ",
        "#",
        "\r",
        "\u{e9}",
        "99999999999999999999",
    ];
    let yaml_words = [
        "[a]",
        "{a: 1}",
        ": ",
        "- ",
        "\n",
        "  ",
        "~",
        "7",
        "'",
        "&a ",
        "*a",
        "event",
        "expression",
    ];
    let formats = ["text", "csv", "json", "c", "map", "svg", "table --passes"];
    let sandbox = Sandbox::new();
    let run = |list: &[u8], catalog: &[u8], format: &str| {
        sandbox.write("list", list);
        sandbox.write("defs", catalog);
        rhoc(&sandbox, &format!("spm-layout gfx90a -f list --catalog defs --format {format}"))
            .survives();
    };
    for catalog in &catalogs()[..2] {
        let lists = damaged_texts(list.as_bytes(), &list_words, formats.len());
        let catalogs = damaged_texts(catalog.as_bytes(), &yaml_words, formats.len());
        for (index, format) in formats.into_iter().enumerate() {
            run(&lists[index], catalog.as_bytes(), format);
            run(list.as_bytes(), &catalogs[index], format);
        }
    }
}

#[test]
fn the_c_structs_compile_and_have_the_right_offsets() {
    let sandbox = Sandbox::new();
    let list = "gfx90a SQ_WAVES TA_A[*] TA_B[3] TCC_HIT[3] TCC_HIT_3 TCC_HIT[3] --format c";
    sandbox.write("one.h", layout(list).exits(0).stdout);
    sandbox.write("passes.h", layout("gfx90a CPC_A CPC_B CPC_C --passes --format c").stdout);
    let program = "#include \"one.h\"\n#include \"passes.h\"\n\
        static_assert(offsetof(struct spm_sample, engine[1].ta_a_15) == 64 + 128 + 64, \"\");\n\
        static_assert(offsetof(struct spm_sample, engine[0].sq_waves_high) == 96, \"\");\n\
        static_assert(offsetof(struct spm_pass2_sample, cpc_c) == 8, \"\");\n";
    sandbox.write("use.c", program);
    sandbox.tool("cc", &["-std=c11", "-Wall", "-Wpedantic", "-Werror", "-fsyntax-only", "use.c"]);
}

#[test]
fn the_map_numbers_each_slot_and_colours_it_by_block() {
    let words = ["spm-layout", "gfx90a", "SQ_WAVES", "TD_A", "--format", "map", "--no-catalog"];
    let sandbox = Sandbox::new();
    let plain = sandbox.rhoc(&words).exits(0).stdout;
    assert!(plain.contains("     0 even   1   2   .") && plain.contains("    32 odd    1^  ."));
    assert!(plain.contains("1  SQ_WAVES\n") && !plain.contains('\x1b'));
    let mut command = sandbox.command(&words);
    let coloured = Run::of(command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1"), b"").stdout;
    let colour = |cell| coloured.split(cell).next().unwrap().rsplit(';').next().unwrap().to_owned();
    assert_eq!(colour("m  1 "), colour("m  1^"));
    assert_ne!(colour("m  1 "), colour("m  2 "));
}

#[test]
fn the_picture_has_a_box_for_each_slot() {
    let svg = layout("gfx90a SQ_WAVES TCC_HIT[3] --format svg").exits(0).stdout;
    // The page, and four lines in which the timestamp's four slots are one box.
    assert_eq!(svg.matches("<rect").count(), 1 + 4 * 16 - 3);
    assert!(
        svg.contains("<title>SQ_WAVES, high half: byte 32") && svg.contains("TCC_HIT[3]: byte 8")
    );
}

#[test]
fn a_team_adds_a_chip_with_one_row_or_by_replacing_the_function() {
    let chip = r#"#{ name: "gfx906", engines: 3, family: "gfx9", cache_channels: 16 }"#;
    for addition in [
        format!("export const CHIPS = chips::CHIPS + [{chip}];"),
        format!("fn chips() {{ chips::chips() + #{{ gfx906: {chip} }} }}"),
    ] {
        let script = format!("import \"spm/chips\" as chips; {addition}");
        let sandbox = Sandbox::with(&[("team/spm/chips.rhai", &script)]);
        let layout = rhoc(&sandbox, "--lib team spm-layout gfx906 TD_A").exits(0).stdout;
        assert!(layout.contains("\n3: TD_A"));
        // Two lines of 32 bytes for the global segment, and two for each engine.
        sandbox.write("one.bin", [0; (2 + 3 * 2) * 32]);
        let rows = rhoc(&sandbox, "--lib team spm-decode gfx906 one.bin TD_A --format csv");
        assert_eq!(rows.exits(0).stdout, "timestamp,TD_A\n0,0\n");
    }
}
