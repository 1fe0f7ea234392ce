//! Kernels from an assembler. The expected values are those in `source/assembled.s`.

use bstr::ByteSlice;

use super::damage::read;
use super::{cells, fixture, json};
use crate::support::Sandbox;

#[test]
fn sizes_and_agprs_are_found_without_the_metadata() {
    let rows = json(&Sandbox::new(), &["kernels", &fixture("assembled.hsaco")]);
    assert_eq!(
        cells(&rows, &["name", "vgprs", "agprs", "code_size", "occupancy"]),
        ["full 512 256 12 1", "apart 96 16 20 5", "plain 3 0 4 8"]
    );
}

#[test]
fn with_no_metadata_the_registers_are_those_that_the_descriptor_reserves() {
    let sandbox = Sandbox::new();
    sandbox.write("bare", read("assembled.hsaco").replacen("AMDGPU\0", "OTHERS\0", 1));
    assert_eq!(
        cells(&json(&sandbox, &["kernels", "bare"]), &["name", "vgprs", "agprs"]),
        ["full 512 256", "apart 96 16", "plain 8 0"]
    );
}

#[test]
fn inspect_verify_and_the_prompt_read_them() {
    let (sandbox, file) = (Sandbox::new(), fixture("assembled.hsaco"));
    let text = sandbox.rhoc(&["inspect", &file, "--kernel", "apart"]).exits(0).stdout;
    assert!(text.contains("96 VGPRs, 16 AGPRs") && text.contains("20 bytes at"), "{text}");
    sandbox.rhoc(&["verify", &file]).exits(0);
    let code = sandbox.rhoc(&["eval", r#"file.kernel("plain").code.hex"#, &file]).exits(0).stdout;
    assert_eq!(code, "000081bf\n");
}

#[test]
fn they_are_unpacked_as_kernels_and_come_back_byte_for_byte() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.rhoc(&["unpack", &fixture("assembled.hsaco"), "-o", "."]).exits(0).stderr,
        ""
    );
    assert!(sandbox.read("object.yaml").contains("vgprs: 256\n    agprs: 256"));
    sandbox.rhoc(&["build", "object.yaml", "-o", "again"]).exits(0);
    assert!(std::fs::read(sandbox.path("again")).unwrap() == read("assembled.hsaco"));
}

#[test]
fn diff_sees_which_one_changed() {
    let sandbox = Sandbox::new();
    // v_accvgpr_write_b32 a15 becomes a14.
    sandbox.write("new", read("assembled.hsaco").replace(b"\x0f\x40\xd9\xd3", b"\x0e\x40\xd9\xd3"));
    let rows = json(&sandbox, &["diff", &fixture("assembled.hsaco"), "new"]);
    assert_eq!(cells(&rows, &["change", "name"]), ["changed apart"]);
}
