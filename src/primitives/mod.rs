//! The work that happens per byte or per token. Nothing here knows about scripts or about ROCm.

pub mod bundle;
pub mod bytes;
pub mod code;
pub mod coff;
pub mod declarations;
pub(crate) mod demangle;
pub mod elf;
pub mod elf_writer;
pub(crate) mod format;
pub mod lexer;
pub mod msgpack;
pub mod package;
pub mod project;
pub mod rewrite;
pub(crate) mod schema;
pub mod source;
pub mod splice;
pub mod spm;
pub(crate) mod suggest;
pub mod table;
pub(crate) mod terminal;
pub(crate) mod versions;
pub(crate) mod words;
pub(crate) mod writer;
pub mod yaml;
