//! Files that are damaged, foreign, newer than rhoc, or made to mislead.

use std::fs;

use bstr::ByteSlice;
use object::write::Object;
use object::{Architecture, BinaryFormat, Endianness, SectionKind};

use super::{cells, fixture, json};
use crate::mutate::damaged_binaries;
use crate::support::Sandbox;

pub fn read(name: &str) -> Vec<u8> {
    fs::read(fixture(name)).unwrap()
}

pub fn host_file(section: &str, contents: &[u8]) -> Vec<u8> {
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
        .replace(b"\xa6global", b"\xc4\x05bytes")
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
fn a_resource_that_is_not_a_count_is_an_error_and_never_a_change() {
    let sandbox = Sandbox::new();
    let good = read("got.hsaco");
    let at = good.find(".vgpr_spill_count").unwrap() + ".vgpr_spill_count".len();
    for (byte, found) in [(0xa0, "of type string"), (0xc3, "of type bool"), (0xff, "-1")] {
        sandbox.write("odd", [&good[..at], &[byte], &good[at + 1..]].concat());
        let cause = format!("{at:#x}: .vgpr_spill_count should be a 32-bit count, not {found}");
        sandbox.rhoc(&["diff", &fixture("got.hsaco"), "odd", "--check"]).exits(2).says(&cause);
    }
}

#[test]
fn a_key_that_is_given_twice_has_its_first_value_everywhere() {
    let sandbox = Sandbox::new();
    // In clang's order, the SGPRs come before the VGPRs.
    let sgprs = &json(&sandbox, &["kernels", &fixture("got.hsaco")])[0]["sgprs"];
    sandbox.write("f", read("got.hsaco").replace(".vgpr_count", ".sgpr_count"));
    assert_eq!(&json(&sandbox, &["kernels", "f"])[0]["sgprs"], sgprs);
    let kernel = &json(&sandbox, &["inspect", "f"])[0]["kernels"][0];
    assert_eq!(&kernel["metadata"][".sgpr_count"], sgprs);
}

#[test]
fn names_in_a_file_steer_no_write_terminal_or_spreadsheet() {
    let sandbox = Sandbox::new();
    let object = (read("got.hsaco").replace("uses_got", "=\x1b[2Jgot"))
        .replace(".rodata", "../\x1b[2J")
        .replace(".language", ".\x1b[2Juage");
    sandbox.write("f", bundle(&["hipv4-amdgcn-amd-amdhsa--/../../x\x1b"], &object));
    let written = json(&sandbox, &["extract", "f", "--out-dir", "out"]);
    assert_eq!(written[0]["path"], "out/f.1._______x_.hsaco");
    let other = fixture("later.hsaco");
    for words in [
        &["targets", "f"][..],
        &["targets", "f", "--gpu", "gfx900"],
        &["kernels", "f"],
        &["inspect", "f"],
        &["verify", "f"],
        &["diff", "f", &other],
        &["extract", "f", "-o", "out"],
        &["unpack", "f", "-o", "out"],
    ] {
        let run = sandbox.rhoc(words).survives();
        assert!(run.status < 2 && ![run.stdout, run.stderr].concat().contains('\x1b'), "{words:?}");
    }
    assert_eq!(fs::read_dir(sandbox.path(".")).unwrap().count(), 2);
    assert!(
        sandbox.path("out/2j.bin").exists() && !sandbox.read("out/object.yaml").contains('\x1b')
    );
    let rows = sandbox.rhoc(&["kernels", "f", "--columns", "name", "--format", "csv"]).stdout;
    assert_eq!(rows, "name\n'=\\u{1b}[2Jgot\n");
}

#[test]
#[cfg(unix)]
fn a_link_in_the_output_folder_leads_no_write_out_of_it() {
    let sandbox = Sandbox::with(&[("mine/text.bin", "mine"), ("out/keep", "")]);
    let library = fixture("libmixed.so");
    for (command, name, target) in [
        (&["extract"][..], "libmixed.so.1.gfx1100.hsaco", "../mine/text.bin"),
        (&["unpack", "--force"], "1.gfx1100", "../mine"),
    ] {
        std::os::unix::fs::symlink(target, sandbox.path("out").join(name)).unwrap();
        sandbox.rhoc(&[command, &[&library, "-o", "out"]].concat()).survives();
        assert_eq!(sandbox.read("mine/text.bin"), "mine");
        assert_eq!(fs::read_dir(sandbox.path("mine")).unwrap().count(), 1);
    }
}

#[test]
fn damage_anywhere_is_bad_input_and_never_a_fault_in_a_script() {
    let sandbox = Sandbox::new();
    let mut objects = Vec::new();
    for (name, copies) in [
        ("got.hsaco", 150),
        ("no-sections.hsaco", 40),
        ("v2-gfx900.hsaco", 10),
        ("libmixed.so", 10),
        ("libbitcode.a", 10),
    ] {
        for (copy, file) in damaged_binaries(&read(name), copies).into_iter().enumerate() {
            sandbox.write(&format!("damaged/{copy}-{name}"), &file);
            objects.extend(name.ends_with("hsaco").then_some(file));
        }
    }
    for command in ["targets", "kernels", "inspect", "verify", "diff damaged", "extract -o out"] {
        let words: Vec<_> =
            command.split(' ').chain(["damaged", "--message-format=short"]).collect();
        let run = sandbox.rhoc(&words).survives().exits(2);
        assert_eq!(run.stderr.lines().find(|line| !line.starts_with("damaged/")), None);
        assert!(!run.stdout.is_empty());
    }
    // `unpack` takes one file.
    let entries: Vec<_> =
        objects.iter().map(|object| ("hipv4-amdgcn-amd-amdhsa--x", &object[..])).collect();
    sandbox.write("all", rhoc::primitives::bundle::writer::bundle(&entries, 8));
    let unpacked = sandbox.rhoc(&["unpack", "all", "-o", "apart"]).survives().stdout;
    let words: Vec<_> = ["build", "-o", "again"].into_iter().chain(unpacked.lines()).collect();
    assert!(words.len() > 20);
    sandbox.rhoc(&words).survives();
}
