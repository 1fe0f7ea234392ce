//! The symbol, string, hash, relocation and dynamic tables.

use object::elf;
use object::write::elf::{GnuHashTable, Rel, Sym};

use super::{Error, Image, Place, Result, Symbol, Table, TagValue, encoder, header_index};

impl Table {
    /// The section that holds this table.
    pub(super) fn find(self, image: &Image) -> Option<usize> {
        image.sections.iter().position(|section| section.table == Some(self))
    }

    /// Gives section `index` the header that the ELF specification gives this table.
    pub(super) fn describe(self, image: &mut Image, index: usize, size: u64) {
        let encoder = encoder();
        let loaded =
            |header| object::write::elf::SectionHeader { sh_flags: elf::SHF_ALLOC, ..header };
        let (header, link) = match self {
            Self::Symbols => (encoder.symtab_section_header(0, 0), Some(Self::Names)),
            Self::Names | Self::SectionNames => (encoder.strtab_section_header(), None),
            Self::DynamicSymbols => (encoder.dynsym_section_header(0, 0), Some(Self::DynamicNames)),
            Self::DynamicNames => (encoder.dynstr_section_header(), None),
            Self::Hash => (encoder.hash_section_header(0), Some(Self::DynamicSymbols)),
            Self::GnuHash => (encoder.gnu_hash_section_header(0), Some(Self::DynamicSymbols)),
            Self::Relocations => {
                (loaded(encoder.relocation_section_header(true)), Some(Self::DynamicSymbols))
            }
            Self::Dynamic => (encoder.dynamic_section_header(0), Some(Self::DynamicNames)),
        };
        let link = link.and_then(|table| table.find(image));
        let section = &mut image.sections[index];
        (section.kind, section.flags) = (header.sh_type.0, header.sh_flags.0);
        (section.align, section.entry_size) = (header.sh_addralign, header.sh_entsize);
        (section.size, section.link) = (size, link);
    }
}

/// A string table, in the order of insertion.
#[derive(Debug)]
struct Strings(Vec<u8>);

impl Strings {
    fn new() -> Self {
        Self(vec![0])
    }

    fn add(&mut self, text: &str) -> Result<u32> {
        if text.contains('\0') {
            return Err(Error::Symbol(text.into(), "has a zero byte in its name"));
        }
        if text.is_empty() {
            return Ok(0);
        }
        let offset = self.0.len().try_into().map_err(|_| Error::TooLarge)?;
        self.0.extend_from_slice(text.as_bytes());
        self.0.push(0);
        Ok(offset)
    }
}

/// A symbol's entry in one table.
#[derive(Clone, Copy, Debug)]
struct Entry {
    symbol: usize,
    name: u32,
}

/// The order and the names of everything in the tables. Only addresses are still open.
#[derive(Debug)]
pub struct Tables {
    names: Strings,
    symbols: Vec<Entry>,
    local_count: usize,
    dynamic_names: Strings,
    dynamic_symbols: Vec<Entry>,
    /// Each symbol's number in the dynamic table, or 0.
    dynamic_numbers: Vec<u32>,
    gnu_hash: GnuHashTable,
    tags: Vec<(elf::DynamicTag, u64)>,
    section_names: Strings,
    section_name_offsets: Vec<u32>,
}

impl Symbol {
    fn is_local(&self) -> bool {
        elf::SymbolInfo(self.info).st_bind() == elf::STB_LOCAL
    }
}

impl Place {
    fn address(self, addresses: &[u64]) -> u64 {
        self.section.map_or(0, |index| addresses[index]).wrapping_add(self.offset)
    }
}

impl Tables {
    pub fn new(image: &Image) -> Result<Self> {
        let all = &image.symbols;
        let mut ranked: Vec<_> = (0..all.len()).collect();
        ranked.sort_by_key(|&index| all[index].rank);

        let (mut names, mut dynamic_names) = (Strings::new(), Strings::new());
        let (mut symbols, mut dynamic_symbols) = (Vec::new(), Vec::new());
        for index in ranked {
            let symbol = &all[index];
            symbols.push(Entry { symbol: index, name: names.add(&symbol.name)? });
            if symbol.dynamic && !symbol.is_local() {
                dynamic_symbols
                    .push(Entry { symbol: index, name: dynamic_names.add(&symbol.name)? });
            }
        }
        symbols.sort_by_key(|e| if all[e.symbol].is_local() { e.symbol } else { usize::MAX });
        let local_count = all.iter().filter(|symbol| symbol.is_local()).count();

        // The GNU hash table lists only defined symbols, which must come last, bucket by bucket.
        let defined =
            dynamic_symbols.iter().filter(|e| all[e.symbol].place.is_some()).count() as u32;
        let gnu_hash = GnuHashTable {
            bucket_count: (defined / 4).max(1),
            bloom_count: (defined * 12 / 64 + 1).next_power_of_two(),
            bloom_shift: 26,
            symbol_base: dynamic_symbols.len() as u32 - defined + 1,
            symbol_count: defined,
        };
        dynamic_symbols.sort_by_cached_key(|entry| {
            let Symbol { name, place, .. } = &all[entry.symbol];
            place.map(|_| elf::gnu_hash(name.as_bytes()) % gnu_hash.bucket_count)
        });
        let mut dynamic_numbers = vec![0; all.len()];
        for (entry, number) in dynamic_symbols.iter().zip(1..) {
            dynamic_numbers[entry.symbol] = number;
        }

        let tags = image.tags.iter().map(|(tag, value)| {
            let value = match value {
                TagValue::Number(number) => *number,
                TagValue::Text(text) => dynamic_names.add(text)?.into(),
            };
            Ok((elf::DynamicTag(*tag), value))
        });
        let tags = tags.collect::<Result<_>>()?;
        let mut section_names = Strings::new();
        let section_name_offsets =
            image.sections.iter().map(|s| section_names.add(&s.name)).collect::<Result<_>>()?;
        Ok(Self {
            names,
            symbols,
            local_count,
            dynamic_names,
            dynamic_symbols,
            dynamic_numbers,
            gnu_hash,
            tags,
            section_names,
            section_name_offsets,
        })
    }

    pub fn section_name(&self, index: usize) -> u32 {
        self.section_name_offsets[index]
    }

    /// The `sh_info` of a table's section.
    pub fn info(&self, table: Table) -> u32 {
        match table {
            Table::Symbols => self.local_count as u32 + 1,
            Table::DynamicSymbols => 1,
            _ => 0,
        }
    }

    /// The contents of `table` when the sections have these `addresses`.
    pub fn encode(&self, table: Table, image: &Image, addresses: &[u64]) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        let name_of = |number: u32| {
            image.symbols[self.dynamic_symbols[number as usize - 1].symbol].name.as_bytes()
        };
        match table {
            Table::Names => out.clone_from(&self.names.0),
            Table::DynamicNames => out.clone_from(&self.dynamic_names.0),
            Table::SectionNames => out.clone_from(&self.section_names.0),
            Table::Symbols => encode_symbols(&mut out, &self.symbols, image, addresses),
            Table::DynamicSymbols => {
                encode_symbols(&mut out, &self.dynamic_symbols, image, addresses)
            }
            Table::Hash => {
                let count = self.dynamic_symbols.len() as u32 + 1;
                let hash = |number| (number > 0).then(|| elf::hash(name_of(number)));
                encoder().hash_table(&mut out, count, count, hash);
            }
            Table::GnuHash => {
                let GnuHashTable { symbol_base, symbol_count, .. } = self.gnu_hash;
                let hashes: Vec<_> =
                    (0..symbol_count).map(|n| elf::gnu_hash(name_of(symbol_base + n))).collect();
                encoder().gnu_hash_table(&mut out, &self.gnu_hash, |n| hashes[n as usize]);
            }
            Table::Relocations => self.encode_relocations(&mut out, image, addresses)?,
            Table::Dynamic => {
                for (tag, value) in self.dynamic_entries(image, addresses) {
                    encoder().dynamic(&mut out, tag, value)?;
                }
            }
        }
        Ok(out)
    }

    fn encode_relocations(
        &self,
        out: &mut Vec<u8>,
        image: &Image,
        addresses: &[u64],
    ) -> Result<()> {
        for relocation in &image.relocations {
            let number = |index: usize| match self.dynamic_numbers[index] {
                0 => Err(Error::Symbol(
                    image.symbols[index].name.clone(),
                    "is not a dynamic one, so the loader cannot relocate by it",
                )),
                number => Ok(number),
            };
            let entry = Rel {
                r_offset: relocation.place.address(addresses),
                r_sym: relocation.symbol.map_or(Ok(0), number)?,
                r_type: elf::RelocationType(relocation.kind),
                r_addend: relocation.addend.address(addresses) as i64,
            };
            encoder().relocation(out, true, &entry);
        }
        Ok(())
    }

    fn dynamic_entries(&self, image: &Image, addresses: &[u64]) -> Vec<(elf::DynamicTag, u64)> {
        let (rela_size, sym_size) = (encoder().rel_size(true), encoder().sym_size());
        let relative = image.relocations.iter().take_while(|r| r.symbol.is_none()).count() as u64;
        let mut of_relocations = vec![
            (elf::DT_RELASZ, image.relocations.len() as u64 * rela_size),
            (elf::DT_RELAENT, rela_size),
        ];
        of_relocations.extend((relative > 0).then_some((elf::DT_RELACOUNT, relative)));

        let mut entries = self.tags.clone();
        for (table, tag, details) in [
            (Table::Relocations, elf::DT_RELA, &of_relocations[..]),
            (Table::DynamicSymbols, elf::DT_SYMTAB, &[(elf::DT_SYMENT, sym_size)]),
            (
                Table::DynamicNames,
                elf::DT_STRTAB,
                &[(elf::DT_STRSZ, self.dynamic_names.0.len() as u64)],
            ),
            (Table::GnuHash, elf::DT_GNU_HASH, &[]),
            (Table::Hash, elf::DT_HASH, &[]),
        ] {
            if let Some(index) = table.find(image) {
                entries.push((tag, addresses[index]));
                entries.extend_from_slice(details);
            }
        }
        entries.push((elf::DT_NULL, 0));
        entries
    }
}

fn encode_symbols(out: &mut Vec<u8>, entries: &[Entry], image: &Image, addresses: &[u64]) {
    encoder().null_symbol(out);
    for entry in entries {
        let symbol = &image.symbols[entry.symbol];
        let section = symbol.place.and_then(|place| place.section);
        let encoded = Sym {
            section: section.map(|_| header_index(section)),
            st_name: entry.name,
            st_info: elf::SymbolInfo(symbol.info),
            st_other: elf::SymbolOther(symbol.other),
            st_shndx: if symbol.place.is_some() { elf::SHN_ABS } else { elf::SHN_UNDEF },
            st_value: symbol.place.map_or(0, |place| place.address(addresses)),
            st_size: symbol.size,
        };
        encoder().symbol(out, &encoded);
    }
}
