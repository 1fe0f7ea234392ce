//! The symbols, relocations and pointers that lead into a section.

use std::collections::BTreeMap;

use goblin::elf::header::{EM_AARCH64, EM_LOONGARCH, EM_PPC64, EM_RISCV, EM_X86_64, ET_REL};
use goblin::elf::program_header::PT_LOAD;
use goblin::elf::section_header::*;

use super::Result;
use super::layout::stored;
use crate::primitives::bytes::{Reader, malformed, range};
use crate::primitives::elf::Elf;

const ENTRY_LEN: usize = 24;
const SHT_RELR: u32 = 19;
/// Relocations without addends, LLVM's compact ones, and Android's packed ones.
const UNREAD_RELOCATIONS: [u32; 5] = [SHT_REL, 0x4000_0014, 0x6000_0001, 0x6000_0002, 0x6fff_ff00];

/// A symbol that is defined in a section.
#[derive(Clone, Copy)]
pub struct Symbol {
    /// Where its entry is in the file.
    pub at: u64,
    pub section: usize,
    pub value: u64,
    pub size: u64,
    /// Whether it stands for the section itself.
    pub is_section: bool,
}

/// Eight bytes that lead into the section.
pub struct Pointer {
    /// Where they are in the file.
    pub at: u64,
    /// The address that they lead to.
    pub target: u64,
    /// The symbol that they are added to.
    pub base: Option<Symbol>,
}

/// Every symbol in one of the sections that are `wanted`, by its table's index and its own.
pub fn symbols(
    elf: &Elf,
    wanted: impl Fn(usize) -> bool,
) -> Result<BTreeMap<(usize, usize), Symbol>> {
    let mut found = BTreeMap::new();
    for (table, header) in tables(elf, &[SHT_SYMTAB, SHT_DYNSYM])? {
        let is_extension =
            |it: &SectionHeader| it.sh_type == SHT_SYMTAB_SHNDX && it.sh_link as usize == table;
        let extension = elf.sections().iter().position(is_extension).unwrap_or(0);
        let extension = elf.section_data(extension)?;
        for (number, entry) in elf.section_data(table)?.chunks_exact(ENTRY_LEN).enumerate() {
            let section = match u32::from(u16::from_le_bytes([entry[6], entry[7]])) {
                SHN_XINDEX => Reader::new(&extension, 4 * number as u64, "an index").little(4)?,
                SHN_LORESERVE.. => continue,
                index => index.into(),
            } as usize;
            if wanted(section) {
                let at = header.sh_offset + (number * ENTRY_LEN) as u64;
                let (value, size, is_section) =
                    (word(entry, 8), word(entry, 16), entry[4] & 15 == 3);
                found.insert((table, number), Symbol { at, section, value, size, is_section });
            }
        }
    }
    Ok(found)
}

/// The pointers into section `index`: those that relocations make, and those at the addresses
/// `words`, which need none in a program that is loaded at a fixed address.
pub fn pointers(elf: &Elf, index: usize, words: &[u64]) -> Result<Vec<Pointer>> {
    let section = &elf.sections()[index];
    if let Some((_, table)) = tables(elf, &UNREAD_RELOCATIONS)?.first() {
        return Err(malformed(table.sh_offset, "relocations of this format cannot be changed"));
    }
    let is_loaded = elf.header().e_type != ET_REL && section.is_alloc();
    let is_inside =
        |address: u64| is_loaded && address.wrapping_sub(section.sh_addr) < section.sh_size;
    let relative = match elf.header().e_machine {
        EM_X86_64 => 8,
        EM_AARCH64 => 1027,
        EM_PPC64 => 22,
        EM_RISCV | EM_LOONGARCH => 3,
        other => {
            return Err(malformed(18, format!("a file for machine {other} cannot be changed")));
        }
    };
    let symbols = symbols(elf, |section| section == index)?;
    let mut found = Vec::new();
    for (table, header) in tables(elf, &[SHT_RELA])? {
        for (number, entry) in elf.section_data(table)?.chunks_exact(ENTRY_LEN).enumerate() {
            let at = header.sh_offset + (number * ENTRY_LEN) as u64;
            let (place, info, addend) = (word(entry, 0), word(entry, 8), word(entry, 16));
            if header.sh_info as usize == index || (header.is_alloc() && is_inside(place)) {
                return Err(malformed(at, "this relocation changes the section's own contents"));
            }
            let base = symbols.get(&(header.sh_link as usize, (info >> 32) as usize)).copied();
            if base.is_some() || (info == relative && is_inside(addend)) {
                let target = base.map_or(0, |symbol| symbol.value).wrapping_add(addend);
                found.push(Pointer { at: at + 16, target, base });
            }
        }
    }
    if is_loaded {
        let mut segments = elf.segments()?;
        segments.retain(|segment| segment.p_type == PT_LOAD);
        let mut words = [words, &packed_places(elf)?].concat();
        words.sort_unstable();
        words.dedup();
        for address in words {
            let at = segments[..segments.partition_point(|it| it.p_vaddr <= address)]
                .last()
                .filter(|it| address - it.p_vaddr < it.p_filesz)
                .map(|it| it.p_offset.saturating_add(address - it.p_vaddr))
                .ok_or_else(|| malformed(0, format!("address {address:#x} is not in the file")))?;
            let target = Reader::new(elf.bytes(), at, "a pointer").little(8)?;
            if is_inside(target) {
                found.push(Pointer { at, target, base: None });
            }
        }
    }
    Ok(found)
}

/// The addresses in packed relative relocations: an address, then bitmaps of the words after it.
fn packed_places(elf: &Elf) -> Result<Vec<u64>> {
    let (mut places, mut next) = (Vec::new(), 0_u64);
    for (table, _) in tables(elf, &[SHT_RELR])? {
        for entry in elf.section_data(table)?.chunks_exact(8).map(|entry| word(entry, 0)) {
            let (first, bits, count) =
                if entry & 1 == 0 { (entry, 1, 1) } else { (next, entry >> 1, 63) };
            let set = (0..count).filter(|bit| bits >> bit & 1 == 1);
            places.extend(set.map(|bit| first.wrapping_add(8 * bit)));
            next = first.wrapping_add(8 * count);
        }
    }
    Ok(places)
}

/// The sections of these `types`. If they could share their bytes, a small file could list billions
/// of entries.
pub fn tables<'a>(elf: &'a Elf, types: &[u32]) -> Result<Vec<(usize, &'a SectionHeader)>> {
    let mut found: Vec<_> = elf.sections().iter().enumerate().skip(1).collect();
    found.retain(|(_, section)| types.contains(&section.sh_type));
    let total = found.iter().map(|(_, it)| stored(it)).map(|it| it.end - it.start);
    range(elf.bytes(), 0, total.fold(0, u64::saturating_add), "a set of tables")?;
    Ok(found)
}

pub fn word(entry: &[u8], at: usize) -> u64 {
    entry[at..].first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes))
}
