//! Turning a draft into text.
//!
//! An edit inside another takes effect wherever the outer one quotes its range. Of two edits of
//! the same range, the one with the higher priority is the outer. Of two that overlap in part, only
//! that one is made.

use std::cmp::Reverse;
use std::ops::Range;

use bstr::ByteSlice;

use super::regroup::{Unit, regroup};
use super::replacement::Part;
use super::seam::Seam;
use super::{Draft, Edit, Error, Rendered};
use crate::primitives::lexer::{Kind, Lexer, Syntax};
use crate::primitives::source::{Source, Tokens};

/// How deeply matches and edits may nest. Clang allows brackets no deeper.
pub const MAX_NESTING: usize = 256;

/// How many times its size a text may grow, beyond [`MIN_ROOM`].
const MAX_GROWTH: usize = 64;
const MIN_ROOM: usize = 16 << 20;

impl Draft {
    /// Makes the edits. Added lines end as the source's do, no comment is lost, and an expression
    /// gets brackets where its new neighbours would split it.
    pub fn render<'a>(&'a self, source: &Source) -> Result<Rendered<'a>, Error> {
        self.render_part(source, 0..source.text().len())
    }

    /// As [`Self::render`], for the text at `offsets` and the edits that lie within it.
    pub fn render_part<'a>(
        &'a self,
        source: &Source,
        offsets: Range<usize>,
    ) -> Result<Rendered<'a>, Error> {
        let edits = nested(self.within(source, &offsets).into_iter().map(|it| it.1).collect());
        let size = offsets.len();
        let done = Rendered { text: Vec::with_capacity(size + size / 16), edits: Vec::new() };
        let mut renderer = Renderer {
            source,
            newline: source.newline(),
            room: MIN_ROOM + MAX_GROWTH * size,
            seam: Seam::None,
            units: Vec::new(),
            open_unit: None,
            done,
        };
        renderer.range(offsets, &edits, 0)?;
        regroup(source, &renderer.units, &mut renderer.done);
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

/// Whether an edit's `result` ends in a comment of its own, which would hide the rest of the line.
fn ends_in_line_comment(edit: &Edit, result: &[u8]) -> bool {
    let has_slashes = |part: &Part| matches!(part, Part::Text(text) if text.contains_str("//"));
    edit.replacement.0.iter().any(has_slashes)
        && Lexer::new(result)
            .ok()
            .and_then(Iterator::last)
            .is_some_and(|last| last.kind == Kind::Comment && last.text(result).starts_with(b"//"))
}

struct Renderer<'a, 's> {
    source: &'s Source,
    newline: &'static [u8],
    room: usize,
    /// What the next piece of text must be kept apart from.
    seam: Seam,
    units: Vec<Unit>,
    /// The index of the innermost unit that is being written.
    open_unit: Option<usize>,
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
        let records = self.done.edits.len().max(self.units.len());
        if self.done.text.len() + records * size_of::<Edit>() > self.room {
            return Err(Error::TooLong(edit.offsets.clone()));
        }
        // Insertions, and edits within a string or a comment, are exactly what their author wrote.
        let code = self.code(&edit.offsets);
        let is_code = code.is_some();
        let (outside, inside) =
            if is_code { (Seam::Tokens, Seam::Operators) } else { Default::default() };

        self.seam = self.seam.max(outside);
        self.rescue_comments(edit);
        let (index, start) = (self.done.edits.len(), self.done.text.len());
        self.done.edits.push((edit, start..start));
        let unit = code.map(|tokens| self.start_unit(tokens, false));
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
        self.end_unit(unit);
        if is_code && ends_in_line_comment(edit, &self.done.text[start..]) {
            self.seam = Seam::Lines;
        }
        Ok(())
    }

    /// The tokens at `offsets`, if those are whole tokens of C.
    fn code(&self, offsets: &Range<usize>) -> Option<Tokens> {
        let tokens = self.source.tokens_in(offsets.clone());
        let is_whole = !tokens.is_empty() && self.source.offsets(tokens.clone()) == *offsets;
        (is_whole && self.source.syntax() == Syntax::C).then_some(tokens)
    }

    fn start_unit(&mut self, original: Tokens, is_quoted: bool) -> usize {
        let (index, start) = (self.units.len(), self.done.text.len());
        let parent = self.open_unit.replace(index);
        self.units.push(Unit { original, result: start..start, parent, is_quoted });
        index
    }

    fn end_unit(&mut self, index: Option<usize>) {
        if let Some(unit) = index.map(|index| &mut self.units[index]) {
            unit.result.end = self.done.text.len();
            self.open_unit = unit.parent;
        }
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
        let unit = self.code(&offsets).map(|tokens| self.start_unit(tokens, true));
        self.range(offsets, edits, depth)?;
        self.end_unit(unit);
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
