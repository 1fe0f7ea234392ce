//! Wheels, tars, Debian packages, Windows files and kpack archives.

use std::fs;

use rmpv::Value;

use super::damage::{host_file, read};
use super::{cells, fixture, json};
use crate::mutate::damaged_binaries;
use crate::support::Sandbox;

const PACKAGES: [&str; 6] =
    ["demo-1.0.whl", "demo.deb", "demo.tar.gz", "demo.tar.bz2", "demo.tar.xz", "demo.tar.zst"];

/// A tar with any names, which `tar::Builder` would refuse.
pub fn tar_of(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, contents) in files {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_size(contents.len() as u64);
        header.set_cksum();
        builder.append(&header, *contents).unwrap();
    }
    builder.into_inner().unwrap()
}

fn map<const N: usize>(pairs: [(&str, Value); N]) -> Value {
    Value::Map(pairs.into_iter().map(|(key, value)| (key.into(), value)).collect())
}

fn encoded(value: &Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    rmpv::encode::write_value(&mut bytes, value).unwrap();
    bytes
}

/// An archive with one object for the first bundle of `library`, as AMD's rocm-kpack documents it.
pub fn kpack(library: &str, target: &str, object: &[u8], is_compressed: bool) -> Vec<u8> {
    let frame = zstd::encode_all(object, 1).unwrap();
    let counts = [1, frame.len() as u32].map(u32::to_le_bytes).concat();
    let blob = if is_compressed { [counts, frame].concat() } else { object.to_vec() };
    let entry = map([("ordinal", 0.into()), ("original_size", object.len().into())]);
    let index = map([
        ("compression_scheme", if is_compressed { "zstd-per-kernel" } else { "none" }.into()),
        ("zstd_offset", 64.into()),
        ("zstd_size", blob.len().into()),
        ("blobs", vec![map([("offset", 64.into()), ("size", blob.len().into())])].into()),
        ("toc", map([(&format!("{library}#0"), map([(target, entry)]))])),
    ]);
    let index_at = (64 + blob.len() as u64).to_le_bytes();
    [&b"KPAK\x01\0\0\0"[..], &index_at, &[0; 48], &blob, &encoded(&index)].concat()
}

/// A library whose code has moved to the archives at `path`.
pub fn split_library(name: &str, path: &str) -> Vec<u8> {
    let paths = Value::Array(vec![path.into()]);
    let reference = map([("kpack_search_paths", paths), ("kernel_name", name.into())]);
    host_file(".rocm_kpack_ref", &encoded(&reference))
}

fn kernels(sandbox: &Sandbox, file: &str) -> Vec<String> {
    cells(&json(sandbox, &["kernels", file]), &["target", "name", "vgprs", "code_size"])
}

#[test]
fn a_package_reads_as_the_folder_that_it_was_made_from() {
    let sandbox = Sandbox::new();
    sandbox.write("plain/demo/_ops.so", read("libmixed.so"));
    sandbox.write("plain/demo/kernels.hsaco", read("earlier.hsaco"));
    let expected = kernels(&sandbox, "plain");
    for name in PACKAGES {
        sandbox.write(&format!("all/{name}"), read(name));
    }
    assert_eq!(kernels(&sandbox, "all"), [&expected[..]; PACKAGES.len()].concat());
    let files = cells(&json(&sandbox, &["targets", "all/demo.deb"]), &["file"]);
    assert_eq!(files[0], "all/demo.deb/demo/_ops.so");
    sandbox.rhoc(&["verify", "all/demo-1.0.whl"]).exits(0);
    let changes = json(&sandbox, &["diff", "plain", "all/demo.tar.xz", "--check"]);
    assert_eq!(changes.len(), 0);
    let count = sandbox.rhoc(&["eval", "file.kernels().len", "all/demo.tar.gz"]).exits(0).stdout;
    assert_eq!(count.trim(), expected.len().to_string());
}

#[test]
fn a_compressed_file_reads_as_the_file_in_it() {
    let sandbox = Sandbox::new();
    sandbox.write("k.hsaco.zst", zstd::encode_all(&read("later.hsaco")[..], 1).unwrap());
    assert_eq!(kernels(&sandbox, "k.hsaco.zst"), kernels(&sandbox, &fixture("later.hsaco")));
}

#[test]
fn windows_files_list_the_gpus_that_they_were_built_for() {
    for (name, expected) in [
        ("windows.dll", &["gfx1100 2", "gfx1151 1"][..]),
        ("windows.obj", &["gfx1100 1", "gfx1151 1"]),
        ("windows.lib", &["gfx1100 1"]),
    ] {
        let sandbox = Sandbox::new();
        let rows = json(&sandbox, &["targets", &fixture(name)]);
        assert_eq!(cells(&rows, &["target", "objects"]), expected);
        sandbox.rhoc(&["verify", &fixture(name)]).exits(0);
    }
}

#[test]
fn a_kpack_archive_gives_its_objects_and_stands_in_for_its_library() {
    let sandbox = Sandbox::new();
    sandbox.write("d/libk.so", split_library("libk.so", "k_@GFXARCH@.kpack"));
    for is_compressed in [false, true] {
        let archive = kpack("libk.so", "gfx900", &read("earlier.hsaco"), is_compressed);
        sandbox.write("d/k_gfx900.kpack", archive);
        assert_eq!(kernels(&sandbox, "d"), kernels(&sandbox, &fixture("earlier.hsaco")));
        sandbox.rhoc(&["verify", "d"]).exits(0);
    }
    sandbox.rhoc(&["verify", "d/libk.so"]).exits(2).says("give that archive too");
    sandbox.write("new.kpack", b"KPAK\x02\0\0\0");
    sandbox.rhoc(&["verify", "d", "new.kpack"]).exits(2).says("a version that rhoc does not open");
}

#[test]
fn what_a_package_holds_and_is_not_read_is_named() {
    let sandbox = Sandbox::new();
    let files: [(&str, &[u8]); 4] = [
        ("good.hsaco", &read("earlier.hsaco")),
        ("inner.rpm", b"\xed\xab\xee\xdb"),
        ("libempty.so", b""),
        ("cut.whl", &read("demo-1.0.whl")[..999]),
    ];
    sandbox.write("p.tar", tar_of(&files));
    let run = sandbox.rhoc(&["verify", "p.tar", "--message-format=short"]).exits(2);
    for (name, _) in &files[1..] {
        assert!(run.stderr.contains(&format!("p.tar/{name}: error[unread-file]")), "{run:?}");
    }
    sandbox.rhoc(&["verify", "p.tar", "--allow", "unread-file"]).exits(0);
    sandbox.rhoc(&["targets", "p.tar"]).exits(2).says("the zip is damaged or cut short");
    sandbox.write("cut.tar.xz", &read("demo.tar.xz")[..8000]);
    sandbox.rhoc(&["targets", "cut.tar.xz"]).exits(2).says("was not read");
}

#[test]
fn a_name_in_a_package_cannot_steer_a_write() {
    let sandbox = Sandbox::new();
    let object = read("earlier.hsaco");
    let absolute = sandbox.path("absolute").display().to_string();
    let names = ["../up", &absolute, "a/../../b", "..\\back", "same", "same", ".."];
    sandbox.write("p.tar", tar_of(&names.map(|name| (name, &object[..]))));
    let written = json(&sandbox, &["extract", "p.tar", "-o", "deep/out"]);
    assert_eq!(written.len(), names.len());
    for path in cells(&written, &["path"]) {
        assert!(path.starts_with("deep/out/") && !path.contains("/../"), "{path}");
        assert_eq!(fs::read(sandbox.path(&path)).unwrap(), object);
    }
    let described = sandbox.rhoc(&["unpack", "p.tar", "-o", "deep/out"]).exits(0).stdout;
    assert_eq!(described.lines().collect::<std::collections::HashSet<_>>().len(), names.len());
    let count = |folder| fs::read_dir(sandbox.path(folder)).unwrap().count();
    assert_eq!((count(""), count("deep")), (2, 1));
}

#[test]
#[cfg(target_os = "linux")]
fn a_decompression_bomb_is_refused_within_the_limits() {
    let frame = |data: &[u8]| zstd::encode_all(data, 1).unwrap();
    let zeros = frame(&vec![0; 16 << 20]).repeat(200);
    let header = |size| {
        let mut header = tar::Header::new_gnu();
        header.set_path("k").unwrap();
        header.set_size(size);
        header.set_cksum();
        frame(header.as_bytes())
    };
    let sandbox = Sandbox::new();
    let mut huge = kpack("k", "gfx900", &vec![0; 1 << 16], true);
    let at = bstr::ByteSlice::rfind(&huge[..], "original_size").unwrap() + "original_size\0".len();
    huge[at] = 0x7f;
    for (file, cause) in [
        ([frame(b"\x7fELF"), zeros.clone()].concat(), "the limit for its size"),
        ([header(60 << 30), zeros.clone()].concat(), "the limit for its size"),
        ([header(5 << 30), frame(&read("earlier.hsaco"))].concat(), "was not read"),
        (huge, "1000 times the file's size"),
    ] {
        sandbox.write("f", file);
        let mut capped = sandbox.after("ulimit -v 2000000", &["kernels", "f"]);
        crate::support::Run::of(&mut capped, b"").exits(2).says(cause);
    }
}

#[test]
fn damaged_packages_and_windows_files_give_errors_and_never_a_crash() {
    let sandbox = Sandbox::new();
    let mut originals: Vec<_> = PACKAGES.iter().map(|name| read(name)).collect();
    originals.extend(["windows.dll", "windows.obj", "windows.lib"].map(read));
    originals.extend([false, true].map(|packed| kpack("k", "gfx900", b"\x7fELF", packed)));
    originals.push(split_library("k", "k_@GFXARCH@.kpack"));
    for (kind, original) in originals.iter().enumerate() {
        for (index, damaged) in damaged_binaries(original, 25).into_iter().enumerate() {
            sandbox.write(&format!("d/{kind}-{index}"), damaged);
        }
    }
    for command in [&["targets", "d", "--gpu", "gfx900"][..], &["kernels", "d"]] {
        sandbox.rhoc(command).survives().exits(2);
    }
}
