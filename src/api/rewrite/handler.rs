//! Running a rule's script callback during a pass.

use std::ops::Range;
use std::sync::Arc;

use rhai::{Dynamic, EvalAltResult, ImmutableString, Map, NativeCallContext};

use super::matches::MatchHandle;
use crate::api::ScriptResult;
use crate::api::convert::from_text;
use crate::api::source::{Document, Span, explain, place};
use crate::io::console::Console;
use crate::io::diagnostic::Diagnostic;
use crate::primitives::rewrite::{Cause, Draft, Error, Event, Handler, Replacement};
use crate::quirks::callback::Callback;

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
            .at(place(self.document, anchor.clone()))
            .with_help("return the replacement as a string, or `()` to leave the match alone")
    }

    /// What a callback returned, as the replacement of `offsets`.
    fn replacement(
        &self,
        result: Dynamic,
        offsets: &Range<usize>,
        cause: &Cause,
    ) -> ScriptResult<Option<Replacement>> {
        let text: ImmutableString = match result.try_cast_result::<Span>() {
            Ok(span) => span.quote(),
            Err(result) if result.is_unit() => return Ok(None),
            Err(result) => {
                result.try_cast_result().map_err(|other| self.wrong_result(&other, cause))?
            }
        };
        Ok(Some(self.document.replacement(&text, offsets)))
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
        change(&mut self.document.draft())
    }

    fn call(
        &mut self,
        callback: &Callback,
        event: Event,
        offsets: Range<usize>,
        cause: &Cause,
    ) -> ScriptResult<Option<Replacement>> {
        let run = || {
            self.replacement(self.run(callback, event.clone(), offsets.clone())?, &offsets, cause)
        };
        // What a callback prints while it is only traced must not show.
        self.document.run(cause, run, || drop(Console::hold(run)))
    }

    fn finish(&mut self, callback: &Callback) -> ScriptResult<()> {
        callback.call(self.context, [Dynamic::from(self.document.clone())]).map(drop)
    }

    fn refuse(&self, error: Error) -> Self::Error {
        explain(self.document, &error).into()
    }
}
