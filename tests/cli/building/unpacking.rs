//! Taking objects apart, editing them and building them again.

use super::{Object, one_kernel};
use crate::binaries::fixture;
use crate::support::Sandbox;

/// Unpacks `object`, changes its description, and builds that.
#[track_caller]
fn rebuilt(object: &Object, edit: impl Fn(String) -> String) -> Object {
    let sandbox = Sandbox::new();
    sandbox.write("in.hsaco", &object.0);
    sandbox.rhoc(&["unpack", "in.hsaco", "--out-dir", "."]).exits(0);
    Object::build(&sandbox, &edit(sandbox.read("object.yaml")))
}

#[test]
fn what_llvm_linked_comes_back_byte_for_byte() {
    for name in ["v2-gfx900", "v3-gfx908", "got", "two-notes", "v5-gfx90a", "v6-gfx12-generic"] {
        let object = Object::fixture(&format!("{name}.hsaco"));
        assert!(rebuilt(&object, |text| text) == object, "{name} differs");
    }
}

#[test]
fn code_and_data_keep_their_addresses_when_the_metadata_grows() {
    let old = Object::fixture("got.hsaco");
    let name = "long_".repeat(2000);
    let new =
        rebuilt(&old, |text| text.replacen("name: uses_got\n", &format!("name: {name}\n"), 1));
    assert_eq!(new.metadata()["amdhsa.kernels"][0][".name"].as_str(), Some(&name[..]));
    assert_eq!(new.contents(&format!("{name}.kd")), old.contents("uses_got.kd"));
    for section in [".rodata", ".text", ".got", ".data"].map(|name| old.section(name)) {
        let (address, size) = (section.sh_addr, section.sh_size as usize);
        assert_eq!(new.loaded(address, size), old.loaded(address, size));
    }
    let relocations = |object: &Object| -> Vec<_> {
        object.elf().dynrelas.iter().map(|r| (r.r_offset, r.r_type, r.r_addend)).collect()
    };
    assert_eq!(relocations(&new), relocations(&old));
    assert!(rebuilt(&new, |text| text) == new);
}

#[test]
fn one_edit_reaches_both_the_descriptor_and_the_metadata() {
    let new = rebuilt(&Object::fixture("got.hsaco"), |text| {
        text.replace("vgprs: 2", "vgprs: 41\n    lds: 512")
    });
    let (kernel, descriptor) = (&new.metadata()["amdhsa.kernels"][0], new.contents("uses_got.kd"));
    assert_eq!((kernel[".vgpr_count"].as_u64(), descriptor[48] & 0x3f), (Some(41), 10));
    assert_eq!(kernel[".group_segment_fixed_size"].as_u64(), Some(512));
    assert_eq!(descriptor[..4], 512u32.to_le_bytes());
}

#[test]
fn what_rhoc_does_not_know_survives() {
    let keys = "vgprs: 1, sgprs: 1, args: [{type: u8, .new: [1.5]}], metadata: {.x: {'no': '1'}}";
    let extras = "metadata: {vendor.key: \"a\\u0007b\"}\n\
                  notes: [{owner: Acme, type: 7, contents: {text: hi}}]\n\
                  sections: [{name: ../../.debug_info, contents: [1]}]\n\
                  dynamic: [{tag: 14, text: libk.so}]";
    let object = Object::build(&Sandbox::new(), &(one_kernel("gfx1100", keys) + extras));
    assert_eq!(object.metadata()["vendor.key"].as_str(), Some("a\u{7}b"));
    // Bytes 12 to 15 of a descriptor are reserved.
    let object = object.patched(object.offset(object.symbol("k.kd").st_value + 12), b"new!");
    assert!(rebuilt(&object, |text| text) == object);
}

#[test]
fn an_empty_section_is_kept_but_not_loaded() {
    let description = "{format: 1, target: gfx942, sections: [{name: .text}]}";
    let object = Object::build(&Sandbox::new(), description);
    assert!(object.elf().program_headers.iter().all(|segment| !segment.is_executable()));
    assert!(rebuilt(&object, |text| text) == object);
}

#[test]
fn metadata_that_yaml_cannot_hold_stays_raw() {
    let object = Object::fixture("got.hsaco");
    let at = bstr::ByteSlice::find(&object.0[..], b"\xa8OpenCL C").unwrap();
    let object = object.patched(at, b"\xc4\x07");
    let is_raw = |text: String| {
        assert!(text.contains("raw_metadata: metadata.msgpack"));
        text
    };
    assert!(rebuilt(&object, is_raw) == object);
}

#[test]
fn a_second_unpack_keeps_hand_edits() {
    let (sandbox, object) = (Sandbox::new(), fixture("got.hsaco"));
    let unpack = ["unpack", &object, "-o", "out", "--force"];
    sandbox.rhoc(&unpack[..4]).exits(0);
    sandbox.rhoc(&unpack[..4]).exits(0);
    sandbox.write("out/text.bin", "mine");
    sandbox.rhoc(&unpack[..4]).exits(2).says("--force");
    assert_eq!(sandbox.read("out/text.bin"), "mine");
    sandbox.rhoc(&unpack).exits(0);
    sandbox.rhoc(&["build", "out", "-o", "again"]).exits(0);
    assert!(Object::read(&sandbox, "again") == Object::fixture("got.hsaco"));
}

#[test]
fn each_object_of_a_library_gets_a_folder() {
    let run = Sandbox::new().rhoc(&["unpack", &fixture("libmixed.so"), "-o", "out"]).exits(0);
    let mut paths: Vec<_> = run.stdout.lines().collect();
    paths.sort();
    let folders = ["1.gfx1100", "1.gfx90a_xnack+", "2.gfx90a_xnack+"];
    assert_eq!(paths, folders.map(|folder| format!("out/{folder}/object.yaml")));
}

#[test]
fn an_object_without_sections_is_refused() {
    let sandbox = Sandbox::new();
    let run = sandbox.rhoc(&["unpack", &fixture("no-sections.hsaco"), "-o", "out"]);
    run.exits(2).says("no section headers");
    assert!(!sandbox.path("out").exists());
}
