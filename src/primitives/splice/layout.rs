//! Where everything goes when one section of an ELF file changes its size.
//!
//! Linked code reaches its data by address, so addresses stay and only file offsets change. The
//! section's segment is split in two, and the file loses the pages between them. A section that
//! outgrows its place gets a new segment above all others.
//!
//! More segments need a longer program header table. `strip` and older kernels want that to stay
//! where it is, so the notes and tables just behind it move instead, to follow the section.

use std::ops::Range;

use goblin::elf::program_header::{PT_INTERP, PT_LOAD, PT_PHDR};
use goblin::elf::section_header::*;

use super::Result;
use crate::primitives::bytes::{malformed, range};
use crate::primitives::elf::{Elf, ProgramHeader};

pub const SEGMENT_LEN: u64 = 56;
const PAGE: u64 = 4096;
const MAX_ALIGN: u64 = 1 << 21;

/// Only program headers and dynamic tags lead to sections of these types.
const MOVABLE: [u32; 8] = [
    SHT_NOTE,
    SHT_HASH,
    SHT_GNU_HASH,
    SHT_DYNSYM,
    SHT_STRTAB,
    SHT_GNU_VERSYM,
    SHT_GNU_VERDEF,
    SHT_GNU_VERNEED,
];

/// The headers of the new file, and how its bytes follow from the old one's.
pub struct Layout {
    pub sections: Vec<SectionHeader>,
    pub segments: Vec<ProgramHeader>,
    /// The section in the old file, with the padding after it.
    pub room: Range<u64>,
    /// How much of the new file stands for that.
    pub new_room: u64,
    /// Whether the section has left its room for the end of the file.
    pub is_appended: bool,
    /// What made way for program headers, in the old file.
    pub displaced: Range<u64>,
    /// Where that is now, from the section's start.
    pub displaced_at: u64,
}

impl Layout {
    /// For section `index` with `size` bytes.
    pub fn new(elf: &Elf, index: usize, size: u64) -> Result<Self> {
        let (sections, segments) = (elf.sections().to_vec(), elf.segments()?);
        check_bounds(elf, &segments)?;
        let room = stored(&sections[index]);
        let mut others = sections.iter().enumerate().filter(|&(other, _)| other != index);
        if room.is_empty() || others.any(|(_, it)| overlap(&stored(it), &room)) {
            return Err(malformed(room.start, "this section is empty, or overlaps another"));
        }
        let holders: Vec<_> =
            (0..segments.len()).filter(|&it| overlap(&loaded(&segments[it]), &room)).collect();
        let mut layout = Self {
            sections,
            segments,
            new_room: room.end - room.start,
            room,
            is_appended: false,
            displaced: 0..0,
            displaced_at: size,
        };
        match holders[..] {
            [] => layout.resize(size),
            [host] if layout.is_inside(index, host) => layout.split(elf, index, host, size)?,
            _ => return Err(malformed(layout.room.start, "this section is not in one segment")),
        }
        layout.sections[index].sh_size = size;
        Ok(layout)
    }

    /// Where the byte at `offset` in the old file is in the new one.
    pub fn shifted(&self, offset: u64) -> u64 {
        let new_end = self.room.start + self.new_room;
        offset.checked_sub(self.room.end).map_or(offset.min(new_end), |after| new_end + after)
    }

    fn is_inside(&self, index: usize, host: usize) -> bool {
        let (section, host) = (&self.sections[index], &self.segments[host]);
        host.p_type == PT_LOAD
            && host.p_offset <= self.room.start
            && self.room.end <= loaded(host).end
            && section.sh_addr == host.p_vaddr + (self.room.start - host.p_offset)
    }

    /// What follows the section may move only by a multiple of this.
    fn unit(&self) -> u64 {
        let sections = self.sections.iter().filter(|it| it.sh_offset >= self.room.end);
        let segments = self.segments.iter().filter(|it| loaded(it).end > self.room.start);
        let loads = segments.filter(|it| it.p_type == PT_LOAD).map(|it| it.p_align.max(PAGE));
        sections.map(|it| it.sh_addralign.min(PAGE)).chain(loads).fold(8, u64::max)
    }

    /// Leaves the least room that holds `size` bytes, and moves what follows.
    fn resize(&mut self, size: u64) {
        self.new_room = size + self.new_room.wrapping_sub(size) % self.unit();
        let sections: Vec<_> = self.sections.iter().map(|it| self.shifted(it.sh_offset)).collect();
        let segments: Vec<_> = self.segments.iter().map(|it| self.shifted(it.p_offset)).collect();
        self.sections.iter_mut().zip(sections).for_each(|(it, offset)| it.sh_offset = offset);
        self.segments.iter_mut().zip(segments).for_each(|(it, offset)| it.p_offset = offset);
    }

    fn split(&mut self, elf: &Elf, index: usize, host: usize, size: u64) -> Result<()> {
        let (old, unit) = (self.segments[host].clone(), self.unit());
        let table = elf.header().e_phoff;
        let starts =
            self.sections.iter().map(stored).filter(|it| !it.is_empty()).map(|it| it.start);
        let later = self.room.end..loaded(&old).end;
        self.room.end =
            starts.chain([table]).filter(|it| later.contains(it)).min().unwrap_or(later.start);
        self.new_room = self.room.end - self.room.start;
        self.is_appended = size > self.new_room;

        let kept = if self.is_appended { 0 } else { size };
        let front_len = self.room.start - old.p_offset;
        let tail = part_of(&old, self.room.end - old.p_offset);
        let is_cut = kept + unit <= self.new_room;
        let halves = u64::from(front_len + kept > 0) + u64::from(tail.p_memsz > 0);
        let added = (if is_cut { halves } else { 1 } + u64::from(self.is_appended)).max(1) - 1;
        let (displaced, align) = self.in_the_way(table, added)?;
        let displaced_at = size + displaced.start.wrapping_sub(self.room.start + size) % align;
        let block = displaced_at + (displaced.end - displaced.start);
        if !self.is_appended && block + unit > self.new_room {
            // Less than a page would be saved.
            return Ok(());
        }
        (self.displaced, self.displaced_at) = (displaced, displaced_at);

        let kept = if self.is_appended { 0 } else { block };
        if is_cut {
            let front = sized(&old, front_len + kept);
            let halves = [front, tail].into_iter().filter(|it| it.p_memsz > 0);
            self.segments.splice(host..=host, halves);
        }
        let (before, mut start) = (self.segments.clone(), self.sections[index].clone());
        if is_cut {
            self.resize(kept);
        }
        if self.is_appended {
            // As far into a page as it was, so that all in it stays aligned.
            let skew = self.room.start % PAGE;
            let top = before.iter().chain([&old]).map(|it| it.p_vaddr + it.p_memsz).max();
            start.sh_addr = top.unwrap_or(0).next_multiple_of(unit) + skew;
            start.sh_offset = self.shifted(elf.bytes().len() as u64).next_multiple_of(unit) + skew;
            let segment = ProgramHeader {
                p_offset: start.sh_offset,
                p_vaddr: start.sh_addr,
                p_paddr: start.sh_addr,
                ..sized(&old, block)
            };
            let last = self.segments.iter().rposition(|it| it.p_type == PT_LOAD);
            self.segments.insert(last.map_or(host, |last| last + 1), segment);
        }
        self.follow(elf, &start)?;
        self.sections[index] = start;
        Ok(())
    }

    /// The sections that `added` more program headers would overwrite, and their alignment.
    fn in_the_way(&self, table: u64, added: u64) -> Result<(Range<u64>, u64)> {
        if added == 0 {
            return Ok((0..0, 1));
        }
        let end = table + self.segments.len() as u64 * SEGMENT_LEN;
        let needed = end..end + added * SEGMENT_LEN;
        let no_room = || malformed(end, "there is no room here for another program header");
        let is_named = |it: &&ProgramHeader| it.p_type != PT_LOAD && it.p_type != PT_PHDR;
        // A segment of notes moves as a whole.
        let named = self.segments.iter().filter(is_named).map(loaded);
        let spans = self.sections.iter().map(stored).chain(named);
        let run = (spans.filter(|it| overlap(it, &needed)))
            .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
            .unwrap_or(0..0);
        let last = run.end.max(needed.end);
        let holds = |it: &ProgramHeader| {
            it.p_type == PT_LOAD && it.p_offset <= table && last <= loaded(it).end
        };
        if !self.segments.iter().any(holds) || overlap(&(table..last), &self.room) {
            return Err(no_room());
        }
        let interpreter = self.segments.iter().find(|it| it.p_type == PT_INTERP).map(loaded);
        let mut align = 8;
        for section in self.sections.iter().filter(|it| overlap(&stored(it), &run)) {
            let span = stored(section);
            let may_move =
                MOVABLE.contains(&section.sh_type) || Some(&span) == interpreter.as_ref();
            if !may_move || span.start < end.max(run.start) || span.end > run.end {
                return Err(no_room());
            }
            align = align.max(section.sh_addralign.min(PAGE));
        }
        Ok((run, align))
    }

    /// Points the headers of what was displaced at its new place, behind `section`.
    fn follow(&mut self, elf: &Elf, section: &SectionHeader) -> Result<()> {
        let place = |old: Range<u64>| {
            let inside = overlap(&old, &self.displaced).then_some(old.start)?;
            let distance = self.displaced_at + inside.checked_sub(self.displaced.start)?;
            Some((section.sh_offset + distance, section.sh_addr + distance))
        };
        for (new, old) in self.sections.iter_mut().zip(elf.sections()) {
            if let Some(moved) = place(stored(old)) {
                (new.sh_offset, new.sh_addr) = moved;
            }
        }
        let table_len = self.segments.len() as u64 * SEGMENT_LEN;
        let old_segments = elf.segments()?.into_iter().filter(|it| it.p_type != PT_LOAD);
        let new_segments = self.segments.iter_mut().filter(|it| it.p_type != PT_LOAD);
        for (new, old) in new_segments.zip(old_segments) {
            if new.p_type == PT_PHDR {
                *new = sized(new, table_len);
            } else if let Some((offset, address)) = place(loaded(&old)) {
                (new.p_offset, new.p_vaddr, new.p_paddr) = (offset, address, address);
            }
        }
        Ok(())
    }
}

/// After this, no sum of offsets, addresses and sizes overflows.
fn check_bounds(elf: &Elf, segments: &[ProgramHeader]) -> Result<()> {
    let is_sane = |place: u64, align: u64| place >> 56 == 0 && align.max(1).is_power_of_two();
    for section in elf.sections().iter().skip(1) {
        if !is_sane(section.sh_addr | section.sh_offset | section.sh_size, section.sh_addralign) {
            return Err(malformed(elf.header().e_shoff, "a section's header makes no sense"));
        }
        if section.sh_type != SHT_NOBITS {
            range(elf.bytes(), section.sh_offset, section.sh_size, "a section")?;
        }
    }
    for segment in segments {
        range(elf.bytes(), segment.p_offset, segment.p_filesz, "a segment")?;
        let is_odd = segment.p_filesz > segment.p_memsz || segment.p_align > MAX_ALIGN;
        if !is_sane(segment.p_vaddr | segment.p_paddr | segment.p_memsz, segment.p_align)
            || (segment.p_type == PT_LOAD && is_odd)
        {
            return Err(malformed(elf.header().e_phoff, "a segment's header makes no sense"));
        }
    }
    Ok(())
}

/// Where a section is in the file.
pub fn stored(section: &SectionHeader) -> Range<u64> {
    let size = if [SHT_NULL, SHT_NOBITS].contains(&section.sh_type) { 0 } else { section.sh_size };
    section.sh_offset..section.sh_offset.saturating_add(size)
}

fn loaded(segment: &ProgramHeader) -> Range<u64> {
    segment.p_offset..segment.p_offset + segment.p_filesz
}

fn overlap(a: &Range<u64>, b: &Range<u64>) -> bool {
    a.start.max(b.start) < a.end.min(b.end)
}

fn sized(segment: &ProgramHeader, size: u64) -> ProgramHeader {
    ProgramHeader { p_filesz: size, p_memsz: size, ..*segment }
}

/// A segment without its first `skipped` bytes.
fn part_of(segment: &ProgramHeader, skipped: u64) -> ProgramHeader {
    ProgramHeader {
        p_offset: segment.p_offset + skipped,
        p_vaddr: segment.p_vaddr + skipped,
        p_paddr: segment.p_paddr + skipped,
        p_filesz: segment.p_filesz - skipped,
        p_memsz: segment.p_memsz - skipped,
        ..*segment
    }
}
