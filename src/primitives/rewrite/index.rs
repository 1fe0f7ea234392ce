//! From a token's spelling to the rules that start with it.

use std::hash::BuildHasher;
use std::ops::Range;

use bytes::Bytes;
use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::pattern::{Element, Pattern};
use crate::primitives::lexer::Token;

/// One key of one rule.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub rule: u32,
    /// Where the key starts in its rule's text, which for a table is also where its row does.
    pub start: u32,
    end: u32,
    /// One more than the index of the previous entry with the same key, or 0.
    previous: u32,
}

impl Entry {
    /// For a rule that is not in the index.
    pub fn of_rule(rule: u32) -> Self {
        Self { rule, start: 0, end: 0, previous: 0 }
    }
}

/// A multimap whose keys stay in the rules' own text, so that a large table costs no copying.
#[derive(Debug)]
pub(super) struct Index {
    /// For each first byte, a bit for each length that a key has. Most tokens get no further.
    lengths: Box<[u64; 256]>,
    /// The text that holds each rule's keys.
    texts: Vec<Bytes>,
    entries: Vec<Entry>,
    /// The hash and index of the latest entry for each key.
    latest: HashTable<(u32, u32)>,
}

impl Default for Index {
    fn default() -> Self {
        let (texts, entries, latest) = Default::default();
        Self { lengths: Box::new([0; 256]), texts, entries, latest }
    }
}

impl Index {
    /// Adds the next rule, whose keys are at these offsets of `text`.
    pub fn add(&mut self, text: Bytes, keys: impl Iterator<Item = Range<usize>>) {
        let rule = self.texts.len() as u32;
        self.texts.push(text.clone());
        let text = &text[..];
        let rows = memchr::memchr_iter(b'\n', text).count();
        self.entries.reserve(rows);
        self.latest.reserve(rows, |&(hash, _)| spread(hash));
        for range in keys.filter(|range| !range.is_empty()) {
            let key = &text[range.clone()];
            self.lengths[usize::from(key[0])] |= length_bit(key.len());
            let (hash, index) = (hash(key), self.entries.len() as u32);
            let is_key = |&(other, at): &(u32, u32)| {
                other == hash && key_of(&self.texts, self.entries[at as usize]) == key
            };
            let slot = self.latest.entry(spread(hash), is_key, |&(hash, _)| spread(hash));
            let earlier = std::mem::replace(&mut slot.or_insert((hash, index)).into_mut().1, index);
            let previous = if earlier == index { 0 } else { earlier + 1 };
            self.entries.push(Entry {
                rule,
                start: range.start as u32,
                end: range.end as u32,
                previous,
            });
        }
    }

    /// Whether a key could start with `first` and be `length` bytes long.
    #[inline(always)]
    pub fn may_have(&self, first: u8, length: usize) -> bool {
        self.lengths[usize::from(first)] & length_bit(length) != 0
    }

    /// Each key once, in the order that they were added.
    pub fn keys(&self) -> impl Iterator<Item = &[u8]> {
        self.entries
            .iter()
            .filter(|entry| entry.previous == 0)
            .map(|&entry| key_of(&self.texts, entry))
    }

    /// The entries for `key`, the latest first.
    pub fn get(&self, key: &[u8]) -> impl Iterator<Item = Entry> + use<'_> {
        let is_key = |&(_, at): &(u32, u32)| key_of(&self.texts, self.entries[at as usize]) == key;
        let latest =
            self.latest.find(spread(hash(key)), is_key).map(|&(_, at)| self.entries[at as usize]);
        std::iter::successors(latest, |entry| {
            Some(self.entries[entry.previous.checked_sub(1)? as usize])
        })
    }
}

/// For each one-byte operator that starts a pattern, the bytes that the next token can start with.
/// Operators are too common to look each of them up.
#[derive(Debug)]
pub(super) struct Operators(Box<[u128; 128]>);

impl Default for Operators {
    fn default() -> Self {
        Self(Box::new([0; 128]))
    }
}

impl Operators {
    pub fn add(&mut self, pattern: &Pattern) {
        if let &[operator @ ..128] = pattern.anchor() {
            self.0[usize::from(operator)] |= match pattern.elements.get(1) {
                Some(Element::Literal(next)) if let [first, ..] = **next => 1 << (first % 128),
                _ => u128::MAX,
            };
        }
    }

    /// Whether the token at `at` is such an operator, before a token that no pattern has there.
    #[inline]
    pub fn rule_out(&self, tokens: &[Token], at: usize) -> bool {
        let (token, next) = (tokens[at], tokens.get(at + 1).map_or(0, |next| next.first));
        let followers = self.0[usize::from(token.first % 128)];
        token.is_punct(token.first) && followers != 0 && followers >> (next % 128) & 1 == 0
    }
}

fn key_of(texts: &[Bytes], entry: Entry) -> &[u8] {
    &texts[entry.rule as usize][entry.start as usize..entry.end as usize]
}

#[inline(always)]
fn length_bit(length: usize) -> u64 {
    1 << (length % 64)
}

fn hash(key: &[u8]) -> u32 {
    FixedState::default().hash_one(key) as u32
}

/// The table reads both ends of a 64-bit hash. Storing half of one spares rehashing as it grows.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
