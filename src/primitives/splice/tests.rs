use std::collections::BTreeMap;

use super::*;
use crate::primitives::bundle::Container;
use crate::primitives::elf::Elf;

const LIBRARY: &[u8] = include_bytes!("../../../tests/fixtures/rocm/libmixed.so");

/// The library with parts of these sizes in place of its two bundles.
fn resized(library: Vec<u8>, sizes: [usize; 2]) -> Result<Elf> {
    let old = Elf::parse(library.into())?;
    let index = old.section_names()?.iter().position(|name| name == b".hip_fatbin").unwrap_or(0);
    let offsets = elf::pointed_at(&old, index, &[])?;
    let parts: BTreeMap<_, _> =
        offsets.into_iter().zip(sizes.map(|size| Rope::of(vec![7; size]))).collect();
    Elf::parse(elf::with_section(&old, index, &parts, &[])?.joined().into())
}

#[test]
fn a_section_of_any_size_leaves_each_section_where_its_segment_loads_it() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut library = LIBRARY.to_vec();
    for round in 0..300 {
        let sizes = [random.usize(1..30_000), random.usize(1..9_000)];
        let new = resized(library, sizes).unwrap();
        let loads: Vec<_> =
            new.segments().unwrap().into_iter().filter(|it| it.p_type == 1).collect();
        assert!(loads.is_sorted_by(|a, b| a.p_vaddr + a.p_memsz <= b.p_vaddr));
        assert!(loads.iter().all(|it| it.p_offset % it.p_align == it.p_vaddr % it.p_align));
        for section in new.sections().iter().filter(|it| it.is_alloc() && it.sh_type != 8) {
            let load = loads.iter().rfind(|it| it.p_vaddr <= section.sh_addr).unwrap();
            assert_eq!(section.sh_addr - load.p_vaddr, section.sh_offset - load.p_offset);
            assert!(section.sh_offset + section.sh_size <= load.p_offset + load.p_filesz);
        }
        let index =
            new.section_names().unwrap().iter().position(|it| it == b".hip_fatbin").unwrap();
        let second = sizes[0].next_multiple_of(4096);
        assert_eq!(elf::pointed_at(&new, index, &[]).unwrap(), [0, second as u64]);
        assert_eq!(new.section_data(index).unwrap()[second..], vec![7; sizes[1]]);
        // A changed file can be changed again.
        library = if round % 3 == 2 { LIBRARY.to_vec() } else { new.bytes().to_vec() };
    }
}

#[test]
fn damaged_headers_give_an_error_and_never_a_panic() {
    let headers = (0..1200).chain(LIBRARY.len() - 1900..LIBRARY.len());
    let mut refused = 0;
    for (at, byte) in headers.flat_map(|at| [(at, 0), (at, 0xff)]) {
        let mut damaged = LIBRARY.to_vec();
        damaged[at] = byte;
        let sizes = if at % 2 == 0 { [10, 10] } else { [20_000, 10] };
        refused += usize::from(resized(damaged, sizes).is_err());
    }
    assert!(refused > 100);
}

/// Numbers at the edges of counts, sizes, alignments and addresses.
fn awkward(random: &mut fastrand::Rng) -> u64 {
    let power = 1u64 << random.u32(..64);
    [0, power, power - 1, power.wrapping_neg(), random.u64(..64), random.u64(..40_000)]
        [random.usize(..6)]
}

#[test]
fn awkward_numbers_in_any_table_give_an_error_or_a_file_of_about_the_same_size() {
    let sound = Elf::parse(LIBRARY.into()).unwrap();
    // Symbols, relocations and dynamic tags, and both tables of headers.
    let tables = sound.sections().iter().filter(|it| [2, 4, 6, 11].contains(&it.sh_type));
    let mut places: Vec<_> = tables.map(layout::stored).collect();
    let header = sound.header();
    let segments = header.e_phoff..header.e_phoff + 56 * u64::from(header.e_phnum);
    let sections = header.e_shoff..LIBRARY.len() as u64;
    places.extend([16..64, segments.clone(), segments, sections.clone(), sections]);

    let (mut random, mut accepted) = (fastrand::Rng::with_seed(2), 0);
    for _ in 0..4000 {
        let mut damaged = LIBRARY.to_vec();
        for _ in 0..random.usize(1..6) {
            let (place, size) = (random.choice(&places).unwrap(), 2 << random.u8(..3));
            let at = random.u64(place.clone()) as usize / size * size;
            damaged[at..at + size].copy_from_slice(&awkward(&mut random).to_le_bytes()[..size]);
        }
        if let Ok(new) = resized(damaged, [random.usize(1..30_000), 10]) {
            // A segment may be aligned to 2 MiB.
            assert!(new.bytes().len() < 5 << 20);
            accepted += 1;
        }
    }
    assert!((1000..3900).contains(&accepted), "{accepted}");
}

#[test]
fn a_damaged_archive_gives_an_error_or_keeps_its_other_members() {
    const ARCHIVE: &[u8] = include_bytes!("../../../tests/fixtures/rocm/libbitcode.a");
    let listed = |bytes: &Bytes| Container::split(bytes)?[0].entries();
    let sound = listed(&ARCHIVE.into()).unwrap();
    let members = BTreeMap::from([(sound[0].offset, Rope::of(vec![7; 101]))]);
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(3), 0);
    for _ in 0..3000 {
        let mut damaged = ARCHIVE.to_vec();
        for _ in 0..random.usize(1..4) {
            let body = random.choice(&sound).unwrap().offset as usize;
            let place = if random.bool() { 8..140 } else { body - 60..body };
            let at = random.usize(place);
            damaged[at] = *random.choice(b"\0\xff 0129/-+#`\n").unwrap();
        }
        let damaged = Bytes::from(damaged);
        let (Ok(new), Ok(before)) = (archive::with_members(&damaged, &members), listed(&damaged))
        else {
            continue;
        };
        let new = Bytes::from(new.joined());
        let after = listed(&new).unwrap();
        assert_eq!(before.len(), after.len());
        for (was, now) in before.iter().zip(&after) {
            let old = &damaged[was.offset as usize..][..was.size as usize];
            let expected = if was.offset == sound[0].offset { &[7; 101] } else { old };
            assert!(&new[now.offset as usize..][..now.size as usize] == expected);
        }
        accepted += 1;
    }
    assert!(accepted > 300, "{accepted}");
}
