//! Addresses, file offsets and segments.

use object::elf::{self, ProgramFlags, ProgramType};
use object::write::elf::ProgramHeader;

use super::{Error, Image, Result, Section, Table, encoder};

/// Where everything goes.
#[derive(Debug)]
pub struct Layout {
    /// Each section's address.
    pub addresses: Vec<u64>,
    /// Each section's offset in the file.
    pub offsets: Vec<u64>,
    pub segments: Vec<ProgramHeader>,
    /// Where the section headers start.
    pub headers_offset: u64,
}

/// A fixed address that was taken by the time its section's turn came.
struct Collision {
    turn: usize,
    end: u64,
}

impl Layout {
    pub fn new(image: &Image) -> Result<Self> {
        let sections = &image.sections;
        let mut order = loading_order(sections);
        // The program headers come first, so their number is needed before it can be known.
        let mut room = 0;
        loop {
            match Self::attempt(image, &order, room) {
                Ok(mut layout) if layout.segments.len() <= room => {
                    // An empty section keeps its place, but there is nothing to load for it.
                    layout.segments.retain(|s| s.p_type != elf::PT_LOAD || s.p_memsz > 0);
                    return Ok(layout);
                }
                Ok(layout) => room = layout.segments.len(),
                Err(Collision { turn, end }) => {
                    // Code may depend on any fixed address, so the sections in the way go last.
                    let is_free = |index: &&usize| sections[**index].address.is_none();
                    let in_the_way = order[..turn].iter().rev().take_while(is_free).count();
                    if in_the_way == 0 {
                        let Section { name, address, .. } = sections[order[turn]].clone();
                        return Err(Error::Overlap { name, address: address.unwrap_or(0), end });
                    }
                    order[turn - in_the_way..].rotate_left(in_the_way);
                }
            }
        }
    }

    /// Places the loaded sections in `order`, after `room` for that many program headers.
    fn attempt(
        image: &Image,
        order: &[usize],
        room: usize,
    ) -> std::result::Result<Self, Collision> {
        let (sections, page) = (&image.sections, image.page_size.max(1));
        let first_header = encoder().file_header_size();
        let headers_size = room as u64 * encoder().program_header_size();
        let (mut addresses, mut offsets) = (vec![0; sections.len()], vec![0; sections.len()]);

        let mut file_end = first_header + headers_size;
        let mut loads = Vec::new();
        let mut load = segment(elf::PT_LOAD, elf::PF_R, 0, 0, page);
        (load.p_filesz, load.p_memsz) = (file_end, file_end);
        let mut relro = false;
        for (turn, &index) in order.iter().enumerate() {
            let section = &sections[index];
            let (end, align) = (load.p_vaddr + load.p_memsz, section.align.max(1));
            let stored = section.kind != elf::SHT_NOBITS.0;
            let differs = permissions(section) != load.p_flags
                || section.relro != relro
                || (stored && load.p_filesz < load.p_memsz);
            // Skipping a page lets the next segment follow on in the file without padding.
            let free = if differs { end.next_multiple_of(page) + end % page } else { end };
            let address = section.address.unwrap_or(free.next_multiple_of(align));
            if address < end {
                return Err(Collision { turn, end });
            }
            if differs || address - end >= page.max(align) {
                let offset = file_end + (address % page + page - file_end % page) % page;
                let next = segment(elf::PT_LOAD, permissions(section), offset, address, page);
                loads.push(std::mem::replace(&mut load, next));
                (file_end, relro) = (offset, section.relro);
            }
            load.p_memsz = address + section.size - load.p_vaddr;
            if stored {
                load.p_filesz = load.p_memsz;
                file_end = load.p_offset + load.p_filesz;
            }
            (addresses[index], offsets[index]) = (address, file_end - section.file_size());
        }
        loads.push(load);

        for (index, section) in sections.iter().enumerate().filter(|(_, s)| !s.is_loaded()) {
            offsets[index] = file_end.next_multiple_of(section.align.max(1));
            file_end = offsets[index] + section.file_size();
        }
        let mut headers = segment(elf::PT_PHDR, elf::PF_R, first_header, first_header, 8);
        (headers.p_filesz, headers.p_memsz) = (headers_size, headers_size);
        loads.insert(0, headers);
        let headers_offset = file_end.next_multiple_of(8);
        let mut layout = Self { addresses, offsets, segments: loads, headers_offset };
        layout.add_descriptive_segments(image, order);
        Ok(layout)
    }

    /// The segments that load nothing, but point at parts of the loaded ones.
    fn add_descriptive_segments(&mut self, image: &Image, order: &[usize]) {
        let sections = &image.sections;
        let writable = elf::PF_R | elf::PF_W;
        let mut added = Vec::new();
        if let Some(index) = Table::Dynamic.find(image) {
            added.push(self.span(sections, &[index], elf::PT_DYNAMIC, writable, 8));
        }
        let mut runs = order.chunk_by(|&a, &b| sections[a].relro == sections[b].relro);
        if let Some(run) = runs.find(|run| sections[run[0]].relro) {
            let mut relro = self.span(sections, run, elf::PT_GNU_RELRO, elf::PF_R, 1);
            let end = (relro.p_vaddr + relro.p_memsz).next_multiple_of(image.page_size.max(1));
            relro.p_memsz = end - relro.p_vaddr;
            added.push(relro);
        }
        added.push(segment(elf::PT_GNU_STACK, writable, 0, 0, 0));
        let adjoins = |&a: &usize, &b: &usize| {
            (sections[a].kind, sections[a].align) == (sections[b].kind, sections[b].align)
                && self.addresses[a] + sections[a].size == self.addresses[b]
        };
        for run in order.chunk_by(adjoins).filter(|run| sections[run[0]].kind == elf::SHT_NOTE.0) {
            added.push(self.span(sections, run, elf::PT_NOTE, elf::PF_R, sections[run[0]].align));
        }
        self.segments.append(&mut added);
    }

    /// A segment over `run`, which is one or more neighbouring sections.
    fn span(
        &self,
        sections: &[Section],
        run: &[usize],
        kind: ProgramType,
        flags: ProgramFlags,
        align: u64,
    ) -> ProgramHeader {
        let (first, last) = (run[0], run[run.len() - 1]);
        let mut span = segment(kind, flags, self.offsets[first], self.addresses[first], align);
        span.p_filesz = self.offsets[last] + sections[last].file_size() - span.p_offset;
        span.p_memsz = self.addresses[last] + sections[last].size - span.p_vaddr;
        span
    }
}

/// The loaded sections in the order given, except that fixed addresses rise.
fn loading_order(sections: &[Section]) -> Vec<usize> {
    let loaded = (0..sections.len()).filter(|&index| sections[index].is_loaded());
    let is_fixed = |index: &usize| sections[*index].address.is_some();
    let mut fixed: Vec<_> = loaded.clone().filter(is_fixed).collect();
    fixed.sort_by_key(|&index| sections[index].address);
    let mut fixed = fixed.into_iter();
    loaded.filter_map(|index| if is_fixed(&index) { fixed.next() } else { Some(index) }).collect()
}

fn permissions(section: &Section) -> ProgramFlags {
    [(elf::SHF_WRITE, elf::PF_W), (elf::SHF_EXECINSTR, elf::PF_X)]
        .into_iter()
        .filter(|(flag, _)| section.flags & flag.0 != 0)
        .fold(elf::PF_R, |all, (_, permission)| all | permission)
}

/// An empty segment.
fn segment(
    p_type: ProgramType,
    p_flags: ProgramFlags,
    p_offset: u64,
    p_vaddr: u64,
    p_align: u64,
) -> ProgramHeader {
    let (p_paddr, p_filesz, p_memsz) = (p_vaddr, 0, 0);
    ProgramHeader { p_type, p_flags, p_offset, p_vaddr, p_paddr, p_filesz, p_memsz, p_align }
}
