use std::collections::BTreeMap;

use super::*;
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
