//! Files that are damaged, foreign, newer than rhoc, or made to mislead.

use std::fs;

use bstr::ByteSlice;
use object::write::Object;
use object::{Architecture, BinaryFormat, Endianness, SectionKind};

use super::{cells, fixture, json};
use crate::mutate::damaged_binaries;
use crate::support::Sandbox;

fn read(name: &str) -> Vec<u8> {
    fs::read(fixture(name)).unwrap()
}

fn host_file(section: &str, contents: &[u8]) -> Vec<u8> {
    let mut file = Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little);
    let section = file.add_section(vec![], section.into(), SectionKind::ReadOnlyData);
    file.append_section_data(section, contents, 1);
    file.write().unwrap()
}

/// A bundle whose entries all hold the same bytes.
fn bundle(ids: &[&str], contents: &[u8]) -> Vec<u8> {
    let word = |value: usize| (value as u64).to_le_bytes();
    let start = 32 + ids.iter().map(|id| 24 + id.len()).sum::<usize>();
    let entry =
        |id: &&str| [&[start, contents.len(), id.len()].map(word).concat(), id.as_bytes()].concat();
    let entries: Vec<_> = ids.iter().flat_map(entry).collect();
    [b"__CLANG_OFFLOAD_BUNDLE__", &word(ids.len())[..], &entries, contents].concat()
}

#[test]
fn a_bad_file_is_explained_and_the_others_are_listed() {
    let sandbox = Sandbox::with(&[("notes.txt", "hello"), ("folder/notes.txt", "hello")]);
    sandbox.write("cut.hsaco", &read("got.hsaco")[..1000]);
    sandbox.write("folder/good.hsaco", read("got.hsaco"));
    sandbox.write("host.o", host_file(".data", b"1"));
    let run = sandbox.rhoc(&[
        "kernels",
        "cut.hsaco",
        "notes.txt",
        "host.o",
        "folder",
        "--message-format=short",
    ]);
    let run = (run.exits(2).says("cut.hsaco: error[malformed]: at offset 0x"))
        .says("the section header table needs")
        .says("notes.txt: error[unknown-format]: at offset 0x0")
        .says("host.o: warning[no-device-code]");
    assert!(run.stdout.contains("uses_got") && !run.stderr.contains("folder"));
}

#[test]
fn what_is_newer_than_rhoc_is_shown_as_it_is() {
    let mut file = (read("earlier.hsaco").replace("gfx900", "gfx9zz"))
        .replace("global_buffer", "future_buffer")
        .replace(".language_version", ".launch_frequency");
    file[48] = 0xfe;
    let sandbox = Sandbox::new();
    sandbox.write("new.hsaco", file);
    let rows = json(&sandbox, &["kernels", "new.hsaco"]);
    assert_eq!(cells(&rows, &["target", "name", "occupancy"])[0], "gfx9zz steady null");
    let text = sandbox.rhoc(&["inspect", "new.hsaco"]).exits(0).stdout;
    assert!(text.contains("future_buffer") && text.contains("launch_frequency=[2,0]"), "{text}");
}

#[test]
fn kernels_without_metadata_are_found_by_their_descriptors() {
    let sandbox = Sandbox::new();
    let kernels = |file: &str| {
        cells(&json(&sandbox, &["kernels", file]), &["name", "scratch", "kernarg", "code_size"])
    };
    for (old, new) in [("AMDGPU\0", "OTHERS\0"), ("amdhsa.kernels", "amdhsa.nothing")] {
        sandbox.write("bare.hsaco", read("later.hsaco").replacen(old, new, 1));
        assert_eq!(kernels("bare.hsaco"), kernels(&fixture("later.hsaco")));
    }
}

#[test]
fn code_in_an_external_archive_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "split.so",
        host_file(".rocm_kpack_ref", b"\x81\xb2kpack_search_paths\x91\xa7a.kpack"),
    );
    assert_eq!(cells(&json(&sandbox, &["targets", "split.so"]), &["kind"]), ["external"]);
    sandbox.rhoc(&["kernels", "split.so"]).exits(0).says("separate kpack archive").says("a.kpack");
}

#[test]
fn containers_nest_but_not_without_end() {
    let sandbox = Sandbox::new();
    let nested = |ids: &[&str], depth| {
        let wrap = |inner: Vec<u8>, _| host_file(".hip_fatbin", &bundle(ids, &inner));
        sandbox.write("nested", (0..depth).fold(read("got.hsaco"), wrap));
        sandbox.rhoc(&["kernels", "nested"])
    };
    assert!(nested(&["a"], 4).exits(0).stdout.contains("uses_got"));
    nested(&["a"], 100).exits(2).says("containers nest over 16 deep");
    nested(&["a"; 1000], 6).exits(2).says("overlap each other");
}

#[test]
fn names_in_a_file_steer_neither_a_write_nor_a_terminal() {
    let sandbox = Sandbox::new();
    let object = read("got.hsaco").replace("uses_got", "=\x1b[2Jgot");
    sandbox.write("f", bundle(&["hipv4-amdgcn-amd-amdhsa--/../../x\x1b"], &object));
    let written = json(&sandbox, &["extract", "f", "--out-dir", "out"]);
    assert_eq!(written[0]["path"], "out/f.1._______x_.hsaco");
    for command in ["targets", "kernels", "inspect"] {
        assert!(!sandbox.rhoc(&[command, "f"]).exits(0).stdout.contains('\x1b'));
    }
}

#[test]
fn damage_anywhere_is_bad_input_and_never_a_fault_in_a_script() {
    let sandbox = Sandbox::new();
    for (name, copies) in [
        ("got.hsaco", 150),
        ("no-sections.hsaco", 40),
        ("v2-gfx900.hsaco", 10),
        ("libmixed.so", 10),
    ] {
        for (copy, file) in damaged_binaries(&read(name), copies).iter().enumerate() {
            sandbox.write(&format!("damaged/{copy}-{name}"), file);
        }
    }
    for command in ["kernels", "inspect"] {
        let run = sandbox.rhoc(&[command, "damaged", "--message-format=short"]).exits(2);
        let stray = run
            .stderr
            .lines()
            .find(|line| !line.starts_with("damaged/") || line.contains("[script"));
        assert_eq!(stray, None);
        assert!(run.stdout.contains("uses_got"));
    }
}
