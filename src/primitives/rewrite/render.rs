//! Turning a draft into text.
//!
//! An edit inside another takes effect wherever the outer one quotes its range. Of two edits of
//! the same range, the one with the higher priority is the outer. Of two that overlap in part, only
//! that one is made.

use std::cmp::Reverse;
use std::ops::Range;

use bstr::ByteSlice;

use super::replacement::Part;
use super::seam::Seam;
use super::{Draft, Edit, Error};
use crate::primitives::lexer::Syntax;
use crate::primitives::source::Source;

/// How deeply matches and edits may nest. Clang allows brackets no deeper.
pub const MAX_NESTING: usize = 256;

/// How many times its size a text may grow, beyond [`MIN_ROOM`].
const MAX_GROWTH: usize = 64;
const MIN_ROOM: usize = 16 << 20;

/// A source with its edits made.
#[derive(Debug)]
pub struct Rendered<'a> {
    /// The new text.
    pub text: Vec<u8>,
    /// The edits that took effect, each with the offsets of its result in the new text.
    pub edits: Vec<(&'a Edit, Range<usize>)>,
}

impl Draft {
    /// Makes the edits. Added lines end as the source's do, and no comment is lost.
    pub fn render<'a>(&'a self, source: &Source) -> Result<Rendered<'a>, Error> {
        let edits = nested(self.edits(source).collect());
        let size = source.text().len();
        let done = Rendered { text: Vec::with_capacity(size + size / 16), edits: Vec::new() };
        let mut renderer = Renderer {
            source,
            newline: source.newline(),
            room: MIN_ROOM + MAX_GROWTH * size,
            seam: Seam::None,
            done,
        };
        renderer.range(0..size, &edits, 0)?;
        Ok(renderer.done)
    }
}

/// Sorts `edits` so that each is followed by those inside it, and drops the losers of conflicts.
fn nested(mut edits: Vec<&Edit>) -> Vec<&Edit> {
    edits.sort_by_key(|Edit { offsets, cause, .. }| {
        (offsets.start, !offsets.is_empty(), Reverse(offsets.end), Reverse(cause.priority))
    });
    edits.dedup_by(|a, b| a.offsets == b.offsets && a.replacement == b.replacement);
    let mut survivors: Vec<Option<&Edit>> = Vec::with_capacity(edits.len());
    let mut open: Vec<(usize, &Edit)> = Vec::new();
    'edits: for edit in edits {
        while let Some(&(index, outer)) = open.last()
            && outer.offsets.end < edit.offsets.end
        {
            if outer.offsets.end > edit.offsets.start {
                if outer.cause.priority >= edit.cause.priority {
                    continue 'edits;
                }
                survivors[index] = None;
            }
            open.pop();
        }
        open.push((survivors.len(), edit));
        survivors.push(Some(edit));
    }
    survivors.into_iter().flatten().collect()
}

struct Renderer<'a, 's> {
    source: &'s Source,
    newline: &'static [u8],
    room: usize,
    /// What the next piece of text must be kept apart from.
    seam: Seam,
    done: Rendered<'a>,
}

impl<'a> Renderer<'a, '_> {
    /// Writes `offsets` of the original, with those of `edits` that lie within.
    fn range(
        &mut self,
        offsets: Range<usize>,
        edits: &[&'a Edit],
        depth: usize,
    ) -> Result<(), Error> {
        let text = self.source.text();
        let mut at = offsets.start;
        let mut edits = &edits[edits.partition_point(|edit| edit.offsets.start < at)..];
        while let [edit, rest @ ..] = edits
            && edit.offsets.start <= offsets.end
        {
            edits = rest;
            if edit.offsets.end <= offsets.end {
                let inner;
                (inner, edits) =
                    rest.split_at(rest.partition_point(|e| e.offsets.start < edit.offsets.end));
                self.push(&text[at..edit.offsets.start]);
                self.edit(edit, inner, depth + 1)?;
                at = edit.offsets.end;
            }
        }
        self.push(&text[at..offsets.end]);
        Ok(())
    }

    fn edit(&mut self, edit: &'a Edit, inner: &[&'a Edit], depth: usize) -> Result<(), Error> {
        if depth > MAX_NESTING {
            return Err(Error::TooDeep(edit.offsets.clone()));
        }
        if self.done.text.len() + self.done.edits.len() * size_of::<Edit>() > self.room {
            return Err(Error::TooLong(edit.offsets.clone()));
        }
        // Insertions, and edits within a string or a comment, are exactly what their author wrote.
        let tokens = self.source.tokens_in(edit.offsets.clone());
        let is_code = self.source.syntax() == Syntax::C
            && !tokens.is_empty()
            && self.source.offsets(tokens) == edit.offsets;
        let (outside, inside) =
            if is_code { (Seam::Tokens, Seam::Operators) } else { Default::default() };

        self.seam = self.seam.max(outside);
        self.rescue_comments(edit);
        let (index, start) = (self.done.edits.len(), self.done.text.len());
        self.done.edits.push((edit, start..start));
        for part in &edit.replacement.0 {
            match part {
                Part::Original(offsets) => self.quote(offsets.clone(), inner, depth)?,
                Part::Text(text) if self.newline == b"\n" => self.push(text),
                Part::Text(text) => {
                    self.push(&text.replace("\r\n", "\n").replace("\n", self.newline))
                }
            }
            self.seam = self.seam.max(inside);
        }
        self.seam = self.seam.max(outside);
        self.done.edits[index].1.end = self.done.text.len();
        Ok(())
    }

    /// As [`Self::range`], and a directive at either end keeps its line to itself.
    fn quote(
        &mut self,
        offsets: Range<usize>,
        edits: &[&'a Edit],
        depth: usize,
    ) -> Result<(), Error> {
        let tokens = self.source.tokens_in(offsets.clone());
        let directive = |at: Option<usize>| {
            self.source.directive_at(at?).filter(|found| found.start >= tokens.start)
        };
        let ends_one =
            directive(tokens.clone().next_back()).is_some_and(|found| found.end <= tokens.end + 1);
        if directive(tokens.clone().next()).is_some() {
            self.seam = Seam::Lines;
        }
        self.range(offsets, edits, depth)?;
        if ends_one {
            self.seam = Seam::Lines;
        }
        Ok(())
    }

    fn push(&mut self, text: &[u8]) {
        if !text.is_empty() {
            let filler = std::mem::take(&mut self.seam).filler(&self.done.text, text, self.newline);
            self.done.text.extend_from_slice(filler);
            self.done.text.extend_from_slice(text);
        }
    }

    /// Writes the comments that `edit` covers and does not quote, ahead of its text.
    fn rescue_comments(&mut self, edit: &Edit) {
        let comments = self.source.comments();
        let first =
            comments.partition_point(|comment| (comment.start as usize) < edit.offsets.start);
        let covered =
            comments[first..].iter().take_while(|comment| comment.range().end <= edit.offsets.end);
        for comment in covered.filter(|comment| comment.range() != edit.offsets) {
            let quotes = |part: &Part| matches!(part, Part::Original(o) if o.contains(&comment.range().start));
            if !edit.replacement.0.iter().any(quotes) {
                let text = comment.text(self.source.text());
                self.push(text);
                self.push(if text.starts_with(b"/*") { b" " } else { self.newline });
            }
        }
    }
}
