use std::sync::Arc;

use bytes::Bytes;
use rhai::plugin::*;
use rhai::{Array, FnPtr, Map};

use super::ScriptResult;
use super::convert::{Fields, TableHandle, cast, from_path, to_path, to_strings};
use crate::io::diagnostic::Diagnostic;
use crate::primitives::bytes::range;
use crate::primitives::code::{self, Repair, Routine, Target, flow, installed, lines};
use crate::primitives::elf::Elf;
use crate::primitives::table::{Cell, Table};
use crate::quirks::callback;

fn unusable(cause: code::Error) -> Diagnostic {
    Diagnostic::error("no-decoder", cause)
}

/// Machine code as rows, by LLVM's decoder, which is loaded from a shared library when it is asked
/// for. `rocm/code` builds on this, and is the easier way.
#[export_module(manifest)]
pub mod module {
    pub type Decoder = Arc<code::Decoder>;

    /// The files in ROCm's and the system's library folders whose names start with one of
    /// `prefixes`. If the variable `RHOC_DECODER` names a library, there is only that.
    /// > type_of(decoder::libraries(["libLLVM"])) // => "array"
    #[rhai_fn(return_raw, volatile)]
    pub fn libraries(prefixes: Array) -> ScriptResult<Array> {
        let prefixes = to_strings(prefixes.into())?;
        let paths =
            installed::named().map_or_else(|| installed::starting_with(&prefixes), |it| vec![it]);
        Ok(paths.into_iter().map(from_path).collect())
    }

    /// The decoder in one of those libraries, which is LLVM or the Code Object Manager. `target`
    /// has LLVM's `backend`, `triple`, `processor` and `features`. It is an error if the library does
    /// not know the processor. `repairs` are maps: if the library refuses a word whose bits under
    /// `mask` are `value`, it is asked again with the bits `field` set to `wanted`.
    /// > try { decoder::open("LICENSE", #{ backend: "", triple: "", processor: "" }).decode(bytes::of(""), table::of([], []), |it| it) } catch { }
    #[rhai_fn(return_raw, volatile)]
    pub fn open(library: Dynamic, target: Map) -> ScriptResult<Decoder> {
        let mut fields = Fields(target);
        let target = Target {
            backend: fields.required("backend")?,
            triple: fields.required("triple")?,
            processor: fields.required("processor")?,
            features: fields.or_default("features")?,
            repairs: Fields::convert(fields.or_default("repairs")?, |mut repair| {
                let mut get = |key| repair.narrow(key);
                Ok(Repair {
                    mask: get("mask")?,
                    value: get("value")?,
                    field: get("field")?,
                    wanted: get("wanted")?,
                })
            })?,
        };
        Ok(code::Decoder::open(&to_path(&library)?, target).map_err(unusable)?)
    }

    /// A row per instruction of the `routines`, which each have a number `routine`, an `address`,
    /// and an `offset` and a `size` in `bytes`. The columns are `index` (the row's number), `routine`,
    /// `address`, `size`, `word` (the first 32 bits), `operands` and `mnemonic`, which is `.long` or
    /// `.byte` for what is no instruction. `describe` gets a table of each distinct `mnemonic`, and
    /// returns it with any further columns for the instructions.
    #[rhai_fn(global, pure, return_raw)]
    pub fn decode(
        context: NativeCallContext,
        decoder: &mut Decoder,
        bytes: Bytes,
        routines: TableHandle,
        describe: FnPtr,
    ) -> ScriptResult<TableHandle> {
        let columns = routines.columns(&["routine", "address", "offset", "size"])?;
        let routine = |row| {
            let [number, address, offset, size] =
                [0, 1, 2, 3].map(|column| columns[column].get(row).integer().unwrap_or_default());
            let code = &bytes[range(&bytes, offset as u64, size as u64, "the code")?];
            Ok(Routine { number, address, code })
        };
        let routines = (0..routines.len()).map(routine).collect::<ScriptResult<Vec<_>>>()?;
        let decoded = decoder.decode(&routines).map_err(unusable)?;
        let mnemonics = Dynamic::from(Arc::new(decoded.mnemonics.clone()));
        let meanings: TableHandle =
            cast(callback::call(&describe, &context, [mnemonics])?, "a table")?;
        Ok(Arc::new(decoded.with_meanings(&meanings)?))
    }

    /// Follows the jumps in `rows`, which have `routine`, `address`, `jump` (an address) and `stops`
    /// (whether the next row never follows). Adds `label` (counted from 1 in each routine), `to_label`,
    /// `loop` (where the innermost one is entered), `starts_loop`, `depth`, and whether the row is `reached`.
    /// > decoder::flow(table::of(["routine", "address", "jump", "stops"], [[0, 0, (), false], [0, 4, 4, false]])).column("depth") // => [0, 1]
    #[rhai_fn(return_raw)]
    pub fn flow(rows: TableHandle) -> ScriptResult<TableHandle> {
        Ok(Arc::new(flow::analyse(&rows)?))
    }

    /// Adds the column `name`: the highest register in each row's `operands` that starts with `prefix`.
    /// > decoder::registers(table::of(["operands"], [["v1, v[4:7], s9"]]), "top", 'v')[0].top // => 7
    #[rhai_fn(return_raw)]
    pub fn registers(rows: TableHandle, name: &str, prefix: char) -> ScriptResult<TableHandle> {
        let highest = rows.column("operands")?.iter().map(|cell| match cell {
            Cell::Text(text) => code::highest_register(text, prefix).map_or(Cell::Null, Cell::Int),
            _ => Cell::Null,
        });
        Ok(Arc::new(Table::clone(&rows).with(name, highest.collect())?))
    }

    /// The DWARF line tables of a linked ELF file: a row for each `address` from which on the code
    /// belongs to another `source` file or `line`. Both are empty where it belongs to none.
    /// > decoder::lines(elf::parse(fs::read("tests/fixtures/rocm/calls.hsaco"))).len // => 0
    #[rhai_fn(return_raw)]
    pub fn lines(file: Arc<Elf>) -> ScriptResult<TableHandle> {
        Ok(Arc::new(lines::of(&file)?))
    }
}
