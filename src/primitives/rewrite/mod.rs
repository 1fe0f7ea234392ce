//! Rewriting source by its tokens.
//!
//! [`Rules`] are applied to a [`Source`](super::source::Source) in one pass, which fills a
//! [`Draft`] with edits. Every rule sees the original tokens, so none sees another's output.

mod crowd;
mod document;
mod draft;
mod index;
mod matcher;
mod name_table;
mod pass;
mod pattern;
mod quotes;
mod regroup;
mod render;
mod replacement;
mod rules;
mod seam;
mod sorting;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use document::{Caller, Document, Span};
pub use draft::{Cause, Draft, Edit, Finding, Level, Origin, Rendered};
pub use matcher::Match;
pub use name_table::NameTable;
pub use pass::{Event, Handler};
pub use pattern::Pattern;
pub use quotes::{Doubt, Quotes};
pub use render::MAX_NESTING;
pub use replacement::{Part, Replacement, Template};
pub use rules::{Action, Rule, Rules, Trigger};
pub use sorting::Rename;

/// Why a rule or a rewrite was refused.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A pattern, a template or a table makes no sense.
    #[error("{0}")]
    Rule(String),
    /// Matching took far more steps than the text has tokens.
    #[error("a pattern's holes can match here in too many ways")]
    TooAmbiguous(Range<usize>),
    /// Edits nest deeper than [`MAX_NESTING`].
    #[error("rewrites nest more than {MAX_NESTING} deep here")]
    TooDeep(Range<usize>),
    /// Nested rules that repeat a capture double the text at each level.
    #[error("the rewrites here multiply the text without bound")]
    TooLong(Range<usize>),
}

impl Error {
    /// The offsets in the source that caused it.
    pub fn offsets(&self) -> Option<Range<usize>> {
        match self {
            Self::Rule(_) => None,
            Self::TooAmbiguous(at) | Self::TooDeep(at) | Self::TooLong(at) => Some(at.clone()),
        }
    }
}
