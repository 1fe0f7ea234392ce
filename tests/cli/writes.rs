//! The write guard and staged writes.

use std::fs;

use crate::support::{Run, Sandbox};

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

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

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
    fn standard_output_can_be_named_as_a_file() {
        let run = write(&Sandbox::new(), "/dev/stdout", &["--out", "/dev/stdout"]);
        assert_eq!(run.exits(0).stdout, "newtrue\n");
    }
}
