use std::sync::Arc;

use bytes::Bytes;
use foldhash::HashMap;
use object::elf;
use rhai::plugin::*;
use rhai::{Array, Map};

use super::ScriptResult;
use super::convert::{Fields, to_bytes};
use crate::io::diagnostic::Diagnostic;
use crate::primitives::elf_writer::{
    self as raw, FileHeader, Image, Part, Place, Relocation, Section, Symbol, Table, TagValue,
};

impl From<raw::Error> for Box<EvalAltResult> {
    fn from(error: raw::Error) -> Self {
        let diagnostic = Diagnostic::error("bad-layout", &error);
        match error {
            raw::Error::Overlap { .. } => diagnostic.with_help(
                "shrink what precedes it, or change its address and whatever depends on that",
            ),
            _ => diagnostic,
        }
        .into()
    }
}

/// The index of each section, by name.
struct Names(HashMap<String, usize>);

impl Names {
    fn of(sections: &[Section]) -> Self {
        Self(sections.iter().map(|section| section.name.clone()).zip(0..).collect())
    }

    fn index(&self, name: &str) -> ScriptResult<usize> {
        Ok(*self.0.get(name).ok_or_else(|| format!("there is no section {name}"))?)
    }

    fn section(&self, fields: &mut Fields, key: &str) -> ScriptResult<Option<usize>> {
        fields.take::<ImmutableString>(key)?.map(|name| self.index(&name)).transpose()
    }

    fn place(&self, fields: &mut Fields, section: &str, offset: &str) -> ScriptResult<Place> {
        Ok(Place { section: self.section(fields, section)?, offset: fields.bits(offset)? })
    }
}

fn to_table(name: ImmutableString) -> ScriptResult<Table> {
    Ok(match name.as_str() {
        "symbols" => Table::Symbols,
        "names" => Table::Names,
        "dynamic symbols" => Table::DynamicSymbols,
        "dynamic names" => Table::DynamicNames,
        "hash" => Table::Hash,
        "gnu hash" => Table::GnuHash,
        "relocations" => Table::Relocations,
        "dynamic" => Table::Dynamic,
        "section names" => Table::SectionNames,
        _ => return Err(format!("there is no table \"{name}\"").into()),
    })
}

fn to_header(mut fields: Fields) -> ScriptResult<FileHeader> {
    Ok(FileHeader {
        os_abi: elf::OsAbi(fields.narrow("os_abi")?),
        abi_version: fields.narrow("abi_version")?,
        e_type: elf::FileType(fields.narrow("type")?),
        e_machine: elf::Machine(fields.narrow("machine")?),
        e_entry: fields.bits("entry")?,
        e_flags: elf::FileFlags(fields.narrow("flags")?),
    })
}

fn to_section(fields: &mut Fields) -> ScriptResult<Section> {
    Ok(Section {
        name: fields.or_default("name")?,
        table: fields.take("table")?.map(to_table).transpose()?,
        kind: fields.narrow("type")?,
        flags: fields.bits("flags")?,
        size: fields.bits("size")?,
        align: fields.bits("align")?,
        entry_size: fields.bits("entry_size")?,
        link: None,
        address: fields.take::<i64>("address")?.map(|address| address as u64),
        relro: fields.or_default("relro")?,
    })
}

fn four_bits(fields: &mut Fields, key: &str) -> ScriptResult<u8> {
    match fields.narrow(key)? {
        value @ 0..16 => Ok(value),
        value => Err(format!("{value} is out of range for `{key}`").into()),
    }
}

fn to_symbol(mut fields: Fields, names: &Names) -> ScriptResult<Symbol> {
    let section = names.section(&mut fields, "section")?;
    Ok(Symbol {
        name: fields.or_default("name")?,
        place: fields.take::<i64>("offset")?.map(|offset| Place { section, offset: offset as u64 }),
        size: fields.bits("size")?,
        info: four_bits(&mut fields, "bind")? << 4 | four_bits(&mut fields, "type")?,
        other: fields.narrow("other")?,
        dynamic: fields.take("dynamic")?.unwrap_or(true),
        rank: fields.or_default("rank")?,
    })
}

fn to_relocation(mut fields: Fields, names: &Names, symbols: usize) -> ScriptResult<Relocation> {
    let symbol = fields.take::<i64>("symbol")?.map(|index| index as usize);
    if symbol.is_some_and(|index| index >= symbols) {
        return Err("a relocation's symbol is not in the list".into());
    }
    Ok(Relocation {
        place: names.place(&mut fields, "section", "offset")?,
        kind: fields.narrow("type")?,
        symbol,
        addend: names.place(&mut fields, "addend_section", "addend")?,
    })
}

fn to_tag(mut fields: Fields) -> ScriptResult<(i64, TagValue)> {
    let number = TagValue::Number(fields.bits("value")?);
    Ok((fields.or_default("tag")?, fields.take("text")?.map_or(number, TagValue::Text)))
}

fn to_image(mut file: Fields) -> ScriptResult<Image> {
    let mut listed = Fields::convert(file.or_default("sections")?, Ok)?;
    let mut sections = listed.iter_mut().map(to_section).collect::<ScriptResult<Vec<_>>>()?;
    let names = Names::of(&sections);
    for (section, fields) in sections.iter_mut().zip(&mut listed) {
        section.link = names.section(fields, "link")?;
    }
    let symbols = Fields::convert(file.or_default("symbols")?, |it| to_symbol(it, &names))?;
    let relocation = |fields| to_relocation(fields, &names, symbols.len());
    Ok(Image {
        header: to_header(Fields(file.or_default("header")?))?,
        page_size: file.bits("page_size")?,
        relocations: Fields::convert(file.or_default("relocations")?, relocation)?,
        tags: Fields::convert(file.or_default("tags")?, to_tag)?,
        sections,
        symbols,
    })
}

/// Writes linked, 64-bit, little-endian ELF files. `plan` settles the addresses, and `write` takes
/// the contents, which may depend on them.
/// > let plan = elf_writer::plan(#{ header: #{ type: 3 }, page_size: 4096, sections: [#{ name: ".rodata", type: 1, flags: 2, size: 2 }, #{ name: ".shstrtab", table: "section names" }] });
#[export_module(manifest)]
pub mod module {
    pub type Plan = Arc<raw::Plan>;

    /// Lays out a file, and derives its segments. Sections are referred to by name. A missing
    /// number is 0.
    ///
    /// - `header`: `os_abi`, `abi_version`, `type`, `machine`, `entry` and `flags`.
    /// - `page_size`: the alignment of segments.
    /// - `sections`: each has a `name`, `relro`, and `type`, `flags`, `size`, `align`, `entry_size`
    ///   and `link`; or else a `table` to generate: "symbols", "names", "dynamic symbols",
    ///   "dynamic names", "hash", "gnu hash", "relocations", "dynamic" or "section names".
    ///   One with an `address` stays there, and those in its way move to the end.
    /// - `symbols`: `name`, `section`, `offset`, `size`, `type`, `bind`, `other`, `dynamic`, and a
    ///   `rank` to sort by. With no `section` it is absolute, and with no `offset` undefined.
    /// - `relocations`: `section`, `offset`, `type`, the index of a `symbol`, and an `addend`, to
    ///   which the address of `addend_section` is added.
    /// - `tags`: further dynamic entries, each a `tag` with a `value` or a `text`.
    #[rhai_fn(return_raw)]
    pub fn plan(file: Map) -> ScriptResult<Plan> {
        Ok(Arc::new(raw::Plan::new(to_image(Fields(file))?)?))
    }

    /// The address of each section, by name.
    /// > plan.addresses[".rodata"] > 0 // => true
    #[rhai_fn(get = "addresses", pure)]
    pub fn addresses(plan: &mut Plan) -> Map {
        let pairs = plan.sections().iter().zip(plan.addresses());
        pairs.map(|(section, &at)| (section.name.as_str().into(), (at as i64).into())).collect()
    }

    /// The file, with each of `contents` at the `section` and `offset` that its item of `places`
    /// has. `()` is no bytes. Later bytes cover earlier ones, and what none cover is zero.
    /// > elf::parse(plan.write([#{ section: ".rodata", offset: 0 }], ["hi"])).section(".rodata").text // => "hi"
    #[rhai_fn(global, pure, return_raw)]
    pub fn write(plan: &mut Plan, places: Array, contents: Array) -> ScriptResult<Bytes> {
        let (names, places) = (Names::of(plan.sections()), Fields::convert(places, Ok)?);
        if places.len() != contents.len() {
            return Err("there must be a place for each of the contents".into());
        }
        let part = |(mut place, data): (Fields, Dynamic)| {
            let section = names.index(&place.or_default::<ImmutableString>("section")?)?;
            Ok((section, place.bits("offset")?, to_bytes(data)?))
        };
        let parts = places.into_iter().zip(contents).filter(|(_, data)| !data.is_unit());
        let parts = parts.map(part).collect::<ScriptResult<Vec<_>>>()?;
        let parts = parts.iter().map(|(section, offset, data)| Part {
            section: *section,
            offset: *offset,
            data,
        });
        Ok(raw::Plan::write(plan, parts)?.into())
    }

    /// One note, as a note section holds it.
    /// > elf_writer::note("GNU", 1, "abcd").hex // => "040000000400000001000000474e550061626364"
    #[rhai_fn(name = "note", return_raw)]
    pub fn encode_note(owner: &str, kind: i64, data: Dynamic) -> ScriptResult<Bytes> {
        let kind = kind.try_into().map_err(|_| "a note's type has 32 bits")?;
        Ok(raw::note(owner, kind, &to_bytes(data)?).into())
    }
}
