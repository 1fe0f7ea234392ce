//! Whole installs.

use std::os::unix::fs::{PermissionsExt, symlink};

use super::{bundle_for, column, contents, read_fixture, targets};
use crate::support::Sandbox;

/// A library, and files as Tensile lays them out.
fn install() -> Sandbox {
    let sandbox = Sandbox::with(&[
        ("rocm/blas/TensileLibrary_Type_SS_fallback.dat", "shared"),
        ("rocm/blas/results_gfx1030.dat", "someone's own"),
        ("rocm/include/gfx1030.h", "a header"),
        ("rocm/lib/libcut.so", "\x7fELF"),
    ]);
    sandbox.write("rocm/lib/libmixed.so.1", read_fixture("libmixed.so"));
    symlink("libmixed.so.1", sandbox.path("rocm/lib/libmixed.so")).unwrap();
    for gpu in ["gfx1030", "gfx1100"] {
        let index = format!("TensileLibrary_Type_SS_{gpu}");
        sandbox.write(&format!("rocm/blas/TensileLibrary_lazy_{gpu}.dat"), &index);
        sandbox.write(&format!("rocm/blas/{index}.co"), bundle_for(&[gpu]));
        sandbox.write(&format!("rocm/attention/{gpu}/forward.co"), bundle_for(&[gpu]));
    }
    sandbox.write("rocm/other/only_gfx942.co", bundle_for(&["gfx942"]));
    sandbox
}

fn listing(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let root = sandbox.path(folder);
    let paths = ignore::Walk::new(&root).skip(1).map(|entry| entry.unwrap().into_path());
    let mut names: Vec<_> =
        paths.map(|path| path.strip_prefix(&root).unwrap().display().to_string()).collect();
    names.sort();
    names
}

#[test]
fn other_gpus_files_go_and_all_else_stays() {
    let sandbox = install();
    let mut expected = listing(&sandbox, "rocm");
    expected
        .retain(|name| !name.contains("1030") || name.contains("results") || name.ends_with(".h"));
    let prune = ["prune", "rocm", "--keep", "gfx1100"];
    let run = sandbox.rhoc(&[&prune[..], &["--out-dir", "small"]].concat()).exits(0);
    run.says("this file is left as it is").says("this folder has no code for gfx1100, and is left");
    assert_eq!(listing(&sandbox, "small"), expected);
    assert!(sandbox.path("small/lib/libmixed.so").is_symlink());
    assert_eq!(targets(&sandbox, "small/lib/libmixed.so"), "gfx1100");
    sandbox.rhoc(&[&prune[..], &["--out-dir", "small"]].concat()).exits(2).says("not empty");
    sandbox.rhoc(&[&prune[..], &["--out-dir", "rocm/in"]].concat()).exits(2).says("inside");

    let in_place = [&prune[..], &["--inplace", "--yes"]].concat();
    sandbox.rhoc(&in_place).exits(0);
    assert_eq!(listing(&sandbox, "rocm"), expected);
    assert_eq!(
        contents(&sandbox, "rocm/lib/libmixed.so"),
        contents(&sandbox, "small/lib/libmixed.so")
    );
    sandbox.rhoc(&in_place).exits(0).says("nothing to prune");
}

#[test]
fn files_that_a_link_or_a_borrowed_index_needs_stay() {
    let sandbox = install();
    sandbox.write("rocm/lib/generic.hipfb", bundle_for(&["gfx10-3-generic"]));
    let index = contents(&sandbox, "rocm/blas/TensileLibrary_lazy_gfx1030.dat");
    sandbox.write("rocm/blas/TensileLibrary_lazy_gfx1031.dat", index);
    symlink("gfx1030/forward.co", sandbox.path("rocm/attention/default.co")).unwrap();
    sandbox.rhoc(&["prune", "rocm", "--keep", "gfx1031,gfx1100", "--inplace", "--yes"]).exits(0);
    assert!(sandbox.path("rocm/blas/TensileLibrary_Type_SS_gfx1030.co").exists());
    assert!(sandbox.path("rocm/attention/default.co").exists());
}

#[test]
fn size_counts_indexes_for_their_gpu_and_adds_up_to_the_files() {
    let sandbox = install();
    let code = read_fixture("got.hsaco").len();
    let own = code + "TensileLibrary_Type_SS_gfx1030".len();
    let total = 2 * (own + 4096) + "shared".len() + "someone's own".len();
    let cells = |name| column(&sandbox, &["size", "rocm/blas"], name);
    assert_eq!(cells("target"), "gfx1030 gfx1100 host code and other files total");
    assert_eq!(cells("stored"), format!("{own} {own} {} {total}", total - 2 * own));
    assert!(cells("prune_saves").starts_with(&format!("{own} {own}")));
}

#[test]
fn a_link_to_a_gpus_folder_keeps_it_or_goes_with_it() {
    for (link, stays) in [("default", true), ("gfx1101", true), ("gfx1031", false)] {
        let sandbox = install();
        sandbox.write("rocm/lib/generic.hipfb", bundle_for(&["gfx11-generic"]));
        let link = sandbox.path(&format!("rocm/attention/{link}"));
        symlink("gfx1030", &link).unwrap();
        symlink("blas", sandbox.path("rocm/blas64")).unwrap();
        sandbox.rhoc(&["prune", "rocm", "--keep", "gfx1100,gfx1101", "--inplace", "-y"]).exits(0);
        assert_eq!((link.is_symlink(), link.join("forward.co").exists()), (stays, stays));
        assert!(!sandbox.path("rocm/blas/TensileLibrary_Type_SS_gfx1030.co").exists());
    }
}

#[test]
fn an_absolute_link_leads_to_the_pruned_copy() {
    let sandbox = install();
    symlink(sandbox.path("rocm/lib/libmixed.so.1"), sandbox.path("rocm/blas/mixed.so")).unwrap();
    sandbox.rhoc(&["prune", "rocm", "--keep", "gfx1100", "--out-dir", "small"]).exits(0);
    assert_eq!(targets(&sandbox, "small/blas/mixed.so"), "gfx1100");
}

#[test]
fn a_read_only_file_stops_pruning_in_place_before_any_change() {
    let sandbox = install();
    let before = listing(&sandbox, "rocm");
    let library = sandbox.path("rocm/lib/libmixed.so.1");
    std::fs::set_permissions(library, PermissionsExt::from_mode(0o444)).unwrap();
    let prune = ["prune", "rocm", "--keep", "gfx1100", "--inplace", "--yes"];
    sandbox.rhoc(&prune).exits(2).says("read-only");
    assert_eq!(listing(&sandbox, "rocm"), before);
    assert_eq!(contents(&sandbox, "rocm/lib/libmixed.so.1"), read_fixture("libmixed.so"));
}

#[test]
fn swapped_names_do_not_replace_the_original() {
    let sandbox = install();
    let full = "rocm/lib/libmixed.so.1";
    for _ in 0..2 {
        sandbox.rhoc(&["prune", full, "--keep", "gfx1100", "-o", "small.so"]).exits(0);
    }
    sandbox.rhoc(&["prune", "small.so", "--keep", "gfx1100", "-o", full]).exits(2).says("order");
    assert_eq!(contents(&sandbox, full), read_fixture("libmixed.so"));
}

#[test]
fn a_folders_row_says_what_stays() {
    let text = install().rhoc(&["prune", "rocm", "--keep", "gfx1100", "--dry-run"]).exits(0).stdout;
    assert!(text.contains("rocm/blas/ (4 other files stay)"), "{text}");
    assert!(text.contains("rocm/attention/gfx1030/ (no file stays)"), "{text}");
}

#[test]
fn several_paths_are_pruned_together() {
    let sandbox = install();
    let prune = |line: &str| {
        let words = format!("prune --keep gfx1100 rocm/blas rocm/lib/libmixed.so.1 {line}");
        sandbox.rhoc(&words.split(' ').collect::<Vec<_>>())
    };
    prune("-o one").exits(2).says("several paths need");
    prune("--out-dir rocm/blas/in").exits(2).says("inside");
    prune("rocm/blas --out-dir small").exits(2).says("two paths have the name blas");
    prune("rocm/other/only_gfx942.co --out-dir small").exits(0).says("has no code for gfx1100");
    assert_eq!(targets(&sandbox, "small/libmixed.so.1"), "gfx1100");
    assert_eq!(listing(&sandbox, "small/blas").len(), 4);

    let repeats = "rocm/lib/libmixed.so rocm/blas/TensileLibrary_Type_SS_gfx1030.co";
    assert_eq!(prune(&format!("{repeats} --dry-run")).stdout, prune("--dry-run").exits(0).stdout);
    prune(&format!("{repeats} --inplace --yes")).exits(0);
    assert_eq!(listing(&sandbox, "rocm/blas"), listing(&sandbox, "small/blas"));
    assert_eq!(targets(&sandbox, "rocm/lib/libmixed.so"), "gfx1100");
}
