use std::sync::Arc;

use bytes::Bytes;
use rhai::Array;
use rhai::plugin::*;

use super::ScriptResult;
use super::convert::{TableHandle, or_unit, to_array, to_bytes, to_map};
use crate::io::diagnostic::Diagnostic;
use crate::primitives::bundle::{self, Entry, Format, writer};
use crate::primitives::table::{Cell, Table};

/// Containers of device code: offload bundles, plain or compressed, LLVM offload binaries and
/// static archives. One level is read at a time; an entry may be a container again.
/// > let fatbin = elf::parse(fs::read("tests/fixtures/rocm/libmixed.so")).section(".hip_fatbin");
/// > let first = bundle::split(fatbin)[0];
/// > let plain = bundle::of([["host-x86_64-unknown-linux--", "text"]], 4096);
#[export_module(manifest)]
pub mod module {
    pub type Container = Arc<bundle::Container>;

    /// Whether the bytes start with a container.
    /// > bundle::is_container(fatbin) // => true
    pub fn is_container(bytes: Bytes) -> bool {
        Format::of(&bytes).is_some()
    }

    /// The containers that fill the bytes, with only zeros between them. None is decompressed.
    #[rhai_fn(return_raw)]
    pub fn split(bytes: Bytes) -> ScriptResult<Array> {
        Ok(to_array(bundle::Container::split(&bytes)?.into_iter().map(Arc::new)))
    }

    /// A plain bundle. Each entry is `[ID, contents]`, and starts at a multiple of `align`.
    #[rhai_fn(return_raw)]
    pub fn of(entries: Array, align: i64) -> ScriptResult<Bytes> {
        if !(1..=1 << 20).contains(&align) {
            return Err("a bundle's alignment is from 1 byte to 1 MiB".into());
        }
        let entry = |entry: Dynamic| match entry.into_array().as_deref() {
            Ok([id, data]) => Ok((id.to_string(), to_bytes(data.clone())?)),
            _ => Err("an entry is `[ID, contents]`".into()),
        };
        let entries = entries.into_iter().map(entry).collect::<ScriptResult<Vec<_>>>()?;
        let entries: Vec<_> = entries.iter().map(|(id, data)| (id.as_str(), &data[..])).collect();
        Ok(writer::bundle(&entries, align as usize).into())
    }

    /// A plain bundle as a compressed one.
    /// > bundle::compress(plain).starts_with("CCOB") // => true
    #[rhai_fn(return_raw)]
    pub fn compress(plain: Bytes) -> ScriptResult<Bytes> {
        Ok(writer::compress(&plain).map_err(|cause| Diagnostic::error("too-large", cause))?.into())
    }

    /// "bundle", "compressed bundle", "offload binary" or "archive".
    /// > [first.format, first.offset, first.bytes.slice(0, 4).text] // => ["compressed bundle", 0, "CCOB"]
    #[rhai_fn(get = "format", pure)]
    pub fn format(container: &mut Container) -> ImmutableString {
        container.format.name().into()
    }

    /// Where the container starts in the bytes that were split.
    #[rhai_fn(get = "offset", pure)]
    pub fn offset(container: &mut Container) -> i64 {
        container.offset as i64
    }

    /// The container as it is stored.
    #[rhai_fn(get = "bytes", pure)]
    pub fn stored(container: &mut Container) -> Bytes {
        container.bytes.clone()
    }

    /// A compressed bundle's `version`, `method` and uncompressed `size`; `()` for any other.
    /// > first.compression.method // => "zstd"
    #[rhai_fn(get = "compression", pure)]
    pub fn compression(container: &mut Container) -> Dynamic {
        or_unit(container.compression().map(|header| {
            to_map([
                ("version", i64::from(header.version).into()),
                ("method", header.method.name().into()),
                ("size", (header.size as i64).into()),
            ])
        }))
    }

    /// A row per entry: its `id`, and its `offset` and `size` in the payload. An archive member's
    /// ID is its name, and an offload binary's is `TRIPLE--ARCH`. Of a compressed bundle, only the
    /// list at its start is decompressed.
    /// > first.entries().column("id").some(|id| id.ends_with("--gfx1100")) // => true
    #[rhai_fn(global, pure, return_raw)]
    pub fn entries(container: &mut Container) -> ScriptResult<TableHandle> {
        let entries = container.entries()?;
        let rows = entries.iter().map(|Entry { id, offset, size }| {
            [Cell::Text(id), Cell::Int(*offset as i64), Cell::Int(*size as i64)]
        });
        Ok(Arc::new(Table::from_rows(["id", "offset", "size"], rows)))
    }

    /// The bytes that entries' offsets refer to, at least up to `end`, where decompression stops.
    /// If that is a compressed bundle's whole size, its hash is checked.
    /// > first.payload(24).starts_with("__CLANG_OFFLOAD_BUNDLE__") // => true
    #[rhai_fn(global, pure, return_raw)]
    pub fn payload(container: &mut Container, end: i64) -> ScriptResult<Bytes> {
        Ok(container.payload(end as u64)?)
    }

    /// The format and the size.
    #[rhai_fn(name = "to_string", name = "to_debug", global, pure)]
    pub fn to_string(container: &mut Container) -> String {
        format!("<{}, {} bytes>", container.format.name(), container.bytes.len())
    }
}
