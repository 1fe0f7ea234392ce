//! `disassemble`, and `--code` in other commands. What needs LLVM's decoder is ignored by default.

use std::collections::BTreeMap;
use std::fs;

use regex::Regex;
use serde_json::Value;

use crate::binaries::fixture;
use crate::support::{Run, Sandbox, project};

const END: &str = "0xbf810000";

fn rows(sandbox: &Sandbox, arguments: &[&str]) -> Vec<Value> {
    let run = sandbox.rhoc(&[arguments, &["--format", "json"]].concat()).exits(0);
    serde_json::from_str(&run.stdout).unwrap()
}

/// Every code object among the fixtures that `llvm-objdump` decodes, as a file in the sandbox.
fn objects(sandbox: &Sandbox) -> Vec<String> {
    let libraries = ["libmixed.so", "libslow.so"].map(fixture);
    sandbox.rhoc(&["extract", &libraries[0], &libraries[1], "-o", "objects"]).exits(0);
    let folders = [project("tests/fixtures/rocm"), sandbox.path("objects")];
    let files = folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let paths = files.map(|entry| entry.unwrap().path().display().to_string());
    paths.filter(|path| path.ends_with(".hsaco")).collect()
}

/// The address, mnemonic and words of each instruction, by `llvm-objdump`.
fn objdump(sandbox: &Sandbox, path: &str) -> Vec<(u64, String, String)> {
    let line = Regex::new(r"(?m)^\t([a-z]\S*) .*// ([0-9A-F]+):((?: [0-9A-F]{8})+)").unwrap();
    let listing = sandbox.tool("llvm-objdump-22", &["-d", path]).stdout;
    let parts = line.captures_iter(&listing).map(|parts| parts.extract().1);
    let row = |[mnemonic, address, words]: [&str; 3]| {
        (u64::from_str_radix(address, 16).unwrap(), mnemonic.to_owned(), words.to_owned())
    };
    parts.map(row).collect()
}

fn is_padding(mnemonic: &str) -> bool {
    ["s_nop", "s_code_end"].contains(&mnemonic)
}

/// Builds `k.hsaco`, with one kernel of these words that states 2 VGPRs and 5 SGPRs.
fn build(sandbox: &Sandbox, target: &str, words: &str) -> Run {
    let kernel = format!("{{name: k, vgprs: 2, sgprs: 5, code: [{words}]}}");
    sandbox.write("k.yaml", format!("format: 1\ntarget: {target}\nkernels: [{kernel}]\n"));
    sandbox.rhoc(&["build", "k.yaml", "-o", "k.hsaco"]).exits(0)
}

#[test]
fn without_a_decoder_only_what_needs_one_fails_and_says_what_to_install() {
    let sandbox = Sandbox::new();
    let library = fixture("libslow.so");
    let run = |arguments: &[&str]| {
        Run::of(sandbox.command(arguments).env("RHOC_DECODER", sandbox.path("absent.so")), b"")
    };
    for needs in [
        &["disassemble", &library][..],
        &["verify", "--code", &library],
        &["kernels", &library, "--columns", "loop_spills"],
        &["eval", "file.kernel(0).loops()", &library],
    ] {
        let run = run(needs).exits(2).says("install ROCm's libamd_comgr").says("absent.so");
        assert_eq!(run.stderr.matches("error[no-decoder]").count(), 1);
    }
    run(&["kernels", &library]).exits(0);
    let description = project("examples/kernel/fill.yaml").display().to_string();
    assert_eq!(run(&["build", &description, "-o", "fill.hsaco"]).exits(0).stderr, "");
}

#[test]
fn no_library_is_taken_from_the_current_folder() {
    let sandbox = Sandbox::with(&[("libLLVM.so.99", ""), ("lib/libLLVM.so.99", "")]);
    let mut command = sandbox.command(&["eval", r#"decoder::libraries(["libLLVM.so.99"]).len"#]);
    command.env("ROCM_PATH", ".").env_remove("RHOC_DECODER");
    assert_eq!(Run::of(&mut command, b"").exits(0).stdout, "0\n");
}

#[test]
fn a_gpu_that_llvm_cannot_decode_is_an_error_and_still_builds() {
    let sandbox = Sandbox::new();
    assert_eq!(build(&sandbox, "gfx700", END).stderr, "");
    sandbox.rhoc(&["disassemble", "k.hsaco"]).exits(2).says("LLVM has no decoder for gfx700");
}

#[test]
fn line_tables_give_the_lines_of_the_source() {
    let source = fs::read_to_string(fixture("source/slow.hip")).unwrap();
    let line = 1 + source.lines().position(|line| line.contains("void bucket")).unwrap();
    let script = r#"import "rocm/code" as code; let found = file.objects()[0];
        let row = code::named(found, "bucket").join_floor(code::source_lines(found), "address")[0];
        `${row.source}:${row.line}`"#;
    let run = Sandbox::new().rhoc(&["eval", script, &fixture("libslow.so")]).exits(0);
    assert_eq!(run.stdout, format!("source/slow.hip:{line}\n"));
}

#[test]
#[ignore = "needs LLVM"]
fn the_guide_prints_what_is_shown() {
    let no_config = project("target/demo/config").display().to_string();
    trycmd::TestCases::new()
        .env("XDG_CONFIG_HOME", no_config)
        .env("RHOC_PATH", "")
        .env("NO_COLOR", "1")
        .case("docs/instructions.md");
}

#[test]
#[ignore = "needs LLVM and ROCm"]
fn addresses_and_mnemonics_are_those_of_objdump_with_either_library() {
    let sandbox = Sandbox::new();
    for path in objects(&sandbox) {
        let mut expected = objdump(&sandbox, &path);
        expected.retain(|row| !is_padding(&row.1));
        let expected = Vec::from_iter(expected.into_iter().map(|row| (row.0, row.1)));
        let arguments = ["disassemble", &path, "--format", "json"];
        let comgr = "RHOC_DECODER=/usr/lib/x86_64-linux-gnu/libamd_comgr.so.3";
        let in_rocm = [&[comgr, env!("CARGO_BIN_EXE_rhoc")], &arguments[..]].concat();
        for run in [sandbox.rhoc(&arguments).exits(0), sandbox.rocm("env", &in_rocm)] {
            let rows: Vec<Value> = serde_json::from_str(&run.stdout).unwrap();
            let pair = |row: &Value| {
                (row["address"].as_u64().unwrap(), row["mnemonic"].as_str().unwrap().to_owned())
            };
            let found = rows.iter().map(pair).filter(|row| !is_padding(&row.1));
            assert_eq!(Vec::from_iter(found), expected, "{path}");
        }
    }
}

#[test]
#[ignore = "needs LLVM"]
fn a_listing_assembles_to_the_same_bytes() {
    let sandbox = Sandbox::new();
    // An old v_cmpx, with 0 for its destination, and a word that is no instruction.
    build(&sandbox, "gfx1030", &format!("0xd4f10000, 0x00020100, 0xffffffff, {END}"));
    for path in objects(&sandbox).into_iter().chain(["k.hsaco".into()]) {
        let listing = sandbox.rhoc(&["disassemble", &path]).exits(0).stdout;
        let gpu = listing.split([' ', ':']).nth(1).unwrap();
        let halves = if gpu.starts_with("gfx11") || gpu.starts_with("gfx12") { '+' } else { '-' };
        let options = [format!("-mcpu={gpu}"), format!("-mattr={halves}real-true16")];
        sandbox.write("k.s", &listing);
        let arguments = ["-triple=amdgcn-amd-amdhsa", "-filetype=obj", "k.s", "-o", "k.o"];
        sandbox.tool("llvm-mc-22", &[&arguments[..], &[&options[0], &options[1]]].concat());
        let [again, original] = ["k.o", &path].map(|path| {
            let rows = objdump(&sandbox, path).into_iter();
            Vec::from_iter(rows.filter(|row| !is_padding(&row.1)).map(|row| row.2))
        });
        assert!(!original.is_empty() && again == original, "{path}");
    }
}

#[test]
#[ignore = "needs LLVM"]
fn loops_and_spills_are_where_the_compiler_says() {
    let sandbox = Sandbox::new();
    for gpu in ["gfx900", "gfx1100"] {
        let (source, target) = (fixture("source/slow.hip"), format!("--offload-arch={gpu}"));
        let compile =
            ["-xhip", "-nogpuinc", "-nogpulib", "-O2", "--cuda-device-only", &target, &source];
        let assembly =
            sandbox.tool("clang-22", &[&compile[..], &["-S", "-o", "-"]].concat()).stdout;
        sandbox.tool("clang-22", &[&compile[..], &["-o", "slow.hsaco"]].concat());

        // The compiler's comments give each block's depth, and mark each spill.
        let (mut depth, mut expected) = (0, BTreeMap::new());
        let mut count = |depth: u64, mnemonic: &str| {
            *expected.entry((depth, mnemonic.to_owned())).or_insert(0) += 1;
        };
        for line in assembly.lines().take_while(|line| !line.contains(".amdgpu_metadata")) {
            if line.starts_with(".LBB") || line.starts_with("; %bb") {
                depth = 0;
            }
            if let Some((_, stated)) = line.split_once("Depth=") {
                depth = stated.trim().parse().unwrap();
            } else if line.starts_with('\t') && line[1..].starts_with(char::is_lowercase) {
                count(depth, line.split_whitespace().next().unwrap());
            }
        }
        let mut found = BTreeMap::new();
        for row in rows(&sandbox, &["disassemble", "slow.hsaco"]) {
            let mnemonic = row["mnemonic"].as_str().unwrap().to_owned();
            // This source has no private array and no buffer of its own.
            let is_spill = mnemonic.starts_with("buffer_") || mnemonic.starts_with("scratch_");
            assert_eq!(
                (row["spill"] == "scratch", row["class"] == "scratch"),
                (is_spill, is_spill)
            );
            *found.entry((row["depth"].as_u64().unwrap(), mnemonic)).or_insert(0) += 1;
        }
        assert!(assembly.contains("Folded Spill"));
        // To the compiler, the branch that leaves a loop belongs to the block before it. And the
        // assembler pads before a loop.
        for counts in [&mut found, &mut expected] {
            counts.retain(|(_, mnemonic), _| mnemonic != "s_branch" && !is_padding(mnemonic));
        }
        assert_eq!(found, expected, "{gpu}");
    }
}

#[test]
#[ignore = "needs LLVM"]
fn calls_and_data_are_named() {
    let sandbox = Sandbox::new();
    let compile =
        ["-cl-std=CL2.0", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib", "-O2"];
    sandbox.tool("clang-22", &[&compile[..], &["-c", &fixture("source/calls.cl")]].concat());
    for (file, kernel, name) in [
        (fixture("calls.hsaco"), "calls", "step"),
        (fixture("calls.hsaco"), "counts", "total"),
        ("calls.o".into(), "counts", "total"),
    ] {
        let rows = rows(&sandbox, &["disassemble", &file, "--kernel", kernel]);
        assert_eq!(rows.iter().find_map(|row| row["refers"].as_str()), Some(name));
    }
}

#[test]
#[ignore = "needs LLVM"]
fn a_long_branch_that_subtracts_goes_back() {
    let sandbox = Sandbox::new();
    // s_nop twice; s_getpc_b64 s[0:1]; s_sub_u32 s0, s0, 8; s_subb_u32 s1, s1, 0; s_setpc_b64 s[0:1]
    let words = "0xbf800000, 0xbf800000, 0xbe801c00, 0x8080ff00, 8, 0x82818001, 0xbe801d00";
    assert_eq!(build(&sandbox, "gfx900", words).stderr, "");
    let rows = rows(&sandbox, &["disassemble", "k.hsaco"]);
    assert_eq!(rows[5]["jump"], rows[1]["address"]);
    assert!(rows.iter().map(|row| &row["depth"]).eq([0, 1, 1, 1, 1, 1]));
}

#[test]
#[ignore = "needs LLVM"]
fn random_bytes_and_those_that_crash_llvm_are_shown_in_full() {
    let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(3));
    for target in ["gfx803", "gfx90a", "gfx1030", "gfx1201"] {
        // LLVM crashes on gfx9's SDWA with the reserved selector 7.
        let words = [0x3eb944f9, 0x07320890].into_iter().chain((0..3000).map(|_| random.u32(..)));
        let words: Vec<_> = words.map(|word| word.to_string()).collect();
        build(&sandbox, target, &format!("{}, 0, 0, 0, 0, {END}", words.join(", ")));
        let rows = rows(&sandbox, &["disassemble", "k.hsaco"]);
        let address = |row: &Value| row["address"].as_u64().unwrap();
        assert_eq!(address(&rows[rows.len() - 1]) - address(&rows[0]), 4 * 3006, "{target}");
        assert!(target != "gfx90a" || rows[0]["mnemonic"] == ".long");
        sandbox.rhoc(&["disassemble", "k.hsaco"]).exits(0);
    }
}

#[test]
#[ignore = "needs LLVM"]
fn a_damaged_object_is_no_crash_and_no_fault_in_a_script() {
    let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(4));
    let paths = objects(&sandbox);
    for (index, name) in
        ["libslow.so.1.gfx90a", "got", "calls"].iter().cycle().take(300).enumerate()
    {
        let path = paths.iter().find(|path| path.ends_with(&format!("/{name}.hsaco"))).unwrap();
        let mut bytes = fs::read(path).unwrap();
        for _ in 0..12 {
            // The code, the line tables, the symbols and the section headers follow the metadata.
            let at = random.usize(bytes.len() / 3..bytes.len() - 8) & !3;
            let value = [random.u64(..), 1 << 63, u64::MAX >> 1, u64::MAX, 0][random.usize(..5)];
            let size = [1, 4, 8][random.usize(..3)];
            bytes[at..at + size].copy_from_slice(&value.to_le_bytes()[..size]);
        }
        sandbox.write(&format!("damaged/{index}.hsaco"), bytes);
    }
    let codes = Regex::new(r"error\[(script|bad-query|no-decoder)[^\n]*\n.*").unwrap();
    for command in [
        &["disassemble", "--source"][..],
        &["verify", "--code"],
        &["kernels", "--columns", "loops"],
    ] {
        let run = sandbox.rhoc(&[command, &["damaged"]].concat()).exits(2);
        assert_eq!(codes.find(&run.stderr).map(|found| found.as_str()), None, "{command:?}");
    }
}

#[test]
#[ignore = "needs LLVM"]
fn verify_fails_and_build_warns_for_each_fault_in_the_code() {
    let sandbox = Sandbox::new();
    for (words, complaint) in [
        ("0x7f900280", "uses v200, but the descriptor reserves 4 VGPRs"),
        ("0xd3d94010, 0x18000080", "uses a16, but the descriptor reserves 4 AGPRs"),
        ("0xbe900080", "uses s16, but the descriptor reserves 16 SGPRs"),
        ("0xbf820100", "outside the code"),
        ("0xbf820001, 0x7e0002ff, 0x12345678", "inside an instruction"),
        ("0xffffffff", "`.long 0xffffffff` at 0x"),
    ] {
        build(&sandbox, "gfx90a", &format!("{words}, {END}")).says(complaint);
        sandbox.rhoc(&["verify", "k.hsaco"]).exits(0);
        sandbox.rhoc(&["verify", "--code", "k.hsaco"]).exits(1).says(complaint);
    }
    // The last registers that there are, and data that is never run.
    let sound = format!("0x7e060280, 0xbe8f0080, {END}, 0xffffffff, 0x7f900280");
    assert_eq!(build(&sandbox, "gfx90a", &sound).stderr, "");
    for name in ["libmixed.so", "libslow.so", "assembled.hsaco", "v2-gfx900.hsaco"] {
        sandbox.rhoc(&["verify", "--code", &fixture(name)]).exits(0);
    }
}

#[test]
#[ignore = "needs LLVM"]
fn a_diff_shows_changed_instructions_and_not_moved_ones() {
    let sandbox = Sandbox::new();
    let changed = |arguments: &[&str]| {
        let output = sandbox.rhoc(&[&["diff", "--code"], arguments].concat()).exits(0).stdout;
        Vec::from_iter(output.lines().filter(|line| line.starts_with(['-', '+'])).map(String::from))
    };
    let [calls, moved, other, slow] =
        ["calls.hsaco", "calls-moved.hsaco", "calls-changed.hsaco", "libslow.so"].map(fixture);
    assert!(changed(&[&calls, &moved]).is_empty());
    let step = "    v_mad_u64_u32 v[0:1], s[4:5], v0, v0,";
    assert_eq!(changed(&[&calls, &other]), [format!("-{step} 3"), format!("+{step} 4")]);
    let gpus = ["--target", "gfx90a", "--new-target", "gfx1100", "--kernel", "total"];
    let across = changed(&[&[&*slow, &slow], &gpus[..]].concat()).join("\n");
    assert!(across.contains("-    global_atomic_cmpswap"), "{across}");
    assert!(across.contains("+    global_atomic_add_f32"), "{across}");
}

#[test]
#[ignore = "needs LLVM"]
fn an_override_adds_a_column_as_the_guide_shows() {
    let guide = fs::read_to_string(project("docs/instructions.md")).unwrap();
    let code = guide.split_once("```rhai\n").unwrap().1.split("```").next().unwrap();
    let sandbox = Sandbox::with(&[("mine/rocm/code/classes.rhai", code)]);
    let library = fixture("libslow.so");
    let arguments = ["--lib", "mine", "kernels", &library, "--where", "loop_barriers == 1"];
    assert!(rows(&sandbox, &arguments).iter().map(|row| &row["name"]).eq(["multiply"; 2]));
}
