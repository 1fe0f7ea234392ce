//! Applying rules to a source, in one pass over its tokens.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use foldhash::HashMap;
use memchr::memmem;

use super::index::Entry;
use super::matcher::Matcher;
use super::render::MAX_NESTING;
use super::rules::Slot;
use super::{Action, Cause, Draft, Error, Match, NameTable, Pattern, Replacement, Rules, Trigger};
use crate::primitives::lexer::{Kind, is_word_byte};
use crate::primitives::source::Source;

/// Real code seldom has matches inside each other this deep.
const UNUSUAL_NESTING: usize = 16;

/// What a callback is called about.
#[derive(Clone, Debug)]
pub enum Event<'a> {
    /// A pattern matched.
    Match(&'a Arc<Pattern>, Match),
    /// A name or a header is the key of the row at this offset of a table.
    Row(&'a NameTable, usize),
    /// A header has the rule's path, a word fits its wildcard, or a string holds its text.
    Text,
    /// A word in a string is a name with this new spelling, which is empty if it has none.
    QuotedName(&'a [u8]),
}

/// The caller's side of a pass: it owns the draft, and runs the callbacks.
pub trait Handler<C> {
    /// The error that ends the pass.
    type Error;

    /// Lends the draft.
    fn with_draft<T>(&mut self, change: impl FnOnce(&mut Draft) -> T) -> T;

    /// Runs a callback for what lies at `offsets`. It returns the replacement, if there is one.
    fn call(
        &mut self,
        callback: &C,
        event: Event,
        offsets: Range<usize>,
        cause: &Cause,
    ) -> Result<Option<Replacement>, Self::Error>;

    /// Runs a callback for the whole source, once every token has had its turn.
    fn finish(&mut self, callback: &C) -> Result<(), Self::Error>;

    /// Converts the pass's own error.
    fn refuse(&self, error: Error) -> Self::Error;
}

/// For rules without callbacks, a draft is its own handler.
impl Handler<std::convert::Infallible> for Draft {
    type Error = Error;

    fn with_draft<T>(&mut self, change: impl FnOnce(&mut Draft) -> T) -> T {
        change(self)
    }

    fn call(
        &mut self,
        never: &std::convert::Infallible,
        _: Event,
        _: Range<usize>,
        _: &Cause,
    ) -> Result<Option<Replacement>, Error> {
        match *never {}
    }

    fn finish(&mut self, never: &std::convert::Infallible) -> Result<(), Error> {
        match *never {}
    }

    fn refuse(&self, error: Error) -> Error {
        error
    }
}

impl<C> Rules<C> {
    /// Applies the rules to `source`, which is the file at `path`.
    pub fn apply<H: Handler<C>>(
        &self,
        source: &Source,
        path: &Path,
        handler: &mut H,
    ) -> Result<(), H::Error> {
        let mut pass = Pass {
            rules: self,
            source,
            path,
            matcher: Matcher::new(source),
            handler,
            open: Vec::new(),
            settled_strings: HashMap::default(),
        };
        for (at, token) in source.tokens().iter().enumerate() {
            let may_start = self.index.may_have(token.first, token.range().len())
                && !self.operators.rule_out(source.tokens(), at);
            if may_start || token.respelled {
                pass.token(at)?;
            }
            match token.kind {
                Kind::HeaderName => pass.header(at)?,
                Kind::String if !self.in_strings.is_empty() => pass.string(at)?,
                Kind::Word => pass.word(token.range())?,
                _ => {}
            }
        }
        self.finishers.iter().try_for_each(|&rule| pass.finish(&self.slots[rule]))
    }
}

struct Pass<'a, C, H> {
    rules: &'a Rules<C>,
    source: &'a Source,
    path: &'a Path,
    matcher: Matcher<'a>,
    handler: &'a mut H,
    /// The anchor and the end of each match that the pass is still inside.
    open: Vec<Range<usize>>,
    /// For each string literal that a pattern has spelt out and replaced or kept, that rule.
    settled_strings: HashMap<usize, usize>,
}

impl<'a, C, H: Handler<C>> Pass<'a, C, H> {
    fn applies(&self, slot: &Slot<C>) -> bool {
        slot.is_enabled && slot.rule.paths.iter().all(|globs| globs.is_match(self.path))
    }

    fn trigger(&self, entry: Entry) -> Option<&'a Trigger> {
        let slot = &self.rules.slots[entry.rule as usize];
        self.applies(slot).then_some(&slot.rule.trigger)
    }

    fn token(&mut self, at: usize) -> Result<(), H::Error> {
        let listed = self.rules.index.get(&self.source.spelling(at));
        let crowd = self.rules.crowd.candidates(self.source, at);
        if crowd.is_empty() {
            return self.try_each(listed, at);
        }
        let mut entries: Vec<_> = listed.chain(crowd.into_iter().map(Entry::of_rule)).collect();
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.rule));
        entries.dedup_by_key(|entry| entry.rule);
        self.try_each(entries.into_iter(), at)
    }

    /// Tries rules at the token `at`, until one settles it.
    fn try_each(
        &mut self,
        entries: impl Iterator<Item = Entry>,
        at: usize,
    ) -> Result<(), H::Error> {
        let anchor = self.source.tokens()[at].range();
        for entry in entries {
            let is_partial = self.source.is_partial_word(at);
            let (offsets, event) = match self.trigger(entry) {
                Some(Trigger::Pattern(pattern)) if pattern.is_one_token() && is_partial => continue,
                Some(Trigger::Names(..)) if is_partial => continue,
                Some(Trigger::Pattern(pattern)) => {
                    let found =
                        self.matcher.at(pattern, at).map_err(|error| self.handler.refuse(error))?;
                    let Some(found) = found else { continue };
                    self.enter(at..found.tokens.end)?;
                    (self.source.offsets(found.tokens.clone()), Event::Match(pattern, found))
                }
                Some(Trigger::Names(table, _)) => {
                    (anchor.clone(), Event::Row(table, entry.start as usize))
                }
                _ => continue,
            };
            let strings = match &event {
                Event::Match(pattern, found) if pattern.text().contains('"') => {
                    self.strings_outside_holes(found)
                }
                _ => Vec::new(),
            };
            let rule = entry.rule as usize;
            if self.fire(rule, event, offsets, anchor.clone())? {
                self.settled_strings.extend(strings.into_iter().map(|string| (string, rule)));
                break;
            }
        }
        Ok(())
    }

    fn strings_outside_holes(&self, found: &Match) -> Vec<usize> {
        let strings =
            found.tokens.clone().filter(|&at| self.source.tokens()[at].kind == Kind::String);
        strings.filter(|at| !found.captures.iter().any(|hole| hole.contains(at))).collect()
    }

    /// Whether a rule later than `rule` keeps whole words of `literal` that overlap its `part`.
    fn is_kept_in(&self, literal: &[u8], part: Range<usize>, rule: usize) -> bool {
        let is_edge = |at: usize| {
            at == 0
                || !literal
                    .get(at - 1..=at)
                    .is_some_and(|pair| pair.iter().all(|&byte| is_word_byte(byte)))
        };
        self.rules.keepers.iter().filter(|&&keeper| keeper > rule).any(|&keeper| {
            let slot = &self.rules.slots[keeper];
            let Trigger::Pattern(pattern) = &slot.rule.trigger else { return false };
            let keeps = self.applies(slot)
                && memmem::find_iter(literal, pattern.text()).any(|start| {
                    let end = start + pattern.text().len();
                    start < part.end && part.start < end && is_edge(start) && is_edge(end)
                });
            slot.was_used.fetch_or(keeps, Ordering::Relaxed);
            keeps
        })
    }

    fn finish(&mut self, slot: &Slot<C>) -> Result<(), H::Error> {
        let (Trigger::End(labels), Action::Call(callback)) =
            (&slot.rule.trigger, &slot.rule.action)
        else {
            return Ok(());
        };
        let source = self.source;
        let is_due = |draft: &mut Draft| match &labels[..] {
            [] => !draft.is_empty(),
            _ => labels.iter().any(|label| draft.marks(source, label).next().is_some()),
        };
        if self.applies(slot) && self.handler.with_draft(is_due) {
            self.handler.finish(callback)
        } else {
            Ok(())
        }
    }

    /// Each level of nested matches may copy all the text inside it, so their depth has a limit.
    fn enter(&mut self, tokens: Range<usize>) -> Result<(), H::Error> {
        while self
            .open
            .pop_if(|open| open.end <= tokens.start || open.start == tokens.start)
            .is_some()
        {}
        // Counting brackets is far quicker than finding the depth by matching at each level.
        if self.open.len() >= MAX_NESTING
            || self.open.len() == UNUSUAL_NESTING && self.source.depth(tokens.clone()) > MAX_NESTING
        {
            let anchor = self.source.offsets(tokens.start..tokens.start + 1);
            return Err(self.handler.refuse(Error::TooDeep(anchor)));
        }
        self.open.push(tokens);
        Ok(())
    }

    fn header(&mut self, at: usize) -> Result<(), H::Error> {
        let token = self.source.tokens()[at].range();
        let offsets = token.start + 1..token.end - 1;
        let path = &self.source.text()[offsets.clone()];
        let folder =
            path.split_inclusive(|&byte| byte == b'/').next().filter(|folder| *folder != path);
        let keys = [Some(path), folder].into_iter().flatten();
        let mut entries: Vec<_> = keys
            .flat_map(|key| self.rules.index.get(key).map(|entry| (entry, key.len())))
            .collect();
        entries.sort_by_key(|(entry, _)| std::cmp::Reverse(entry.rule));
        // Within one table, a whole path overrides its folder.
        entries.dedup_by_key(|(entry, _)| entry.rule);
        for (entry, length) in entries {
            let (offsets, event) = match self.trigger(entry) {
                Some(Trigger::Header(_)) => (offsets.start..offsets.start + length, Event::Text),
                Some(Trigger::Headers(table)) => {
                    (offsets.clone(), Event::Row(table, entry.start as usize))
                }
                _ => continue,
            };
            if self.fire(entry.rule as usize, event, offsets, token.clone())? {
                break;
            }
        }
        Ok(())
    }

    fn word(&mut self, offsets: Range<usize>) -> Result<(), H::Error> {
        let (rules, word) = (self.rules, &self.source.text()[offsets.clone()]);
        for &rule in rules.wildcards.iter().rev() {
            if let Trigger::Wildcard(start, end) = &rules.slots[rule].rule.trigger
                && word
                    .strip_prefix(start.as_bytes())
                    .is_some_and(|rest| rest.ends_with(end.as_bytes()))
                && self.applies(&rules.slots[rule])
                && !rules.index.get(word).any(|entry| self.trigger(entry).is_some())
                && self.fire(rule, Event::Text, offsets.clone(), offsets.clone())?
            {
                break;
            }
        }
        Ok(())
    }

    fn string(&mut self, token: usize) -> Result<(), H::Error> {
        let literal = self.source.tokens()[token].range();
        let text = &self.source.text()[..literal.end];
        let (rules, quoted) = (self.rules, &text[literal.start..]);
        let settler = self.settled_strings.remove(&token).unwrap_or(0);
        let in_strings =
            &rules.in_strings[rules.in_strings.partition_point(|&rule| rule < settler)..];
        for &rule in in_strings.iter().rev() {
            let slot = &self.rules.slots[rule];
            if let Trigger::StringWith(parts) = &slot.rule.trigger
                && parts.iter().any(|part| {
                    part.find_iter(quoted)
                        .any(|at| !self.is_kept_in(quoted, at..at + part.needle().len(), rule))
                })
                && self.applies(slot)
                && self.fire(rule, Event::Text, literal.clone(), literal.clone())?
            {
                return Ok(());
            }
        }
        let mut at = literal.start;
        while at < text.len() {
            let word = at..at + text[at..].iter().take_while(|&&byte| is_word_byte(byte)).count();
            // The letter of an escape such as `\n` is not part of the word after it.
            at = word.end.max(at + 1 + usize::from(text[at] == b'\\'));
            if word.is_empty() || !self.rules.index.may_have(text[word.start], word.len()) {
                continue;
            }
            let Some(renamed) = rules.renamed_by(&text[word.clone()], |slot| self.applies(slot))
            else {
                continue;
            };
            for &rule in in_strings.iter().rev() {
                if matches!(rules.slots[rule].rule.trigger, Trigger::QuotedName)
                    && self.applies(&rules.slots[rule])
                    && self.fire(rule, Event::QuotedName(renamed), word.clone(), word.clone())?
                {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Takes a rule's action. Returns whether that settles the token, so that no other rule applies.
    fn fire(
        &mut self,
        index: usize,
        event: Event,
        offsets: Range<usize>,
        anchor: Range<usize>,
    ) -> Result<bool, H::Error> {
        let Slot { rule, was_used, .. } = &self.rules.slots[index];
        // Reading first keeps the cache line shared between threads.
        if !was_used.load(Ordering::Relaxed) {
            was_used.store(true, Ordering::Relaxed);
        }
        let listed = match (&rule.trigger, &event) {
            (Trigger::Names(table, columns), Event::Row(_, row)) => {
                table.first_of(*row, columns).map(|cell| table.text().slice_ref(cell))
            }
            _ => None,
        };
        if let Some(label) = &rule.mark {
            self.handler.with_draft(|draft| draft.mark(label, offsets.clone()));
        }
        let cause = || Cause { anchor, priority: index, origin: rule.origin.clone() };
        let (replacement, cause) = match (listed, &rule.action, event) {
            (Some(name), ..) => (Some(Replacement::text(name)), cause()),
            (_, Action::Keep, _) => return Ok(true),
            (_, Action::Pass, _) => return Ok(false),
            (_, Action::Replace(template), Event::Match(_, found)) => {
                (Some(template.fill(self.source, &found)), cause())
            }
            (_, Action::Replace(template), _) => {
                (template.as_literal().cloned().map(Replacement::text), cause())
            }
            (_, Action::Call(callback), event) => {
                let cause = cause();
                (self.handler.call(callback, event, offsets.clone(), &cause)?, cause)
            }
        };
        let Some(replacement) = replacement else { return Ok(false) };
        self.handler.with_draft(|draft| draft.edit(offsets, replacement, cause));
        Ok(true)
    }
}
