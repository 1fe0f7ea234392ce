//! What the handles of a source file share.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use parking_lot::{Mutex, MutexGuard};
use rhai::{Dynamic, ImmutableString, NativeCallContext};

use crate::api::ScriptResult;
use crate::api::convert::{PathHandle, from_text, to_path};
use crate::io::diagnostic::{Diagnostic, Place, Severity};
use crate::io::input;
use crate::primitives::lexer::MAX_TEXT_LEN;
use crate::primitives::lexer::{Syntax, is_utf16};
use crate::primitives::rewrite::{self, Cause, Draft, Finding, Origin, Quotes, Replacement};
use crate::primitives::source::{Source, Tokens};

/// A lexed file and what is pending on it.
#[derive(Debug)]
pub struct Document {
    pub path: PathHandle,
    pub source: Source,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
pub struct State {
    pub draft: Draft,
    /// The rule whose callback is running.
    pub running: Option<Cause>,
    /// The spans that have been read, and may be in a replacement.
    pub quotes: Quotes,
}

impl Document {
    pub fn open(path: &Dynamic, syntax: Syntax) -> ScriptResult<Arc<Self>> {
        let path = to_path(path)?;
        let text = input::read(&path)?;
        // A mapping would follow a change to the file, and hide it from whatever replaces that.
        let text = if text.len() > MAX_TEXT_LEN { text } else { Bytes::copy_from_slice(&text) };
        let path = if *path == *"-" { std::path::Path::new("<stdin>").into() } else { path };
        Ok(Self::new(path, text, syntax)?)
    }

    pub fn new(path: PathHandle, text: Bytes, syntax: Syntax) -> Result<Arc<Self>, Diagnostic> {
        let refuse =
            |code, message: String| Diagnostic::error(code, message).at(Place::file(&path));
        // Lexed as bytes, such a file would match no rule and seem to need no change.
        if is_utf16(&text) {
            return Err(
                refuse("encoding", "this file is UTF-16".into()).with_help("save it as UTF-8")
            );
        }
        let source = Source::with_syntax(text, syntax)
            .map_err(|error| refuse("too-large", error.to_string()))?;
        Ok(Arc::new(Self { path, source, state: Mutex::default() }))
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    pub fn place(&self, offsets: Range<usize>) -> Place {
        Place::text(&self.path, self.source.text(), self.source.lines(), offsets)
    }

    /// A rewrite's error, placed in this file.
    pub fn explain(&self, error: &rewrite::Error) -> Diagnostic {
        let place = error.offsets().map_or_else(|| Place::file(&self.path), |at| self.place(at));
        Diagnostic::error("rewrite-limit", error).at(place)
    }

    /// A script's string as the replacement of `offsets`, which quotes the spans that went into it.
    pub fn replacement(&self, text: &str, offsets: &Range<usize>) -> Replacement {
        self.state().quotes.replacement(&self.source, text, offsets, None)
    }

    /// A finding at one place.
    pub fn diagnostic(&self, finding: &Finding, offsets: Range<usize>) -> Diagnostic {
        let severity = if finding.is_note { Severity::Note } else { Severity::Warning };
        let diagnostic =
            Diagnostic::new(severity, &finding.code, &finding.message).at(self.place(offsets));
        if finding.help.is_empty() { diagnostic } else { diagnostic.with_help(&finding.help) }
    }

    /// The findings, with the repeats of each gathered.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let convert = |(finding, places): (&Finding, Vec<Range<usize>>)| {
            let mut diagnostic = self.diagnostic(finding, places[0].clone());
            places[1..].iter().for_each(|at| diagnostic.add_repeat(self.place(at.clone())));
            diagnostic
        };
        self.state().draft.findings(&self.source).into_iter().map(convert).collect()
    }
}

/// A stretch of a document: usually whole tokens, but also a comment or a word in a string.
#[derive(Clone, Debug)]
pub struct Span {
    pub document: Arc<Document>,
    pub offsets: Range<usize>,
    /// The tokens that it covers or lies in.
    pub tokens: Tokens,
}

impl Span {
    pub fn of_tokens(document: &Arc<Document>, tokens: Tokens) -> Self {
        Self {
            document: document.clone(),
            offsets: document.source.offsets(tokens.clone()),
            tokens,
        }
    }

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

    pub fn first(&self) -> Option<usize> {
        self.tokens.clone().next()
    }

    pub fn last(&self) -> Option<usize> {
        self.tokens.clone().next_back()
    }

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
    pub fn quote(&self) -> ImmutableString {
        let mark = self.document.state().quotes.read(self.offsets.clone(), true);
        marked(self.bytes(), mark)
    }

    /// The spelling, which a running rule may put into its replacement too.
    pub fn text(&self) -> ImmutableString {
        let mut state = self.document.state();
        let is_running = state.running.is_some();
        let mark = is_running.then(|| state.quotes.read(self.offsets.clone(), false));
        marked(&self.spelling(), mark.flatten())
    }

    /// The running rule or, outside one, the script's own line.
    pub fn cause(&self, context: &NativeCallContext) -> Cause {
        self.document.state().running.clone().unwrap_or_else(|| Cause {
            anchor: self.offsets.clone(),
            priority: 0,
            origin: Arc::new(origin(context, "")),
        })
    }

    pub fn edit(&self, context: &NativeCallContext, offsets: Range<usize>, text: &str) {
        let cause = self.cause(context);
        let State { draft, quotes, .. } = &mut *self.document.state();
        let index = Some(draft.next_edit());
        let replacement = quotes.replacement(&self.document.source, text, &offsets, index);
        draft.edit(offsets, replacement, cause);
    }

    pub fn add_finding(&self, finding: Finding) {
        let mut state = self.document.state();
        let anchor = state.running.as_ref().map_or(&self.offsets, |cause| &cause.anchor).clone();
        state.draft.find(finding, self.offsets.clone(), anchor);
    }
}

fn marked(text: &[u8], mark: Option<char>) -> ImmutableString {
    mark.map_or_else(|| from_text(text), |mark| format!("{}{mark}", from_text(text)).into())
}

/// The place of the script's call, as the origin of a rule called `name`.
pub fn origin(context: &NativeCallContext, name: &str) -> Origin {
    Origin {
        name: name.into(),
        file: context.call_source().unwrap_or_default().into(),
        line: context.call_position().line().unwrap_or(0),
    }
}
