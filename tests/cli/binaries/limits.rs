//! Small files that would unfold past any machine's memory or stack.

use rhoc::primitives::bundle::writer::{bundle, compress};

use super::damage::{host_file, read};
use crate::support::{Run, Sandbox};

const ID: &str = "hipv4-amdgcn-amd-amdhsa--gfx900";

/// Runs `rhoc` in 2 GB of address space.
fn capped(sandbox: &Sandbox, arguments: &[&str]) -> Run {
    Run::of(&mut sandbox.after("ulimit -v 2000000", arguments), b"")
}

#[track_caller]
fn is_refused(file: &[u8], commands: &[&str], cause: &str) {
    let sandbox = Sandbox::new();
    sandbox.write("f", file);
    for command in commands {
        let run = capped(&sandbox, &command.split(' ').collect::<Vec<_>>());
        assert_ne!(run.says(cause).survives().status, 0, "{command}");
    }
}

#[test]
fn a_compressed_bundle_is_held_to_its_limits() {
    let commands =
        ["targets f", "kernels f", "inspect f", "extract f -o o", "unpack f -o o", "verify f"];
    let packed = compress(&bundle(&[(ID, &read("got.hsaco"))], 8)).unwrap();
    let claiming = |size: u64| {
        let stream = &packed[24..];
        let fields = [32 + stream.len() as u64, size, 0].map(u64::to_le_bytes).concat();
        [b"CCOB\x03\0\x01\0", &fields[..], stream].concat()
    };
    is_refused(&claiming(1 << 40), &commands, "the limit is 16 GiB");
    is_refused(&claiming(200 << 20).repeat(2), &commands, "1000 times the file's size");
    is_refused(&compress(&packed).unwrap(), &commands, "cannot hold another container");
    let inside = bundle(&[("a", &host_file(".hip_fatbin", &packed))], 8);
    is_refused(&inside, &commands, "cannot be inside another bundle");
}

/// A code object whose metadata is `document`.
fn with_metadata(document: &[u8]) -> Vec<u8> {
    let header = [7, document.len() as u32, 32].map(u32::to_le_bytes).concat();
    let note =
        [&header, &b"AMDGPU\0\0"[..], document, &[0; 3][..document.len().wrapping_neg() % 4]];
    let mut file = read("got.hsaco");
    // The note's section is the first, and its header has the offset and the size from byte 24.
    let at = goblin::elf::Elf::parse_header(&file).unwrap().e_shoff as usize + 64 + 24;
    let extent = [file.len(), note.concat().len()].map(|n| (n as u64).to_le_bytes()).concat();
    file[at..][..16].copy_from_slice(&extent);
    [file, note.concat()].concat()
}

#[test]
fn metadata_is_held_to_its_limits() {
    let list = |item: &[u8], count: usize| {
        [&[0xdd][..], &(count as u32).to_be_bytes(), &item.repeat(count)].concat()
    };
    let kernels = b"\x81\xaeamdhsa.kernels";
    let args = [kernels, &b"\x91\x81\xa5.args"[..]].concat();
    let readers = ["inspect f", "inspect f --format json", "verify f"];
    for (start, rest, commands, cause) in [
        (&b"\x81\xa1x"[..], [vec![0x91; 100_000], vec![0]].concat(), &readers[..], "48 deep"),
        (b"\x81\xa1x", list(b"\0", 1_000_001), &readers, "holds over 1000000"),
        (kernels, list(b"\x80", 250_001), &["kernels f", "diff f f"], "the limit is 250000"),
        (&args, list(b"\x80", 4_000_001), &["verify f"], "over 4000000 rows"),
    ] {
        is_refused(&with_metadata(&[start, &rest].concat()), commands, cause);
    }
}

#[test]
fn a_description_is_held_to_its_limits() {
    let level = |n| format!("\n- &a{} [{}]", n + 1, format!("*a{n}, ").repeat(9));
    let bomb = format!("\n- &a0 x{}", (0..30).map(level).collect::<String>());
    for (metadata, cause) in [
        ("[".repeat(100_000), "nest over 48 deep at line 3"),
        (format!("\n{}", "- ".repeat(100_000)), "nest over 48 deep at line 4"),
        (bomb, "aliases repeat over 2000000 values"),
        ("{}\nsections: [{name: .data, size: 4000000000}]".into(), "the limit of 2 GiB"),
    ] {
        let description = format!("format: 1\ntarget: gfx900\nmetadata: {metadata}");
        is_refused(description.as_bytes(), &["build f -o o"], cause);
    }
}
