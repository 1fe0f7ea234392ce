use std::sync::Arc;

use bstr::ByteSlice;
use bytes::Bytes;
use rhai::plugin::*;

use super::ScriptResult;
use super::convert::TableHandle;
use crate::primitives::coff;
use crate::primitives::table::{Cell, Table};

/// Windows programs, DLLs and objects.
/// > let dll = fs::read("tests/fixtures/rocm/windows.dll");
#[export_module(manifest)]
pub mod module {
    /// Whether the bytes start as a Windows program, DLL or 64-bit object does.
    /// > coff::is_coff(dll) // => true
    pub fn is_coff(bytes: Bytes) -> bool {
        coff::is_coff(&bytes)
    }

    /// A row per section that has bytes in the file: `name`, `offset` and `size`. A linker cuts
    /// names to eight letters.
    /// > coff::sections(dll)[0].name // => ".text"
    #[rhai_fn(return_raw)]
    pub fn sections(bytes: Bytes) -> ScriptResult<TableHandle> {
        let sections = coff::sections(&bytes)?;
        let names: Vec<_> = sections.iter().map(|section| section.name.to_str_lossy()).collect();
        let rows = sections.iter().zip(&names).map(|(section, name)| {
            [Cell::Text(name), Cell::Int(section.offset as i64), Cell::Int(section.size as i64)]
        });
        Ok(Arc::new(Table::from_rows(["name", "offset", "size"], rows)))
    }
}
