//! Sorting a draft's edits, for a caller that delivers some of them in another way than in the text.

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::replacement::Part;
use super::{Cause, Draft, Edit, Error, Replacement};
use crate::primitives::lexer::Kind;
use crate::primitives::source::Source;

/// A change of a name that a macro could make instead, wherever a file has it.
#[derive(Debug)]
pub struct Rename<'a> {
    /// The first of the edits. Its anchor is the name.
    pub first: &'a Edit,
    /// The new text.
    pub to: Vec<u8>,
    /// Where each of the names is.
    pub places: Vec<Range<usize>>,
}

impl Draft {
    /// The renames, gathered by name and new text, in the order of their first places.
    pub fn renames(&self, source: &Source) -> Vec<Rename<'_>> {
        let mut edits: Vec<_> = self.edits(source).filter(|edit| is_rename(source, edit)).collect();
        edits.sort_by_key(|edit| (edit.cause.anchor.start, Reverse(edit.cause.priority)));
        edits.dedup_by_key(|edit| edit.cause.anchor.start);
        let (mut renames, mut known) = (Vec::new(), HashMap::default());
        for edit in edits.into_iter().filter(|edit| changes_text(source, edit)) {
            let (name, to) = (&source.text()[edit.cause.anchor.clone()], new_text(source, edit));
            let index = *known.entry((name, to)).or_insert_with_key(|(_, to)| {
                renames.push(Rename { first: edit, to: to.clone(), places: Vec::new() });
                renames.len() - 1
            });
            renames[index].places.push(edit.cause.anchor.clone());
        }
        renames
    }

    /// The edits that are no renames, each with its index.
    pub fn other_edits(&self, source: &Source) -> impl Iterator<Item = (usize, &Edit)> {
        self.numbered(source).filter(|(_, edit)| !is_rename(source, edit))
    }

    /// Undoes every rename, and leaves the findings and marks.
    pub fn undo_renames(&mut self, source: &Source) {
        let renames = self.numbered(source).filter(|(_, edit)| is_rename(source, edit));
        let indexes: Vec<_> = renames.map(|(index, _)| index).collect();
        indexes.into_iter().for_each(|index| self.undo(index));
    }

    /// The identifiers that are spelt as one of the `names`, and that no edit changes.
    pub fn unedited(&self, source: &Source, names: &[String]) -> Vec<usize> {
        let mut uses: Vec<_> = names.iter().flat_map(|it| source.uses_of(it.as_bytes())).collect();
        if !uses.is_empty() {
            let changing = self.edits(source).filter(|edit| changes_text(source, edit));
            let replaced = changing.flat_map(|edit| {
                let tokens = source.tokens_in(edit.offsets.clone());
                tokens.filter(move |&at| !quotes(edit, source.tokens()[at].range().start))
            });
            let replaced: HashSet<usize> = replaced.collect();
            uses.retain(|at| !replaced.contains(at));
            uses.sort_unstable();
        }
        uses
    }

    /// Puts the rewritten text of `offsets` ahead of the original, with `frame` before, between
    /// and after the two. The edits there are spent on that copy.
    pub fn fork(
        &mut self,
        source: &Source,
        offsets: Range<usize>,
        frame: [&str; 3],
        mut cause: Cause,
    ) -> Result<(), Error> {
        let copy = self.render_part(source, offsets.clone())?.text;
        let inner = self.within(source, &offsets);
        if let Some((_, chief)) = inner.iter().min_by_key(|(_, edit)| is_rename(source, edit)) {
            cause.origin = chief.cause.origin.clone();
        }
        let spent: Vec<_> = inner.into_iter().map(|(index, _)| index).collect();
        spent.into_iter().for_each(|index| self.undo(index));
        let [before, between, after] = frame.map(str::as_bytes);
        let ahead = Replacement::text([before, &copy, between].concat());
        self.edit(offsets.start..offsets.start, ahead, cause.clone());
        self.edit(offsets.end..offsets.end, Replacement::text(after.to_vec()), cause);
        Ok(())
    }
}

/// Whether the edit replaces just the name that caused it, where a macro would be expanded.
fn is_rename(source: &Source, edit: &Edit) -> bool {
    let anchor = &edit.cause.anchor;
    let at = source.tokens_in(anchor.clone()).start;
    let is_in_macro_body = |start: usize| source.is_spelt(start + 1, b"define") && at > start + 2;
    let pastes = |at: Option<usize>| at.is_some_and(|at| source.is_spelt(at, b"##"));
    source.kind(at) == Some(Kind::Identifier)
        && source.tokens()[at].range() == *anchor
        && edit.offsets.start == anchor.start
        && source.text()[edit.offsets.clone()].trim_ascii_end().len() == anchor.len()
        && source.directive_at(at).is_none_or(|directive| {
            is_in_macro_body(directive.start)
                && !pastes(source.previous(at))
                && !pastes(source.next(at))
        })
}

fn changes_text(source: &Source, edit: &Edit) -> bool {
    new_text(source, edit) != source.text()[edit.offsets.clone()]
}

/// The replacement, with what it quotes as it is in the original.
fn new_text(source: &Source, edit: &Edit) -> Vec<u8> {
    let parts = edit.replacement.0.iter().map(|part| match part {
        Part::Text(text) => &text[..],
        Part::Original(offsets) => &source.text()[offsets.clone()],
    });
    parts.collect::<Vec<_>>().concat()
}

/// Whether an edit of several tokens passes on the one at `offset`.
fn quotes(edit: &Edit, offset: usize) -> bool {
    let holds = |part: &Part| matches!(part, Part::Original(quoted) if quoted.contains(&offset));
    edit.offsets != edit.cause.anchor && edit.replacement.0.iter().any(holds)
}
