use std::borrow::Cow;
use std::sync::Arc;

use bstr::ByteSlice;
use bytes::Bytes;
use goblin::elf::section_header::{SHT_DYNSYM, SHT_SYMTAB};
use rhai::plugin::*;
use rhai::{Array, Map};

use super::ScriptResult;
use super::convert::{TableHandle, or_unit, to_array, to_map};
use crate::primitives::elf::{self, Symbol, Symbols};
use crate::primitives::table::{Cell, Table};

fn int(value: impl Into<u64>) -> Cell<'static> {
    Cell::Int(value.into() as i64)
}

fn symbol_table(symbols: &[Symbol]) -> TableHandle {
    let names: Vec<Cow<str>> = symbols.iter().map(|symbol| symbol.name.to_str_lossy()).collect();
    let rows = symbols.iter().zip(&names).map(|(symbol, name)| {
        let entry = &symbol.entry;
        [
            int(symbol.index as u64),
            Cell::Text(name),
            int(entry.st_value),
            int(entry.st_size),
            int(entry.st_type()),
            int(entry.st_bind()),
            int(entry.st_other),
            int(entry.st_shndx as u64),
            symbol.offset.map_or(Cell::Null, int),
        ]
    });
    let columns = ["index", "name", "value", "size", "type", "bind", "other", "section", "offset"];
    Arc::new(Table::from_rows(columns, rows))
}

fn fullest_table(elf: &elf::Elf, which: Symbols) -> ScriptResult<TableHandle> {
    let first = |kind| elf.sections().iter().position(|section| section.sh_type == kind);
    Ok(symbol_table(&match first(SHT_SYMTAB).or(first(SHT_DYNSYM)) {
        Some(index) => elf.symbols(index, which)?,
        None => elf.loaded_symbols(which)?,
    }))
}

/// Any ELF file. Each part is read when it is asked for. Types and flags are the numbers of the
/// ELF specification.
/// > let object = elf::parse(fs::read("tests/fixtures/rocm/v5-gfx90a.hsaco"));
#[export_module(manifest)]
pub mod module {
    pub type Elf = Arc<elf::Elf>;

    pub const ET_REL: i64 = 1;
    pub const ET_DYN: i64 = 3;
    pub const PT_LOAD: i64 = 1;
    pub const SHT_SYMTAB: i64 = 2;
    pub const SHT_RELA: i64 = 4;
    pub const SHT_NOBITS: i64 = 8;
    pub const SHT_REL: i64 = 9;
    pub const SHF_ALLOC: i64 = 2;
    pub const SHF_EXECINSTR: i64 = 4;
    pub const STT_OBJECT: i64 = 1;
    pub const STT_FUNC: i64 = 2;

    /// Whether the bytes start as an ELF file does.
    /// > elf::is_elf(bytes::of("text")) // => false
    pub fn is_elf(bytes: Bytes) -> bool {
        bytes.starts_with(elf::MAGIC)
    }

    /// Reads the file header and the section headers.
    #[rhai_fn(return_raw)]
    pub fn parse(bytes: Bytes) -> ScriptResult<Elf> {
        Ok(Arc::new(elf::Elf::parse(bytes)?))
    }

    /// The whole file.
    #[rhai_fn(get = "bytes", pure)]
    pub fn file_bytes(elf: &mut Elf) -> Bytes {
        elf.bytes().clone()
    }

    /// The file header: `bits`, `big_endian`, `os_abi`, `abi_version`, `type`, `machine`, `entry`
    /// and `flags`.
    /// > [object.header.machine, object.bytes.slice(1, 3).text] // => [224, "ELF"]
    #[rhai_fn(get = "header", pure)]
    pub fn header(elf: &mut Elf) -> Map {
        let header = elf.header();
        to_map([
            ("bits", (32 * i64::from(header.e_ident[4])).into()),
            ("big_endian", (header.e_ident[5] == 2).into()),
            ("os_abi", i64::from(header.e_ident[7]).into()),
            ("abi_version", i64::from(header.e_ident[8]).into()),
            ("type", i64::from(header.e_type).into()),
            ("machine", i64::from(header.e_machine).into()),
            ("entry", (header.e_entry as i64).into()),
            ("flags", i64::from(header.e_flags).into()),
        ])
    }

    /// A row per section: `index`, `name`, `type`, `flags`, `address`, `offset`, `size`, `link`,
    /// `info`, `align` and `entry_size`.
    /// > object.sections().find("name", ".text").size == object.section(".text").len // => true
    #[rhai_fn(global, pure, return_raw)]
    pub fn sections(elf: &mut Elf) -> ScriptResult<TableHandle> {
        let names: Vec<_> = elf.section_names()?.into_iter().map(ByteSlice::to_str_lossy).collect();
        let rows = elf.sections().iter().zip(&names).enumerate().map(|(index, (section, name))| {
            [
                int(index as u64),
                Cell::Text(name),
                int(section.sh_type),
                int(section.sh_flags),
                int(section.sh_addr),
                int(section.sh_offset),
                int(section.sh_size),
                int(section.sh_link),
                int(section.sh_info),
                int(section.sh_addralign),
                int(section.sh_entsize),
            ]
        });
        let columns = [
            "index",
            "name",
            "type",
            "flags",
            "address",
            "offset",
            "size",
            "link",
            "info",
            "align",
            "entry_size",
        ];
        Ok(Arc::new(Table::from_rows(columns, rows)))
    }

    /// The contents of the section with this index.
    #[rhai_fn(global, pure, return_raw)]
    pub fn section(elf: &mut Elf, index: i64) -> ScriptResult<Bytes> {
        Ok(elf.section_data(index as usize)?)
    }

    /// The contents of the first section with this name, or `()`.
    #[rhai_fn(name = "section", global, pure, return_raw)]
    pub fn named_section(elf: &mut Elf, name: &str) -> ScriptResult<Dynamic> {
        let index = elf.section_names()?.iter().position(|known| *known == name.as_bytes());
        Ok(or_unit(index.map(|index| elf.section_data(index)).transpose()?))
    }

    /// A row per segment: `type`, `flags`, `offset`, `address`, `file_size`, `memory_size`, `align`.
    /// > object.segments().filter("type", elf::PT_LOAD).len > 0 // => true
    #[rhai_fn(global, pure, return_raw)]
    pub fn segments(elf: &mut Elf) -> ScriptResult<TableHandle> {
        let rows = elf.segments()?.into_iter().map(|s| {
            let (kind, flags) = (s.p_type.into(), s.p_flags.into());
            [kind, flags, s.p_offset, s.p_vaddr, s.p_filesz, s.p_memsz, s.p_align].map(int)
        });
        let columns = ["type", "flags", "offset", "address", "file_size", "memory_size", "align"];
        Ok(Arc::new(Table::from_rows(columns, rows)))
    }

    /// A map per note: `owner`, `type`, `data`, and the data's `offset` in the file.
    /// > object.notes()[0].owner // => "AMDGPU"
    #[rhai_fn(global, pure, return_raw)]
    pub fn notes(elf: &mut Elf) -> ScriptResult<Array> {
        Ok(to_array(elf.notes()?.into_iter().map(|note| {
            to_map([
                ("owner", note.owner.into()),
                ("type", i64::from(note.kind).into()),
                ("offset", (note.offset as i64).into()),
                ("data", Dynamic::from(note.data)),
            ])
        })))
    }

    /// A row per symbol: `index`, `name`, `value`, `size`, `type`, `bind`, `other`, `section`, and
    /// the `offset` of its contents if they are in the file. They come from the full symbol table
    /// or, in a stripped file, from the dynamic one.
    /// > object.symbols().find("name", "lds.kd").size // => 64
    #[rhai_fn(global, pure, return_raw)]
    pub fn symbols(elf: &mut Elf) -> ScriptResult<TableHandle> {
        fullest_table(elf, Symbols::All)
    }

    /// As `symbols`, without the local ones that have no type. Those are an assembler's labels and
    /// constants, and can outnumber the others a hundred to one.
    /// > object.declared_symbols().filter("type == 0 && bind == 0").len // => 0
    #[rhai_fn(global, pure, return_raw)]
    pub fn declared_symbols(elf: &mut Elf) -> ScriptResult<TableHandle> {
        fullest_table(elf, Symbols::Declared)
    }

    /// As `symbols`, from the symbol table in the section with this index.
    #[rhai_fn(name = "symbols", global, pure, return_raw)]
    pub fn symbols_in(elf: &mut Elf, section: i64) -> ScriptResult<TableHandle> {
        Ok(symbol_table(&elf.symbols(section as usize, Symbols::All)?))
    }

    /// A row per relocation: the `section` that lists it, `offset`, `type`, `symbol` (an index into
    /// that section's symbol table), the symbol's `name`, and `addend`.
    /// > object.relocations().select(["offset", "type", "name"])
    #[rhai_fn(global, pure, return_raw)]
    pub fn relocations(elf: &mut Elf) -> ScriptResult<TableHandle> {
        let relocations = elf.relocations()?;
        let names: Vec<_> = relocations.iter().map(|r| r.symbol_name.to_str_lossy()).collect();
        let rows = relocations.iter().zip(&names).map(|(relocation, name)| {
            let entry = &relocation.entry;
            [
                int(relocation.section as u64),
                int(entry.r_offset),
                int(entry.r_type),
                int(entry.r_sym as u64),
                Cell::Text(name),
                entry.r_addend.map_or(Cell::Null, Cell::Int),
            ]
        });
        let columns = ["section", "offset", "type", "symbol", "name", "addend"];
        Ok(Arc::new(Table::from_rows(columns, rows)))
    }

    /// The machine and the size.
    #[rhai_fn(name = "to_string", name = "to_debug", global, pure)]
    pub fn to_string(elf: &mut Elf) -> String {
        format!("<ELF for machine {}, {} bytes>", elf.header().e_machine, elf.bytes().len())
    }
}
