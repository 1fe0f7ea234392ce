//! A set of rules. Where several apply to a token, the one that was added last comes first.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytes::Bytes;
use foldhash::HashSet;
use globset::GlobSet;
use memchr::memmem::Finder;

use super::crowd::Crowd;
use super::index::{Entry, Index, Operators};
use super::{NameTable, Origin, Pattern, Template};

/// With more rules than this for one token, trying each in turn is too slow.
const CROWD_SIZE: usize = 16;

/// What sets a rule off.
#[derive(Debug)]
pub enum Trigger {
    /// A sequence of tokens.
    Pattern(Arc<Pattern>),
    /// Any key of a table, as a token. The first of the columns that has a value replaces it. Only
    /// when none has does the rule take its action.
    Names(NameTable, Vec<usize>),
    /// The whole path of an include, or its first folder if this ends in `/`.
    Header(String),
    /// Any key of a table, as for [`Self::Header`].
    Headers(NameTable),
    /// A word in a string literal that another rule renames, or that a table lists.
    QuotedName,
    /// A string literal that holds one of these.
    StringWith(Vec<Finder<'static>>),
    /// A CMake word that starts and ends with these, and that no other rule starts with.
    Wildcard(String, String),
    /// The end of a pass that left a mark with one of these labels or, if there are none, anything.
    End(Vec<String>),
}

/// What a rule does. `C` is a callback, which the caller of a pass knows how to run.
#[derive(Debug)]
pub enum Action<C> {
    /// Replaces the match. No earlier rule applies to its first token.
    Replace(Template),
    /// Leaves the match as it is. No earlier rule applies to its first token.
    Keep,
    /// Does nothing, so that the rule only leaves its mark.
    Pass,
    /// Lets a callback decide.
    Call(C),
}

/// One rule.
#[derive(Debug)]
pub struct Rule<C> {
    /// What sets it off.
    pub trigger: Trigger,
    /// What it does then.
    pub action: Action<C>,
    /// Its name, and where it was written.
    pub origin: Arc<Origin>,
    /// A label under which the draft remembers each match.
    pub mark: Option<String>,
    /// The rule applies only to a file whose path matches each of these.
    pub paths: Vec<Arc<GlobSet>>,
}

impl<C> Rule<C> {
    /// A rule for every file, with no name and no mark.
    pub fn new(trigger: Trigger, action: Action<C>) -> Self {
        Self { trigger, action, origin: Arc::default(), mark: None, paths: Vec::new() }
    }
}

#[derive(Debug)]
pub(super) struct Slot<C> {
    pub rule: Rule<C>,
    pub is_enabled: bool,
    pub was_used: AtomicBool,
}

/// Rules, indexed by the token that each starts with.
#[derive(Debug)]
pub struct Rules<C> {
    pub(super) slots: Vec<Slot<C>>,
    pub(super) index: Index,
    /// The patterns that came when the index had [`CROWD_SIZE`] rules for their first token.
    pub(super) crowd: Crowd,
    /// The rules whose trigger is [`Trigger::QuotedName`] or [`Trigger::StringWith`].
    pub(super) in_strings: Vec<usize>,
    /// The rules that keep a pattern without holes, which may also be a part of a string.
    pub(super) keepers: Vec<usize>,
    /// The rules whose trigger is [`Trigger::Wildcard`].
    pub(super) wildcards: Vec<usize>,
    /// The rules whose trigger is [`Trigger::End`].
    pub(super) finishers: Vec<usize>,
    pub(super) operators: Operators,
    disabled: HashSet<String>,
}

impl<C> Default for Rules<C> {
    fn default() -> Self {
        let (slots, index, crowd, in_strings, keepers, wildcards, finishers, operators, disabled) =
            Default::default();
        Self { slots, index, crowd, in_strings, keepers, wildcards, finishers, operators, disabled }
    }
}

impl<C> Rules<C> {
    /// Adds a rule, which comes before all that were added earlier.
    pub fn add(&mut self, rule: Rule<C>) {
        if let Trigger::Pattern(pattern) = &rule.trigger {
            self.operators.add(pattern);
            if matches!(rule.action, Action::Keep) && pattern.names().is_empty() {
                self.keepers.push(self.slots.len());
            }
        }
        let is_crowded = matches!(&rule.trigger, Trigger::Pattern(pattern)
            if pattern.is_phrase() && self.index.get(pattern.anchor()).nth(CROWD_SIZE - 1).is_some());
        let mut add_one =
            |key: &[u8]| self.index.add(Bytes::copy_from_slice(key), std::iter::once(0..key.len()));
        match &rule.trigger {
            Trigger::Pattern(pattern) if is_crowded => {
                add_one(&[]);
                self.crowd.add(pattern, self.slots.len() as u32);
            }
            Trigger::Pattern(pattern) => match pattern.command_anchor() {
                Some(command) => {
                    let (length, both) = (command.len(), [pattern.anchor(), &command].concat());
                    self.index.add(both.into(), [0..length, length..2 * length].into_iter());
                }
                None => add_one(pattern.anchor()),
            },
            Trigger::Header(path) => add_one(path.as_bytes()),
            Trigger::QuotedName | Trigger::StringWith(_) => {
                add_one(&[]);
                self.in_strings.push(self.slots.len());
            }
            Trigger::Wildcard(..) => {
                add_one(&[]);
                self.wildcards.push(self.slots.len());
            }
            Trigger::End(_) => {
                add_one(&[]);
                self.finishers.push(self.slots.len());
            }
            Trigger::Names(table, _) | Trigger::Headers(table) => {
                self.index.add(table.text().clone(), table.keys())
            }
        }
        let is_enabled = self.is_enabled(&rule.origin.name);
        self.slots.push(Slot { rule, is_enabled, was_used: AtomicBool::new(false) });
    }

    /// Turns off the rules called `name`, now and later.
    pub fn disable(&mut self, name: &str) {
        self.slots
            .iter_mut()
            .filter(|slot| slot.rule.origin.name == name)
            .for_each(|slot| slot.is_enabled = false);
        self.disabled.insert(name.into());
    }

    /// Whether rules called `name` apply.
    pub fn is_enabled(&self, name: &str) -> bool {
        !self.disabled.contains(name)
    }

    /// Every rule, in the order added, and whether it has matched in any pass.
    pub fn iter(&self) -> impl Iterator<Item = (&Rule<C>, bool)> {
        self.slots.iter().map(|slot| (&slot.rule, slot.was_used.load(Ordering::Relaxed)))
    }

    /// The rule that comes first among those that start with `token`.
    pub fn first_for(&self, token: &[u8]) -> Option<&Rule<C>> {
        let mut slots = self.index.get(token).map(|entry| &self.slots[entry.rule as usize]);
        slots.find(|slot| slot.is_enabled).map(|slot| &slot.rule)
    }

    /// The first tokens of rules, and the keys of tables, that start with `prefix`.
    pub fn keys_starting(&self, prefix: &[u8]) -> impl Iterator<Item = &[u8]> {
        self.index.keys().filter(move |key| key.starts_with(prefix))
    }

    /// Whether a pass over `text` could match anything, as far as a few searches can tell.
    pub fn may_match(&self, text: &[u8]) -> bool {
        /// With more rules than this, lexing is quicker.
        const MAX_SEARCHES: usize = 16;
        let is_searchable = |slot: &Slot<C>| match &slot.rule.trigger {
            Trigger::Pattern(pattern) => pattern.command_anchor().is_none(),
            trigger => matches!(trigger, Trigger::Header(_) | Trigger::End(_)),
        };
        // A line splice can hide a token from a search, and a reader should hear of another encoding.
        let splits_token = |at: usize| {
            at > 0
                && !text[at - 1].is_ascii_whitespace()
                && text.get(at + 1).is_some_and(u8::is_ascii_whitespace)
        };
        self.slots.len() > MAX_SEARCHES
            || !self.slots.iter().all(is_searchable)
            || self.index.keys().any(|key| memchr::memmem::find(text, key).is_some())
            || memchr::memchr2_iter(b'\\', 0, text).any(|at| text[at] == 0 || splits_token(at))
    }

    /// What the rules that apply to every file say of the lone token `name`: its new spelling, an
    /// empty one if a table lists it without one, or `None` if they leave it alone.
    pub fn renamed(&self, name: &[u8]) -> Option<&[u8]> {
        self.renamed_by(name, |slot| slot.is_enabled && slot.rule.paths.is_empty())
    }

    pub(super) fn renamed_by(
        &self,
        name: &[u8],
        applies: impl Fn(&Slot<C>) -> bool,
    ) -> Option<&[u8]> {
        let verdict = |entry: Entry| {
            let slot = Some(&self.slots[entry.rule as usize]).filter(|slot| applies(slot))?;
            match (&slot.rule.trigger, &slot.rule.action) {
                (Trigger::Names(table, columns), _) => {
                    Some(table.first_of(entry.start as usize, columns).or(Some(&[])))
                }
                (Trigger::Pattern(pattern), _) if !pattern.is_one_token() => None,
                (Trigger::Pattern(_), Action::Replace(template)) => {
                    Some(template.as_literal().map(|text| &**text))
                }
                (Trigger::Pattern(_), Action::Keep) => Some(None),
                _ => None,
            }
        };
        self.index.get(name).find_map(verdict).flatten()
    }
}
