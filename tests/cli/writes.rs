//! The write guard and staged writes.

use std::fs;

use crate::support::{Run, Sandbox};

const CUDA: &str = "#include <cuda.h>\nint a = cudaSuccess;\n";
const HIP: &str = "#include <hip/hip_runtime.h>\nint a = hipSuccess;\n";

/// Runs a script that writes "new" to `target`, and whose `--out` is an output.
fn write(sandbox: &Sandbox, target: &str, arguments: &[&str]) -> Run {
    let script = format!(
        r#"fn cli() {{ command().option("out", "DIR", "").defaults_to(".").writes() }}
           fn main(args) {{ print(fs::write("{target}", "new")); }}"#
    );
    sandbox.script(&script, arguments)
}

#[test]
fn a_script_writes_only_where_its_user_said() {
    let sandbox = Sandbox::new();
    write(&sandbox, "out/a/b", &["--out", "out"]).exits(0);
    write(&sandbox, "other", &["--allow-write", "other"]).exits(0);
    assert_eq!([sandbox.read("out/a/b"), sandbox.read("other")], ["new", "new"]);
    for target in ["x/y", "outer", "out/../x", "out/no/../../x"] {
        write(&sandbox, target, &["--out", "out"]).exits(2).says("write-denied");
    }
    assert!(!sandbox.path("x").exists());
}

#[test]
fn a_folder_that_has_moved_or_become_a_link_is_judged_as_it_now_is() {
    let sandbox = Sandbox::with(&[("other/kept", "")]);
    let moved = r#"fs::write("out/a/f", "1"); fs::rename("out/a", "out/b");"#;
    let linked = format!(r#"{moved} fs::link("out/a", "../other"); fs::write("out/a/g", "2");"#);
    sandbox.script(&linked, &["--allow-write", "out"]).exits(2).says("write-denied");
    assert!(!sandbox.path("other/g").exists());

    let sandbox = Sandbox::new();
    let again = format!(r#"{moved} fs::write("out/a/f", "2");"#);
    sandbox.script(&again, &["--allow-write", "out"]).exits(0);
    assert_eq!([sandbox.read("out/b/f"), sandbox.read("out/a/f")], ["1", "2"]);
}

#[test]
fn a_scripts_own_default_grants_nothing() {
    write(&Sandbox::new(), "a", &[]).exits(2).says("write-denied");
}

#[test]
fn an_unchanged_file_is_left_alone() {
    let sandbox = Sandbox::with(&[("a", "new")]);
    let modified = || fs::metadata(sandbox.path("a")).unwrap().modified().unwrap();
    let before = modified();
    assert_eq!(write(&sandbox, "a", &["--out", "a"]).exits(0).stdout, "false\n");
    assert_eq!(modified(), before);
}

#[test]
fn an_output_folder_that_holds_other_work_is_not_written_over() {
    let files = [("CMakeLists.txt", "# top"), ("src/CMakeLists.txt", "# sub"), ("src/a.cu", CUDA)];
    let sandbox = Sandbox::with(&files);
    for [input, out] in [[".", "src"], ["src", "."]] {
        sandbox.rhoc(&["hipify", input, "--out-dir", out]).exits(2).says("not-output");
    }
    files.iter().for_each(|(name, text)| assert_eq!(sandbox.read(name), *text));
}

#[test]
fn a_single_output_replaces_only_what_rhoc_wrote() {
    let sandbox = Sandbox::with(&[("a.cu", CUDA), ("b.cu", "int b;")]);
    sandbox.rhoc(&["hipify", "-o", "a.cu", "b.cu"]).exits(2).says("has not been converted");
    assert_eq!(sandbox.read("a.cu"), CUDA);
    let commands: [&[&str]; 2] = [&["hipify", "a.cu", "-o", "a.hip"], &["hipify-clang", "a.cu"]];
    for (words, output) in commands.into_iter().zip(["a.hip", "a.cu.hip"]) {
        sandbox.write("a.cu", format!("{CUDA}int earlier;"));
        sandbox.rhoc(words).exits(0);
        sandbox.write("a.cu", CUDA);
        sandbox.rhoc(words).exits(0);
        assert_eq!(sandbox.read(output), HIP);
        for edit in ["first edit", "second edit"] {
            sandbox.write(output, edit);
            let run = sandbox.rhoc(words).exits(0).says("may have edits");
            let copy = run.stderr.split("now in ").nth(1).unwrap().lines().next().unwrap();
            assert_eq!([sandbox.read(output), sandbox.read(copy)], [HIP, edit]);
        }
    }
}

#[test]
fn a_file_that_changes_during_the_run_is_left_as_it_is() {
    // The rule stands in for an editor that saves the file.
    let rules = r#"fn rules(set) { set.rewrite("a", |m| { fs::write("a.c", "saved"); "b" }); }"#;
    let sandbox = Sandbox::with(&[("a.c", "a;"), ("r.rhai", rules)]);
    let run = sandbox.rhoc(&["rewrite", "a.c", "--inplace", "--rules", "r.rhai"]);
    run.exits(2).says("has changed since it was read");
    assert_eq!(sandbox.read("a.c"), "saved");
}

#[test]
fn changes_in_place_and_checks_skip_what_git_ignores() {
    let files = [(".git/HEAD", ""), (".gitignore", "build/"), ("in/build/a.cu", CUDA)];
    let sandbox = Sandbox::with(&files);
    let rewrite = ["rewrite", "in", "-p", "a", "--to", "b"];
    sandbox.rhoc(&["hipify", "in", "--check"]).exits(0);
    assert_eq!(sandbox.rhoc(&["hipify", "in", "--diff"]).exits(0).stdout, "");
    sandbox.rhoc(&["hipify", "in", "--inplace"]).exits(0);
    sandbox.rhoc(&[&rewrite[..], &["--out-dir", "out"]].concat()).exits(0);
    assert_eq!([sandbox.read("in/build/a.cu"), sandbox.read("out/build/a.cu")], [CUDA, CUDA]);
    sandbox.rhoc(&["hipify", "in", "--check", "--no-ignore"]).exits(1);
    sandbox.rhoc(&["hipify", "in/build", "--check"]).exits(1);
}

#[test]
fn a_failed_check_is_a_finding_for_code_scanners() {
    let sandbox = Sandbox::with(&[("a.cu", CUDA)]);
    let run = sandbox.rhoc(&["hipify", "a.cu", "--check", "--message-format", "sarif"]).exits(1);
    let log: serde_json::Value = serde_json::from_str(&run.stderr).unwrap();
    assert_eq!(log["runs"][0]["results"][0]["ruleId"], "would-change");
}

#[test]
fn no_output_replaces_the_rules_and_no_report_a_source() {
    let sandbox = Sandbox::with(&[("a.cu", CUDA), ("b.cu", CUDA), ("r.csv", "a,b")]);
    let slips: [&[&str]; 4] = [
        &["hipify", "--report", "a.cu", "b.cu"],
        &["hipify", "--rules", "r.csv", "--o-stats", "r.csv", "b.cu"],
        &["hipify", "--rules", "r.csv", "-o", "./r.csv", "b.cu"],
        &["rewrite", "--rules", "r.csv", "-o", "r.csv", "b.cu"],
    ];
    for words in slips {
        sandbox.rhoc(words).exits(2).says("output-is-input");
    }
    assert_eq!([sandbox.read("a.cu"), sandbox.read("r.csv")], [CUDA, "a,b"]);
}

#[cfg(unix)]
mod unix {
    use std::io::Read;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
    use std::process::Stdio;
    use std::thread;

    use nix::sys::signal::{Signal, kill};
    use nix::sys::stat::Mode;
    use nix::unistd::{Pid, mkfifo};

    use super::*;

    #[test]
    fn a_second_copy_follows_a_file_that_has_become_private_or_executable() {
        let sandbox = Sandbox::with(&[("in/a.cu", ""), ("in/key", "old"), ("in/tool", "")]);
        let copy = |modes: [u32; 2]| {
            for (name, mode) in ["in/key", "in/tool"].into_iter().zip(modes) {
                fs::set_permissions(sandbox.path(name), fs::Permissions::from_mode(mode)).unwrap();
            }
            let run = sandbox.after("umask 022", &["hipify", "in", "--out-dir", "out"]).output();
            assert!(run.unwrap().status.success());
            ["out/key", "out/tool"]
                .map(|name| sandbox.path(name).metadata().unwrap().permissions().mode() & 0o777)
        };
        assert_eq!(copy([0o644, 0o644]), [0o644, 0o644]);
        sandbox.write("in/key", "secret");
        assert_eq!(copy([0o600, 0o755]), [0o600, 0o755]);
    }

    #[test]
    fn nothing_made_from_a_private_file_or_folder_is_open_to_others() {
        for (private, mode) in [("in/sub/a.cu", 0o600), ("in/sub", 0o700)] {
            let sandbox = Sandbox::with(&[("in/sub/a.cu", CUDA), ("in/b.cu", CUDA)]);
            fs::create_dir_all(sandbox.path("out/sub")).unwrap();
            fs::set_permissions(sandbox.path(private), fs::Permissions::from_mode(mode)).unwrap();
            let words = ["hipify", "in", "--out-dir", "out", "--report=r.html", "--o-stats=s.csv"];
            Run::of(&mut sandbox.after("umask 022", &words), b"").exits(0);
            let outputs = ["r.html", "s.csv", "out/.rhoc/record", "out/sub/a.cu", "out/b.cu"];
            let modes = outputs.map(|name| sandbox.path(name).metadata().unwrap().mode() & 0o777);
            assert_eq!(modes, [0o600, 0o600, 0o600, 0o600, 0o644]);
        }
    }

    #[test]
    fn an_access_list_is_kept_and_never_opens_a_file_to_its_group() {
        // The entries of `setfacl --set u::rw,u:65534:r,g::-,m::r,o::-`, as Linux stores them.
        let entries =
            [(1u16, 6u16, !0u32), (2, 4, 65534), (4, 0, !0), (0x10, 4, !0), (0x20, 0, !0)];
        let mut list = 2u32.to_le_bytes().to_vec();
        for (tag, allowed, id) in entries {
            list.extend(
                [&tag.to_le_bytes()[..], &allowed.to_le_bytes(), &id.to_le_bytes()].concat(),
            );
        }
        let sandbox = Sandbox::with(&[("a.cu", CUDA)]);
        xattr::set(sandbox.path("a.cu"), "system.posix_acl_access", &list).unwrap();
        Run::of(&mut sandbox.after("umask 022", &["hipify", "a.cu", "--inplace"]), b"").exits(0);
        for name in ["a.cu", "a.cu.prehip"] {
            let found = xattr::get(sandbox.path(name), "system.posix_acl_access").unwrap();
            assert_eq!(found.as_ref(), Some(&list));
        }
    }

    #[test]
    fn a_read_only_file_is_not_changed_in_place() {
        let sandbox = Sandbox::with(&[("in/a.cu", CUDA), ("in/b.cu", CUDA)]);
        fs::set_permissions(sandbox.path("in/a.cu"), fs::Permissions::from_mode(0o444)).unwrap();
        sandbox.rhoc(&["hipify", "in", "--inplace"]).exits(2).says("read-only");
        assert_eq!([sandbox.read("in/a.cu"), sandbox.read("in/b.cu")], [CUDA, HIP]);
        assert!(!sandbox.path("in/a.cu.prehip").exists());
    }

    #[test]
    fn a_mapped_file_that_shrinks_is_an_error() {
        let sandbox = Sandbox::new();
        sandbox.write("large", vec![0; 3 << 20]);
        let code = r#"let data = fs::read("large"); console::message("mapped"); fs::read("-"); data.unsigned(3000000, 4)"#;
        let mut command = sandbox.command(&["eval", code]);
        let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stderr.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        sandbox.write("large", "");
        let ended = child.wait_with_output().unwrap();
        assert_eq!(ended.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&ended.stderr).contains("large: error[unreadable]"));
    }

    #[test]
    fn a_file_and_a_link_to_it_change_once() {
        let sandbox = Sandbox::with(&[("a.c", "x;\n")]);
        symlink("a.c", sandbox.path("link.c")).unwrap();
        let rewrite = ["rewrite", "a.c", "link.c", "-p", "x", "--to", "f(x)"];
        let patch = sandbox.rhoc(&[&rewrite[..], &["--diff"]].concat()).exits(0).stdout;
        assert_eq!(patch.matches("+f(x);").count(), 1);
        sandbox.rhoc(&[&rewrite[..], &["--inplace"]].concat()).exits(0);
        assert_eq!([sandbox.read("link.c"), sandbox.read("a.c.prehip")], ["f(x);\n", "x;\n"]);
    }

    #[test]
    fn a_link_among_the_inputs_does_not_replace_someones_file() {
        let sandbox = Sandbox::with(&[("in/a.cu", ""), ("out/b", "mine"), ("out/README", "")]);
        symlink("a.cu", sandbox.path("in/b")).unwrap();
        sandbox.rhoc(&["hipify", "in", "--out-dir", "out"]).exits(2).says("not-output");
        assert_eq!(sandbox.read("out/b"), "mine");
    }

    #[test]
    fn a_link_in_an_output_folder_cannot_lead_a_write_out() {
        let sandbox = Sandbox::with(&[("private/key", "old"), ("out/keep", "")]);
        symlink("../private", sandbox.path("out/folder")).unwrap();
        symlink("../private/key", sandbox.path("out/file")).unwrap();
        write(&sandbox, "out/folder/key", &["--out", "out"]).exits(2).says("write-denied");
        write(&sandbox, "out/file", &["--out", "out"]).exits(0);
        assert_eq!([sandbox.read("private/key"), sandbox.read("out/file")], ["old", "new"]);
    }

    #[test]
    fn a_link_that_the_user_names_is_written_through() {
        let sandbox = Sandbox::with(&[("real", "old")]);
        symlink("real", sandbox.path("link")).unwrap();
        write(&sandbox, "link", &["--out", "link"]).exits(0);
        assert_eq!(sandbox.read("real"), "new");
        assert!(sandbox.path("link").is_symlink());
    }

    #[test]
    fn a_replaced_file_keeps_its_permissions() {
        let sandbox = Sandbox::with(&[("a", "old")]);
        fs::set_permissions(sandbox.path("a"), fs::Permissions::from_mode(0o767)).unwrap();
        write(&sandbox, "a", &["--out", "a"]).exits(0);
        assert_eq!(fs::metadata(sandbox.path("a")).unwrap().permissions().mode() & 0o777, 0o767);
    }

    #[test]
    fn a_link_that_has_a_derived_name_is_not_written_through() {
        let sandbox = Sandbox::with(&[("a.cu", CUDA), ("key", "old")]);
        for name in ["a.cu.hip", "a.cu.csv"] {
            symlink("key", sandbox.path(name)).unwrap();
        }
        sandbox.rhoc(&["hipify-clang", "--print-stats-csv", "a.cu"]).exits(0);
        assert_eq!([sandbox.read("key"), sandbox.read("a.cu.hip")], ["old", HIP]);
    }

    #[test]
    fn a_folder_replaces_the_link_that_an_earlier_run_copied() {
        let sandbox = Sandbox::with(&[("in/v1/a.cu", "int one;"), ("two/a.cu", "int two;")]);
        symlink("v1", sandbox.path("in/v2")).unwrap();
        sandbox.rhoc(&["hipify", "in", "--out-dir", "out"]).exits(0);
        fs::remove_file(sandbox.path("in/v2")).unwrap();
        fs::rename(sandbox.path("two"), sandbox.path("in/v2")).unwrap();
        sandbox.rhoc(&["hipify", "in", "--out-dir", "out"]).exits(0);
        assert!(sandbox.read("out/v1/a.cu").ends_with("int one;"));
        assert!(sandbox.read("out/v2/a.cu").ends_with("int two;"));
    }

    #[test]
    fn a_pipe_is_written_only_if_the_user_named_it() {
        let sandbox = Sandbox::with(&[("out/keep", "")]);
        mkfifo(&sandbox.path("out/pipe"), Mode::S_IRWXU).unwrap();
        write(&sandbox, "out/pipe", &["--out", "out"]).exits(2).says("write-denied");
        let pipe = sandbox.path("out/pipe");
        let reader = thread::spawn(|| fs::read_to_string(pipe).unwrap());
        write(&sandbox, "out/pipe", &["--out", "out/pipe"]).exits(0);
        assert_eq!(reader.join().unwrap(), "new");
    }

    #[test]
    fn a_file_that_does_not_fit_stays_as_it_was() {
        // The original and its backup fit the limit of 4 KiB or 8, and the result does not.
        let growing = "a;".repeat(1000);
        let sandbox = Sandbox::with(&[("in/large.c", &growing), ("in/small.c", "a;")]);
        let words = ["rewrite", "-p", "a", "--to", "much_longer", "--inplace", "in"];
        let mut limited = sandbox.after("trap '' XFSZ; ulimit -f 8", &words);
        Run::of(&mut limited, b"").exits(2).says("unwritable").says("large.c");
        assert_eq!(
            [sandbox.read("in/large.c"), sandbox.read("in/small.c")],
            [&growing, "much_longer;"]
        );
        assert_eq!(fs::read_dir(sandbox.path("in")).unwrap().count(), 4);
        sandbox.rhoc(&words).exits(0);
        assert_eq!(sandbox.read("in/large.c"), "much_longer;".repeat(1000));
        assert_eq!(sandbox.read("in/large.c.prehip"), growing);
    }

    #[test]
    fn a_run_that_is_killed_leaves_whole_files_and_can_be_finished() {
        let names: Vec<_> = (0..300).map(|n| format!("in/{n:03}.cu")).collect();
        let sandbox = Sandbox::new();
        names.iter().for_each(|name| sandbox.write(name, CUDA));
        let words = ["hipify", "--inplace", "--quiet-warnings", "in"];
        for (signal, reached) in [(Signal::SIGTERM, 20), (Signal::SIGKILL, 150)] {
            let mut child = sandbox.command(&words).spawn().unwrap();
            while sandbox.read(&names[reached]) == CUDA && child.try_wait().unwrap().is_none() {}
            if child.try_wait().unwrap().is_none() {
                kill(Pid::from_raw(child.id() as i32), signal).unwrap();
            }
            child.wait().unwrap();
            for name in &names {
                let text = sandbox.read(name);
                assert!(
                    text == CUDA || text == HIP && sandbox.read(&format!("{name}.prehip")) == CUDA
                );
            }
        }
        sandbox.rhoc(&words).exits(0);
        for name in &names {
            assert_eq!([sandbox.read(name), sandbox.read(&format!("{name}.prehip"))], [HIP, CUDA]);
        }
    }

    #[test]
    fn a_run_under_nohup_outlives_its_terminal() {
        let sandbox = Sandbox::new();
        let code = r#"console::message("started"); fs::read("-"); fs::write("done", "")"#;
        let mut command = sandbox.after("trap '' HUP", &["eval", code]);
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap();
        child.stderr.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        kill(Pid::from_raw(child.id() as i32), Signal::SIGHUP).unwrap();
        assert!(child.wait().unwrap().success() && sandbox.path("done").exists());
    }

    #[test]
    fn standard_output_can_be_named_as_a_file() {
        let run = write(&Sandbox::new(), "/dev/stdout", &["--out", "/dev/stdout"]);
        assert_eq!(run.exits(0).stdout, "newtrue\n");
    }
}
