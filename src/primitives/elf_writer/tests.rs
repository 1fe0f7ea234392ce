//! goblin, which shares no code with the writer, reads what it writes.

use goblin::elf::Elf;
use goblin::elf::program_header::PT_LOAD;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const CODE: usize = 6;
const DATA: usize = 8;

fn image(note_size: u64, addresses: [Option<u64>; 2]) -> Image {
    let table =
        |name: &str, table| Section { name: name.into(), table: Some(table), ..Section::default() };
    let plain = |name: &str, kind, flags, size, align, address| Section {
        name: name.into(),
        kind,
        flags,
        size,
        align,
        address,
        ..Section::default()
    };
    let symbol = |name: &str, place, info| Symbol {
        name: name.into(),
        place,
        info,
        dynamic: true,
        ..Symbol::default()
    };
    let inside = |section, offset| Place { section: Some(section), offset };
    Image {
        header: FileHeader {
            e_type: elf::ET_DYN,
            e_machine: elf::EM_X86_64,
            ..FileHeader::default()
        },
        page_size: 0x1000,
        sections: vec![
            plain(".filler", 1, 2, note_size, 4, None),
            table(".dynsym", Table::DynamicSymbols),
            table(".gnu.hash", Table::GnuHash),
            table(".hash", Table::Hash),
            table(".dynstr", Table::DynamicNames),
            table(".rela.dyn", Table::Relocations),
            plain(".text", 1, 6, 16, 256, addresses[0]),
            Section { relro: true, ..table(".dynamic", Table::Dynamic) },
            plain(".data", 1, 3, 16, 8, addresses[1]),
            table(".symtab", Table::Symbols),
            table(".shstrtab", Table::SectionNames),
            table(".strtab", Table::Names),
        ],
        symbols: vec![
            symbol("entry", Some(inside(CODE, 4)), 0x12),
            symbol("private", Some(inside(DATA, 0)), 0x01),
            symbol("imported", None, 0x10),
        ],
        relocations: vec![Relocation {
            place: inside(DATA, 8),
            kind: 1,
            symbol: Some(2),
            addend: inside(CODE, 1),
        }],
        tags: vec![(14, TagValue::Text("libsample.so".into()))],
    }
}

/// Checks the file as a loader would see it, and returns the addresses of the code and the data.
fn load(image: Image) -> [u64; 2] {
    let plan = Plan::new(image).unwrap();
    let file = plan.write([Part { section: CODE, offset: 4, data: b"code" }]).unwrap();
    let elf = Elf::parse(&file).unwrap();
    let loads: Vec<_> = elf.program_headers.iter().filter(|s| s.p_type == PT_LOAD).collect();
    assert!(loads.windows(2).all(|pair| pair[0].vm_range().end <= pair[1].vm_range().start));
    assert!(loads.iter().all(|load| load.p_offset % 0x1000 == load.p_vaddr % 0x1000));
    assert_eq!(elf.soname, Some("libsample.so"));

    let names: Vec<_> = elf.syms.iter().map(|symbol| &elf.strtab[symbol.st_name]).collect();
    assert_eq!(names, ["", "private", "entry", "imported"]);
    let entry = elf.dynsyms.iter().find(|s| &elf.dynstrtab[s.st_name] == "entry").unwrap().st_value;
    let load = loads.iter().find(|load| load.vm_range().contains(&(entry as usize))).unwrap();
    assert!(load.is_executable());
    assert_eq!(&file[(entry - load.p_vaddr + load.p_offset) as usize..][..4], b"code");

    let relocation = elf.dynrelas.get(0).unwrap();
    assert_eq!(&elf.dynstrtab[elf.dynsyms.get(relocation.r_sym).unwrap().st_name], "imported");
    assert_eq!(relocation.r_addend, Some(entry as i64 - 3));
    [entry - 4, relocation.r_offset - 8]
}

#[test]
fn fixed_sections_that_overlap_are_refused() {
    let error = Plan::new(image(0, [Some(0x2000), Some(0x2008)])).unwrap_err().to_string();
    assert_eq!(error, "section .data is to start at 0x2008, but what precedes it ends at 0x2010");
}

#[test]
fn sizes_past_the_limits_are_refused_before_any_allocation() {
    assert!(matches!(Plan::new(image(3 << 30, [None; 2])), Err(Error::TooLarge)));
    assert!(matches!(Plan::new(image(u64::MAX, [None; 2])), Err(Error::Section(..))));
}

#[test]
fn a_note_pads_its_owner_and_its_data() {
    assert_eq!(note("AMD", 3, b"x"), b"\x04\0\0\0\x01\0\0\0\x03\0\0\0AMD\0x\0\0\0");
    assert_eq!(note("four", 1, b"")[12..], *b"four\0\0\0\0");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn fixed_addresses_hold_however_the_rest_grows(size in 0..20_000u64, code in 4..64u64, gap in 2..2000u64) {
        let fixed = [code * 256, code * 256 + gap * 8];
        prop_assert_eq!(load(image(size, fixed.map(Some))), fixed);
        load(image(size, [None; 2]));
    }
}
