//! The primitives as scripts see them, one file per module.
//!
//! These files only convert. Each function's doc comment is its entry in the reference.
//!
//! A method takes its handle as `&mut` and is marked `global` and `pure`, so that it is found from
//! any script and works on constants and on captured values.

pub mod convert;

mod archives;
mod bundle;
mod bytes;
mod coff;
mod console;
mod csv;
mod declarations;
mod decoder;
mod elf;
mod elf_writer;
mod extras;
mod frozen;
mod fs;
mod json;
mod msgpack;
mod project;
mod report;
mod rewrite;
mod schema;
mod source;
mod splice;
mod spm;
mod stream;
mod table;
mod text;
mod versions;
mod words;
mod writer;
mod yaml;

use std::sync::Arc;

use rhai::plugin::ModuleManifest;
use rhai::{Dynamic, EvalAltResult, NativeCallContext, Position};

use crate::io::diagnostic::Diagnostic;
use crate::io::session::Session;
use crate::primitives;
pub use crate::quirks::ScriptResult;
pub use extras::{register_extras, successor};

/// One native module.
#[derive(Clone, Copy)]
pub struct Native {
    /// The name that scripts use.
    pub name: &'static str,
    /// Its functions, types and constants.
    pub manifests: &'static [&'static ModuleManifest],
    /// Its doc comment, which no manifest holds. This is slow.
    pub doc: fn() -> String,
}

/// A [`Native`] of these exported modules. The first has the doc comment.
macro_rules! native {
    ($name:literal, $first:path $(, $more:path)*) => {
        $crate::api::Native {
            name: $name,
            manifests: &[
                rhai::plugin::exported_manifest!($first),
                $(rhai::plugin::exported_manifest!($more)),*
            ],
            doc: || rhai::exported_module!($first).doc().to_owned(),
        }
    };
}
pub(crate) use native;

/// Every native module.
pub static MODULES: &[Native] = &[
    native!("archives", archives::module),
    native!("bundle", bundle::module),
    native!("bytes", bytes::module),
    native!("coff", coff::module),
    native!("console", console::module),
    native!("csv", csv::module),
    native!("declarations", declarations::module),
    native!("decoder", decoder::module),
    native!("elf", elf::module),
    native!("elf_writer", elf_writer::module),
    native!("frozen", frozen::module),
    fs::MODULE,
    native!("json", json::module),
    native!("msgpack", msgpack::module),
    project::MODULE,
    native!("report", report::module),
    rewrite::MODULE,
    native!("schema", schema::module),
    source::MODULE,
    native!("splice", splice::module),
    native!("spm", spm::module),
    native!("stream", stream::module),
    native!("table", table::module),
    native!("text", text::module),
    native!("words", words::module),
    native!("versions", versions::module),
    native!("writer", writer::module),
    native!("yaml", yaml::module),
];

/// The session of the script that made a call.
///
/// # Panics
/// If the engine was not set up by a host, which keeps the session as the engine's tag.
pub fn session(context: &NativeCallContext) -> Arc<Session> {
    context.engine().default_tag().clone_cast()
}

/// A thrown diagnostic means bad input. Any other script error means a fault in the script.
impl From<Diagnostic> for Box<EvalAltResult> {
    fn from(diagnostic: Diagnostic) -> Self {
        EvalAltResult::ErrorRuntime(Dynamic::from(diagnostic), Position::NONE).into()
    }
}

/// The error for binary data that breaks the rules of its format.
fn malformed(cause: impl ToString) -> Box<EvalAltResult> {
    Diagnostic::error("malformed", cause).into()
}

/// Lets `?` throw each of these errors as bad input, with its code.
macro_rules! bad_input {
    ($($error:ty => $code:literal,)*) => {$(
        impl From<$error> for Box<EvalAltResult> {
            fn from(error: $error) -> Self {
                Diagnostic::error($code, error).into()
            }
        }
    )*};
}

bad_input! {
    primitives::bytes::Error => "malformed",
    primitives::bytes::OutOfBounds => "malformed",
    primitives::bytes::LayoutError => "bad-field",
    // Column names and expressions often come from the command line.
    primitives::table::Error => "bad-query",
}

/// The diagnostic that `error` carries, if it stands for bad input.
pub fn thrown_diagnostic(error: &EvalAltResult) -> Option<Diagnostic> {
    match error.unwrap_inner() {
        EvalAltResult::ErrorRuntime(value, _) => value.read_lock::<Diagnostic>().map(|d| d.clone()),
        _ => None,
    }
}
