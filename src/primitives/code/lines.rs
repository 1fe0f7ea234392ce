//! The line tables of DWARF, which say where in the source each instruction came from.

use gimli::{DebugLineOffset, Dwarf, EndianSlice, FileEntry, LineProgramHeader, RunTimeEndian};
use goblin::elf::section_header::SHF_COMPRESSED;

use crate::primitives::bytes::{Error, malformed};
use crate::primitives::elf::Elf;
use crate::primitives::table::{Cell, Table};

type Slice<'a> = EndianSlice<'a, RunTimeEndian>;

/// A longer path is cut, so that entries which share one cannot fill the memory.
const MAX_PATH: usize = 4096;

/// A row for each `address` from which on the code belongs to another `source` file or `line`. Both
/// are empty where it belongs to none. Relocations are not applied.
pub fn of(elf: &Elf) -> Result<Table, Error> {
    let names = elf.section_names()?;
    let index = |name: &str| names.iter().position(|known| *known == name.as_bytes());
    let sections = gimli::DwarfSections::load(|id| {
        let Some(index) = index(id.name()) else { return Ok(Default::default()) };
        let section = &elf.sections()[index];
        if section.sh_flags & u64::from(SHF_COMPRESSED) != 0 {
            let cause = "the debug sections are compressed; build without -gz";
            return Err(malformed(section.sh_offset, cause));
        }
        elf.section_data(index)
    })?;
    let is_big = elf.header().e_ident[5] == 2;
    let order = if is_big { RunTimeEndian::Big } else { RunTimeEndian::Little };
    let dwarf = sections.borrow(|data| EndianSlice::new(data, order));
    let section = index(".debug_line").map(|index| &elf.sections()[index]);
    let (start, size) = section.map_or((0, 0), |section| (section.sh_offset, section.sh_size));

    let mut tables = Vec::new();
    let mut offset = 0;
    while (offset as u64) < size {
        let address_size = if elf.header().e_ident[4] == 1 { 4 } else { 8 };
        let (table, length) = read_program(&dwarf, offset, address_size).map_err(|cause| {
            malformed(start.saturating_add(offset as u64), format!("in the line table: {cause}"))
        })?;
        tables.push(table);
        offset += length;
    }
    tables.push(Table::from_rows(["address", "source", "line"], []));
    Ok(Table::concat(&tables))
}

/// The rows of the program at `offset`, and its length.
fn read_program(
    dwarf: &Dwarf<Slice>,
    offset: usize,
    address_size: u8,
) -> gimli::Result<(Table, usize)> {
    let program = dwarf.debug_line.program(DebugLineOffset(offset), address_size, None, None)?;
    let header = program.header();
    let length = header.unit_length() + usize::from(header.format().initial_length_size());
    let (mut paths, mut places) = (Vec::new(), foldhash::HashMap::default());
    let mut entries: Vec<(u64, Option<(usize, u64)>)> = Vec::new();
    let mut rows = program.rows();
    while let Some((header, row)) = rows.next_row()? {
        let place = *places.entry(row.file_index()).or_insert_with(|| {
            paths.push(row.file(header).and_then(|file| path(dwarf, header, file)));
            paths.len() - 1
        });
        let line = row.line().filter(|_| !row.end_sequence());
        // Of several rows for one address, the last counts.
        entries.pop_if(|last| last.0 == row.address());
        entries.push((row.address(), line.map(|line| (place, line.get()))));
    }
    let sources = paths.iter().map(|path| [path.as_deref().map_or(Cell::Null, Cell::Text)]);
    let sources = Table::from_rows(["source"], sources)
        .pick(&Vec::from_iter(entries.iter().map(|(_, line)| line.map(|(place, _)| place))));
    let addresses = entries.iter().map(|&(address, _)| Cell::Int(address as i64));
    let lines = entries.iter().map(|(_, it)| it.map_or(Cell::Null, |it| Cell::Int(it.1 as i64)));
    let table = (sources.with("address", addresses.collect()))
        .and_then(|table| table.with("line", lines.collect()));
    Ok((table.expect("each column has a cell per entry"), length))
}

/// The file's path, which is relative if it was so for the compiler.
fn path(
    dwarf: &Dwarf<Slice>,
    header: &LineProgramHeader<Slice>,
    file: &FileEntry<Slice>,
) -> Option<String> {
    let text = |value| {
        let bytes = dwarf.attr_line_string(value).ok()?.slice();
        Some(String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_PATH)]).into_owned())
    };
    let name = text(file.path_name())?;
    // Folder 0 is the one that the compiler ran in.
    let folder = file.directory(header).filter(|_| file.directory_index() != 0).and_then(text);
    Some(match folder {
        Some(folder) if !name.starts_with('/') => format!("{folder}/{name}"),
        _ => name,
    })
}
