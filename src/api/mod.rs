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

use rhai::plugin::{ModuleManifest, exported_manifest};
use rhai::{Dynamic, EvalAltResult, NativeCallContext, Position};

use crate::io::diagnostic::Diagnostic;
use crate::io::session::Session;

/// What a fallible script function returns. `?` turns a [`Diagnostic`] into its error.
pub type ScriptResult<T> = Result<T, Box<EvalAltResult>>;

/// The functions and types that make up one native module.
pub type Manifests = &'static [&'static ModuleManifest];

/// Every native module, by the name that scripts use.
pub static MODULES: &[(&str, Manifests)] = &[
    ("bundle", &[exported_manifest!(bundle::module)]),
    ("bytes", &[exported_manifest!(bytes::module)]),
    ("console", &[exported_manifest!(console::module)]),
    ("csv", &[exported_manifest!(csv::module)]),
    ("declarations", &[exported_manifest!(declarations::module)]),
    ("elf", &[exported_manifest!(elf::module)]),
    ("elf_writer", &[exported_manifest!(elf_writer::module)]),
    ("fs", &[exported_manifest!(fs::module)]),
    ("json", &[exported_manifest!(json::module)]),
    ("msgpack", &[exported_manifest!(msgpack::module)]),
    ("report", &[exported_manifest!(report::module)]),
    ("rewrite", rewrite::MANIFESTS),
    ("schema", &[exported_manifest!(schema::module)]),
    ("source", source::MANIFESTS),
    ("spm", &[exported_manifest!(spm::module)]),
    ("stream", &[exported_manifest!(stream::module)]),
    ("table", &[exported_manifest!(table::module)]),
    ("text", &[exported_manifest!(text::module)]),
    ("writer", &[exported_manifest!(writer::module)]),
    ("yaml", &[exported_manifest!(yaml::module)]),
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

/// The diagnostic that `error` carries, if it stands for bad input.
pub fn thrown_diagnostic(error: &EvalAltResult) -> Option<Diagnostic> {
    match error.unwrap_inner() {
        EvalAltResult::ErrorRuntime(value, _) => value.read_lock::<Diagnostic>().map(|d| d.clone()),
        _ => None,
    }
}
