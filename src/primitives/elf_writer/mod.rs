//! Writes a linked, 64-bit, little-endian ELF file, laid out as LLVM's linker would lay it out.
//!
//! Contents often depend on addresses, so there are two steps. [`Plan::new`] gives every section
//! its address from sizes alone, and [`Plan::write`] takes the contents.

mod layout;
mod tables;
#[cfg(test)]
mod tests;

use object::LittleEndian;
use object::elf;
use object::write::elf::{Encoder, FileHeaderLayout, SectionHeader};

pub use object::write::elf::FileHeader;

use layout::Layout;
use tables::Tables;

/// The largest file that is written.
pub const MAX_FILE_SIZE: u64 = 2 << 30;
/// No address, size or alignment reaches this, so no sum of them overflows.
const ADDRESS_LIMIT: u64 = 1 << 46;
/// Each section may need two segments, and their count must fit the file header.
const MAX_SECTIONS: usize = 30_000;

/// Why a file cannot be written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A fixed address that is taken already.
    #[error("section {name} is to start at {address:#x}, but what precedes it ends at {end:#x}")]
    Overlap {
        /// The section with the fixed address.
        name: String,
        /// That address.
        address: u64,
        /// The first free address.
        end: u64,
    },
    /// A section that cannot be as it is declared.
    #[error("section {0} {1}")]
    Section(String, &'static str),
    /// A symbol that cannot be as it is declared.
    #[error("symbol {0:?} {1}")]
    Symbol(String, &'static str),
    /// A file past the limits.
    #[error("the file would be over the limit of 2 GiB or {MAX_SECTIONS} sections")]
    TooLarge,
    /// A file within the limits, but not within this machine's.
    #[error("there is no memory for a file of {0} bytes")]
    NoMemory(u64),
    /// A value that the format cannot hold.
    #[error(transparent)]
    Encoding(#[from] object::write::Error),
}

type Result<T> = std::result::Result<T, Error>;

/// Everything in a file but the contents of its sections. Indexes into `sections` and `symbols`
/// start at 0, and must be in range; the null entries are added.
#[derive(Clone, Debug, Default)]
pub struct Image {
    /// The file header.
    pub header: FileHeader,
    /// The alignment of loaded segments.
    pub page_size: u64,
    /// The sections, in the order of their headers.
    pub sections: Vec<Section>,
    /// The symbols.
    pub symbols: Vec<Symbol>,
    /// The relocations that a loader applies.
    pub relocations: Vec<Relocation>,
    /// Entries of the dynamic table, besides those that locate the other tables.
    pub tags: Vec<(i64, TagValue)>,
}

/// A section. One with a `table` gets its type, size, links and alignment from that.
#[derive(Clone, Debug, Default)]
pub struct Section {
    /// Its name.
    pub name: String,
    /// The table that is generated to fill it.
    pub table: Option<Table>,
    /// Its `sh_type`.
    pub kind: u32,
    /// Its `sh_flags`.
    pub flags: u64,
    /// Its size.
    pub size: u64,
    /// Its alignment: a power of two, or 0.
    pub align: u64,
    /// The size of its entries, or 0.
    pub entry_size: u64,
    /// The section that it refers to.
    pub link: Option<usize>,
    /// Its address, if that is fixed. Sections with none move out of its way.
    pub address: Option<u64>,
    /// Whether it becomes read-only once it is relocated.
    pub relro: bool,
}

impl Section {
    fn is_loaded(&self) -> bool {
        self.flags & elf::SHF_ALLOC.0 != 0
    }

    fn file_size(&self) -> u64 {
        if self.kind == elf::SHT_NOBITS.0 { 0 } else { self.size }
    }

    fn error(&self, cause: &'static str) -> Error {
        Error::Section(self.name.clone(), cause)
    }
}

/// The tables that are generated.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Table {
    /// Every symbol.
    Symbols,
    /// The names of every symbol.
    Names,
    /// The symbols that a loader sees.
    DynamicSymbols,
    /// Their names.
    DynamicNames,
    /// Their System V hash table.
    Hash,
    /// Their GNU hash table.
    GnuHash,
    /// The relocations.
    Relocations,
    /// The dynamic table.
    Dynamic,
    /// The names of the sections.
    SectionNames,
}

/// An address, before the layout is known.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    /// The section that `offset` counts from; with none, it is the address itself.
    pub section: Option<usize>,
    /// The offset, which may be a negative number's bit pattern.
    pub offset: u64,
}

/// A symbol.
#[derive(Clone, Debug, Default)]
pub struct Symbol {
    /// Its name.
    pub name: String,
    /// Its value; none if it is undefined.
    pub place: Option<Place>,
    /// Its size.
    pub size: u64,
    /// Its binding and type, as in `st_info`.
    pub info: u8,
    /// Its visibility, as in `st_other`.
    pub other: u8,
    /// Whether the dynamic symbol table has it too. A local symbol is never there.
    pub dynamic: bool,
    /// Names, and all but local symbols, are stored by rising rank and then in the order given.
    pub rank: i64,
}

/// A relocation with an addend.
#[derive(Clone, Debug)]
pub struct Relocation {
    /// What is changed.
    pub place: Place,
    /// The type, by the machine's numbering.
    pub kind: u32,
    /// The symbol, which must be a dynamic one.
    pub symbol: Option<usize>,
    /// The addend.
    pub addend: Place,
}

/// The value of an entry in the dynamic table.
#[derive(Clone, Debug)]
pub enum TagValue {
    /// A number.
    Number(u64),
    /// A string, which joins the dynamic names.
    Text(String),
}

/// Bytes for a section, at an offset in it.
#[derive(Clone, Copy, Debug)]
pub struct Part<'a> {
    /// The section.
    pub section: usize,
    /// Where in it the bytes go.
    pub offset: u64,
    /// The bytes.
    pub data: &'a [u8],
}

/// A file whose layout is settled.
#[derive(Debug)]
pub struct Plan {
    image: Image,
    tables: Tables,
    layout: Layout,
}

fn encoder() -> Encoder<LittleEndian> {
    // The machine matters to the encoder only for MIPS's relocations.
    Encoder::new(LittleEndian, true, elf::EM_NONE)
}

impl Plan {
    /// Lays out `image`.
    pub fn new(mut image: Image) -> Result<Self> {
        if image.sections.len() > MAX_SECTIONS || image.page_size >= ADDRESS_LIMIT {
            return Err(Error::TooLarge);
        }
        let tables = Tables::new(&image)?;
        // No table's size depends on an address.
        let nowhere = vec![0; image.sections.len()];
        for index in 0..image.sections.len() {
            let Some(table) = image.sections[index].table else { continue };
            let size = tables.encode(table, &image, &nowhere)?.len() as u64;
            table.describe(&mut image, index, size);
        }
        for section in &image.sections {
            if section.align != 0 && !section.align.is_power_of_two() {
                return Err(section.error("has an alignment that is not a power of two"));
            }
            let address = section.address.unwrap_or(0);
            if address.max(section.size).max(section.align) >= ADDRESS_LIMIT {
                return Err(section.error("has an address, size or alignment of 2^46 or more"));
            }
            if !address.is_multiple_of(section.align.max(1)) {
                return Err(section.error("has an address that its alignment does not divide"));
            }
        }
        let layout = Layout::new(&image)?;
        if layout.headers_offset > MAX_FILE_SIZE {
            return Err(Error::TooLarge);
        }
        Ok(Self { image, tables, layout })
    }

    /// The sections, as they will be written.
    pub fn sections(&self) -> &[Section] {
        &self.image.sections
    }

    /// The address of each section; 0 if it is not loaded.
    pub fn addresses(&self) -> &[u64] {
        &self.layout.addresses
    }

    /// The file. A later part covers an earlier one, and what no part covers is zero.
    pub fn write<'a>(&self, parts: impl IntoIterator<Item = Part<'a>>) -> Result<Vec<u8>> {
        let Self { image, tables, layout } = self;
        let encoder = encoder();
        let count = image.sections.len() as u64 + 1;
        let header_layout = FileHeaderLayout {
            e_phoff: encoder.file_header_size(),
            segment_num: layout.segments.len() as u32,
            e_shoff: layout.headers_offset,
            section_num: count as u32,
            shstrtab_index: header_index(Table::SectionNames.find(image)),
        };
        let size = layout.headers_offset + count * encoder.section_header_size();
        let mut file = Vec::new();
        file.try_reserve_exact(size as usize).map_err(|_| Error::NoMemory(size))?;
        encoder.file_header(&mut file, &image.header, &header_layout)?;
        layout.segments.iter().for_each(|segment| encoder.program_header(&mut file, segment));
        file.resize(layout.headers_offset as usize, 0);

        encoder.null_section_header(&mut file, &header_layout);
        for (index, section) in image.sections.iter().enumerate() {
            let header = SectionHeader {
                sh_name: tables.section_name(index),
                sh_type: elf::SectionType(section.kind),
                sh_flags: elf::SectionFlags(section.flags),
                sh_addr: layout.addresses[index],
                sh_offset: layout.offsets[index],
                sh_size: section.size,
                sh_link: header_index(section.link),
                sh_info: section.table.map_or(0, |table| tables.info(table)),
                sh_addralign: section.align,
                sh_entsize: section.entry_size,
            };
            encoder.section_header(&mut file, &header);
            if let Some(table) = section.table {
                let data = tables.encode(table, image, &layout.addresses)?;
                self.fill(&mut file, Part { section: index, offset: 0, data: &data })?;
            }
        }
        parts.into_iter().try_for_each(|part| self.fill(&mut file, part))?;
        Ok(file)
    }

    fn fill(&self, file: &mut [u8], part: Part) -> Result<()> {
        let section = &self.image.sections[part.section];
        if part.offset.saturating_add(part.data.len() as u64) > section.file_size() {
            return Err(section.error("is too small for its contents"));
        }
        let start = (self.layout.offsets[part.section] + part.offset) as usize;
        file[start..start + part.data.len()].copy_from_slice(part.data);
        Ok(())
    }
}

/// A section's number in the file, where the null section comes first and stands for none.
fn header_index(section: Option<usize>) -> u32 {
    section.map_or(0, |index| index as u32 + 1)
}

/// One note, padded to four bytes.
pub fn note(owner: &str, kind: u32, data: &[u8]) -> Vec<u8> {
    let mut note = [owner.len() as u32 + 1, data.len() as u32, kind].map(u32::to_le_bytes).concat();
    note.extend_from_slice(owner.as_bytes());
    note.resize((note.len() + 1).next_multiple_of(4), 0);
    note.extend_from_slice(data);
    note.resize(note.len().next_multiple_of(4), 0);
    note
}
