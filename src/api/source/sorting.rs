use std::sync::Arc;

use bytes::Bytes;
use rhai::Array;
use rhai::plugin::*;

use super::document::explain;
use super::{Document, Span};
use crate::api::ScriptResult;
use crate::api::convert::{from_text, to_array, to_map, to_strings};
use crate::primitives::rewrite::Part;

#[export_module(manifest)]
pub mod module {
    /// The edits that a macro could make instead: each replaces just the name that caused it, in
    /// code or in a macro's body. Equal ones are one map, with the `name`, the text that it changes
    /// `to`, the `rule` and the `file` that holds that, and the `count` of its places.
    /// > x.replace("y"); [code.renames[0].to, code.renamed_at("x", "y")[0].line] // => ["y", 2]
    #[rhai_fn(get = "renames", pure, volatile)]
    pub fn renames(source: &mut Arc<Document>) -> Array {
        let draft = source.draft();
        to_array(draft.renames(&source.source).into_iter().map(|rename| {
            let cause = &rename.first.cause;
            to_map([
                ("name", from_text(&source.source.text()[cause.anchor.clone()]).into()),
                ("to", from_text(&rename.to).into()),
                ("rule", cause.origin.name.clone().into()),
                ("file", cause.origin.file.clone().into()),
                ("count", (rename.places.len() as i64).into()),
            ])
        }))
    }

    /// The places of one of the `renames`.
    #[rhai_fn(global, pure, volatile)]
    pub fn renamed_at(source: &mut Arc<Document>, name: &str, to: &str) -> Array {
        let draft = source.draft();
        let same = draft.renames(&source.source).into_iter().filter(|rename| {
            let old = &source.source.text()[rename.first.cause.anchor.clone()];
            from_text(old) == name && from_text(&rename.to) == to
        });
        to_array(same.flat_map(|rename| rename.places).map(|at| Span::of_offsets(source, at)))
    }

    /// Every edit besides the `renames`. Each has its `id`, the `span` that it replaces, the span
    /// that is its `cause`, its `rule` and `file`, and as `parts` the strings and quoted spans that it writes.
    /// > x.insert_after(" + 1"); code.other_edits[0].parts // => [" + 1"]
    #[rhai_fn(get = "other_edits", pure, volatile)]
    pub fn other_edits(source: &mut Arc<Document>) -> Array {
        let span = |offsets| Dynamic::from(Span::of_offsets(source, offsets));
        let draft = source.draft();
        to_array(draft.other_edits(&source.source).map(|(id, edit)| {
            let parts = edit.replacement.parts().iter().filter_map(|part| match part {
                Part::Text(text) => (!text.is_empty()).then(|| from_text(text).into()),
                Part::Original(offsets) => Some(span(offsets.clone())),
            });
            to_map([
                ("id", (id as i64).into()),
                ("span", span(edit.offsets.clone())),
                ("cause", span(edit.cause.anchor.clone())),
                ("parts", parts.collect::<Array>().into()),
                ("rule", edit.cause.origin.name.clone().into()),
                ("file", edit.cause.origin.file.clone().into()),
            ])
        }))
    }

    /// Undoes the one of the `other_edits` that has this `id`. Findings and marks stay.
    /// > x.insert_after(" + 1"); code.undo(code.other_edits[0].id); code.edits // => []
    #[rhai_fn(global, pure, volatile)]
    pub fn undo(source: &mut Arc<Document>, id: i64) {
        source.draft().undo(id as usize);
    }

    /// Undoes all the `renames`.
    /// > x.replace("y"); code.undo_renames(); code.edits // => []
    #[rhai_fn(global, pure, volatile)]
    pub fn undo_renames(source: &mut Arc<Document>) {
        source.draft().undo_renames(&source.source);
    }

    /// Each use of any of the `names` that no edit changes, in order.
    /// > x.replace("y"); code.unedited(["f", "x"]).len // => 1
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn unedited(source: &mut Arc<Document>, names: Array) -> ScriptResult<Array> {
        let uses = source.draft().unedited(&source.source, &to_strings(names.into())?);
        Ok(to_array(uses.into_iter().map(|at| Span::of_tokens(source, at..at + 1))))
    }

    /// Each directive, from its `#`.
    /// > code.directives[0].keyword // => "include"
    #[rhai_fn(get = "directives", pure)]
    pub fn directives(source: &mut Arc<Document>) -> Array {
        let all = source.source.directives().iter();
        to_array(all.map(|tokens| Span::of_tokens(source, tokens.start..tokens.end - 1)))
    }

    /// As `whole_lines`, and also the lines that a backslash, a comment or a raw string joins to those.
    /// > source::parse("a.c", "a \\\nb\nc").span.first.logical_lines.last_line // => 2
    #[rhai_fn(get = "logical_lines", pure)]
    pub fn logical_lines(span: &mut Span) -> Span {
        Span::of_offsets(&span.document, span.document.source.logical_lines(span.offsets.clone()))
    }

    /// The span's text, with the edits that lie within it.
    /// > x.replace("y"); list.rewritten().text // => "y, 16"
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn rewritten(span: &mut Span) -> ScriptResult<Bytes> {
        let Span { document, offsets, .. } = span;
        let draft = document.draft();
        let rendered = draft.render_part(&document.source, offsets.clone());
        Ok(rendered.map_err(|error| explain(document, &error))?.text.into())
    }

    /// Writes the span twice: `before`, its rewritten text, `between`, its original text, and `after`.
    /// > x.replace("y"); x.fork("a ? ", " : ", ""); code.rewritten().text.lines[1] // => "f(a ? y : x, 16); // TODO"
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn fork(
        context: NativeCallContext,
        span: &mut Span,
        before: &str,
        between: &str,
        after: &str,
    ) -> ScriptResult<()> {
        let (cause, document) = (span.cause(&context), &span.document);
        let frame = [before, between, after];
        let forked = document.draft().fork(&document.source, span.offsets.clone(), frame, cause);
        Ok(forked.map_err(|error| explain(document, &error))?)
    }
}
