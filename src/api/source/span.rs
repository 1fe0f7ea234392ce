use std::sync::Arc;

use rhai::plugin::*;
use rhai::{Array, FnPtr};

use super::{Document, place};
use crate::api::ScriptResult;
use crate::api::convert::{from_text, or_unit, to_array, to_strings};
use crate::io::diagnostic::Diagnostic;
use crate::primitives::lexer::{IntegerLiteral, Kind};
use crate::primitives::rewrite::{Cause, Finding, Level};
use crate::primitives::source::Source;
use crate::quirks::callback;

fn finding(level: Level, code: &str, message: &str, help: &str) -> Finding {
    Finding { level, code: code.into(), message: message.into(), help: help.into() }
}

#[export_module(manifest)]
pub mod module {
    pub type Span = crate::api::source::Span;

    /// The original text. A single token comes without any line splice that interrupts it.
    #[rhai_fn(get = "text", pure)]
    pub fn text(span: &mut Span) -> ImmutableString {
        span.text()
    }

    /// The original text. When a replacement is built from it, as in `wrap(${span})`, the edits
    /// inside the span still take effect there. In a rule's closure, that holds for `span.text` too.
    #[rhai_fn(name = "to_string", name = "to_debug", global, pure, volatile)]
    pub fn to_string(span: &mut Span) -> ImmutableString {
        span.quote()
    }

    /// Whether the span's text is `text`.
    /// > [x == "x", x != "y", x.source.path.name] // => [true, true, "a.cu"]
    #[rhai_fn(name = "==", global, pure)]
    pub fn equals(span: &mut Span, text: &str) -> bool {
        *span.spelling() == *text.as_bytes()
    }

    /// Whether the span's text is not `text`.
    #[rhai_fn(name = "!=", global, pure)]
    pub fn differs(span: &mut Span, text: &str) -> bool {
        !equals(span, text)
    }

    /// The kind of the first token: "identifier", "number", "string", "char", "header", "punct",
    /// "directive-start" or "other". For a span with no token, "".
    /// > [x.text, x.kind, x.len, x.offset, x.line, x.last_line, x.is_empty] // => ["x", "identifier", 1, 17, 2, 2, false]
    #[rhai_fn(get = "kind", pure)]
    pub fn kind(span: &mut Span) -> ImmutableString {
        span.first().and_then(|at| span.document.source.kind(at)).map_or("", Kind::name).into()
    }

    /// The value of a span that is one integer literal, or `()`.
    /// > [list.first.text, list.last.integer, list.tokens.len, list.arguments.len] // => ["x", 16, 3, 2]
    #[rhai_fn(get = "integer", pure)]
    pub fn integer(span: &mut Span) -> Dynamic {
        or_unit(IntegerLiteral::parse(&span.spelling()).map(|literal| literal.value as i64))
    }

    /// The number of tokens.
    #[rhai_fn(get = "len", pure)]
    pub fn len(span: &mut Span) -> i64 {
        span.tokens.len() as i64
    }

    /// Whether there is no text. A step that leads nowhere gives such a span.
    #[rhai_fn(get = "is_empty", pure)]
    pub fn is_empty(span: &mut Span) -> bool {
        span.offsets.is_empty()
    }

    /// The offset of the first byte.
    #[rhai_fn(get = "offset", pure)]
    pub fn offset(span: &mut Span) -> i64 {
        span.offsets.start as i64
    }

    /// The number of the first line, from 1.
    #[rhai_fn(get = "line", pure)]
    pub fn line(span: &mut Span) -> i64 {
        span.document.source.lines().line(span.offsets.start) as i64
    }

    /// The number of the last line.
    #[rhai_fn(get = "last_line", pure)]
    pub fn last_line(span: &mut Span) -> i64 {
        span.document
            .source
            .lines()
            .line(span.offsets.end.saturating_sub(1).max(span.offsets.start)) as i64
    }

    /// The file that the span is part of.
    #[rhai_fn(get = "source", pure)]
    pub fn source(span: &mut Span) -> Arc<Document> {
        span.document.clone()
    }

    /// Each token, as a span.
    #[rhai_fn(get = "tokens", pure)]
    pub fn tokens(span: &mut Span) -> Array {
        let visible = span
            .tokens
            .clone()
            .filter(|&at| span.document.source.kind(at) != Some(Kind::DirectiveEnd));
        to_array(visible.map(|at| span.to_tokens(Some(at..at + 1))))
    }

    /// The first token. For a word in a string or the path of an include, that whole token.
    #[rhai_fn(get = "first", pure)]
    pub fn first(span: &mut Span) -> Span {
        span.step(span.first(), |_, at| Some(at))
    }

    /// The last token.
    #[rhai_fn(get = "last", pure)]
    pub fn last(span: &mut Span) -> Span {
        span.step(span.last(), |_, at| Some(at))
    }

    /// The token after the span. From code this skips directives, and in a directive it stays there.
    #[rhai_fn(get = "next", pure)]
    pub fn next(span: &mut Span) -> Span {
        span.step(span.last(), Source::next)
    }

    /// The token before the span, by the rules of `next`.
    /// > [x.previous.text, x.next.text, x.after.text] // => ["(", ",", ","]
    #[rhai_fn(get = "previous", pure)]
    pub fn previous(span: &mut Span) -> Span {
        span.step(span.first(), Source::previous)
    }

    /// The very next token of the file, whether or not a directive starts or ends before it.
    #[rhai_fn(get = "after", pure)]
    pub fn after(span: &mut Span) -> Span {
        span.step(Some(span.tokens.end), |source, end| {
            (end..source.tokens().len()).find(|&at| source.kind(at) != Some(Kind::DirectiveEnd))
        })
    }

    /// The span from the start of this one to the end of `end`.
    #[rhai_fn(global, pure)]
    pub fn to(span: &mut Span, end: Span) -> Span {
        let end = if Arc::ptr_eq(&span.document, &end.document) { &end } else { &*span };
        Span {
            document: span.document.clone(),
            offsets: span.offsets.start..end.offsets.end.max(span.offsets.end),
            tokens: span.tokens.start..end.tokens.end.max(span.tokens.end),
        }
    }

    /// The whole lines that the span touches, with their ends.
    #[rhai_fn(get = "whole_lines", pure)]
    pub fn whole_lines(span: &mut Span) -> Span {
        let (source, offsets) = (&span.document.source, &span.offsets);
        let (lines, last) = (source.lines(), offsets.end.saturating_sub(1).max(offsets.start));
        let start_of = |line| lines.start_of(line).unwrap_or(source.text().len());
        let whole = start_of(lines.line(offsets.start))..start_of(lines.line(last) + 1);
        Span::of_offsets(&span.document, whole)
    }

    /// Up to `count` bytes of the text just before the span.
    /// > [x.text_before(2), x.text_after(4)] // => ["f(", ", 16"]
    #[rhai_fn(global, pure)]
    pub fn text_before(span: &mut Span, count: i64) -> ImmutableString {
        let before = &span.document.source.text()[..span.offsets.start];
        from_text(&before[before.len().saturating_sub(count.max(0) as usize)..])
    }

    /// Up to `count` bytes of the text just after the span.
    #[rhai_fn(global, pure)]
    pub fn text_after(span: &mut Span, count: i64) -> ImmutableString {
        let after = &span.document.source.text()[span.offsets.end..];
        from_text(&after[..after.len().min(count.max(0) as usize)])
    }

    /// The texts of at most `limit` tokens of code before the span, nearest first, back to one of the
    /// `stops`. Pairs of round and square brackets are skipped, with all that they hold.
    /// > source::parse("a.c", "; int f(int n) const {").span.last.texts_before([";"], 9) // => ["const", "f", "int"]
    #[rhai_fn(global, pure, return_raw)]
    pub fn texts_before(span: &mut Span, stops: Array, limit: i64) -> ScriptResult<Array> {
        let (source, stops) = (&span.document.source, to_strings(stops.into())?);
        let before = span.first().into_iter().flat_map(|at| source.outer_before(at));
        let texts = (before.map(|at| source.spelling(at)))
            .take_while(|text| stops.iter().all(|stop| *stop.as_bytes() != **text));
        Ok(to_array(texts.take(limit.max(0) as usize).map(|text| from_text(&text))))
    }

    /// The comments that start before the span, in order.
    /// > [x.comments_before.len, source::parse("a.c", "/* A */ x").span.comments_before[0].text] // => [0, "/* A */"]
    #[rhai_fn(get = "comments_before", pure)]
    pub fn comments_before(span: &mut Span) -> Array {
        let comments = span.document.source.comments().iter().map(|comment| comment.range());
        let before = comments.take_while(|comment| comment.start < span.offsets.start);
        to_array(before.map(|comment| Span::of_offsets(&span.document, comment)))
    }

    /// The innermost brackets around the span, with all between them.
    /// > [x.enclosing.text, x.statement.text, x.whole_lines.text] // => ["(x, 16)", "f(x, 16)", "f(x, 16); // TODO\n"]
    #[rhai_fn(get = "enclosing", pure)]
    pub fn enclosing(span: &mut Span) -> Span {
        span.to_tokens(span.first().and_then(|at| span.document.source.enclosing(at)))
    }

    /// What lies between the bracket that the span starts with and its partner.
    #[rhai_fn(get = "inside", pure)]
    pub fn inside(span: &mut Span) -> Span {
        let close = |open| span.document.source.partner(open).filter(|&close| close > open);
        span.to_tokens(span.first().and_then(|open| Some(open + 1..close(open)?)))
    }

    /// The parts between the commas that are outside brackets and template arguments.
    #[rhai_fn(get = "arguments", pure)]
    pub fn arguments(span: &mut Span) -> Array {
        let arguments = span.document.source.arguments(span.tokens.clone());
        to_array(arguments.into_iter().map(|tokens| span.to_tokens(Some(tokens))))
    }

    /// Whether a macro would take the span for several arguments: it has a comma outside parentheses.
    /// > [list.has_bare_comma, list.contains(x), x.to(list.last).text] // => [true, true, "x, 16"]
    #[rhai_fn(get = "has_bare_comma", pure)]
    pub fn has_bare_comma(span: &mut Span) -> bool {
        span.document.source.has_bare_comma(span.tokens.clone())
    }

    /// The statement around the span's first token, without its `;`. Braces bound it too.
    #[rhai_fn(get = "statement", pure)]
    pub fn statement(span: &mut Span) -> Span {
        span.to_tokens(span.first().map(|at| span.document.source.statement(at)))
    }

    /// The directive that the span is part of, from its `#`.
    #[rhai_fn(get = "directive", pure)]
    pub fn directive(span: &mut Span) -> Span {
        let directive = span.first().and_then(|at| span.document.source.directive_at(at));
        span.to_tokens(directive.map(|tokens| tokens.start..tokens.end - 1))
    }

    /// The word after the `#` of the directive that the span is part of, or "" in code.
    /// > [code.includes[0].keyword, code.includes[0].directive.text] // => ["include", "#include <a.h>"]
    #[rhai_fn(get = "keyword", pure)]
    pub fn keyword(span: &mut Span) -> ImmutableString {
        let source = &span.document.source;
        let directive = span.first().and_then(|at| source.directive_at(at));
        directive.map(|tokens| from_text(&source.spelling(tokens.start + 1))).unwrap_or_default()
    }

    /// Whether one of the span's tokens is spelt `token`. This is also `token in span`.
    #[rhai_fn(global, pure)]
    pub fn contains(span: &mut Span, token: &str) -> bool {
        span.document.source.holds(span.tokens.clone(), token.as_bytes())
    }

    /// How often the span's text holds `text`, in any letter case. A long span takes no longer.
    /// > x.statement.mentions("F(") // => 1
    #[rhai_fn(global, pure)]
    pub fn mentions(span: &mut Span, text: &str) -> i64 {
        span.document.source.mentions(span.offsets.clone(), text.as_bytes()) as i64
    }

    /// Whether `other` lies within the span. This is also `other in span`.
    #[rhai_fn(name = "contains", global, pure)]
    pub fn covers(span: &mut Span, other: Span) -> bool {
        span.offsets.start <= other.offsets.start && other.offsets.end <= span.offsets.end
    }

    /// Puts `text` in the span's place.
    #[rhai_fn(global, pure, volatile)]
    pub fn replace(context: NativeCallContext, span: &mut Span, text: &str) {
        span.edit(&context, span.offsets.clone(), text);
    }

    /// Puts `text` just before the span.
    /// > x.replace("y"); x.insert_before("("); x.insert_after(")"); code.rewritten().text.lines[1] // => "f((y), 16); // TODO"
    #[rhai_fn(global, pure, volatile)]
    pub fn insert_before(context: NativeCallContext, span: &mut Span, text: &str) {
        span.edit(&context, span.offsets.start..span.offsets.start, text);
    }

    /// Puts `text` just after the span.
    #[rhai_fn(global, pure, volatile)]
    pub fn insert_after(context: NativeCallContext, span: &mut Span, text: &str) {
        span.edit(&context, span.offsets.end..span.offsets.end, text);
    }

    /// Removes the span, and its line too if nothing else is on it.
    /// > x.remove(); x.next.remove_word(); code.rewritten().text.lines[1] // => "f(16); // TODO"
    #[rhai_fn(global, pure, volatile)]
    pub fn remove(context: NativeCallContext, span: &mut Span) {
        let cause = span.cause(&context);
        span.document.draft().remove(&span.document.source, span.offsets.clone(), cause);
    }

    /// Removes the span and the spaces before it.
    /// > x.next.next.remove_last_word(); code.rewritten().text.lines[1] // => "f(x,); // TODO"
    #[rhai_fn(global, pure, volatile)]
    pub fn remove_last_word(context: NativeCallContext, span: &mut Span) {
        let before = &span.document.source.text()[..span.offsets.start];
        let spaces = before.iter().rev().take_while(|&&byte| matches!(byte, b' ' | b'\t')).count();
        span.edit(&context, span.offsets.start - spaces..span.offsets.end, "");
    }

    /// Undoes every edit, finding and mark that a token of the span causes, now or later.
    /// > x.replace("y"); x.keep(); code.edits // => []
    #[rhai_fn(global, pure, volatile)]
    pub fn keep(span: &mut Span) {
        span.document.draft().keep(span.offsets.clone());
    }

    /// Calls `work`, and counts the span as the cause of its edits and findings. Only keeping this
    /// span then undoes them, wherever they are.
    /// > x.causes(|| after_x.replace(";")); x.keep(); code.pending // => 0
    #[rhai_fn(global, return_raw, volatile)]
    pub fn causes(context: NativeCallContext, span: Span, work: FnPtr) -> ScriptResult<Dynamic> {
        let cause = Cause { anchor: span.offsets.clone(), ..span.cause(&context) };
        span.document.caused_by(cause, || callback::call(&work, &context, []))
    }

    /// Undoes the findings that a token of the span causes, and leaves its edits.
    #[rhai_fn(global, pure, volatile)]
    pub fn silence(span: &mut Span) {
        span.document.draft().silence(span.offsets.clone());
    }

    /// Remembers the span under `label`, for the source's `marked` and `extent`.
    /// > x.mark("seen"); code.marked("seen")[0].text // => "x"
    #[rhai_fn(global, pure, volatile)]
    pub fn mark(span: &mut Span, label: &str) {
        span.document.draft().mark(label, span.offsets.clone());
    }

    /// Adds a warning about the span to its source's findings, with a remedy.
    /// > x.warn("short", "this name is short", "rename it"); x.silence(); code.findings // => []
    #[rhai_fn(global, pure, volatile)]
    pub fn warn(span: &mut Span, code: &str, message: &str, help: &str) {
        span.add_finding(finding(Level::Warning, code, message, help));
    }

    /// As `warn`, for code that may compile and still compute the wrong thing.
    /// > x.caution("short", "this may overflow", "widen it"); code.findings[0].is_caution // => true
    #[rhai_fn(global, pure, volatile)]
    pub fn caution(span: &mut Span, code: &str, message: &str, help: &str) {
        span.add_finding(finding(Level::Caution, code, message, help));
    }

    /// As `warn`, for something that needs no action.
    /// > x.note("short", "this name is short", ""); code.findings[0].severity // => "note"
    #[rhai_fn(global, pure, volatile)]
    pub fn note(span: &mut Span, code: &str, message: &str, help: &str) {
        span.add_finding(finding(Level::Note, code, message, help));
    }

    /// The diagnostic placed at a span.
    /// > error("short", "this name is short").at(x).line // => 2
    #[rhai_fn(global)]
    pub fn at(diagnostic: Diagnostic, span: Span) -> Diagnostic {
        diagnostic.at(place(&span.document, span.offsets.clone()))
    }
}
