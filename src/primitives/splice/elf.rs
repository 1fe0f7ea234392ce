//! A 64-bit, little-endian ELF file with new contents for one section.

use std::collections::BTreeMap;
use std::ops::Range;

use goblin::elf::dynamic::*;
use goblin::elf::section_header::SHT_DYNAMIC;

use super::layout::{Layout, SEGMENT_LEN, stored};
use super::references::{self, word};
use super::{Result, Rope, overwrite};
use crate::primitives::bytes::malformed;
use crate::primitives::elf::{Elf, ProgramHeader, SectionHeader};

/// The dynamic tags that hold the address of a table which may be displaced.
const TABLE_TAGS: [u64; 7] =
    [DT_HASH, DT_GNU_HASH, DT_SYMTAB, DT_STRTAB, DT_VERSYM, DT_VERDEF, DT_VERNEED];
const MAX_ALIGN: u64 = 1 << 16;

/// The offsets in section `index` that relocations lead to, and then those that the pointers at
/// the addresses `words` do, in the order of the file.
pub fn pointed_at(elf: &Elf, index: usize, words: &[u64]) -> Result<Vec<u64>> {
    let start = section(elf, index)?.sh_addr;
    let pointers = references::pointers(elf, index, words)?;
    Ok(pointers.iter().map(|pointer| pointer.target.wrapping_sub(start)).collect())
}

/// The file with `parts` as the contents of section `index`, each aligned as the section is. A
/// part's key is the offset of what it stands for, and whatever led there now leads to the part.
/// It is an error if anything leads elsewhere in the section. With no parts, the section goes.
pub fn with_section(
    elf: &Elf,
    index: usize,
    parts: &BTreeMap<u64, Rope>,
    words: &[u64],
) -> Result<Rope> {
    let old = section(elf, index)?;
    if parts.is_empty() && old.is_alloc() {
        return Err(malformed(old.sh_offset, "a section that is loaded cannot be removed"));
    }
    let mut contents = Rope::default();
    let mut places = BTreeMap::new();
    for (&offset, part) in parts {
        contents.pad_to(contents.len().next_multiple_of(old.sh_addralign.clamp(1, MAX_ALIGN)));
        places.insert(offset, contents.len()..contents.len() + part.len());
        contents.append(part);
    }
    let mut layout = Layout::new(elf, index, contents.len())?;
    let patched =
        Rope::of(elf.bytes().clone()).replaced(patches(elf, index, &layout, &places, words)?)?;
    if parts.is_empty() {
        // An inactive header, so that no other section's index changes.
        layout.sections[index] =
            SectionHeader { sh_addralign: 0, sh_flags: 0, sh_type: 0, ..Default::default() };
    }

    contents.pad_to(layout.displaced_at);
    contents.append(&patched.slice(layout.displaced.clone()));
    let mut room = if layout.is_appended { Rope::default() } else { contents.clone() };
    room.pad_to(layout.new_room);
    let mut edits = headers(elf, &layout);
    edits.push((layout.room.clone(), room));
    let mut file = patched.replaced(edits)?;
    if layout.is_appended {
        file.pad_to(layout.sections[index].sh_offset);
        file.append(&contents);
    }
    Ok(file)
}

fn section(elf: &Elf, index: usize) -> Result<&SectionHeader> {
    let header = elf.header();
    let has_usual_headers = header.e_shentsize == 64
        && (header.e_phnum == 0 || u64::from(header.e_phentsize) == SEGMENT_LEN);
    if header.e_ident[4..6] != [2, 1] || !has_usual_headers || header.e_phnum > 0xff00 {
        return Err(malformed(4, "only a 64-bit, little-endian ELF file can be changed"));
    }
    let found = elf.sections().get(index).filter(|_| index > 0);
    found.ok_or_else(|| malformed(header.e_shoff, format!("there is no section {index}")))
}

/// The changes to symbols, pointers and dynamic tags. `places` has each part's new range.
fn patches(
    elf: &Elf,
    index: usize,
    layout: &Layout,
    places: &BTreeMap<u64, Range<u64>>,
    words: &[u64],
) -> Result<Vec<(Range<u64>, Rope)>> {
    let (old, new) = (elf.sections(), &layout.sections);
    let part_at = |address: u64, at: u64| {
        let offset = address.wrapping_sub(old[index].sh_addr);
        let cause =
            || format!("this leads to byte {offset:#x} of the section, which would be lost");
        places.get(&offset).ok_or_else(|| malformed(at, cause()))
    };
    let distance = |section: usize| new[section].sh_addr.wrapping_sub(old[section].sh_addr);
    let moved = |symbol: &references::Symbol| {
        if symbol.section != index || (symbol.is_section && !places.is_empty()) {
            return Ok((symbol.value.wrapping_add(distance(symbol.section)), symbol.size));
        }
        let part = part_at(symbol.value, symbol.at)?;
        let size = if symbol.size == 0 { 0 } else { part.end - part.start };
        Result::Ok((new[index].sh_addr + part.start, size))
    };

    let mut edits = Vec::new();
    let mut put = |at: u64, value: u64| edits.push(overwrite(at, &value.to_le_bytes()));
    let has_moved = |section: usize| section < old.len() && distance(section) != 0;
    for symbol in references::symbols(elf, |it| it == index || has_moved(it))?.values() {
        let (value, size) = moved(symbol)?;
        put(symbol.at + 8, value);
        put(symbol.at + 16, size);
    }
    for pointer in references::pointers(elf, index, words)? {
        let base = pointer.base.as_ref().map(moved).transpose()?.map_or(0, |(value, _)| value);
        let target = new[index].sh_addr + part_at(pointer.target, pointer.at)?.start;
        put(pointer.at, target.wrapping_sub(base));
    }
    let tables: BTreeMap<_, _> = (0..old.len())
        .filter(|&it| has_moved(it))
        .map(|it| (old[it].sh_addr, new[it].sh_addr))
        .collect();
    for (table, header) in references::tables(elf, &[SHT_DYNAMIC])? {
        for (number, entry) in elf.section_data(table)?.chunks_exact(16).enumerate() {
            if TABLE_TAGS.contains(&word(entry, 0))
                && let Some(&address) = tables.get(&word(entry, 8))
            {
                put(stored(header).start + 16 * number as u64 + 8, address);
            }
        }
    }
    Ok(edits)
}

/// The changes to the file header and to both tables of headers.
fn headers(elf: &Elf, layout: &Layout) -> Vec<(Range<u64>, Rope)> {
    let header = elf.header();
    let tables = [header.e_phoff, header.e_shoff].map(|at| layout.shifted(at).to_le_bytes());
    let sections: Vec<_> = layout.sections.iter().flat_map(section_bytes).collect();
    let mut segments: Vec<_> = layout.segments.iter().flat_map(segment_bytes).collect();
    // What was displaced leaves zeros behind.
    let used = layout.displaced.end.saturating_sub(header.e_phoff) as usize;
    segments.resize(segments.len().max(used), 0);
    vec![
        overwrite(32, tables.as_flattened()),
        overwrite(56, &(layout.segments.len() as u16).to_le_bytes()),
        overwrite(header.e_shoff, &sections),
        overwrite(header.e_phoff, &segments),
    ]
}

/// Two 32-bit fields as the 64-bit one that has the same bytes.
fn pair(low: u32, high: u32) -> u64 {
    u64::from(low) | u64::from(high) << 32
}

fn section_bytes(it: &SectionHeader) -> Vec<u8> {
    let (kind, links) = (pair(it.sh_name as u32, it.sh_type), pair(it.sh_link, it.sh_info));
    [kind, it.sh_flags, it.sh_addr, it.sh_offset, it.sh_size, links, it.sh_addralign, it.sh_entsize]
        .map(u64::to_le_bytes)
        .concat()
}

fn segment_bytes(it: &ProgramHeader) -> Vec<u8> {
    let kind = pair(it.p_type, it.p_flags);
    [kind, it.p_offset, it.p_vaddr, it.p_paddr, it.p_filesz, it.p_memsz, it.p_align]
        .map(u64::to_le_bytes)
        .concat()
}
