//! What a C header declares, read without a compiler.
//!
//! The preprocessor turns the header and all that it includes into one list of
//! tokens, and the parser turns that into a [`Header`]. What cannot be read becomes a
//! [`Problem`] and the rest is still read. Only input that passes a limit is an [`Error`].

mod constant;
mod expander;
pub mod expression;
mod layout;
mod limits;
mod model;
mod parser;
mod preprocessor;
mod sources;
#[cfg(test)]
mod tests;
mod token;
mod types;

use std::io;
use std::path::{Path, PathBuf};

pub use layout::Layout;
pub use model::{Constant, Field, Function, Header, Macro, Tag, TagKind, Typedef};
pub use sources::{File, Sources, Span};
pub use types::{Basic, Class, Parameter, Qualifiers, Shape, Signature, Type};

/// One place where `#include` looks.
#[derive(Clone, Debug)]
pub enum Search {
    /// A folder on disk.
    Folder(PathBuf),
    /// Names and texts of headers that a compiler would bring with it.
    Supplied(Vec<(String, String)>),
}

/// What a compiler would know before it opens the header.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Source text that is read first: predefined macros and forced includes.
    pub prelude: String,
    /// Where `#include` looks, in order.
    pub search: Vec<Search>,
    /// Included files, or folders of them, that count as part of the header.
    pub parts: Vec<PathBuf>,
}

/// Something in a header that could not be followed.
#[derive(Clone, Debug)]
pub struct Problem {
    /// What sort of thing it is.
    pub kind: ProblemKind,
    /// What is wrong.
    pub message: String,
    /// Where it is.
    pub span: Span,
}

/// The sorts of [`Problem`].
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum ProblemKind {
    /// A declaration in the header itself was skipped.
    Declaration,
    /// A directive or a macro call is malformed.
    Preprocessor,
    /// An included file is not on the search path.
    MissingInclude,
    /// An `#error` was reached.
    ErrorDirective,
    /// An input passed a limit, and reading stopped.
    Limit,
}

impl ProblemKind {
    /// The name that scripts see.
    pub fn name(self) -> &'static str {
        match self {
            Self::Declaration => "unreadable-declaration",
            Self::Preprocessor => "preprocessor",
            Self::MissingInclude => "missing-include",
            Self::ErrorDirective => "error-directive",
            Self::Limit => "header-limit",
        }
    }
}

impl Problem {
    fn new(kind: ProblemKind, span: Span, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), span }
    }
}

/// Why there is no [`Header`] at all.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The header, or one of its [`Options::parts`], could not be opened.
    #[error("cannot read {}: {source}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// The input passed a limit.
    #[error("{}", problem.message)]
    Limit {
        /// Which limit, and where.
        problem: Problem,
        /// The file that the problem's span lies in.
        file: Box<File>,
    },
}

impl Error {
    fn limit(problem: Problem, sources: &Sources) -> Self {
        Self::Limit { file: Box::new(sources.file(problem.span).clone()), problem }
    }
}

/// Reads the header at `path`.
pub fn read(path: &Path, options: &Options) -> Result<Header, Error> {
    let text = sources::read_file(path);
    parse(path, text.map_err(|source| Error::Read { path: path.into(), source })?, options)
}

/// Reads `text` as if it were the header at `path`.
pub fn parse(path: &Path, text: Vec<u8>, options: &Options) -> Result<Header, Error> {
    preprocessor::run(path, text, options).and_then(parser::run)
}

impl limits::Limit {
    fn at(self, span: Span) -> Problem {
        Problem::new(ProblemKind::Limit, span, self.to_string())
    }
}
