//! Any ELF file, of either class and byte order. Opening one reads its section headers and no more.

use std::ops::Range;

use goblin::container::Ctx;
use goblin::elf::note::NoteDataIterator;
use goblin::elf::program_header::{PT_LOAD, PT_NOTE};
use goblin::elf::section_header::{SHN_XINDEX, SHT_NOBITS, SHT_NOTE, SHT_REL, SHT_RELA};
pub use goblin::elf::{Header, ProgramHeader, Reloc, SectionHeader, Sym};
use goblin::elf::{RelocSection, Symtab};

use super::bytes::{Bytes, OutOfBounds, range, until_nul};

/// The bytes that every ELF file starts with.
pub const MAGIC: &[u8] = goblin::elf::header::ELFMAG;

/// What is wrong with an ELF file.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A part lies past the end of the file.
    #[error(transparent)]
    Truncated(#[from] OutOfBounds),
    /// A part makes no sense.
    #[error("at offset {offset:#x}: {cause}")]
    Malformed {
        /// Where the part starts.
        offset: u64,
        /// What is wrong with it.
        cause: String,
    },
}

type Result<T> = std::result::Result<T, Error>;

fn malformed(offset: u64, cause: impl ToString) -> Error {
    Error::Malformed { offset, cause: cause.to_string() }
}

/// One note.
#[derive(Clone, Debug)]
pub struct Note<'a> {
    /// Who defines the note's types.
    pub owner: &'a str,
    /// The type, by the owner's numbering.
    pub kind: u32,
    /// The contents.
    pub data: Bytes,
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

    /// A section's name.
    pub fn section_name(&self, section: &SectionHeader) -> Result<&[u8]> {
        if self.header.e_shstrndx == 0 {
            return Ok(b"");
        }
        self.string(&self.section_names, section.sh_name)
    }

    fn string(&self, table: &Range<usize>, offset: usize) -> Result<&[u8]> {
        let text = self.bytes[table.clone()].get(offset..).ok_or_else(|| {
            let cause = format!("a name starts at byte {offset} of {} in this table", table.len());
            malformed(table.start as u64, cause)
        })?;
        Ok(until_nul(text))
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

    /// Where in the file the loaded `address` comes from.
    pub fn address_offset(&self, address: u64) -> Result<Option<u64>> {
        Ok(self.segments()?.iter().filter(|segment| segment.p_type == PT_LOAD).find_map(
            |segment| {
                let inside =
                    address.checked_sub(segment.p_vaddr).filter(|&at| at < segment.p_filesz)?;
                segment.p_offset.checked_add(inside)
            },
        ))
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
                let note =
                    note.map_err(|cause| malformed(start + at, format!("bad note: {cause}")))?;
                let (owner, data) =
                    (note.name.trim_end_matches('\0'), self.bytes.slice_ref(note.desc));
                notes.push(Note { owner, kind: note.n_type, data });
            }
        }
        Ok(notes)
    }

    /// Each symbol of the symbol table in section `index`, with its name.
    pub fn symbols(&self, index: usize) -> Result<Vec<(&[u8], Sym)>> {
        let (section, data) = (self.section(index)?, &self.bytes[self.section_range(index)?]);
        let count = data.len() / Sym::size(self.ctx.container);
        if count == 0 {
            return Ok(Vec::new());
        }
        let names = self.section_range(section.sh_link as usize)?;
        let table = Symtab::parse(data, 0, count, self.ctx)
            .map_err(|cause| malformed(section.sh_offset, cause))?;
        let mut symbols = Vec::with_capacity(count);
        let mut budget = self.bytes.len().saturating_mul(MAX_NAME_REUSE);
        for symbol in table.iter() {
            let name = self.string(&names, symbol.st_name)?;
            budget = budget.checked_sub(name.len()).ok_or_else(|| {
                malformed(section.sh_offset, "the symbols' names are far longer than the file")
            })?;
            symbols.push((name, symbol));
        }
        Ok(symbols)
    }

    /// Where in the file a symbol's contents are, if they are in it.
    pub fn symbol_offset(&self, symbol: &Sym) -> Option<u64> {
        let section = self.sections.get(symbol.st_shndx).filter(|_| symbol.st_shndx != 0)?;
        let inside = symbol.st_value.checked_sub(section.sh_addr)?;
        let stored = section.sh_type != SHT_NOBITS && inside <= section.sh_size;
        section.sh_offset.checked_add(inside).filter(|_| stored)
    }

    /// The relocations in section `index`; none if it is of another type.
    pub fn relocations(&self, index: usize) -> Result<Vec<Reloc>> {
        let section = self.section(index)?;
        if ![SHT_REL, SHT_RELA].contains(&section.sh_type) {
            return Ok(Vec::new());
        }
        let data = &self.bytes[self.section_range(index)?];
        let table = RelocSection::parse(data, 0, data.len(), section.sh_type == SHT_RELA, self.ctx);
        Ok(table.map_err(|cause| malformed(section.sh_offset, cause))?.to_vec())
    }
}

/// Symbols may share a name, so a small file could list gigabytes of them. Their total length is
/// held to this many times the file's.
const MAX_NAME_REUSE: usize = 64;

#[cfg(test)]
mod tests {
    use object::write::{Object, Relocation, StandardSection, Symbol, SymbolSection};
    use object::{Architecture, BinaryFormat, Endianness, RelocationFlags, SectionKind};
    use object::{SymbolFlags, SymbolKind, SymbolScope};

    use super::*;

    /// A file from an independent writer, with a symbol, a relocation and a note.
    fn sample(architecture: Architecture, endianness: Endianness) -> Vec<u8> {
        let mut file = Object::new(BinaryFormat::Elf, architecture, endianness);
        let text = file.section_id(StandardSection::Text);
        file.append_section_data(text, b"........code", 4);
        let symbol = file.add_symbol(Symbol {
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
        file.add_relocation(text, Relocation { offset: 0, symbol, addend: 5, flags }).unwrap();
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
        for (index, section) in elf.sections().iter().enumerate() {
            if elf.section_name(section)? == b".symtab" {
                for (name, symbol) in elf.symbols(index)? {
                    let code =
                        elf.symbol_offset(&symbol).and_then(|at| elf.bytes().get(at as usize));
                    found.extend(code.map(|&c| format!("{} {}", name.escape_ascii(), c as char)));
                }
            }
            found.extend(elf.relocations(index)?.iter().map(|r| format!("{:?}", r.r_addend)));
        }
        Ok(found.join(", "))
    }

    #[test]
    fn both_classes_and_byte_orders_read_alike() {
        for (architecture, endianness) in
            [(Architecture::X86_64, Endianness::Little), (Architecture::PowerPc, Endianness::Big)]
        {
            let found = describe(sample(architecture, endianness)).unwrap();
            assert_eq!(found, r#"me 7 b"hi", Some(5), entry c"#);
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
