//! Converting again into a port that people have edited.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::process::Stdio;

use crate::support::{Run, Sandbox, project};

const CONVERT: [&str; 4] = ["hipify", "in", "--out-dir", "out"];

/// A header with a line for each word. `N` declares `vN`, and `N!` gives it a value from CUDA.
fn header(words: &str) -> String {
    let line = |word: &str| match word.strip_suffix('!') {
        Some(name) => format!("int v{name} = cudaSuccess;\n"),
        None => format!("int v{word};\n"),
    };
    format!("#include <cuda.h>\n{}", words.split_whitespace().map(line).collect::<String>())
}

fn converted(words: &str) -> String {
    header(words).replace("cuda.h", "hip/hip_runtime.h").replace("cuda", "hip")
}

/// A sandbox in which these headers have been converted once.
fn port(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    files.iter().for_each(|(name, words)| sandbox.write(&format!("in/{name}"), header(words)));
    sandbox.rhoc(&CONVERT).exits(0);
    sandbox
}

#[test]
fn upstreams_changes_are_merged_with_hand_edits() {
    let sandbox = port(&[("a.h", "1! 2 3 4"), ("same.h", "1!"), ("edited.h", "1!")]);
    sandbox.write("out/a.h", converted("1! mine 2 3 4"));
    sandbox.write("out/edited.h", "all mine");
    sandbox.write("in/a.h", header("1! 2 3 4 new!"));
    let stamps =
        || ["same.h", "edited.h"].map(|name| sandbox.path("out").join(name).metadata()?.modified());
    let before = stamps().map(Result::unwrap);
    for _ in 0..2 {
        sandbox.rhoc(&CONVERT).exits(0);
        assert_eq!(sandbox.read("out/a.h"), converted("1! mine 2 3 4 new!"));
        assert_eq!(stamps().map(Result::unwrap), before);
    }
}

#[test]
fn the_summary_of_a_later_run_says_what_it_did_to_the_port() {
    let sandbox = port(&[("taken.h", "1!"), ("merged.h", "1! 2 3"), ("old/gone.h", "9")]);
    sandbox.rhoc(&CONVERT).exits(0).says("The port was up to date, and nothing");
    sandbox.write("out/merged.h", converted("mine 1! 2 3"));
    sandbox.write("in/merged.h", header("1! 2 3 4"));
    sandbox.write("in/taken.h", header("1! 2"));
    sandbox.write("in/new/added.h", "long other;\n");
    fs::remove_dir_all(sandbox.path("in/old")).unwrap();
    let run = sandbox.rhoc(&CONVERT);
    run.exits(0).says("The update wrote 2 files, merged your edits in 1 file, removed 1 file, and");
}

#[test]
fn a_finding_is_left_out_once_its_line_is_edited_but_not_if_it_is_new_or_only_formatted() {
    let lacking = |name| format!("int {name} = cudaFree(0) + __maxnreg__;\n");
    let rest = "int a;\nint b;\nint c;\n";
    let sandbox =
        Sandbox::with(&[("in/a.h", &[&lacking("mended"), &lacking("formatted"), rest].concat())]);
    sandbox.rhoc(&CONVERT).exits(0).says("needed at 2 places");
    let ported = sandbox.read("out/a.h").replacen("__maxnreg__", "0", 1);
    sandbox.write("out/a.h", ported.replace("formatted = ", "formatted =\n    "));
    sandbox.write("in/a.h", [sandbox.read("in/a.h"), lacking("added")].concat());
    let run = sandbox.rhoc(&[&CONVERT[..], &["--message-format=short"]].concat()).exits(0);
    let places: Vec<_> = run.stderr.lines().map(|line| &line[..8]).collect();
    assert_eq!(places, ["in/a.h:2", "in/a.h:6"]);
    sandbox.rhoc(&CONVERT).exits(0).says("This leaves out 1 finding on lines that you have edited");
}

#[test]
fn a_clash_is_marked_and_fails_every_run_until_it_is_resolved() {
    let sandbox = port(&[("a.h", "1 2 3 4")]);
    sandbox.write("out/a.h", converted("mine 2 3 4"));
    sandbox.write("in/a.h", header("theirs 2 3 4"));
    sandbox.rhoc(&CONVERT).exits(1).says("warning[clash]").says("out/a.h:2:1");
    let markers = "<<<<<<< port\nint vmine;\n=======\nint vtheirs;\n>>>>>>> upstream\n";
    let marked = converted("x 2 3 4").replace("int vx;\n", markers);
    sandbox.write("in/a.h", header("theirs 2 3 4 later"));
    sandbox.rhoc(&CONVERT).exits(1).says("still open");
    assert_eq!(sandbox.read("out/a.h"), marked);
    sandbox.write("out/a.h", converted("both 2 3 4"));
    sandbox.rhoc(&CONVERT).exits(0);
    assert_eq!(sandbox.read("out/a.h"), converted("both 2 3 4 later"));
}

#[test]
fn a_file_with_no_lines_keeps_its_edit_when_both_sides_change_it() {
    let sandbox = Sandbox::with(&[("in/data", "\0old")]);
    sandbox.rhoc(&CONVERT).exits(0);
    sandbox.write("out/data", "\0mine");
    sandbox.write("in/data", "\0theirs");
    sandbox.rhoc(&CONVERT).exits(1).says("no lines to merge");
    assert_eq!(sandbox.read("out/data"), "\0mine");
}

#[test]
fn what_upstream_removed_goes_unless_it_was_edited() {
    let sandbox = port(&[("a.h", "1"), ("old/b.h", "2"), ("edited/c.h", "3")]);
    sandbox.write("out/edited/c.h", "mine");
    ["in/old", "in/edited"].iter().for_each(|name| fs::remove_dir_all(sandbox.path(name)).unwrap());
    sandbox.rhoc(&CONVERT).exits(1).says("upstream has removed this file");
    sandbox.rhoc(&CONVERT).exits(0);
    assert!(!sandbox.path("out/old").exists());
    assert_eq!(sandbox.read("out/edited/c.h"), "mine");
}

#[test]
fn edits_follow_a_file_that_upstream_renamed() {
    let sandbox = port(&[("old.h", "1 2 3 4 5")]);
    sandbox.write("out/old.h", converted("mine 1 2 3 4 5"));
    fs::remove_file(sandbox.path("in/old.h")).unwrap();
    sandbox.write("in/sub/new.h", header("1 2 3 4 5 6!"));
    sandbox.write("in/other.h", header("7 8 9"));
    sandbox.rhoc(&CONVERT).exits(0).says("has renamed old.h");
    assert_eq!(sandbox.read("out/sub/new.h"), converted("mine 1 2 3 4 5 6!"));
    assert!(!sandbox.path("out/old.h").exists());
}

#[test]
fn a_deleted_file_stays_deleted_unless_the_whole_port_was_cleared() {
    let sandbox = port(&[("a.h", "1"), ("b.h", "2")]);
    let delete = |name| fs::remove_file(sandbox.path(name)).unwrap();
    let is_back = |words: &[&str], status| {
        sandbox.rhoc(&[&CONVERT, words].concat()).exits(status);
        fs::remove_file(sandbox.path("out/a.h")).is_ok()
    };
    delete("out/a.h");
    assert!(!is_back(&[], 0) && is_back(&["--force"], 0));
    sandbox.write("in/a.h", header("changed"));
    assert!(is_back(&[], 1) && !is_back(&[], 0));
    delete("out/b.h");
    assert!(is_back(&[], 0));
}

#[test]
fn a_file_that_rhoc_did_not_write_stops_the_run_before_any_write() {
    let sandbox = port(&[("a.h", "1!")]);
    sandbox.write("out/new.h", "mine");
    sandbox.rhoc(&["hipify", "out", "--out-dir", "in"]).exits(2).says("not-output").says("in/a.h");
    assert_eq!(fs::read_dir(sandbox.path("in")).unwrap().count(), 1);

    sandbox.write("in/new.h", header("2"));
    sandbox.rhoc(&CONVERT).exits(2).says("out/new.h");
    sandbox.write("out/a.h", "edited");
    sandbox.rhoc(&[&CONVERT[..], &["--force"]].concat()).exits(0);
    assert_eq!([sandbox.read("out/new.h"), sandbox.read("out/a.h")], [&converted("2"), "edited"]);
}

#[test]
fn runs_on_different_inputs_share_a_port_even_at_the_same_time() {
    let names: Vec<_> = (0..6).map(|n| format!("{n}/src/{n}.h")).collect();
    let sandbox = Sandbox::new();
    for words in ["1", "2"] {
        names.iter().for_each(|name| sandbox.write(name, header(words)));
        // Half are named as files, and half as folders.
        let inputs =
            names.iter().enumerate().map(|(n, name)| if n < 3 { name } else { &name[..5] });
        let start = |input| {
            sandbox.command(&["hipify", input, "--out-dir", "out", "--quiet-warnings"]).spawn()
        };
        let runs: Vec<_> = inputs.map(start).collect();
        assert!(runs.into_iter().all(|run| run.unwrap().wait().unwrap().success()));
        (0..6).for_each(|n| assert_eq!(sandbox.read(&format!("out/{n}.h")), converted(words)));
    }
}

#[test]
fn links_lead_to_converted_files_or_are_reported() {
    let sandbox = Sandbox::with(&[("in/inc/a.h", &header("1!")), ("outside.h", "outside")]);
    symlink(sandbox.path("in/inc"), sandbox.path("in/absolute")).unwrap();
    symlink("../../in/inc/a.h", sandbox.path("in/inc/around.h")).unwrap();
    symlink("../outside.h", sandbox.path("in/outside.h")).unwrap();
    symlink("nothing", sandbox.path("in/broken")).unwrap();
    let run = sandbox.rhoc(&["hipify", "in", "--out-dir", "deep/out"]).exits(0);
    run.says("outside-link").says("broken-link");
    assert_eq!(sandbox.read("deep/out/outside.h"), "outside");
    for name in ["deep/out/absolute/a.h", "deep/out/inc/around.h"] {
        assert_eq!(sandbox.read(name), converted("1!"));
    }
}

#[test]
fn an_edited_file_that_upstream_makes_a_folder_stops_the_run_until_it_is_moved() {
    let sandbox = port(&[("edited", "1"), ("plain", "1")]);
    sandbox.write("out/edited", "mine");
    for name in ["edited", "plain"] {
        fs::remove_file(sandbox.path("in").join(name)).unwrap();
        sandbox.write(&format!("in/{name}/a.h"), header("1!"));
    }
    sandbox.rhoc(&CONVERT).exits(2).says("upstream has made this file a folder");
    assert_eq!(sandbox.read("out/edited"), "mine");
    fs::rename(sandbox.path("out/edited"), sandbox.path("out/mine")).unwrap();
    sandbox.rhoc(&CONVERT).exits(0);
    for name in ["out/edited/a.h", "out/plain/a.h"] {
        assert_eq!(sandbox.read(name), converted("1!"));
    }
}

#[test]
fn a_record_of_format_1_opens_wherever_the_port_is_copied() {
    // The record is of `header("1! 2 3 4")`, converted as `a.h`.
    let sandbox = Sandbox::with(&[("in/a.h", &header("1! 2 3 4 new"))]);
    sandbox.write("out/a.h", converted("1! mine 2 3 4"));
    let record = fs::read(project("tests/fixtures/port/record-1")).unwrap();
    let newer = [b"rhoc port record 2", &record[18..]].concat();
    for (bytes, cause) in [(&newer[..], "a later rhoc"), (&record[..40], "cannot be read")] {
        sandbox.write("out/.rhoc/record", bytes);
        sandbox.rhoc(&CONVERT).exits(2).says(cause);
    }
    sandbox.write("out/.rhoc/record", record);
    sandbox.rhoc(&CONVERT).exits(0);
    assert_eq!(sandbox.read("out/a.h"), converted("1! mine 2 3 4 new"));
}

#[test]
fn a_killed_run_is_completed_even_if_upstream_has_moved_again() {
    let names: Vec<_> = (0..200).map(|n| format!("{n:03}.h")).collect();
    let sandbox = Sandbox::new();
    let write_all = |folder: &str, text: String| {
        names.iter().for_each(|name| sandbox.write(&format!("{folder}/{name}"), &text));
    };
    let kill_once_written = |words: &str, name: &str| {
        write_all("in", header(&format!("1 2 {words}")));
        let mut run = sandbox.command(&CONVERT).stderr(Stdio::null()).spawn().unwrap();
        let is_written = || fs::read_to_string(sandbox.path(name)).is_ok_and(|t| t.contains(words));
        while !is_written() && run.try_wait().unwrap().is_none() {}
        run.kill().unwrap();
        run.wait().unwrap();
    };
    kill_once_written("first", "out/020.h");
    write_all("in", header("1 2 second"));
    sandbox.rhoc(&CONVERT).exits(0);
    write_all("out", converted("mine 1 2 second"));
    kill_once_written("third", "out/020.h");
    kill_once_written("fourth", "out/100.h");
    write_all("in", header("1 2 last"));
    sandbox.rhoc(&CONVERT).exits(0);
    assert_eq!(fs::read_dir(sandbox.path("out")).unwrap().count(), names.len() + 1);
    for name in &names {
        assert_eq!(sandbox.read(&format!("out/{name}")), converted("mine 1 2 last"));
    }
}

/// `lines` with a few inserted, replaced or deleted at random. Each new one is like no other.
fn edited(lines: &[String], random: &mut fastrand::Rng) -> Vec<String> {
    let mut lines = lines.to_vec();
    for _ in 0..random.usize(..4) {
        let at = random.usize(..=lines.len());
        let end = (at + random.usize(..3)).min(lines.len());
        let added: Vec<_> = (0..random.usize(..3)).map(|_| random.u64(..).to_string()).collect();
        lines.splice(at..end, added);
    }
    lines
}

#[test]
fn no_line_is_lost_when_both_sides_are_edited_at_random() {
    let mut random = fastrand::Rng::with_seed(14);
    let sandbox = Sandbox::new();
    let start = |n| (format!("{n}.h"), (0..15).map(|line| format!("{n}_{line}")).collect());
    let mut upstream: BTreeMap<String, Vec<String>> = (0..40).map(start).collect();
    let text = |lines: &[String]| lines.iter().map(|n| format!("int v{n};\n")).collect::<String>();
    let lines_in = |name: &str| -> Vec<String> {
        let text = fs::read_to_string(sandbox.path("out").join(name)).unwrap_or_default();
        text.lines().filter_map(|l| Some(l.strip_prefix("int v")?.replace(';', ""))).collect()
    };
    upstream.iter().for_each(|(name, lines)| sandbox.write(&format!("in/{name}"), text(lines)));
    sandbox.rhoc(&CONVERT).exits(0);
    for _ in 0..6 {
        let mut sides = Vec::new();
        upstream.retain(|name, theirs| {
            // This also resolves each clash, by keeping both sides.
            let (base, ours) = (theirs.clone(), edited(&lines_in(name), &mut random));
            sandbox.write(&format!("out/{name}"), text(&ours));
            let stays = random.u8(..20) > 0;
            *theirs = if stays { edited(theirs, &mut random) } else { Vec::new() };
            match stays {
                true => sandbox.write(&format!("in/{name}"), text(theirs)),
                false => fs::remove_file(sandbox.path("in").join(name)).unwrap(),
            }
            sides.push((name.clone(), base, ours, theirs.clone()));
            stays
        });
        assert!(sandbox.rhoc(&CONVERT).status < 2);
        for (name, base, ours, theirs) in sides {
            let merged = lines_in(&name);
            for line in base.iter().chain(&ours).chain(&theirs) {
                let keepers = [&ours, &theirs].iter().filter(|side| side.contains(line)).count();
                let is_wanted = keepers == 2 || !base.contains(line);
                assert!(merged.contains(line) || !is_wanted, "{name} has lost {line}");
                assert!(!merged.contains(line) || keepers > 0, "{name} has {line} back");
            }
        }
    }
}

fn git(sandbox: &Sandbox, words: &str) -> Run {
    let words = format!("-c user.name=test -c user.email=test@example.com {words}");
    Run::of(&mut sandbox.program("git", &words.split(' ').collect::<Vec<_>>()), b"")
}

#[test]
#[ignore = "needs git"]
fn the_merge_is_the_one_that_git_makes() {
    let mut random = fastrand::Rng::with_seed(41);
    let base: Vec<_> = (0..12).map(|line| line.to_string()).collect();
    let sandbox = Sandbox::new();
    let mut write_all = |folders: &[&str], is_edited: bool| {
        for n in 0..200 {
            let lines = if is_edited { edited(&base, &mut random) } else { base.clone() };
            let text = format!("{}\n", lines.join("\n"));
            folders.iter().for_each(|folder| sandbox.write(&format!("{folder}/{n}.txt"), &text));
        }
        git(&sandbox, "-C git add .");
        git(&sandbox, "-C git commit -m change").exits(0);
    };
    git(&sandbox, "init -b upstream git").exits(0);
    write_all(&["in", "git"], false);
    sandbox.rhoc(&CONVERT).exits(0);
    write_all(&["in", "git"], true);
    git(&sandbox, "-C git checkout -b port HEAD~").exits(0);
    write_all(&["out", "git"], true);
    git(&sandbox, "-C git -c merge.conflictStyle=merge merge upstream").exits(1);
    sandbox.rhoc(&CONVERT).exits(1);
    for n in 0..200 {
        let expected = sandbox.read(&format!("git/{n}.txt")).replace("< HEAD", "< port");
        assert_eq!(sandbox.read(&format!("out/{n}.txt")), expected);
    }
}

#[test]
#[ignore = "needs git"]
fn a_commit_carries_the_record_but_nothing_of_an_ignored_file() {
    let ignored = [("in/.gitignore", "key"), ("in/key", "secret"), ("in/.gitattributes", "* text")];
    let sandbox = Sandbox::with(&ignored);
    sandbox.write("in/a.h", header("1 2 3"));
    sandbox.rhoc(&CONVERT).exits(0);
    sandbox.write("out/a.h", converted("mine 1 2 3"));
    for words in ["init out", "-C out add .", "-C out commit -m port", "clone out clone"] {
        git(&sandbox, words).exits(0);
    }
    let record = fs::read(sandbox.path("clone/.rhoc/record")).unwrap();
    let frames = record.splitn(2, |&byte| byte == b'\n').nth(1).unwrap();
    let stored = String::from_utf8(zstd::decode_all(frames).unwrap()).unwrap();
    assert!(stored.contains("int v2;") && !stored.contains("secret"), "{stored}");
    assert!(!stored.contains(sandbox.path("").to_str().unwrap()));
    sandbox.write("in/a.h", header("1 2 3 4"));
    sandbox.rhoc(&["hipify", "in", "--out-dir", "clone"]).exits(0);
    assert_eq!(sandbox.read("clone/a.h"), converted("mine 1 2 3 4"));
    assert_eq!(sandbox.read("clone/key"), "secret");
}

#[test]
fn an_option_that_a_port_was_made_with_is_not_dropped_by_leaving_it_out() {
    let sandbox = Sandbox::with(&[("up/a.cu", "cublasCreate(&h);\n"), ("other/b.cu", "int b;\n")]);
    let convert = |more: &[&str]| sandbox.rhoc(&[&["hipify", "--out-dir", "out"], more].concat());
    let ported = || fs::read_to_string(sandbox.path("out/a.cu")).unwrap();
    convert(&["up", "--roc", "--gpu", "gfx942"]).exits(0);
    convert(&["up", "--roc"]).exits(2).says("made with --gpu gfx942, which");
    convert(&["up", "--gpu", "gfx90a"]).exits(2).says("made with --roc, which");
    convert(&["other"]).exits(0);
    assert!(ported().contains("rocblas_create_handle"));
    convert(&["up", "--force"]).exits(0);
    convert(&["up"]).exits(0);
    assert!(ported().contains("hipblasCreate"));
}

#[test]
fn converting_one_file_again_leaves_what_the_makefile_needs() {
    let makefile = "a: a.cu\n\tnvcc -o a a.cu\n";
    let sandbox = Sandbox::with(&[("up/a.cu", "cudaFree(0);\n"), ("up/Makefile", makefile)]);
    for input in ["up", "up/a.cu"] {
        sandbox.rhoc(&["hipify", input, "--out-dir", "out"]).exits(0);
        for name in ["hip.mk", "hip.sh", "nvcc"] {
            assert!(sandbox.path("out/hip_support").join(name).exists(), "{name} after {input}");
        }
    }
}

#[test]
fn another_project_does_not_drop_the_gpu_from_shared_support_files() {
    let makefile = "a: a.cu\n\tnvcc -o a a.cu\n";
    let sandbox = Sandbox::with(&[("one/a/Makefile", makefile), ("two/b/Makefile", makefile)]);
    sandbox.rhoc(&["hipify", "one", "--out-dir", "out", "--gpu", "gfx942"]).exits(0);
    sandbox.rhoc(&["hipify", "two", "--out-dir", "out"]).exits(2).says("--gpu gfx942");
    sandbox.rhoc(&["hipify", "two", "--out-dir", "out", "--gpu", "gfx942"]).exits(0);
}
