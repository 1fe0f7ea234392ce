//! What an edit puts in place of the text that it covers.

use std::collections::BTreeMap;
use std::ops::Range;

use bytes::Bytes;
use memchr::memmem;

use super::{Error, Match, Pattern};
use crate::primitives::lexer::is_word_byte;
use crate::primitives::source::Source;

/// A piece of a [`Replacement`].
#[derive(Clone, Debug, Eq, PartialEq)]
pub(super) enum Part {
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

    /// `text`, in which each appearance of what `source` has at one of the `quoted` offsets stands
    /// for that original. This is how a script's plain string keeps the edits and the exact bytes
    /// of the spans that went into it.
    pub fn quoting(text: &str, source: &Source, mut quoted: Vec<Range<usize>>) -> Self {
        let text = text.as_bytes();
        // A slice would keep the quoted text alive too, once for each level of nested matches.
        let piece = |range| Part::Text(Bytes::copy_from_slice(&text[range]));
        let splits_word = |at: usize| {
            at > 0 && text.get(at).is_some_and(|&b| is_word_byte(b) && is_word_byte(text[at - 1]))
        };
        let mut claims: BTreeMap<usize, (usize, Range<usize>)> = BTreeMap::new();
        // A span's text may also occur inside that of a longer one.
        quoted.sort_by_key(|range| std::cmp::Reverse(range.len()));
        for original in quoted.into_iter().filter(|range| !range.is_empty()) {
            let shown = String::from_utf8_lossy(&source.text()[original.clone()]);
            let is_free = |&start: &usize| {
                let end = start + shown.len();
                let before = claims.range(..end).next_back();
                before.is_none_or(|(_, claim)| claim.0 <= start)
                    && !splits_word(start)
                    && !splits_word(end)
            };
            let starts: Vec<_> =
                memmem::find_iter(text, shown.as_bytes()).filter(is_free).collect();
            claims.extend(
                starts.into_iter().map(|start| (start, (start + shown.len(), original.clone()))),
            );
        }
        let mut parts = Vec::new();
        let mut at = 0;
        for (start, (end, original)) in claims {
            parts.extend([piece(at..start), Part::Original(original)]);
            at = end;
        }
        parts.push(piece(at..text.len()));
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

    /// The replacement for one match. A hole that matched nothing takes one comma away with it.
    pub(super) fn fill(&self, source: &Source, found: &Match) -> Replacement {
        let mut parts = Vec::with_capacity(2 * self.holes.len() + 1);
        let mut owes_comma = false;
        let holes = self.holes.iter().map(|(text, hole)| (text, Some(&found.captures[*hole])));
        for (text, capture) in holes.chain([(&self.tail, None)]) {
            let mut kept = &text[..];
            if std::mem::take(&mut owes_comma)
                && let Some(rest) = kept.trim_ascii_start().strip_prefix(b",")
            {
                kept = rest.trim_ascii_start();
            }
            if capture.is_some_and(|tokens| tokens.is_empty()) {
                let without_comma = kept.trim_ascii_end().strip_suffix(b",");
                owes_comma = without_comma.is_none();
                kept = without_comma.unwrap_or(kept);
            }
            parts.push(Part::Text(text.slice_ref(kept)));
            parts.extend(capture.map(|tokens| Part::Original(source.offsets(tokens.clone()))));
        }
        Replacement(parts)
    }
}
