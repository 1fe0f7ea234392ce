//! A check fails rather than pass over a file, a GPU or a change.

use std::fs;

use rhoc::primitives::bundle::writer::{bundle, compress};
use serde_json::Value;

use super::damage::{host_file, read};
use super::{cells, fixture, json};
use crate::support::{Run, Sandbox};

/// Each check, as it passes on a folder `d` with `earlier.hsaco` in it.
const GATES: [&str; 4] = [
    "targets d --gpu gfx900",
    "kernels d --where lds>99999 --check",
    "diff d d --check",
    "verify d",
];

fn run(sandbox: &Sandbox, line: &str) -> Run {
    sandbox.rhoc(&line.split(' ').collect::<Vec<_>>())
}

fn with_objects(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    files.iter().for_each(|(path, name)| sandbox.write(path, read(name)));
    sandbox
}

/// Builds an object with one kernel, `k`, that has these further keys.
fn build(sandbox: &Sandbox, path: &str, keys: &str) {
    let kernel = format!("{{name: k, vgprs: 2, sgprs: 5, code: [0xbf810000], {keys}}}");
    sandbox.write("k.yaml", format!("{{format: 1, target: gfx90a, kernels: [{kernel}]}}"));
    sandbox.rhoc(&["build", "k.yaml", "-o", path]).exits(0);
}

fn archive(member: &str, body: &str) -> Vec<u8> {
    format!("!<arch>\n{member:48}{:<10}`\n{body}", body.len()).into()
}

#[test]
fn no_check_passes_over_a_binary_that_it_could_not_read() {
    let sandbox = with_objects(&[("d/good.hsaco", "earlier.hsaco")]);
    let unread = [
        ("libempty.so.1.2", Vec::new()),
        ("libcut.so", b"\x7fE".into()),
        ("k.hsaco.zst", b"\x28\xb5\x2f\xfd".into()),
        ("download", b"PK\x03\x04".into()),
        ("k.deb", archive("debian-binary", "2.0\n")),
        ("k.dll", b"MZ\x90\0".into()),
        ("libk.a", archive("k.o/", "text")),
    ];
    unread.iter().for_each(|(name, contents)| sandbox.write(&format!("d/{name}"), contents));
    sandbox.write("d/libc.so", "/* a script */\nGROUP ( libc.so.6 )\n");
    sandbox.write("d/changelog.gz", b"\x1f\x8b");
    for gate in GATES {
        let failed = run(&sandbox, &format!("{gate} --message-format=short")).exits(2);
        for (name, _) in &unread {
            assert!(failed.stderr.contains(&format!("d/{name}: error[unread-file]")), "{failed:?}");
        }
        assert!(!failed.stderr.contains("libc.so") && !failed.stderr.contains("changelog"));
        run(&sandbox, &format!("{gate} --allow unread-file")).exits(0);
    }
    run(&sandbox, "targets d").exits(0).says("warning[unread-file]");
    run(&sandbox, "targets d/k.deb").exits(2).says("a Debian package with no data.tar");
}

#[test]
fn no_check_passes_over_code_that_is_kept_elsewhere() {
    let sandbox = with_objects(&[("d/good.hsaco", "earlier.hsaco"), ("rdc.a", "libbitcode.a")]);
    run(&sandbox, "verify d rdc.a").exits(2).says("LLVM bitcode");
    sandbox.write("d/split.so", host_file(".rocm_kpack_ref", b"\x80"));
    run(&sandbox, GATES[0]).exits(1);
    for gate in &GATES[1..] {
        run(&sandbox, &format!("{gate} --target gfx900")).exits(2).says("kpack");
    }
}

#[test]
#[cfg(unix)]
fn no_check_passes_over_a_link_that_leads_out_of_the_folder() {
    let sandbox = with_objects(&[("d/libk.so.1", "earlier.hsaco"), ("far.hsaco", "later.hsaco")]);
    let link = |target, name| std::os::unix::fs::symlink(target, sandbox.path(name)).unwrap();
    link("libk.so.1", "d/libk.so");
    assert!(run(&sandbox, "verify d").exits(0).stdout.contains("in 1 code object:"));
    link("../far.hsaco", "d/far.hsaco");
    link("gone", "d/libgone.so");
    run(&sandbox, "verify d").exits(2).says("leads out of the folder").says("link to nothing");
}

#[test]
fn every_gpu_that_is_named_gets_an_answer() {
    let sandbox = with_objects(&[("k", "earlier.hsaco"), ("generic", "v6-gfx12-generic.hsaco")]);
    let answers =
        run(&sandbox, "targets k --gpu gfx942 --gpu gfx1100,gfx900 --format json").exits(1);
    let rows: Vec<Value> = serde_json::from_str(&answers.stdout).unwrap();
    assert_eq!(cells(&rows, &["gpu", "loads"]), ["gfx942 no", "gfx1100 no", "gfx900 yes"]);
    run(&sandbox, "targets generic --gpu gfx1200,gfx1201").exits(0);
    run(&sandbox, "targets k --gpu gfx900,gfx120").exits(2).says("does not know the GPU gfx120");
    run(&sandbox, "verify k --target gfx942 --target gfx900").exits(2).says("no code for gfx942");
}

#[test]
fn an_option_that_takes_one_value_drops_none() {
    let sandbox = with_objects(&[("k", "earlier.hsaco")]);
    run(&sandbox, "diff k k --check --check --format csv --format tsv").exits(0);
}

#[test]
fn a_gpu_finds_no_code_in_what_the_loader_refuses() {
    let sandbox = with_objects(&[("undefined", "got.hsaco"), ("bare", "no-sections.hsaco")]);
    let mut unlinked = read("earlier.hsaco");
    unlinked[16] = 1;
    sandbox.write("unlinked", &unlinked);
    let filed = |id: &str, object: &[u8]| {
        compress(&bundle(&[(&format!("hipv4-amdgcn-amd-amdhsa--{id}"), object)], 8)).unwrap()
    };
    sandbox.write("bundled", filed("gfx900", &unlinked));
    sandbox.write("misfiled", filed("gfx900", &read("v3-gfx908.hsaco")));
    sandbox.write("junk", filed("gfx900", b"junk"));
    sandbox.write("generic.spv", b"\x03\x02\x23\x07");
    for (file, reason) in [
        ("unlinked", "has not been linked"),
        ("bundled", "has not been linked"),
        ("bare", "no section headers"),
        ("undefined", "imported is not defined"),
        ("misfiled", "is code for gfx908"),
        ("junk", "not a code object"),
        ("generic.spv", "only for unknown"),
    ] {
        let answer = run(&sandbox, &format!("targets {file} --gpu gfx900")).exits(1).stdout;
        assert!(answer.contains(reason), "{answer}");
    }
}

#[test]
fn a_damaged_compressed_bundle_is_neither_checked_nor_extracted() {
    let (first, second) = (read("earlier.hsaco"), read("v5-gfx90a.hsaco"));
    let ids = ["gfx900", "gfx90a"].map(|gpu| format!("hipv4-amdgcn-amd-amdhsa--{gpu}"));
    let mut packed = compress(&bundle(&[(&ids[0], &first), (&ids[1], &second)], 8)).unwrap();
    // Version 2 has the hash at byte 16.
    packed[16] ^= 1;
    let sandbox = Sandbox::new();
    sandbox.write("d/k.hipfb", packed);
    let others = ["kernels d", "verify d --target gfx900", "extract d --target gfx900 -o out"];
    for command in GATES.iter().chain(&others) {
        run(&sandbox, command).exits(2).says("do not have the hash");
    }
    assert!(!sandbox.path("out").exists());
}

#[test]
fn a_figure_that_is_not_known_does_not_pass_for_a_good_one() {
    let sandbox = with_objects(&[("old", "v3-gfx908.hsaco"), ("k", "v5-gfx90a.hsaco")]);
    let gate = |condition| sandbox.rhoc(&["kernels", "old", "k", "--check", "--where", condition]);
    gate("agprs > 200").exits(2).says("agprs is not known for some kernels for gfx908");
    gate("(agprs ?? 0) > 200").exits(0);
    gate("target == 'gfx90a' && agprs > 200").exits(0);
}

#[test]
fn diff_pairs_files_by_their_paths() {
    let sandbox = Sandbox::new();
    for (path, scratch) in [("old/a", 0), ("old/b", 512), ("new/a", 512), ("new/b", 0)] {
        build(&sandbox, &format!("{path}.so.1"), &format!("scratch: {scratch}"));
    }
    let changes = || cells(&json(&sandbox, &["diff", "old", "new"]), &["change", "file"]);
    assert_eq!(changes(), ["regressed new/a.so.1", "improved new/b.so.1"]);
    for (from, to) in [("new/a.so.1", "new/a.so.2.0"), ("new/b.so.1", "new/renamed.so")] {
        fs::rename(sandbox.path(from), sandbox.path(to)).unwrap();
    }
    assert_eq!(changes(), ["regressed new/a.so.2.0", "improved new/renamed.so"]);
}

#[test]
fn a_worse_copy_of_a_kernel_hides_no_regression() {
    let sandbox = Sandbox::new();
    let copy = |scratch| {
        build(&sandbox, "k", &format!("scratch: {scratch}"));
        bundle(&[("hipv4-amdgcn-amd-amdhsa--gfx90a", &fs::read(sandbox.path("k")).unwrap())], 8)
    };
    sandbox.write("old", [copy(0), copy(512)].concat());
    sandbox.write("new", [copy(512), copy(256)].concat());
    assert!(run(&sandbox, "diff old new --check").exits(1).stdout.contains("scratch 0 -> 256"));
}

#[test]
fn a_new_dynamic_stack_is_a_regression() {
    let sandbox = Sandbox::new();
    build(&sandbox, "old", "lds: 0");
    build(&sandbox, "stated", "dynamic_stack: true");
    build(&sandbox, "unstated", "dynamic_stack: true, metadata: {.uses_dynamic_stack: null}");
    for new in ["stated", "unstated"] {
        let text = sandbox.rhoc(&["diff", "old", new, "--check"]).exits(1).stdout;
        assert!(text.contains("dynamic_stack 0 -> 1"), "{text}");
    }
}

#[test]
fn code_has_changed_if_a_callee_has_but_not_if_it_only_moved() {
    let changes = |new| {
        let rows = json(&Sandbox::new(), &["diff", &fixture("calls.hsaco"), &fixture(new)]);
        cells(&rows, &["change", "name"])
    };
    assert_eq!(changes("calls-moved.hsaco"), ["added between"]);
    assert_eq!(changes("calls-changed.hsaco"), ["added between", "changed calls"]);
}

#[test]
fn builds_with_no_kernel_in_common_do_not_pass() {
    let sandbox = with_objects(&[("old", "earlier.hsaco"), ("new", "v5-gfx90a.hsaco")]);
    run(&sandbox, "diff old new --check").exits(2).says("nothing-checked");
}

/// A bundle with the kernel `k` for each of the targets, which spaces separate.
fn library(sandbox: &Sandbox, path: &str, targets: &str) {
    let mut entries = Vec::new();
    for target in targets.split(' ') {
        let kernel = "{name: k, vgprs: 2, sgprs: 5, code: [0xbf810000]}";
        sandbox.write("k.yaml", format!("{{format: 1, target: '{target}', kernels: [{kernel}]}}"));
        sandbox.rhoc(&["build", "k.yaml", "-o", "k"]).exits(0);
        let object = fs::read(sandbox.path("k")).unwrap();
        entries.push((format!("hipv4-amdgcn-amd-amdhsa--{target}"), object));
    }
    let entries: Vec<_> = entries.iter().map(|(id, object)| (&id[..], &object[..])).collect();
    sandbox.write(path, bundle(&entries, 8));
}

#[test]
fn a_build_that_has_lost_a_gpu_does_not_pass() {
    let sandbox = Sandbox::new();
    library(&sandbox, "old", "gfx908 gfx90a gfx1100");
    for (targets, lost) in [
        ("gfx908 gfx90a", Some("gfx1100")),
        ("gfx908 gfx90a:xnack- gfx1100", Some("gfx90a")),
        ("gfx908 gfx90a:xnack- gfx90a:xnack+ gfx11-generic", None),
    ] {
        library(&sandbox, "new", targets);
        for gate in ["diff old new --check", "diff old new --check --where new_lds>0"] {
            let result = run(&sandbox, gate).exits(lost.is_some().into());
            if let Some(target) = lost {
                result.says(&format!("code for {target}, and this one has none"));
            }
        }
        run(&sandbox, "diff old new --check --allow lost-target").exits(0);
    }
}

#[test]
fn another_library_does_not_make_up_for_a_lost_gpu() {
    let sandbox = Sandbox::new();
    for path in ["old/a.so", "old/b.so", "new/a.so"] {
        library(&sandbox, path, "gfx908 gfx90a");
    }
    run(&sandbox, "diff old new --check").exits(0);
    library(&sandbox, "new/b.so", "gfx908");
    run(&sandbox, "diff old new --check").exits(1).says("lost-target").says("b.so");
}

#[test]
fn a_failed_check_tells_programs_of_each_row_and_people_only_in_its_table() {
    let sandbox = with_objects(&[("old", "earlier.hsaco"), ("new", "later.hsaco")]);
    for (gate, code, subject) in [
        ("targets new --gpu gfx942", "no-code-for-gpu", "gfx942"),
        ("kernels new --where vgpr_spills>0 --check", "kernel-matches", "squeezed"),
        ("diff old new --check", "kernel-changed", "squeezed"),
    ] {
        assert_eq!(run(&sandbox, gate).exits(1).stderr, "");
        let log = run(&sandbox, &format!("{gate} --message-format sarif")).exits(1).stderr;
        let log: Value = serde_json::from_str(&log).unwrap();
        let [result] = &log["runs"][0]["results"].as_array().unwrap()[..] else { panic!("{log}") };
        assert_eq!(result["ruleId"], code);
        assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "new");
        assert!(result["message"]["text"].as_str().unwrap().contains(subject));
    }
}

#[test]
fn a_check_of_a_diff_can_test_the_short_name() {
    let sandbox = with_objects(&[("old", "earlier.hsaco"), ("new", "later.hsaco")]);
    run(&sandbox, "diff old new --where kernel=='squeezed' --check").exits(1);
    run(&sandbox, "diff old new --where kernel=='absent' --check").exits(0);
}

#[test]
fn a_trade_reads_as_mixed_and_fails_as_a_regression() {
    let sandbox = Sandbox::new();
    build(&sandbox, "old.co", "scratch: 64");
    build(&sandbox, "traded.co", "lds: 65536");
    build(&sandbox, "worse.co", "scratch: 128");
    let text = run(&sandbox, "diff old.co traded.co --check").exits(1).stdout;
    assert!(text.contains("\nmixed ") && text.contains("0 regressed, 1 mixed,"), "{text}");
    assert!(!run(&sandbox, "diff old.co worse.co --check").exits(1).stdout.contains("mixed"));
    run(&sandbox, "diff old.co traded.co --check --where change=='regressed'").exits(1);
    let rows = json(&sandbox, &["diff", "old.co", "traded.co"]);
    assert_eq!((&rows[0]["change"], &rows[0]["is_mixed"]), (&"regressed".into(), &true.into()));
}
