//! What `build`, `unpack` and `extract` may replace, and who may read what they write.

use std::fs;

use super::{Object, one_kernel};
use crate::binaries::fixture;
use crate::support::Sandbox;

/// A sandbox with `k.yaml`, which takes its code from `code.bin` and its data from `old.hsaco`.
fn described() -> Sandbox {
    let description = "{format: 1, target: gfx90a, data: {file: old.hsaco, section: .rodata},\n\
                       kernels: [{name: k, vgprs: 1, sgprs: 1, code: code.bin}]}";
    let sandbox = Sandbox::with(&[("k.yaml", description)]);
    sandbox.write("code.bin", b"\0\0\x81\xbf");
    sandbox.write("old.hsaco", Object::fixture("earlier.hsaco").0);
    sandbox
}

#[test]
fn build_never_replaces_a_file_that_it_reads() {
    let sandbox = described();
    for name in ["k.yaml", "code.bin", "./old.hsaco"] {
        let before = fs::read(sandbox.path(name)).unwrap();
        sandbox.rhoc(&["build", "k.yaml", "-o", name, "--force"]).exits(2).says("output-is-input");
        assert_eq!(fs::read(sandbox.path(name)).unwrap(), before);
    }
}

#[test]
fn build_replaces_its_own_kind_of_file_and_any_other_only_by_force() {
    let sandbox = described();
    let other = one_kernel("gfx942", "vgprs: 1, sgprs: 1");
    sandbox.write("other.yaml", &other);
    sandbox.rhoc(&["build", "-o", "other.yaml", "k.yaml"]).exits(2).says("--force");
    assert_eq!(sandbox.read("other.yaml"), other);

    sandbox.write("out", "");
    for words in [&["k.yaml"][..], &["other.yaml", "--compress"], &["other.yaml"]] {
        sandbox.rhoc(&[&["build", "-o", "out"], words].concat()).exits(0);
    }
    sandbox.rhoc(&["build", "-o", "other.yaml", "k.yaml", "--force"]).exits(0);
}

#[test]
fn a_second_extract_keeps_a_patched_object() {
    let (sandbox, object) = (Sandbox::new(), fixture("earlier.hsaco"));
    let extract = ["extract", &object, "-o", ".", "--force"];
    let name = "earlier.hsaco.1.gfx900.hsaco";
    sandbox.rhoc(&extract[..4]).exits(0);
    sandbox.rhoc(&extract[..4]).exits(0);
    sandbox.write(name, Object::fixture("later.hsaco").0);
    sandbox.rhoc(&extract[..4]).exits(2).says("--force");
    sandbox
        .rhoc(&["extract", &object, name, "-o", ".", "--force"])
        .exits(2)
        .says("output-is-input");
    assert!(Object::read(&sandbox, name) == Object::fixture("later.hsaco"));
    sandbox.rhoc(&extract).exits(0);
    assert!(Object::read(&sandbox, name) == Object::fixture("earlier.hsaco"));
}

#[test]
fn unpack_never_replaces_its_input() {
    let sandbox = Sandbox::new();
    sandbox.write("text.bin", Object::fixture("earlier.hsaco").0);
    sandbox.rhoc(&["unpack", "text.bin", "-o", ".", "--force"]).exits(2).says("output-is-input");
    assert!(Object::read(&sandbox, "text.bin") == Object::fixture("earlier.hsaco"));
}

#[test]
#[cfg(unix)]
fn no_output_is_more_readable_than_an_input() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = described();
    fs::set_permissions(sandbox.path("code.bin"), fs::Permissions::from_mode(0o600)).unwrap();
    sandbox.rhoc(&["build", "k.yaml", "-o", "k"]).exits(0);
    sandbox.rhoc(&["unpack", "k", "-o", "u"]).exits(0);
    sandbox.rhoc(&["extract", "k", "-o", "x"]).exits(0);
    for name in ["k", "u/object.yaml", "u/text.bin", "x/k.1.gfx90a.hsaco"] {
        let mode = fs::metadata(sandbox.path(name)).unwrap().permissions().mode();
        assert_eq!(mode & 0o077, 0, "{name}");
    }
}
