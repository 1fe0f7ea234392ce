//! Which parts of a callback's plain string came from the source.
//!
//! Those parts keep their edits and their exact bytes, as the holes of a template do. A search for
//! the text that the callback read usually finds them. Where it leaves a doubt, because the
//! callback's own words may be the same, the callback runs again with a mark on one reading.

use std::collections::BTreeMap;
use std::ops::Range;

use bytes::Bytes;
use foldhash::HashMap;
use memchr::memmem;

use super::Replacement;
use crate::primitives::lexer::{Kind, Syntax, is_word_byte};
use crate::primitives::source::Source;

/// A code point that Unicode keeps out of all text.
const MARK: char = '\u{FDD0}';

/// Each reading that is traced costs a run of the callback.
const MAX_TRACED: usize = 32;

/// One time that a callback got the text of a span.
#[derive(Clone, Debug)]
struct Reading {
    /// How many came before it.
    number: usize,
    offsets: Range<usize>,
    /// Whether it was to put the span in a string. Other readings may only be looked at.
    is_quote: bool,
}

/// What a callback has read and written.
#[derive(Debug, Default)]
pub struct Quotes {
    /// Those since the last replacement.
    readings: Vec<Reading>,
    count: usize,
    /// The number of the reading to mark, in a run that traces it.
    traced: Option<usize>,
    /// In such a run, each replacement's text.
    written: Vec<String>,
    doubts: Vec<Doubt>,
}

/// A replacement whose quotes a search could not settle.
#[derive(Debug)]
pub struct Doubt {
    /// The index of its edit in the draft, or `None` if the callback returned it.
    pub edit: Option<usize>,
    text: String,
    readings: Vec<Reading>,
}

impl Quotes {
    /// For a run that marks the reading with this number.
    pub fn tracing(number: usize) -> Self {
        Self { traced: Some(number), ..Self::default() }
    }

    /// Notes that `offsets` are read. Returns what to add to their text.
    pub fn read(&mut self, offsets: Range<usize>, is_quote: bool) -> Option<char> {
        let number = self.count;
        self.count += 1;
        self.readings.push(Reading { number, offsets, is_quote });
        (self.traced == Some(number)).then_some(MARK)
    }

    /// `text` as the replacement of the offsets `covered`.
    pub fn replacement(
        &mut self,
        source: &Source,
        text: &str,
        covered: &Range<usize>,
        edit: Option<usize>,
    ) -> Replacement {
        let mut readings = std::mem::take(&mut self.readings);
        if self.traced.is_some() {
            self.written.push(text.into());
            return Replacement::default();
        }
        let is_c = source.syntax() == Syntax::C;
        readings.retain(|Reading { offsets, is_quote, .. }| {
            *is_quote || is_c && covered.start <= offsets.start && offsets.end <= covered.end
        });
        let mut claims = Claims::new(source, text);
        claims.search(&readings);
        if is_c && readings.len() <= MAX_TRACED && claims.leave_doubt(&readings) {
            self.doubts.push(Doubt { edit, text: text.into(), readings });
        }
        claims.into_replacement()
    }

    /// The replacements that need [`Doubt::settle`].
    pub fn into_doubts(self) -> Vec<Doubt> {
        self.doubts
    }
}

impl Doubt {
    /// The replacement. `trace` runs the callback again with the [`Quotes`] that it is given.
    pub fn settle(self, source: &Source, mut trace: impl FnMut(Quotes) -> Quotes) -> Replacement {
        let mut claims = Claims::new(source, &self.text);
        let mut untraced = Vec::new();
        for reading in self.readings {
            let shown = claims.shown(&reading);
            let mut written = trace(Quotes::tracing(reading.number)).written;
            written.retain(|text| text.replace(MARK, "") == self.text);
            // The callback looked at the marked text, and went another way.
            if written.is_empty() {
                untraced.push(reading);
                continue;
            }
            let marked = written.iter().find(|text| text.contains(MARK));
            let marks = marked.into_iter().flat_map(|text| text.match_indices(MARK));
            for (earlier, (at, mark)) in marks.enumerate() {
                let end = at - earlier * mark.len();
                if self.text[..end].ends_with(&shown) {
                    claims.claim(end - shown.len()..end, &reading.offsets);
                } else {
                    untraced.push(reading.clone());
                }
            }
        }
        untraced.retain(|reading| claims.found.values().all(|claim| claim.1 != reading.offsets));
        claims.search(&untraced);
        claims.into_replacement()
    }
}

/// The parts of a text that stand for parts of the source.
struct Claims<'a> {
    source: &'a Source,
    text: &'a [u8],
    /// From the start of each to its end and its offsets in the source.
    found: BTreeMap<usize, (usize, Range<usize>)>,
}

impl<'a> Claims<'a> {
    fn new(source: &'a Source, text: &'a str) -> Self {
        Self { source, text: text.as_bytes(), found: BTreeMap::new() }
    }

    fn shown(&self, reading: &Reading) -> String {
        String::from_utf8_lossy(&self.source.text()[reading.offsets.clone()]).into()
    }

    fn claim(&mut self, part: Range<usize>, original: &Range<usize>) {
        let before = self.found.range(..part.end.max(part.start + 1)).next_back();
        if before.is_none_or(|(_, claim)| claim.0 <= part.start) {
            self.found.insert(part.start, (part.end, original.clone()));
        }
    }

    /// Claims `part` if it is whole words. A name in another scope is likelier the callback's own.
    fn claim_words(&mut self, part: Range<usize>, original: &Range<usize>, is_quote: bool) {
        let text = self.text;
        let splits_word = |at: usize| {
            at > 0 && text.get(at).is_some_and(|&b| is_word_byte(b) && is_word_byte(text[at - 1]))
        };
        let is_scoped = !is_quote
            && text[..part.start].ends_with(b"::")
            && !self.source.text()[..original.start].ends_with(b"::");
        if !splits_word(part.start) && !splits_word(part.end) && !is_scoped {
            self.claim(part, original);
        }
    }

    /// Claims each appearance of what was read or, where that was changed, of the names in it.
    fn search(&mut self, readings: &[Reading]) {
        let mut readings: Vec<_> = readings.iter().filter(|it| !it.offsets.is_empty()).collect();
        // A span's text may also occur inside that of a longer one.
        readings.sort_by_key(|it| (std::cmp::Reverse(it.offsets.len()), !it.is_quote));
        readings.dedup_by_key(|it| it.offsets.clone());
        let (source, text) = (self.source, self.text);
        let mut names = HashMap::default();
        for reading in readings {
            let shown = self.shown(reading);
            let mut starts = memmem::find_iter(text, shown.as_bytes()).peekable();
            if starts.peek().is_none() && source.syntax() == Syntax::C {
                let tokens = source.tokens()[source.tokens_in(reading.offsets.clone())].iter();
                let words = tokens.filter(|token| token.kind == Kind::Identifier);
                names.extend(words.map(|token| (token.text(source.text()), token.range())));
            }
            for start in starts {
                self.claim_words(start..start + shown.len(), &reading.offsets, reading.is_quote);
            }
        }
        let mut start = 0;
        for word in text.split(|&byte| !is_word_byte(byte)) {
            if let Some(original) = names.get(word) {
                self.claim_words(start..start + word.len(), original, false);
            }
            start += word.len() + 1;
        }
    }

    /// Whether some text was found more or less often than it was read.
    fn leave_doubt(&self, readings: &[Reading]) -> bool {
        let text_of = |offsets: &Range<usize>| &self.source.text()[offsets.clone()];
        readings.iter().any(|reading| {
            let text = text_of(&reading.offsets);
            if text.is_empty() {
                return reading.is_quote && self.text.contains(&b',');
            }
            let alike = || readings.iter().filter(|other| text_of(&other.offsets) == text);
            let found = self.found.values().filter(|claim| text_of(&claim.1) == text).count();
            let is_expected = found == alike().count()
                || found > 0 && found == alike().filter(|other| other.is_quote).count();
            // A number is the same whoever wrote it.
            !is_expected
                && !text.iter().all(u8::is_ascii_digit)
                && memmem::find(self.text, text).is_some()
        })
    }

    fn into_replacement(self) -> Replacement {
        // A slice would keep the quoted text alive too, once for each level of nested matches.
        let piece = |range| Bytes::copy_from_slice(&self.text[range]);
        let mut at = 0;
        let quotes = self.found.iter().map(|(&start, (end, original))| {
            (piece(std::mem::replace(&mut at, *end)..start), Some(original.clone()))
        });
        let quotes: Vec<_> = quotes.collect();
        Replacement::join(quotes.into_iter().chain([(piece(at..self.text.len()), None)]))
    }
}
