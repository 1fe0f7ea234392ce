//! The containers here are laid out by hand from their specifications.

use std::io::Write;

use super::*;

fn words(values: &[usize]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u64).to_le_bytes()).collect()
}

fn bundle(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut data = [plain::MAGIC, &words(&[entries.len()])].concat();
    let mut offset = 32 + entries.iter().map(|(id, _)| 24 + id.len()).sum::<usize>();
    for (id, body) in entries {
        data.extend(words(&[offset, body.len(), id.len()]).iter().chain(id.as_bytes()));
        offset += body.len();
    }
    entries.iter().for_each(|(_, body)| data.extend(*body));
    data
}

fn compress(raw: &[u8], version: u8, method: Method) -> Vec<u8> {
    let stream = match method {
        Method::Zstd => zstd::bulk::compress(raw, 1).unwrap(),
        Method::Zlib => {
            let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
            encoder.write_all(raw).unwrap();
            encoder.finish().unwrap()
        }
    };
    let sizes = match version {
        1 => words(&[raw.len()])[..4].to_vec(),
        2 => words(&[(24 + stream.len()) | raw.len() << 32]),
        _ => words(&[32 + stream.len(), raw.len()]),
    };
    [b"CCOB", &[version, 0, method as u8, 0][..], &sizes, &md5::compute(raw)[..8], &stream].concat()
}

fn offload(version: u8) -> Vec<u8> {
    let (strings, lengths) = if version == 1 { (104, 0) } else { (120, 1) };
    let pair = |key, value, len| words(&[strings + key, strings + value, len][..2 + lengths]);
    let header = words(&[strings + 22, 32, if version == 1 { 40 } else { 1 }]);
    let entry = words(&[0, 72, 2, strings + 17, 5]);
    let text = b"arch\0a1\0triple\0t\0image".to_vec();
    [
        offload::MAGIC.into(),
        vec![version, 0, 0, 0],
        header,
        entry,
        pair(0, 5, 2),
        pair(8, 15, 1),
        text,
    ]
    .concat()
}

fn archive() -> Vec<u8> {
    let member = |name: &str, body: &str| {
        format!("{name:48}{:<10}`\n{body}{}", body.len(), "\n".repeat(body.len() % 2))
    };
    let members = [
        ("/", "index"),
        ("//", "a-long-name.o/\n"),
        ("a.o/", "one"),
        ("/0", "two"),
        ("#1/3", "b.o3"),
    ];
    format!("!<arch>\n{}", members.map(|(name, body)| member(name, body)).concat()).into()
}

fn read(data: Vec<u8>) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for container in Container::split(&data.into())? {
        for Entry { id, offset, size } in container.entries()?.into_iter().filter(|e| e.size > 0) {
            let body = container.payload(offset + size)?;
            found.push(format!("{id}={}", body[offset as usize..][..size as usize].escape_ascii()));
        }
    }
    Ok(found)
}

fn every_format() -> Vec<u8> {
    let plain = bundle(&[("host", b""), ("a", b"CCOB\0\0")]);
    let mut all = vec![plain.clone()];
    for version in 1..=3 {
        all.extend([Method::Zlib, Method::Zstd].map(|method| compress(&plain, version, method)));
    }
    all.extend([offload(1), offload(2), archive()]);
    all.join(&[0, 0, 0][..])
}

#[test]
fn a_section_may_mix_every_format() {
    let mut expected = vec![r"a=CCOB\x00\x00"; 7];
    expected.extend(["t--a1=image", "t--a1=image", "a.o=one", "a-long-name.o=two", "b.o=3"]);
    assert_eq!(read(every_format()).unwrap(), expected);
}

#[test]
fn decompression_stops_where_it_is_asked_to() {
    let long_id = "x".repeat(4096);
    let plain = bundle(&[("small", b"1"), (&long_id, &[7; 100_000])]);
    for method in [Method::Zlib, Method::Zstd] {
        let container = &Container::split(&compress(&plain, 3, method).into()).unwrap()[0];
        assert_eq!(container.entries().unwrap()[1].id, long_id);
        assert_eq!(container.payload(5000).unwrap(), plain[..5000]);
    }
}

#[test]
fn contents_that_do_not_have_their_hash_are_refused() {
    for (version, at) in [(1, 12), (2, 16), (3, 24)] {
        for method in [Method::Zlib, Method::Zstd] {
            let mut data = compress(&bundle(&[("a", &[7; 10_000])]), version, method);
            data[at + 7] ^= 1;
            let message = read(data).unwrap_err().to_string();
            assert!(message.starts_with(&format!("at offset {at:#x}")) && message.contains("hash"));
        }
    }
}

#[test]
fn a_false_size_is_refused() {
    for (claim, expected) in [(1u64 << 40, "the limit is 16 GiB"), (999, "999 bytes it claims")] {
        let mut data = [vec![0; 16], compress(&bundle(&[("a", b"1")]), 3, Method::Zstd)].concat();
        data[32..40].copy_from_slice(&claim.to_le_bytes());
        let message = read(data).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    let junk = read([bundle(&[("a", b"1")]), b"\0\0junk".into()].concat()).unwrap_err();
    assert_eq!(junk.to_string(), "at offset 0x3c: expected a bundle or an archive, found \"junk\"");
}

#[test]
fn damage_never_panics() {
    let whole = every_format();
    for at in 0..whole.len() {
        let _ = read(whole[..at].to_vec());
        for byte in [0, b'9', 0xff] {
            let mut damaged = whole.clone();
            damaged[at] = byte;
            let _ = read(damaged);
        }
    }
}
