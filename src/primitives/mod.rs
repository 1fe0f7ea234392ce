//! The work that happens per byte or per token. Nothing here knows about scripts or about ROCm.

pub mod bundle;
pub mod bytes;
pub mod declarations;
pub mod demangle;
pub mod elf;
pub mod elf_writer;
pub mod format;
pub mod lexer;
pub mod msgpack;
pub mod rewrite;
pub mod schema;
pub mod source;
pub mod spm;
pub mod suggest;
pub mod table;
pub mod terminal;
pub mod versions;
pub mod words;
pub mod writer;
pub mod yaml;
