//! How much a header may ask for. Macros and shared types let a few lines stand for any amount, so
//! these count what is made as well as what is read.

use super::Problem;

/// How deep includes, macro arguments, brackets and types may nest.
pub(super) const MAX_DEPTH: usize = 200;

/// How many bytes may be scanned in all. A file counts each time it is included.
pub(super) const MAX_TEXT: usize = 64 << 20;

/// How many tokens may be read and made by macros. A long one counts as several.
pub(super) const MAX_TOKENS: usize = 1 << 22;

/// How many tokens may be made to find the value of one macro. For all, it is [`MAX_TOKENS`] again.
pub(super) const MAX_MACRO_TOKENS: usize = 1 << 14;

/// How large the declarations may be in all, by [`Header::size`](super::Header::size).
pub(super) const MAX_DECLARED: usize = 64 << 20;

/// With more problems than this, the text is not C.
const MAX_PROBLEMS: usize = 10_000;

/// A limit that has been passed.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(super) enum Limit {
    #[error("{0} nest more than {MAX_DEPTH} deep")]
    Depth(&'static str),
    #[error("the header and its includes add up to more than {} MiB", MAX_TEXT >> 20)]
    Text,
    #[error("the header and its macros come to more than {MAX_TOKENS} tokens")]
    Tokens,
    #[error("the declarations, written out, come to more than {} MiB", MAX_DECLARED >> 20)]
    Declared,
    #[error("more than {MAX_PROBLEMS} things cannot be read as C, and this is the first")]
    Problems,
}

pub(super) fn check_problems(problems: &[Problem]) -> Result<(), Problem> {
    if problems.len() > MAX_PROBLEMS { Err(Limit::Problems.at(problems[0].span)) } else { Ok(()) }
}
