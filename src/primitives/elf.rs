//! Any ELF file, of either class and byte order. Opening one reads its section headers and no more.

use std::collections::hash_map::Entry;
use std::ops::Range;

use foldhash::HashMap;
use goblin::container::Ctx;
use goblin::elf::note::NoteDataIterator;
use goblin::elf::program_header::{PT_LOAD, PT_NOTE};
use goblin::elf::section_header::{SHN_XINDEX, SHT_NOBITS, SHT_NOTE, SHT_REL, SHT_RELA};
use goblin::elf::{Dynamic, RelocSection, Symtab};
pub use goblin::elf::{Header, ProgramHeader, Reloc, SectionHeader, Sym};

use super::bytes::{Bytes, Error, Reader, malformed, range, until_nul};

/// The bytes that every ELF file starts with.
pub const MAGIC: &[u8] = goblin::elf::header::ELFMAG;

type Result<T> = std::result::Result<T, Error>;

/// One note.
#[derive(Clone, Debug)]
pub struct Note<'a> {
    /// Who defines the note's types.
    pub owner: &'a str,
    /// The type, by the owner's numbering.
    pub kind: u32,
    /// Where the contents start in the file.
    pub offset: usize,
    /// The contents.
    pub data: Bytes,
}

/// One symbol.
#[derive(Clone, Debug)]
pub struct Symbol<'a> {
    /// Its number in the table.
    pub index: usize,
    /// Its name.
    pub name: &'a [u8],
    /// Its entry in the table.
    pub entry: Sym,
    /// Where in the file its contents are, if they are in it.
    pub offset: Option<u64>,
}

/// Which symbols of a table are read.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Symbols {
    /// Every one.
    All,
    /// All but the local ones with no type: an assembler's labels and constants.
    Declared,
}

/// One relocation.
#[derive(Clone, Debug)]
pub struct Relocation<'a> {
    /// The index of the section that lists it.
    pub section: usize,
    /// Its entry there.
    pub entry: Reloc,
    /// The name of its symbol, if it has one.
    pub symbol_name: &'a [u8],
}

/// A parsed ELF file.
#[derive(Debug)]
pub struct Elf {
    bytes: Bytes,
    ctx: Ctx,
    header: Header,
    sections: Vec<SectionHeader>,
    section_names: Range<usize>,
}

impl Elf {
    /// Reads the file header and the section headers.
    pub fn parse(bytes: Bytes) -> Result<Self> {
        if !bytes.starts_with(MAGIC) {
            return Err(malformed(0, "this is not an ELF file"));
        }
        range(&bytes, 0, if bytes.get(4) == Some(&1) { 52 } else { 64 }, "the ELF header")?;
        let read_header = || {
            let header = goblin::elf::Elf::parse_header(&bytes)?;
            goblin::error::Result::Ok((header, Ctx::new(header.container()?, header.endianness()?)))
        };
        let (header, ctx) = read_header().map_err(|cause| malformed(4, cause))?;
        let mut elf = Self { bytes, ctx, header, sections: Vec::new(), section_names: 0..0 };
        if header.e_shoff != 0 {
            // A count of 0 means that the real count is in the first header.
            let size = u64::from(header.e_shnum.max(1)) * SectionHeader::size(ctx) as u64;
            let start = range(&elf.bytes, header.e_shoff, size, "the section header table")?.start;
            elf.sections = SectionHeader::parse(&elf.bytes, start, header.e_shnum.into(), ctx)
                .map_err(|cause| malformed(header.e_shoff, cause))?;
            let names = match u32::from(header.e_shstrndx) {
                SHN_XINDEX => elf.sections[0].sh_link,
                index => index,
            };
            elf.section_names = elf.section_range(names as usize)?;
        }
        Ok(elf)
    }

    /// The whole file.
    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// The file header.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The section headers, of which there may be none.
    pub fn sections(&self) -> &[SectionHeader] {
        &self.sections
    }

    /// The name of each section.
    pub fn section_names(&self) -> Result<Vec<&[u8]>> {
        if self.header.e_shstrndx == 0 {
            return Ok(vec![b""; self.sections.len()]);
        }
        let mut names = self.names(self.section_names.clone());
        self.sections.iter().map(|section| names.get(section.sh_name)).collect()
    }

    fn names(&self, table: Range<usize>) -> Names<'_> {
        let budget = self.bytes.len().saturating_mul(Names::MAX_REUSE);
        Names { start: table.start as u64, table: &self.bytes[table], budget }
    }

    fn section(&self, index: usize) -> Result<&SectionHeader> {
        self.sections.get(index).ok_or_else(|| {
            let cause = format!("there is no section {index} among {}", self.sections.len());
            malformed(self.header.e_shoff, cause)
        })
    }

    fn section_range(&self, index: usize) -> Result<Range<usize>> {
        match self.section(index)? {
            section if index == 0 || section.sh_type == SHT_NOBITS => Ok(0..0),
            section => Ok(range(&self.bytes, section.sh_offset, section.sh_size, "a section")?),
        }
    }

    /// The contents of section `index`; empty if it takes no room in the file.
    pub fn section_data(&self, index: usize) -> Result<Bytes> {
        Ok(self.bytes.slice(self.section_range(index)?))
    }

    /// The program headers.
    pub fn segments(&self) -> Result<Vec<ProgramHeader>> {
        let Header { e_phoff: offset, e_phnum: count, .. } = self.header;
        let size = u64::from(count) * ProgramHeader::size(self.ctx) as u64;
        let start = range(&self.bytes, offset, size, "the program header table")?.start;
        ProgramHeader::parse(&self.bytes, start, count.into(), self.ctx)
            .map_err(|cause| malformed(offset, cause))
    }

    /// The notes of every note section or, in a file without sections, of every note segment.
    pub fn notes(&self) -> Result<Vec<Note<'_>>> {
        let places: Vec<_> = if self.sections.is_empty() {
            let segments = self.segments()?.into_iter().filter(|s| s.p_type == PT_NOTE);
            segments.map(|s| (s.p_offset, s.p_filesz, s.p_align)).collect()
        } else {
            let sections = self.sections.iter().filter(|s| s.sh_type == SHT_NOTE);
            sections.map(|s| (s.sh_offset, s.sh_size, s.sh_addralign)).collect()
        };
        let mut notes = Vec::new();
        let mut total = 0;
        for (start, size, align) in places {
            let data = &self.bytes[range(&self.bytes, start, size, "a note section")?];
            total += data.len();
            if total > self.bytes.len() {
                return Err(malformed(start, "the note sections overlap"));
            }
            let ctx = (if align == 8 { 8 } else { 4 }, self.ctx);
            let mut reader = NoteDataIterator { data, size: data.len(), offset: 0, ctx };
            while let (at, Some(note)) = (reader.offset as u64, reader.next()) {
                let cause = "this note runs past its section, or its owner's name is not text";
                let note = note.map_err(|_| malformed(start + at, cause))?;
                notes.push(Note {
                    owner: note.name.trim_end_matches('\0'),
                    kind: note.n_type,
                    offset: note.desc.as_ptr().addr() - self.bytes.as_ptr().addr(),
                    data: self.bytes.slice_ref(note.desc),
                });
            }
        }
        Ok(notes)
    }

    /// The symbol table in section `index`.
    pub fn symbols(&self, index: usize, which: Symbols) -> Result<Vec<Symbol<'_>>> {
        let names = self.section_range(self.section(index)?.sh_link as usize)?;
        self.read_symbols(self.section_range(index)?, names, which, |symbol| {
            let section = self.sections.get(symbol.st_shndx)?;
            let inside = symbol.st_value.checked_sub(section.sh_addr)?;
            let stored = section.sh_type != SHT_NOBITS && inside <= section.sh_size;
            section.sh_offset.checked_add(inside).filter(|_| stored)
        })
    }

    /// The dynamic symbols as a loader finds them, with no help from section headers.
    pub fn loaded_symbols(&self, which: Symbols) -> Result<Vec<Symbol<'_>>> {
        let mut segments = self.segments()?;
        let at = self.header.e_phoff;
        let dynamic =
            Dynamic::parse(&self.bytes, &segments, self.ctx).map_err(|e| malformed(at, e))?;
        // Only the System V hash table states the number of symbols.
        let Some((info, hash)) = dynamic.and_then(|d| d.info.hash.map(|hash| (d.info, hash)))
        else {
            return Ok(Vec::new());
        };
        let mut reader = Reader::new(&self.bytes, hash.saturating_add(4), "the hash table");
        let count = if self.ctx.is_little_endian() { reader.little(4) } else { reader.big(4) }?;
        let size = count * Sym::size(self.ctx.container) as u64;
        let entries = range(&self.bytes, info.symtab as u64, size, "the symbol table")?;
        let names = range(&self.bytes, info.strtab as u64, info.strsz as u64, "the string table")?;
        segments.retain(|segment| segment.p_type == PT_LOAD);
        self.read_symbols(entries, names, which, |symbol| {
            let after = segments.partition_point(|segment| segment.p_vaddr <= symbol.st_value);
            let segment = segments[..after].last()?;
            let inside = symbol.st_value.checked_sub(segment.p_vaddr)?;
            segment.p_offset.checked_add(inside).filter(|_| inside < segment.p_filesz)
        })
    }

    fn read_symbols(
        &self,
        entries: Range<usize>,
        names: Range<usize>,
        which: Symbols,
        offset: impl Fn(&Sym) -> Option<u64>,
    ) -> Result<Vec<Symbol<'_>>> {
        let size = Sym::size(self.ctx.container);
        let count = entries.len() / size;
        if count == 0 {
            return Ok(Vec::new());
        }
        let table = Symtab::parse(&self.bytes, entries.start, count, self.ctx)
            .map_err(|cause| malformed(entries.start as u64, cause))?;
        let mut names = self.names(names);
        let symbol = |(index, entry): (usize, Sym)| {
            let offset = offset(&entry).filter(|_| entry.st_shndx != 0);
            Ok(Symbol { index, name: names.get(entry.st_name)?, entry, offset })
        };
        let info = if self.ctx.is_big() { 4 } else { 12 };
        (self.bytes[entries].chunks_exact(size).enumerate())
            .filter(|(_, entry)| which == Symbols::All || entry[info] != 0)
            .filter_map(|(index, _)| Some((index, table.get(index)?)))
            .map(symbol)
            .collect()
    }

    /// The relocations of every relocation section.
    pub fn relocations(&self) -> Result<Vec<Relocation<'_>>> {
        let mut relocations = Vec::new();
        let mut symbol_tables = HashMap::default();
        let mut unread = self.bytes.len();
        let mut read = |index: usize| {
            let data = &self.bytes[self.section_range(index)?];
            let overlap = || malformed(self.sections[index].sh_offset, "the tables overlap");
            unread = unread.checked_sub(data.len()).ok_or_else(overlap)?;
            Result::Ok(data)
        };
        let mut names = self.names(0..0);
        for (index, section) in self.sections.iter().enumerate() {
            if ![SHT_REL, SHT_RELA].contains(&section.sh_type) {
                continue;
            }
            let link = section.sh_link as usize;
            let symbols = match symbol_tables.entry(link) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(slot) => {
                    slot.insert(read(link).and_then(|_| self.symbols(link, Symbols::All))?)
                }
            };
            let data = read(index)?;
            let table =
                RelocSection::parse(data, 0, data.len(), section.sh_type == SHT_RELA, self.ctx)
                    .map_err(|cause| malformed(section.sh_offset, cause))?;
            for entry in &table {
                let symbol_name = symbols.get(entry.r_sym).map_or(&[][..], |symbol| symbol.name);
                names.spend(symbol_name)?;
                relocations.push(Relocation { section: index, entry, symbol_name });
            }
        }
        Ok(relocations)
    }
}

/// A string table.
struct Names<'a> {
    table: &'a [u8],
    start: u64,
    /// How many more bytes of names may be read.
    budget: usize,
}

impl<'a> Names<'a> {
    /// Entries may share a name, so a small file could list gigabytes of them. Their total length
    /// is held to this many times the file's.
    const MAX_REUSE: usize = 64;

    fn get(&mut self, offset: usize) -> Result<&'a [u8]> {
        let name = self.table.get(offset..).map(until_nul).ok_or_else(|| {
            let size = self.table.len();
            malformed(
                self.start,
                format!("a name starts at byte {offset} of this {size}-byte table"),
            )
        })?;
        self.spend(name)
    }

    fn spend(&mut self, name: &'a [u8]) -> Result<&'a [u8]> {
        self.budget = (self.budget.checked_sub(name.len()))
            .ok_or_else(|| malformed(self.start, "the names add up to far more than the file"))?;
        Ok(name)
    }
}

#[cfg(test)]
mod tests {
    use object::write::{self, Object, StandardSection, SymbolSection};
    use object::{Architecture, BinaryFormat, Endianness, RelocationFlags, SectionKind};
    use object::{SymbolFlags, SymbolKind, SymbolScope};

    use super::*;

    /// A file from an independent writer, with a symbol, a relocation and a note.
    fn sample(architecture: Architecture, endianness: Endianness) -> Vec<u8> {
        let mut file = Object::new(BinaryFormat::Elf, architecture, endianness);
        let text = file.section_id(StandardSection::Text);
        file.append_section_data(text, b"........code", 4);
        let symbol = file.add_symbol(write::Symbol {
            name: b"entry".into(),
            value: 8,
            size: 4,
            kind: SymbolKind::Text,
            scope: SymbolScope::Dynamic,
            weak: false,
            section: SymbolSection::Section(text),
            flags: SymbolFlags::None,
        });
        let flags = RelocationFlags::Elf { r_type: object::elf::R_X86_64_64 };
        file.add_relocation(text, write::Relocation { offset: 0, symbol, addend: 5, flags })
            .unwrap();
        let word = if endianness == Endianness::Big { u32::to_be_bytes } else { u32::to_le_bytes };
        let note = file.add_section(vec![], b".note".into(), SectionKind::Note);
        file.append_section_data(
            note,
            &[word(3), word(2), word(7), *b"me\0\0", *b"hi\0\0"].concat(),
            4,
        );
        file.write().unwrap()
    }

    /// Reads every part, and describes the ones that `sample` wrote.
    fn describe(bytes: Vec<u8>) -> Result<String> {
        let elf = Elf::parse(bytes.into())?;
        elf.segments()?;
        let mut found = Vec::new();
        for note in elf.notes()? {
            found.push(format!("{} {} {:?}", note.owner, note.kind, note.data));
        }
        found.extend(elf.relocations()?.iter().map(|r| {
            format!("{}+{}", r.symbol_name.escape_ascii(), r.entry.r_addend.unwrap_or(0))
        }));
        elf.loaded_symbols(Symbols::All)?;
        if let Some(index) = elf.section_names()?.iter().position(|name| name == b".symtab") {
            for Symbol { name, offset, .. } in elf.symbols(index, Symbols::Declared)? {
                let code = offset.and_then(|at| elf.bytes().get(at as usize));
                found.extend(code.map(|&c| format!("{} {}", name.escape_ascii(), c as char)));
            }
        }
        Ok(found.join(", "))
    }

    #[test]
    fn both_classes_and_byte_orders_read_alike() {
        for (architecture, endianness) in
            [(Architecture::X86_64, Endianness::Little), (Architecture::PowerPc, Endianness::Big)]
        {
            let found = describe(sample(architecture, endianness)).unwrap();
            assert_eq!(found, r#"me 7 b"hi", entry+5, entry c"#);
        }
    }

    #[test]
    fn damage_is_an_error_with_an_offset_and_never_a_panic() {
        let whole = sample(Architecture::X86_64, Endianness::Little);
        for at in 0..whole.len() {
            assert!(
                describe(whole[..at].to_vec()).unwrap_err().to_string().starts_with("at offset")
            );
            for byte in [0, 0x7f, 0xff] {
                let mut damaged = whole.clone();
                damaged[at] = byte;
                let _ = describe(damaged);
            }
        }
    }
}
