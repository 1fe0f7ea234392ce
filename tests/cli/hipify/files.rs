//! Inputs, outputs, and never losing work.

use std::fs;

use crate::support::{Run, Sandbox, project};

const CUDA: &str = "#include <cuda.h>\nint a = cudaSuccess;\n";
const HIP: &str = "#include <hip/hip_runtime.h>\nint a = hipSuccess;\n";

#[test]
fn standard_input_converts_to_standard_output() {
    let sandbox = Sandbox::new();
    assert_eq!(
        Run::of(&mut sandbox.command(&["hipify", "-"]), CUDA.as_bytes()).exits(0).stdout,
        HIP
    );
}

#[test]
fn the_output_may_be_the_input() {
    let sandbox = Sandbox::with(&[("a b.txt", CUDA)]);
    sandbox.rhoc(&["hipify", "-o=a b.txt", "a b.txt"]).exits(0);
    assert_eq!(sandbox.read("a b.txt"), HIP);
}

#[test]
fn a_command_line_that_would_lose_work_is_refused() {
    let sandbox = Sandbox::with(&[("in/a.cu", CUDA), ("in/in/a.cu", CUDA), ("a.cu", CUDA)]);
    sandbox.rhoc(&["hipify", "in"]).exits(2).says("--out-dir").says("--inplace").says("--diff");
    sandbox.rhoc(&["hipify", "a.cu", "in/a.cu", "-o", "x"]).exits(2).says("one file");
    let overwriting: [&[&str]; 4] =
        [&["in", "in"], &[".", "a.cu"], &[".", "in"], &["in", "a.cu", "in/a.cu"]];
    for words in overwriting {
        sandbox.rhoc(&[&["hipify", "--out-dir"], words].concat()).exits(2).says("output-is-input");
    }
    sandbox.rhoc(&["hipify", "a.cu", "--report", "a.cu"]).exits(2).says("output-is-input");
    #[cfg(unix)]
    {
        fs::create_dir(sandbox.path("links")).unwrap();
        std::os::unix::fs::symlink("../in/a.cu", sandbox.path("links/a.cu")).unwrap();
        sandbox.rhoc(&["hipify", "links", "--out-dir", "in"]).exits(2).says("output-is-input");
    }
    assert_eq!([sandbox.read("a.cu"), sandbox.read("in/a.cu")], [CUDA, CUDA]);
}

#[test]
fn a_second_inplace_run_keeps_hand_edits_and_the_first_original() {
    let sandbox = Sandbox::with(&[("a.cu", CUDA), ("in/b.CU", CUDA), ("in/c.c", "int c;")]);
    sandbox.rhoc(&["hipify", "-inplace", "a.cu", "in"]).exits(0);
    sandbox.write("a.cu", format!("{HIP}int by_hand = cudaSuccess;"));
    sandbox.rhoc(&["hipify", "--inplace", "a.cu", "in"]).exits(0);
    assert_eq!(sandbox.read("a.cu"), format!("{HIP}int by_hand = hipSuccess;"));
    assert_eq!(
        ["a.cu.prehip", "in/b.CU.prehip", "in/b.CU"].map(|name| sandbox.read(name)),
        [CUDA, CUDA, HIP]
    );
    assert!(!sandbox.path("in/c.c.prehip").exists());
}

#[test]
fn an_output_folder_is_a_complete_copy_without_git_or_itself() {
    let files =
        [("a.cu", CUDA), (".hidden/notes.txt", CUDA), (".git/HEAD", ""), (".gitignore", "*")];
    let sandbox = Sandbox::with(&files);
    fs::create_dir(sandbox.path("empty")).unwrap();
    for _ in 0..2 {
        sandbox.rhoc(&["hipify", ".", "--out-dir", "out"]).exits(0);
    }
    assert_eq!([sandbox.read("out/a.cu"), sandbox.read("out/.hidden/notes.txt")], [HIP, CUDA]);
    assert!(sandbox.path("out/empty").is_dir() && sandbox.path("out/.gitignore").is_file());
    assert!(!sandbox.path("out/.git").exists() && !sandbox.path("out/out").exists());
}

#[test]
fn several_inputs_keep_their_places_relative_to_each_other() {
    let sandbox = Sandbox::with(&[("p/x/a.cu", CUDA), ("p/y/a.cu", "int y;")]);
    sandbox.rhoc(&["hipify", "p/x", "p/y/a.cu", "p/x/a.cu", "--out-dir", "out"]).exits(0);
    assert_eq!([sandbox.read("out/x/a.cu"), sandbox.read("out/y/a.cu")], [HIP, "int y;"]);
}

#[cfg(unix)]
#[test]
fn a_copy_keeps_links_permissions_and_names_that_are_not_utf_8() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let sandbox = Sandbox::with(&[("in/own/a.cu", CUDA), ("in/run.sh", "")]);
    let latin_1 = OsStr::from_bytes(b"caf\xE9.cu");
    fs::write(sandbox.path("in").join(latin_1), CUDA).unwrap();
    symlink("own/a.cu", sandbox.path("in/link.cu")).unwrap();
    let modes = [("own/a.cu", 0o600), ("run.sh", 0o700), ("own", 0o700)];
    for (name, mode) in modes {
        fs::set_permissions(sandbox.path("in").join(name), fs::Permissions::from_mode(mode))
            .unwrap();
    }
    sandbox.rhoc(&["hipify", "in", "--out-dir", "out"]).exits(0);
    assert_eq!(fs::read_link(sandbox.path("out/link.cu")).unwrap(), *"own/a.cu");
    assert_eq!(fs::read_to_string(sandbox.path("out").join(latin_1)).unwrap(), HIP);
    for (name, mode) in modes {
        assert_eq!(
            fs::metadata(sandbox.path("out").join(name)).unwrap().permissions().mode() & 0o777,
            mode
        );
    }
}

#[test]
fn a_file_that_cannot_be_read_is_reported_and_the_others_convert() {
    let sandbox = Sandbox::with(&[("in/a.cu", CUDA)]);
    sandbox.write("in/wide.h", b"\xFF\xFEa\0");
    let run = sandbox.rhoc(&["hipify", "in/missing.cu", "in", "--out-dir", "out"]);
    run.exits(2).says("in/missing.cu").says("UTF-16");
    assert_eq!(sandbox.read("out/a.cu"), HIP);
    assert_eq!(fs::read(sandbox.path("out/wide.h")).unwrap(), b"\xFF\xFEa\0");
}

#[test]
fn check_lists_what_would_change_in_order_and_writes_nothing() {
    let sandbox = Sandbox::with(&[("in/b.cu", CUDA), ("in/a.cu", CUDA), ("in/c.cu", HIP)]);
    assert_eq!(sandbox.rhoc(&["hipify", "--check", "in"]).exits(1).stdout, "in/a.cu\nin/b.cu\n");
    sandbox.rhoc(&["hipify", "--check", "in/c.cu"]).exits(0);
    assert_eq!(sandbox.read("in/a.cu"), CUDA);
}

#[test]
#[ignore = "needs git"]
fn git_applies_the_diff() {
    let texts = [
        ("a b.cu", "\u{feff}// \r\ncudaFree(p);\r\n"),
        ("d/\"q\".h", "cudaFree(p);\rx"),
        ("e.c", CUDA),
    ];
    let sandbox = Sandbox::with(&texts);
    sandbox.rhoc(&["hipify", ".", "--out-dir", "out"]).exits(0);
    let patch =
        sandbox.rhoc(&["hipify", "--diff", "./a b.cu", "d", sandbox.path("e.c").to_str().unwrap()]);
    Run::of(&mut sandbox.program("git", &["apply"]), &patch.exits(0).stdout_bytes).exits(0);
    for (name, _) in texts {
        assert_eq!(sandbox.read(name), sandbox.read(&format!("out/{name}")));
    }
}

#[test]
fn statistics_count_each_name() {
    let sandbox = Sandbox::with(&[("a.cu", "cudaFree(a);\ncudaFree(b);\n"), ("b.cu", CUDA)]);
    let run = sandbox.rhoc(&["hipify", "-print-stats", "-no-output", "a.cu", "b.cu"]).exits(0);
    let run =
        run.says("file 'a.cu' statistics:\n  CONVERTED refs count: 2\n  TOTAL lines of code: 2\n");
    run.says("  cudaFree => hipFree: 2\n")
        .says("'GLOBAL' statistics:\n  CONVERTED refs count: 4\n");
}

#[test]
fn a_changed_copy_of_the_stdlib_changes_the_output() {
    let launches = fs::read_to_string(project("stdlib/hipify/language/launches.rhai")).unwrap();
    let sandbox = Sandbox::with(&[("a.cu", "k<<<1, 2>>>();")]);
    sandbox.write(
        "lib/hipify/language/launches.rhai",
        launches.replace("`hipLaunchKernelGGL(", "`LAUNCH("),
    );
    let run = sandbox.rhoc(&["--lib", "lib", "hipify", "--hip-kernel-execution-syntax", "a.cu"]);
    assert!(run.exits(0).stdout.ends_with("LAUNCH(k, dim3(1), dim3(2), 0, 0);"));
}

#[test]
fn a_cmake_file_whose_name_is_only_its_extension_converts() {
    let sandbox = Sandbox::with(&[("in/.cmake", "enable_language(CUDA)\n")]);
    sandbox.rhoc(&["hipify", "in", "--out-dir", "out"]).exits(0);
    assert!(sandbox.read("out/.cmake").contains("enable_language(HIP)"));
}

#[test]
fn named_files_do_not_replace_someones_work_in_an_output_folder() {
    let files = [("a/1.cu", CUDA), ("a/2.cu", CUDA), ("b/1.cu", "mine"), ("b/README", "")];
    let sandbox = Sandbox::with(&files);
    sandbox.rhoc(&["hipify", "a/1.cu", "a/2.cu", "--out-dir", "b"]).exits(2).says("not-output");
    assert_eq!(sandbox.read("b/1.cu"), "mine");
}

#[test]
fn an_output_that_cannot_be_meant_is_refused() {
    let sandbox = Sandbox::with(&[("a/1.cu", CUDA), ("a/notes", "mine")]);
    let cases: [(&[&str], &str); 4] = [
        (&["a", "--report", "a/notes"], "would overwrite"),
        (&["a/1.cu", "-o", "x", "--report", "./x"], "two outputs"),
        (&["a", "--out-dir", ""], "is empty"),
        (&["a/1.cu", "-o", "new/"], "names a folder"),
    ];
    for (arguments, cause) in cases {
        sandbox.rhoc(&[&["hipify"], arguments].concat()).exits(2).says(cause);
    }
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 1);
    assert_eq!(sandbox.read("a/notes"), "mine");
}

#[test]
fn an_exclusion_may_start_from_the_input_folder() {
    let sandbox = Sandbox::with(&[("a/1.cu", CUDA), ("a/2.cu", CUDA)]);
    sandbox.rhoc(&["hipify", "a", "--inplace", "--exclude", "1.cu,3.cu"]).exits(0).says("3.cu");
    assert_eq!([sandbox.read("a/1.cu"), sandbox.read("a/2.cu")], [CUDA, HIP]);
}
