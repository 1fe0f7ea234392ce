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

/// No file that a damaged package gives is larger than the limit, or can lead out of a folder.
fn check_bounded(package: &[u8]) {
    let found = members(package);
    let size: usize = found.iter().flat_map(|file| &file.contents).map(Bytes::len).sum();
    assert!(found.len() < 100 && size as u64 <= unpacked_limit(package.len()));
    let is_safe = |name: &str| !name.starts_with('/') && name.split('/').all(|step| step != "..");
    assert!(found.iter().all(|file| is_safe(&file.name)));
}

#[test]
fn a_tar_header_with_any_fields_and_the_right_checksum_is_survived() {
    let sound = tar_of(&[("k.so", &LIBRARY[..1024]), (&"x".repeat(200), b"12 size=999\n")]);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let mut package = sound.clone();
        let start = *random.choice(&[0, 1536, 2560]).unwrap();
        let mut header = tar::Header::from_byte_slice(&package[start..start + 512]).clone();
        for _ in 0..random.usize(1..4) {
            let number = random.u64(..) >> random.u32(..64);
            match random.u8(..4) {
                0 => header.set_size(number),
                1 => header.as_mut_bytes()[156] = *random.choice(b"0125679LKSxg").unwrap(),
                // The name, or the map of a sparse file.
                2 => header.as_mut_bytes()[random.usize(..8)] = *random.choice(b"./\\\0").unwrap(),
                _ => {
                    header.as_mut_bytes()[random.usize(386..495)] =
                        *random.choice(b"17\x80\xff").unwrap()
                }
            }
        }
        header.set_cksum();
        package[start..start + 512].copy_from_slice(header.as_bytes());
        check_bounded(&package);
    }
}

#[test]
fn any_sizes_and_offsets_in_a_zip_or_a_debian_package_are_survived() {
    const DEBIAN: &[u8] = include_bytes!("../../../tests/fixtures/rocm/demo.deb");
    let mut random = fastrand::Rng::with_seed(2);
    // A zip's directory is at its end, and a Debian package's first headers at its start.
    for (sound, headers) in [(WHEEL, WHEEL.len() - 400..WHEEL.len() - 4), (DEBIAN, 21..700)] {
        for _ in 0..600 {
            let mut package = sound.to_vec();
            for _ in 0..random.usize(1..4) {
                let (at, size) = (random.usize(headers.clone()), random.usize(1..=4));
                package[at..at + size].fill(*random.choice(b"\0\x01\x7f\xff9 ").unwrap());
            }
            check_bounded(&package);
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
