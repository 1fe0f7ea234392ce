use rhai::Array;
use rhai::plugin::*;

use super::ScriptResult;
use super::convert::{to_array, to_map};
use crate::io::diagnostic::Diagnostic;

/// Rows of cells, as spreadsheets save them.
#[export_module(manifest)]
pub mod module {
    /// Each row that is not blank and does not start with `#`, as a map of its `line` and its
    /// `cells`. Cells are trimmed, and empty ones at the end of a row are dropped.
    /// > csv::parse("# pairs\nold, new\n", ',') // => [#{ line: 2, cells: ["old", "new"] }]
    #[rhai_fn(return_raw)]
    pub fn parse(text: &str, separator: char) -> ScriptResult<Array> {
        let separator = u8::try_from(separator)
            .ok()
            .filter(u8::is_ascii)
            .ok_or("the separator must be ASCII")?;
        let mut builder = ::csv::ReaderBuilder::new();
        builder.delimiter(separator).has_headers(false).flexible(true);
        let mut reader = builder.from_reader(text.as_bytes());
        let (mut rows, mut start) = (Array::new(), 0);
        let mut record = ::csv::StringRecord::new();
        while reader
            .read_record(&mut record)
            .map_err(|cause| Diagnostic::error("bad-csv", cause))?
        {
            // A record's own position is that of the blank lines before it, so count back from its end.
            let end = reader.position();
            let raw = &text[start..end.byte() as usize];
            let breaks = raw.trim_start_matches(['\r', '\n']).matches('\n').count();
            start += raw.len();
            let line = end.line() as i64 - breaks as i64;
            let mut cells: Vec<ImmutableString> =
                record.iter().map(|cell| cell.trim().into()).collect();
            while cells.pop_if(|cell| cell.is_empty()).is_some() {}
            if cells.first().is_some_and(|cell| !cell.starts_with('#')) {
                let row = to_map([("line", line.into()), ("cells", to_array(cells).into())]);
                rows.push(row.into());
            }
        }
        Ok(rows)
    }
}
