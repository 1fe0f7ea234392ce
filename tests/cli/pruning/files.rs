//! One file at a time.

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::{bundle_for, column, contents, read_fixture, targets};
use crate::binaries::fixture;
use crate::mutate::damaged_binaries;
use crate::support::Sandbox;

fn with_library() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("lib.so", read_fixture("libmixed.so"));
    sandbox
}

#[test]
fn only_what_the_runtime_would_pick_stays() {
    let sandbox = Sandbox::new();
    let all = "gfx1100 gfx11-generic gfx906:xnack- gfx9-generic gfx90a:xnack+ gfx90a:xnack-";
    sandbox.write("all", bundle_for(&all.split(' ').collect::<Vec<_>>()));
    for (keep, left) in [
        ("gfx1100", "gfx1100"),
        ("gfx1101", "gfx11-generic"),
        ("gfx11*", "gfx11-generic gfx1100"),
        ("gfx90a", "gfx90a:xnack+ gfx90a:xnack-"),
        ("GFX90A:xnack-", "gfx90a:xnack-"),
        // With xnack on, this GPU cannot load its own code.
        ("gfx906", "gfx9-generic gfx906:xnack-"),
        ("gfx906:xnack-,gfx1100", "gfx1100 gfx906:xnack-"),
    ] {
        sandbox.rhoc(&["prune", "all", "--keep", keep, "-o", "out"]).exits(0);
        let found = targets(&sandbox, "out");
        let mut found: Vec<_> = found.split(' ').collect();
        found.sort_unstable();
        assert_eq!(found.join(" "), left, "for {keep}");
    }
}

#[test]
fn a_pruned_library_is_smaller_and_has_the_same_kernels() {
    let sandbox = with_library();
    for (gpu, more) in [("gfx1100", "--force"), ("gfx90a", "--compress")] {
        sandbox.rhoc(&["prune", "lib.so", "--keep", gpu, "-o", "out.so", more]).exits(0);
        assert!(contents(&sandbox, "out.so").len() + 4096 <= contents(&sandbox, "lib.so").len());
        let kernels = column(&sandbox, &["kernels", "lib.so", "--target", gpu], "name");
        assert_eq!(column(&sandbox, &["kernels", "out.so"], "name"), kernels);
    }
    sandbox.rhoc(&["verify", "out.so"]).exits(0);
}

#[test]
fn an_archive_of_bitcode_loses_the_other_gpus_sections() {
    let sandbox = Sandbox::new();
    for gpu in ["gfx942", "gfx1201"] {
        sandbox.rhoc(&["prune", &fixture("libbitcode.a"), "--keep", gpu, "-o", "out.a"]).exits(0);
        assert_eq!(targets(&sandbox, "out.a"), gpu);
    }
}

#[test]
fn a_gpu_without_code_or_an_output_that_loses_a_file_is_refused() {
    let sandbox = with_library();
    sandbox.write("notes.txt", "mine");
    let refused = |keep, output, cause| {
        sandbox.rhoc(&["prune", "lib.so", "--keep", keep, "-o", output]).exits(2).says(cause);
    };
    refused("gfx1100,gfx1101", "out.so", "no code for gfx1101");
    refused("gfx110", "out.so", "does not know the GPU");
    refused("gfx1100", "./lib.so", "would overwrite this input");
    refused("gfx1100", "notes.txt", "--force");
    assert!(!sandbox.path("out.so").exists() && sandbox.read("notes.txt") == "mine");
    assert_eq!(contents(&sandbox, "lib.so"), read_fixture("libmixed.so"));
}

#[test]
fn another_library_for_the_same_gpus_is_not_taken_for_an_earlier_result() {
    let sandbox = with_library();
    let prune = |input: &str| sandbox.rhoc(&["prune", input, "--keep", "gfx1100", "-o", "out.so"]);
    prune(&fixture("libslow.so")).exits(0);
    let other = contents(&sandbox, "out.so");
    prune("lib.so").exits(2).says("does not look as if it was made from lib.so");
    assert_eq!(contents(&sandbox, "out.so"), other);
    prune(&fixture("libslow.so")).exits(0);
}

#[test]
fn pruning_does_not_make_a_library_look_complete() {
    let sandbox = with_library();
    sandbox.rhoc(&["prune", "lib.so", "--keep", "gfx1100", "-o", "out.so"]).exits(0);
    for file in ["lib.so", "out.so"] {
        let run = sandbox.rhoc(&["targets", file, "--gpu", "gfx1100"]).exits(1);
        assert!(run.stdout.contains("1 of its 2 bundles has no code"), "{}", run.stdout);
    }
}

#[test]
fn in_place_needs_a_yes_and_follows_the_link_that_is_named() {
    let sandbox = with_library();
    fs::set_permissions(sandbox.path("lib.so"), Permissions::from_mode(0o750)).unwrap();
    symlink("lib.so", sandbox.path("link.so")).unwrap();
    let prune = ["prune", "link.so", "--keep", "gfx1100", "--inplace"];
    sandbox.rhoc(&prune).exits(2).says("To be removed: the code for gfx90a:xnack+").says("--yes");
    sandbox.rhoc(&[&prune[..], &["--dry-run", "--yes"]].concat()).exits(0);
    for (answer, status) in [("\n", 2), ("y\n", 0)] {
        assert_eq!(contents(&sandbox, "lib.so"), read_fixture("libmixed.so"));
        let terminal = nix::pty::openpty(None, None).unwrap();
        let end = || terminal.slave.try_clone().unwrap();
        let mut keyboard = File::from(terminal.master);
        keyboard.write_all(answer.as_bytes()).unwrap();
        let ended = sandbox.command(&prune).stdin(end()).stderr(end()).output().unwrap();
        assert_eq!(ended.status.code(), Some(status));
    }
    assert_eq!(targets(&sandbox, "lib.so"), "gfx1100");
    assert!(sandbox.path("link.so").is_symlink());
    assert_eq!(fs::metadata(sandbox.path("lib.so")).unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn a_result_that_fails_its_check_replaces_nothing() {
    let sandbox = Sandbox::with(&[("file", "old")]);
    let write = r#"splice::write("file", "new", "file", |found| throw error("no", found.text))"#;
    sandbox.rhoc(&["eval", write]).exits(2).says("new");
    assert_eq!(sandbox.read("file"), "old");
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 1);
}

#[test]
fn a_rebuilt_object_goes_back_into_the_bundle_that_it_came_from() {
    let sandbox = with_library();
    sandbox.rhoc(&["unpack", "lib.so", "-o", "parts"]).exits(0);
    let description = "parts/2.gfx90a_xnack+/object.yaml";
    sandbox.write(description, sandbox.read(description).replace("clang version", "edited build"));
    sandbox.rhoc(&["build", description, "-o", "edited.hsaco"]).exits(0);
    assert_eq!(
        column(&sandbox, &["replace", "lib.so", "edited.hsaco", "-o", "out.so"], "bundle"),
        "2"
    );
    sandbox.rhoc(&["extract", "out.so", "-o", "found"]).exits(0);
    let found = contents(&sandbox, "found/out.so.2.gfx90a_xnack+.hsaco");
    assert_eq!(found, contents(&sandbox, "edited.hsaco"));

    let replace = |arguments: &[&str]| {
        sandbox.rhoc(&[&["replace", "lib.so", "-o", "bad.so"], arguments].concat()).exits(2)
    };
    replace(&["edited.hsaco", "--bundle", "1"]).says("lost-symbol");
    replace(&["edited.hsaco", "edited.hsaco"]).says("the same one");
    replace(&[&fixture("got.hsaco")]).says("no bundle has code for gfx900");
    assert!(!sandbox.path("bad.so").exists());
}

#[test]
fn damaged_files_are_pruned_or_left_and_keep_their_code() {
    let sandbox = Sandbox::new();
    for name in ["libmixed.so", "libbitcode.a"] {
        for (index, bytes) in damaged_binaries(&read_fixture(name), 150).iter().enumerate() {
            sandbox.write(&format!("in/{index}-{name}"), bytes);
        }
    }
    let prune = ["prune", "in", "--keep", "gfx90a,gfx942", "--compress", "--out-dir", "out"];
    let run = sandbox.rhoc(&[&prune[..], &["--format", "tsv"]].concat()).survives().exits(0);
    let pruned: Vec<_> =
        run.stdout.lines().skip(1).filter_map(|it| it.split(['/', '\t']).nth(1)).collect();
    assert!(pruned.len() > 30, "{}", run.stdout);
    for entry in fs::read_dir(sandbox.path("in")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let [old, new] =
            ["in", "out"].map(|folder| contents(&sandbox, &format!("{folder}/{name}")));
        assert_eq!(old != new, pruned.contains(&name.as_str()), "{name}");
    }
    sandbox.rhoc(&["size", "in"]).survives();
}
