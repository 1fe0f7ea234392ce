//! The sections of Windows programs, DLLs and objects.

use object::read::coff::{CoffBigFile, CoffFile};
use object::read::pe::{PeFile32, PeFile64};
use object::{FileKind, Object, ObjectSection};

use super::bytes::{Error, malformed, range};

/// Names can share their bytes, so this bounds their total.
const MAX_NAME_LEN: usize = 256;

/// One section that has bytes in the file.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Section<'a> {
    /// The start of its name. A linker keeps only eight bytes.
    pub name: &'a [u8],
    /// Where it starts in the file.
    pub offset: u64,
    /// Its size, without the padding.
    pub size: u64,
}

/// Whether `head`, the start of a file, is that of a Windows program, DLL or 64-bit object.
pub fn is_coff(head: &[u8]) -> bool {
    match head {
        // An object has no magic number but its machine's. It has no optional header either.
        [0x64, 0x86 | 0xaa, ..] => head.get(16..18) == Some(&[0, 0]),
        [b'M', b'Z', ..] | [0, 0, 0xff, 0xff, ..] => FileKind::parse(head).is_ok(),
        _ => false,
    }
}

/// The sections that have bytes in the file. A member of an import library has none.
pub fn sections(data: &[u8]) -> Result<Vec<Section<'_>>, Error> {
    let read = || match FileKind::parse(data)? {
        FileKind::Pe32 => list(&PeFile32::parse(data)?),
        FileKind::Pe64 => list(&PeFile64::parse(data)?),
        FileKind::CoffBig => list(&CoffBigFile::<&[u8]>::parse(data)?),
        FileKind::CoffImport => Ok(Vec::new()),
        _ => list(&CoffFile::<&[u8]>::parse(data)?),
    };
    let sections = read().map_err(|cause| {
        malformed(0, format!("this Windows file's headers are damaged: {cause}"))
    })?;
    for section in &sections {
        range(data, section.offset, section.size, "a section")?;
    }
    Ok(sections)
}

fn list<'a>(file: &impl Object<'a>) -> object::Result<Vec<Section<'a>>> {
    let mut sections = Vec::new();
    for section in file.sections() {
        if let Some((offset, size @ 1..)) = section.file_range() {
            let name = section.name_bytes()?;
            sections.push(Section { name: &name[..name.len().min(MAX_NAME_LEN)], offset, size });
        }
    }
    Ok(sections)
}
