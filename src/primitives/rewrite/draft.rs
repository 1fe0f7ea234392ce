//! The edits, findings and marks that are pending on one source.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::Replacement;
use crate::primitives::lexer::{line_end, line_start};
use crate::primitives::source::Source;

/// Where a rule, or an edit made by hand, was written.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub struct Origin {
    /// The name by which the rule can be turned off. It may be empty.
    pub name: String,
    /// The file that holds the rule.
    pub file: String,
    /// The line in that file, or 0 if it is not known.
    pub line: usize,
}

/// Why something is in a draft.
#[derive(Clone, Debug, Default)]
pub struct Cause {
    /// The offsets of the token that set the rule off. Keeping that token undoes all that the rule
    /// did there, so a rewrite in several pieces is never half made.
    pub anchor: Range<usize>,
    /// Of two edits that cannot both be made, the higher wins.
    pub priority: usize,
    /// The rule.
    pub origin: Arc<Origin>,
}

/// Text to put in place of a range of the original.
#[derive(Clone, Debug)]
pub struct Edit {
    /// The offsets that it replaces. An empty range inserts.
    pub offsets: Range<usize>,
    /// What goes there.
    pub replacement: Replacement,
    /// Why.
    pub cause: Cause,
}

/// A source with its edits made.
#[derive(Debug)]
pub struct Rendered<'a> {
    /// The new text.
    pub text: Vec<u8>,
    /// The edits that took effect, each with the offsets of its result in the new text.
    pub edits: Vec<(&'a Edit, Range<usize>)>,
}

/// How much a finding matters.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Level {
    /// It needs no action.
    Note,
    /// It needs a person.
    Warning,
    /// The code may compile, and still compute the wrong thing.
    Caution,
}

/// Something to tell the user about a range of the original.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Finding {
    /// How much it matters.
    pub level: Level,
    /// The stable name of its kind.
    pub code: String,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: String,
}

/// Ranges of offsets, merged where they overlap.
#[derive(Debug, Default)]
struct Regions(BTreeMap<usize, usize>);

impl Regions {
    fn add(&mut self, mut range: Range<usize>) {
        while let Some((&start, &end)) = self.0.range(..=range.end).next_back()
            && end >= range.start
        {
            self.0.remove(&start);
            range = range.start.min(start)..range.end.max(end);
        }
        self.0.insert(range.start, range.end);
    }

    fn contains(&self, offset: usize) -> bool {
        self.0.range(..=offset).next_back().is_some_and(|(_, &end)| offset < end)
    }
}

/// What is to be done to a source. Nothing is final until it is rendered, so what a later step
/// decides to keep undoes what an earlier one did.
#[derive(Debug, Default)]
pub struct Draft {
    edits: Vec<Edit>,
    /// The start and the index of each edit.
    starts: BTreeSet<(usize, usize)>,
    /// The indexes of the edits that were undone one by one.
    undone: HashSet<usize>,
    /// Each with its offsets and its anchor.
    findings: Vec<(Finding, Range<usize>, Range<usize>)>,
    marks: HashMap<Box<str>, Vec<Range<usize>>>,
    /// Whether there is a mark besides those that it started with.
    has_new_marks: bool,
    kept: Regions,
    kept_names: HashSet<Box<[u8]>>,
    silenced: Regions,
}

impl Draft {
    /// Adds an edit.
    pub fn edit(&mut self, offsets: Range<usize>, replacement: Replacement, cause: Cause) {
        self.starts.insert((offsets.start, self.edits.len()));
        self.edits.push(Edit { offsets, replacement, cause });
    }

    /// The index that the next edit will have.
    pub fn next_edit(&self) -> usize {
        self.edits.len()
    }

    /// Gives the edit at `index` another replacement.
    pub fn amend(&mut self, index: usize, replacement: Replacement) {
        self.edits[index].replacement = replacement;
    }

    /// Removes `offsets`, and their line too if nothing else is on it.
    pub fn remove(&mut self, source: &Source, offsets: Range<usize>, cause: Cause) {
        let text = source.text();
        let is_blank = |byte: &&u8| matches!(byte, b' ' | b'\t');
        let is_break = |byte: &u8| matches!(byte, b'\r' | b'\n');
        let start = offsets.start - text[..offsets.start].iter().rev().take_while(is_blank).count();
        let end = offsets.end + text[offsets.end..].iter().take_while(is_blank).count();
        let is_alone = (start == source.start() || is_break(&text[start - 1]))
            && text.get(end).is_none_or(is_break);
        let offsets = if is_alone { line_start(text, start)..line_end(text, end) } else { offsets };
        self.edit(offsets, Replacement::default(), cause);
    }

    /// Adds a finding.
    pub fn find(&mut self, finding: Finding, offsets: Range<usize>, anchor: Range<usize>) {
        self.findings.push((finding, offsets, anchor));
    }

    /// Remembers `offsets` under a label.
    pub fn mark(&mut self, label: &str, offsets: Range<usize>) {
        self.has_new_marks = true;
        self.start_with_mark(label, offsets);
    }

    /// As [`Self::mark`], for what is known before any rule applies. It leaves the draft empty.
    pub fn start_with_mark(&mut self, label: &str, offsets: Range<usize>) {
        match self.marks.get_mut(label) {
            Some(marks) => marks.push(offsets),
            None => drop(self.marks.insert(label.into(), vec![offsets])),
        }
    }

    /// Undoes every edit, finding and mark that a token within `offsets` causes, now or later.
    pub fn keep(&mut self, offsets: Range<usize>) {
        self.kept.add(offsets);
    }

    /// As [`Self::keep`], for every token that is spelt `name`.
    pub fn keep_name(&mut self, name: &[u8]) {
        self.kept_names.insert(name.into());
    }

    /// Undoes the findings that a token within `offsets` causes, and leaves its edits.
    pub fn silence(&mut self, offsets: Range<usize>) {
        self.silenced.add(offsets);
    }

    fn is_kept(&self, source: &Source, anchor: &Range<usize>) -> bool {
        self.kept.contains(anchor.start)
            || !self.kept_names.is_empty()
                && self.kept_names.contains(&source.text()[anchor.clone()])
    }

    /// The edits that nothing has undone, in the order that they were made.
    pub fn edits(&self, source: &Source) -> impl Iterator<Item = &Edit> {
        self.numbered(source).map(|(_, edit)| edit)
    }

    /// As [`Self::edits`], each with its index.
    pub(super) fn numbered(&self, source: &Source) -> impl Iterator<Item = (usize, &Edit)> {
        self.edits.iter().enumerate().filter(|&(index, _)| self.stands(source, index))
    }

    /// Those of them that lie within `offsets`. An insertion at the start of a line belongs to
    /// that line, and not to the one before.
    pub(super) fn within(&self, source: &Source, offsets: &Range<usize>) -> Vec<(usize, &Edit)> {
        let text = source.text();
        let ends_line = offsets.end < text.len() && line_start(text, offsets.end) == offsets.end;
        let starts = (offsets.start, 0)..(offsets.end + usize::from(!ends_line), 0);
        let all = self.starts.range(starts).map(|&(_, index)| (index, &self.edits[index]));
        let mut inner: Vec<_> = all
            .filter(|&(index, edit)| edit.offsets.end <= offsets.end && self.stands(source, index))
            .collect();
        inner.sort_unstable_by_key(|&(index, _)| index);
        inner
    }

    fn stands(&self, source: &Source, index: usize) -> bool {
        !self.undone.contains(&index) && !self.is_kept(source, &self.edits[index].cause.anchor)
    }

    /// Undoes the edit at `index` alone.
    pub fn undo(&mut self, index: usize) {
        self.undone.insert(index);
    }

    /// Whether no edit, finding or mark has been made.
    pub fn is_empty(&self) -> bool {
        self.edits.is_empty() && self.findings.is_empty() && !self.has_new_marks
    }

    /// How many edits and findings nothing has undone.
    pub fn pending(&self, source: &Source) -> usize {
        let findings = self.findings.iter().filter(|(.., anchor)| !self.is_kept(source, anchor));
        self.edits(source).count() + findings.count()
    }

    /// The marks with a label that nothing has undone, in the order that they were made.
    pub fn marks(&self, source: &Source, label: &str) -> impl Iterator<Item = Range<usize>> {
        let marks = self.marks.get(label).map_or(&[][..], Vec::as_slice);
        marks.iter().filter(|offsets| !self.is_kept(source, offsets)).cloned()
    }

    /// What follows `prefix` in each label that has a mark which nothing has undone, sorted.
    pub fn labels(&self, source: &Source, prefix: &str) -> Vec<&str> {
        let is_in_use =
            |label: &&str| label.starts_with(prefix) && self.marks(source, label).next().is_some();
        let labels = self.marks.keys().map(|label| &**label).filter(is_in_use);
        let mut rests: Vec<_> = labels.map(|label| &label[prefix.len()..]).collect();
        rests.sort_unstable();
        rests
    }

    /// Each distinct finding that nothing has undone, with its places, in order of first place.
    pub fn findings(&self, source: &Source) -> Vec<(&Finding, Vec<Range<usize>>)> {
        let mut places: HashMap<&Finding, Vec<Range<usize>>> = HashMap::default();
        for (finding, offsets, anchor) in &self.findings {
            if !self.is_kept(source, anchor) && !self.silenced.contains(anchor.start) {
                places.entry(finding).or_default().push(offsets.clone());
            }
        }
        let mut groups: Vec<_> = places.into_iter().collect();
        for (_, places) in &mut groups {
            places.sort_by_key(|offsets| offsets.start);
            places.dedup();
        }
        groups.sort_by_key(|(finding, places)| (places[0].start, &finding.code, &finding.message));
        groups
    }
}
