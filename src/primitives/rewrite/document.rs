//! A source with what is pending on it, for callbacks that read and edit it through spans.

use std::any::Any;
use std::borrow::Cow;
use std::mem::take;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};

use super::{Cause, Draft, Finding, Origin, Quotes, Replacement};
use crate::primitives::lexer::Syntax;
use crate::primitives::project::View;
use crate::primitives::source::{Source, Tokens};

/// Whoever makes an edit outside any rule.
pub trait Caller {
    /// Where that edit is written.
    fn origin(&self) -> Origin;
}

/// A lexed file and what is pending on it.
#[derive(Debug)]
pub struct Document {
    /// The file's path.
    pub path: Arc<Path>,
    /// Its text and tokens.
    pub source: Source,
    /// The rules that were last applied, in the form that their owner knows them.
    pub rules: Mutex<Option<Box<dyn Any + Send>>>,
    /// Its project, once it has one.
    pub view: OnceLock<View>,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    draft: Draft,
    /// The rule whose callback is running.
    running: Option<Cause>,
    /// The spans that have been read, and may be in a replacement.
    quotes: Quotes,
}

impl Document {
    /// A file with nothing pending.
    pub fn new(path: Arc<Path>, source: Source) -> Arc<Self> {
        let (rules, view, state) = Default::default();
        Arc::new(Self { path, source, rules, view, state })
    }

    /// The edits, findings and marks so far.
    pub fn draft(&self) -> MappedMutexGuard<'_, Draft> {
        MutexGuard::map(self.state.lock(), |state| &mut state.draft)
    }

    /// A string as the replacement of `offsets`, which quotes the spans that went into it.
    pub fn replacement(&self, text: &str, offsets: &Range<usize>) -> Replacement {
        self.state.lock().quotes.replacement(&self.source, text, offsets, None)
    }

    /// Calls `work`, and gives its edits and findings this cause.
    pub fn caused_by<T>(&self, cause: Cause, work: impl FnOnce() -> T) -> T {
        let outer = self.state.lock().running.replace(cause);
        let result = work();
        self.state.lock().running = outer;
        result
    }

    /// Runs a rule's callback. Where it is unclear which spans a replacement quotes, `trace` runs
    /// the callback again to find out, and nothing that it does to the draft is kept.
    pub fn run<E>(
        &self,
        cause: &Cause,
        callback: impl FnOnce() -> Result<Option<Replacement>, E>,
        trace: impl Fn(),
    ) -> Result<Option<Replacement>, E> {
        self.state.lock().quotes = Quotes::default();
        let result = self.caused_by(cause.clone(), callback);
        let quotes = take(&mut self.state.lock().quotes);
        let mut returned = result?;
        for doubt in quotes.into_doubts() {
            let (mut draft, edit) = (take(&mut *self.draft()), doubt.edit);
            let settled = doubt.settle(&self.source, |quotes| {
                *self.state.lock() = State { quotes, ..State::default() };
                self.caused_by(cause.clone(), &trace);
                take(&mut self.state.lock().quotes)
            });
            match edit {
                Some(index) => draft.amend(index, settled),
                None => returned = Some(settled),
            }
            *self.draft() = draft;
        }
        Ok(returned)
    }
}

/// A stretch of a document: usually whole tokens, but also a comment or a word in a string.
#[derive(Clone, Debug)]
pub struct Span {
    /// The file.
    pub document: Arc<Document>,
    /// Its bytes.
    pub offsets: Range<usize>,
    /// The tokens that it covers or lies in.
    pub tokens: Tokens,
}

impl Span {
    /// Whole tokens.
    pub fn of_tokens(document: &Arc<Document>, tokens: Tokens) -> Self {
        Self {
            document: document.clone(),
            offsets: document.source.offsets(tokens.clone()),
            tokens,
        }
    }

    /// Any run of bytes.
    pub fn of_offsets(document: &Arc<Document>, offsets: Range<usize>) -> Self {
        Self {
            document: document.clone(),
            tokens: document.source.tokens_in(offsets.clone()),
            offsets,
        }
    }

    /// Other tokens of the same file. Where there are none, an empty span, so that a chain such
    /// as `span.previous.previous.text` needs no check at each step.
    pub fn to_tokens(&self, tokens: Option<Tokens>) -> Self {
        Self::of_tokens(&self.document, tokens.unwrap_or(self.tokens.start..self.tokens.start))
    }

    /// The token that `find` reaches from this span's first or last one.
    pub fn step(
        &self,
        from: Option<usize>,
        find: impl FnOnce(&Source, usize) -> Option<usize>,
    ) -> Self {
        self.to_tokens(from.and_then(|at| find(&self.document.source, at)).map(|at| at..at + 1))
    }

    /// The index of the first token.
    pub fn first(&self) -> Option<usize> {
        self.tokens.clone().next()
    }

    /// The index of the last token.
    pub fn last(&self) -> Option<usize> {
        self.tokens.clone().next_back()
    }

    /// The original text.
    pub fn bytes(&self) -> &[u8] {
        &self.document.source.text()[self.offsets.clone()]
    }

    /// As [`Self::bytes`], but one token of C reads as it does to a compiler, and to a rule.
    pub fn spelling(&self) -> Cow<'_, [u8]> {
        let source = &self.document.source;
        match source.tokens().get(self.tokens.start) {
            Some(token) if token.range() == self.offsets && source.syntax() == Syntax::C => {
                token.spelling(source.text())
            }
            _ => self.bytes().into(),
        }
    }

    /// The text, for a string that may become a replacement.
    pub fn quote<T: for<'a> From<&'a str>>(&self) -> T {
        let mark = self.document.state.lock().quotes.read(self.offsets.clone(), true);
        marked(self.bytes(), mark)
    }

    /// The spelling, which a running rule may put into its replacement too.
    pub fn text<T: for<'a> From<&'a str>>(&self) -> T {
        let mut state = self.document.state.lock();
        let is_running = state.running.is_some();
        let mark = is_running.then(|| state.quotes.read(self.offsets.clone(), false));
        marked(&self.spelling(), mark.flatten())
    }

    /// The running rule or, outside one, the caller.
    pub fn cause(&self, caller: &impl Caller) -> Cause {
        self.document.state.lock().running.clone().unwrap_or_else(|| Cause {
            anchor: self.offsets.clone(),
            priority: 0,
            origin: Arc::new(caller.origin()),
        })
    }

    /// Puts `text`, with the spans that it quotes, in place of `offsets`.
    pub fn edit(&self, caller: &impl Caller, offsets: Range<usize>, text: &str) {
        let cause = self.cause(caller);
        let State { draft, quotes, .. } = &mut *self.document.state.lock();
        let index = Some(draft.next_edit());
        let replacement = quotes.replacement(&self.document.source, text, &offsets, index);
        draft.edit(offsets, replacement, cause);
    }

    /// Adds a finding about the span.
    pub fn add_finding(&self, finding: Finding) {
        let mut state = self.document.state.lock();
        let anchor = state.running.as_ref().map_or(&self.offsets, |cause| &cause.anchor).clone();
        state.draft.find(finding, self.offsets.clone(), anchor);
    }
}

fn marked<T: for<'a> From<&'a str>>(text: &[u8], mark: Option<char>) -> T {
    let mut text = text.to_str_lossy();
    mark.inspect(|&mark| text.to_mut().push(mark));
    T::from(&text)
}
