//! What an edit puts in place of the text that it covers.

use std::ops::Range;

use bytes::Bytes;

use super::{Error, Match, Pattern};
use crate::primitives::source::Source;

/// A piece of a [`Replacement`].
#[derive(Clone, Debug, Eq, PartialEq)]
pub enum Part {
    /// New text.
    Text(Bytes),
    /// Offsets of the original text, in which other edits still apply.
    Original(Range<usize>),
}

/// New text, which may quote the original.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub struct Replacement(pub(super) Vec<Part>);

impl Replacement {
    /// Text that quotes nothing.
    pub fn text(text: impl Into<Bytes>) -> Self {
        Self(vec![Part::Text(text.into())])
    }

    /// Its pieces, in order.
    pub fn parts(&self) -> &[Part] {
        &self.0
    }

    /// Each text, and then the original at its offsets. Empty offsets take one comma away with them.
    pub(super) fn join(pieces: impl Iterator<Item = (Bytes, Option<Range<usize>>)>) -> Self {
        let mut parts = Vec::with_capacity(2 * pieces.size_hint().0);
        let mut owes_comma = false;
        for (text, original) in pieces {
            let mut kept = &text[..];
            if std::mem::take(&mut owes_comma)
                && let Some(rest) = kept.trim_ascii_start().strip_prefix(b",")
            {
                kept = rest.trim_ascii_start();
            }
            if original.as_ref().is_some_and(Range::is_empty) {
                let without_comma = kept.trim_ascii_end().strip_suffix(b",");
                owes_comma = without_comma.is_none();
                kept = without_comma.unwrap_or(kept);
            }
            parts.push(Part::Text(text.slice_ref(kept)));
            parts.extend(original.map(Part::Original));
        }
        Self(parts)
    }
}

/// The text of a replacement, in which `$name` stands for what that hole matched and `$$` for `$`.
#[derive(Clone, Debug)]
pub struct Template {
    /// Each hole with the text before it.
    holes: Vec<(Bytes, usize)>,
    tail: Bytes,
}

impl Template {
    /// Parses `text` against the holes of `pattern`.
    pub fn new(text: &str, pattern: &Pattern) -> Result<Self, Error> {
        let (mut holes, mut before) = (Vec::new(), String::new());
        let mut rest = text;
        while let Some((literal, after)) = rest.split_once('$') {
            before.push_str(literal);
            let length =
                after.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(after.len());
            let (name, after) = after.split_at(length);
            if name.is_empty() {
                before.push('$');
                rest = after.strip_prefix('$').unwrap_or(after);
                continue;
            }
            let unknown =
                || Error::Rule(format!("the pattern `{}` has no hole `${name}`", pattern.text()));
            let hole = pattern.hole(name).ok_or_else(unknown)?;
            holes.push((std::mem::take(&mut before).into(), hole));
            rest = after.strip_prefix("...").filter(|_| pattern.is_variadic(hole)).unwrap_or(after);
        }
        Ok(Self { holes, tail: (before + rest).into() })
    }

    /// Text with no holes, whatever it holds.
    pub fn literal(text: &str) -> Self {
        Self { holes: Vec::new(), tail: Bytes::copy_from_slice(text.as_bytes()) }
    }

    /// The text, if the template has no holes.
    pub(super) fn as_literal(&self) -> Option<&Bytes> {
        self.holes.is_empty().then_some(&self.tail)
    }

    /// The replacement for one match.
    pub(super) fn fill(&self, source: &Source, found: &Match) -> Replacement {
        let capture = |hole: usize| Some(source.offsets(found.captures[hole].clone()));
        let holes = self.holes.iter().map(|(text, hole)| (text.clone(), capture(*hole)));
        Replacement::join(holes.chain([(self.tail.clone(), None)]))
    }
}
