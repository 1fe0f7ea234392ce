use std::io::Write;

use flate2::write::GzEncoder;

use super::*;

const WHEEL: &[u8] = include_bytes!("../../../tests/fixtures/rocm/demo-1.0.whl");
const LIBRARY: &[u8] = include_bytes!("../../../tests/fixtures/rocm/libmixed.so");

fn members(package: &[u8]) -> Vec<Member> {
    let mut members = Vec::new();
    walk(&Bytes::copy_from_slice(package), &|head| head.starts_with(b"\x7fELF"), &mut |file, _| {
        members.push(file);
        true
    });
    members
}

fn faults(package: &[u8]) -> Vec<String> {
    let fault = |Member { name, contents }| Some(format!("{name}: {}", contents.err()?));
    members(package).into_iter().filter_map(fault).collect()
}

fn tar_of(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, contents) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(contents.len() as u64);
        builder.append_data(&mut header, name, *contents).unwrap();
    }
    builder.into_inner().unwrap()
}

fn gzip(data: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(data).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn wanted_files_come_whole_from_any_depth_and_others_only_start() {
    let inner = gzip(&tar_of(&[("a.whl", WHEEL), ("k.so.gz", &gzip(LIBRARY))]));
    let found = members(&tar_of(&[("big.txt", &[b'x'; 10_000]), ("layer", &inner)]));
    let bytes_of = |name| &found.iter().find(|file| file.name == name).unwrap().contents;
    assert_eq!(bytes_of("layer/a.whl/demo/_ops.so").as_ref().unwrap(), LIBRARY);
    assert_eq!(bytes_of("layer/k.so.gz").as_ref().unwrap(), LIBRARY);
    assert_eq!(bytes_of("big.txt").as_ref().unwrap().len(), HEAD_LEN);
}

#[test]
fn a_name_stays_below_its_folder() {
    for (name, safe) in [
        ("../../etc/x", "a/__/__/etc/x"),
        ("/etc//./x", "a/etc/x"),
        ("C:\\..\\x", "a/C_/__/x"),
        ("x\x1b[2J\n", "a/x_[2J_"),
    ] {
        assert_eq!(names::below("a", name.as_bytes()), safe);
    }
    let twice = members(&tar_of(&[("k", LIBRARY), ("k~2", LIBRARY), ("k", LIBRARY)]));
    assert_eq!(twice.iter().map(|file| &file.name).collect::<Vec<_>>(), ["k", "k~2", "k~3"]);
}

#[test]
fn a_package_that_is_cut_anywhere_has_a_fault() {
    let tar = tar_of(&[("k.so", LIBRARY), ("notes", &[b'x'; 5000])]);
    // The second of a tar's two blocks of zeros is not needed.
    for (package, spare) in [(&tar[..], 512), (&gzip(&tar), 0), (WHEEL, 0)] {
        assert_eq!(faults(package), [""; 0]);
        let end = package.len() - spare;
        for cut in (512..end).step_by(512).chain([end - 1]) {
            assert!(!faults(&package[..cut]).is_empty(), "{cut} of {end}");
        }
    }
}

#[test]
fn a_damaged_entry_of_a_zip_is_named_and_the_rest_are_read() {
    let mut wheel = WHEEL.to_vec();
    wheel[3000] ^= 1;
    assert!(matches!(&faults(&wheel)[..], [fault] if fault.starts_with("demo/_ops.so: ")));
    assert!(members(&wheel).last().unwrap().contents.is_ok());
}

#[test]
fn damage_never_panics_or_changes_a_file_unnoticed() {
    let mut random = fastrand::Rng::with_seed(0);
    for original in [WHEEL, &gzip(&tar_of(&[("demo/_ops.so", LIBRARY)]))] {
        for _ in 0..300 {
            let mut package = original.to_vec();
            package[random.usize(4..original.len())] = random.u8(..);
            let found = members(&package);
            let is_sound = found.iter().all(|file| file.contents.is_ok());
            let library = found.iter().find(|file| file.name == "demo/_ops.so");
            let whole = library.and_then(|file| file.contents.as_ref().ok());
            assert!(!is_sound || whole.is_none_or(|it| it == LIBRARY || it.len() <= HEAD_LEN));
        }
    }
}

#[test]
fn headers_and_nesting_are_held_to_their_limits() {
    assert!(faults(&tar_of(&[(&"x".repeat(2 << 20), b"")]))[0].contains("over 1 MiB"));
    assert!(faults(&tar_of(&[(&"x".repeat(5000), b"")]))[0].contains("over 4096 bytes"));
    let nested = (0..9).fold(LIBRARY.to_vec(), |inner, _| gzip(&inner));
    assert_eq!(faults(&nested), [": packages nest over 8 deep"]);
}

#[test]
fn batches_keep_the_order() {
    let names: Vec<_> = (0..300).map(|index| index.to_string()).collect();
    let files: Vec<_> = names.iter().map(|name| (name.as_str(), &b"x"[..])).collect();
    let batches: Vec<_> = batches(tar_of(&files).into(), |_| true).unwrap().iter().collect();
    assert!(batches.len() > 2 && batches.is_sorted_by_key(|batch| batch.done));
    assert!(batches.iter().flat_map(|batch| &batch.members).map(|file| &file.name).eq(&names));
}
