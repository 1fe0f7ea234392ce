//! Running a rule's script callback during a pass.

use std::ops::Range;
use std::sync::Arc;

use rhai::{Dynamic, EvalAltResult, Map, NativeCallContext};

use super::matches::MatchHandle;
use crate::api::ScriptResult;
use crate::api::callback::Callback;
use crate::api::convert::from_text;
use crate::api::source::{Document, Span};
use crate::io::console::Console;
use crate::io::diagnostic::Diagnostic;
use crate::primitives::rewrite::{Cause, Draft, Error, Event, Handler, Quotes, Replacement};

pub struct ScriptHandler<'a> {
    pub context: &'a NativeCallContext<'a>,
    pub document: &'a Arc<Document>,
}

impl ScriptHandler<'_> {
    /// The closure has returned by now, so no frame would name its rule.
    fn wrong_result(&self, result: &Dynamic, Cause { anchor, origin, .. }: &Cause) -> Diagnostic {
        let kind = self.context.engine().map_type_name(result.type_name());
        let (file, line) = (&origin.file, origin.line);
        Diagnostic::error("bad-rule", format!("the rule at {file}:{line} returned a {kind} here"))
            .at(self.document.place(anchor.clone()))
            .with_help("return the replacement as a string, or `()` to leave the match alone")
    }

    /// One run of a callback, with the replacement that it returns and what it read on the way.
    fn attempt(
        &self,
        quotes: Quotes,
        run: impl FnOnce() -> ScriptResult<Dynamic>,
        offsets: &Range<usize>,
        cause: &Cause,
    ) -> (ScriptResult<Option<Replacement>>, Quotes) {
        let mut state = self.document.state();
        (state.running, state.quotes) = (Some(cause.clone()), quotes);
        drop(state);
        let result = run().and_then(|result| {
            let text = match result.try_cast_result::<Span>() {
                Ok(span) => span.quote(),
                Err(result) if result.is_unit() => return Ok(None),
                Err(result) => {
                    result.try_cast_result().map_err(|other| self.wrong_result(&other, cause))?
                }
            };
            Ok(Some(self.document.replacement(&text, offsets)))
        });
        let mut state = self.document.state();
        state.running = None;
        (result, std::mem::take(&mut state.quotes))
    }

    fn run(
        &self,
        callback: &Callback,
        event: Event,
        offsets: Range<usize>,
    ) -> ScriptResult<Dynamic> {
        let span = || Dynamic::from(Span::of_offsets(self.document, offsets));
        let text = |bytes: &[u8]| Dynamic::from(from_text(bytes));
        match event {
            Event::Match(pattern, found) => {
                let found = MatchHandle {
                    document: self.document.clone(),
                    pattern: pattern.clone(),
                    found,
                };
                callback.call(self.context, [Dynamic::from(found)])
            }
            Event::Text => callback.call(self.context, [span()]),
            Event::QuotedName(renamed) => callback.call(self.context, [span(), text(renamed)]),
            Event::Row(table, row) => {
                let cells = table.cells(row).chain(std::iter::repeat(&[][..])).map(text);
                let row: Map = table.columns().iter().map(Into::into).zip(cells).collect();
                callback.call(self.context, [span(), row.into()])
            }
        }
    }
}

impl Handler<Callback> for ScriptHandler<'_> {
    type Error = Box<EvalAltResult>;

    fn with_draft<T>(&mut self, change: impl FnOnce(&mut Draft) -> T) -> T {
        change(&mut self.document.state().draft)
    }

    fn call(
        &mut self,
        callback: &Callback,
        event: Event,
        offsets: Range<usize>,
        cause: &Cause,
    ) -> ScriptResult<Option<Replacement>> {
        let run = || self.run(callback, event.clone(), offsets.clone());
        let (result, quotes) = self.attempt(Quotes::default(), run, &offsets, cause);
        let mut returned = result?;
        for doubt in quotes.into_doubts() {
            // A run that only traces a reading must leave nothing behind.
            let mut draft = std::mem::take(&mut self.document.state().draft);
            let edit = doubt.edit;
            let settled = doubt.settle(&self.document.source, |quotes| {
                self.document.state().draft = Draft::default();
                let ((_, quotes), _output) =
                    Console::hold(|| self.attempt(quotes, run, &offsets, cause));
                quotes
            });
            match edit {
                Some(index) => draft.amend(index, settled),
                None => returned = Some(settled),
            }
            self.document.state().draft = draft;
        }
        Ok(returned)
    }

    fn finish(&mut self, callback: &Callback) -> ScriptResult<()> {
        callback.call(self.context, [Dynamic::from(self.document.clone())]).map(drop)
    }

    fn refuse(&self, error: Error) -> Self::Error {
        self.document.explain(&error).into()
    }
}
