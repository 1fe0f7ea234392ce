//! Whether a stretch of a source holds a token or a text.
//!
//! Rules ask this of the statement around each word that they match. A long stretch is therefore
//! not read again, but looked up in a list of all the places in the source that answer the question.

use std::ops::Range;

use bstr::ByteSlice;
use foldhash::HashMap;
use parking_lot::Mutex;

use super::{Source, Tokens};

/// The longest stretch that is simply read, in tokens or bytes.
const SHORT: usize = 512;

/// For each thing that was looked for, the places where it is, in order.
#[derive(Debug, Default)]
pub(super) struct Searches {
    tokens: Places,
    texts: Places,
}

#[derive(Debug, Default)]
struct Places(Mutex<HashMap<Vec<u8>, Vec<usize>>>);

impl Places {
    /// How many places of `wanted` are `within` a range. `find` lists those of any range.
    fn count(
        &self,
        wanted: &[u8],
        within: Range<usize>,
        all: Range<usize>,
        find: impl Fn(Range<usize>) -> Vec<usize>,
    ) -> usize {
        if within.len() <= SHORT {
            return find(within).len();
        }
        let mut known = self.0.lock();
        let places = known.entry(wanted.to_vec()).or_insert_with(|| find(all));
        let before = |limit| places.partition_point(|&place| place < limit);
        before(within.end) - before(within.start)
    }
}

impl Source {
    /// Whether one of `tokens` is spelt `spelling`.
    pub fn holds(&self, tokens: Tokens, spelling: &[u8]) -> bool {
        let find = |range: Tokens| range.filter(|&at| *self.spelling(at) == *spelling).collect();
        self.searches.tokens.count(spelling, tokens, 0..self.tokens.len(), find) > 0
    }

    /// How often `text` starts within `offsets`, in any letter case.
    pub fn mentions(&self, offsets: Range<usize>, text: &[u8]) -> usize {
        let text = text.to_ascii_lowercase();
        let find = |range: Range<usize>| {
            let end = (range.end + text.len()).min(self.text.len());
            let stretch = self.text[range.start..end].to_ascii_lowercase();
            let places = stretch.find_iter(&text).map(|at| range.start + at);
            places.take_while(|&at| at < range.end).collect()
        };
        self.searches.texts.count(&text, offsets, 0..self.text.len(), find)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_and_short_stretches_get_the_same_answers() {
        for count in [1, SHORT] {
            let source = Source::new(format!("a {}b", "Word ".repeat(count)).into()).unwrap();
            let words = 1..count + 1;
            assert!(source.holds(words.clone(), b"Word") && source.holds(1..count + 2, b"b"));
            assert!(!source.holds(0..count + 1, b"b") && !source.holds(1..count + 2, b"a"));
            assert_eq!(source.mentions(source.offsets(words.clone()), b"wOR"), count);
            assert_eq!(source.mentions(source.offsets(words), b"b"), 0);
        }
    }
}
