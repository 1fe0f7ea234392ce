//! The primitives as scripts see them, one file per module.
//!
//! These files only convert. Each function's doc comment is its entry in the reference.
//!
//! A method takes its handle as `&mut` and is marked `global` and `pure`, so that it is found from
//! any script and works on constants and on captured values.

pub mod callback;
pub mod convert;
pub mod json;
pub mod source;
pub mod table;

mod bundle;
mod bytes;
mod console;
mod csv;
mod declarations;
mod elf;
mod elf_writer;
mod fs;
mod msgpack;
mod report;
mod rewrite;
mod schema;
mod spm;
mod stream;
mod text;
mod writer;
mod yaml;

use std::sync::Arc;

use rhai::{Dynamic, EvalAltResult, Module, NativeCallContext, Position, exported_module};

use crate::io::diagnostic::Diagnostic;
use crate::io::session::Session;

/// What a fallible script function returns. `?` turns a [`Diagnostic`] into its error.
pub type ScriptResult<T> = Result<T, Box<EvalAltResult>>;

/// Every native module, by the name that scripts use.
pub fn modules() -> Vec<(&'static str, Module)> {
    vec![
        ("bundle", exported_module!(bundle::module)),
        ("bytes", exported_module!(bytes::module)),
        ("console", exported_module!(console::module)),
        ("csv", exported_module!(csv::module)),
        ("elf", exported_module!(elf::module)),
        ("declarations", exported_module!(declarations::module)),
        ("elf_writer", exported_module!(elf_writer::module)),
        ("fs", exported_module!(fs::module)),
        ("json", exported_module!(json::module)),
        ("msgpack", exported_module!(msgpack::module)),
        ("report", exported_module!(report::module)),
        ("spm", exported_module!(spm::module)),
        ("stream", exported_module!(stream::module)),
        ("rewrite", rewrite::module()),
        ("source", source::module()),
        ("schema", exported_module!(schema::module)),
        ("table", exported_module!(table::module)),
        ("text", exported_module!(text::module)),
        ("yaml", exported_module!(yaml::module)),
        ("writer", exported_module!(writer::module)),
    ]
}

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

/// The diagnostic that `error` carries, if it stands for bad input.
pub fn thrown_diagnostic(error: &EvalAltResult) -> Option<Diagnostic> {
    match error.unwrap_inner() {
        EvalAltResult::ErrorRuntime(value, _) => value.read_lock::<Diagnostic>().map(|d| d.clone()),
        _ => None,
    }
}
