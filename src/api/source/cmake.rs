//! What a span can ask and do in a CMake file.

use std::sync::Arc;

use bstr::ByteSlice;
use rhai::Array;
use rhai::plugin::*;

use super::document::{lex, load};
use super::{Document, Span};
use crate::api::ScriptResult;
use crate::api::convert::{to_array, to_bytes, to_path};
use crate::primitives::lexer::{Kind, Syntax};
use crate::primitives::rewrite::Cause;
use crate::primitives::source::Tokens;

fn command_of(span: &Span) -> Option<Tokens> {
    span.document.source.command_at(span.first()?)
}

/// Inserts whole lines beside the command that `span` is part of, indented as that is.
fn insert_lines(context: &NativeCallContext, span: &Span, lines: &str, is_after: bool) {
    let source = &span.document.source;
    let around = source.command_lines(command_of(span).unwrap_or(span.tokens.clone()));
    let text = &source.text()[around.clone()];
    let indent = text[..text.len() - text.trim_ascii_start().len()].to_str_lossy();
    let mut added = String::from(if is_after && !text.ends_with(b"\n") { "\n" } else { "" });
    for line in lines.lines() {
        added.extend([if line.is_empty() { "" } else { &indent }, line, "\n"]);
    }
    let at = if is_after { around.end } else { around.start };
    // Between two commands, what follows the first comes before what precedes the second.
    let cause = Cause { priority: is_after.into(), ..span.cause(context) };
    let replacement = span.document.replacement(&added, &span.offsets);
    span.document.draft().edit(at..at, replacement, cause);
}

#[export_module(manifest)]
pub mod module {
    /// Reads and lexes a CMake file. Its tokens are command names, words, separators, and the two
    /// ends of each pair of quotes, variable reference and generator expression.
    /// > source::open_cmake("examples/saxpy/CMakeLists.txt").span.first.command_name // => "cmake_minimum_required"
    #[rhai_fn(return_raw, volatile)]
    pub fn open_cmake(path: Dynamic) -> ScriptResult<Arc<Document>> {
        load(&path, Syntax::Cmake)
    }

    /// As `parse`, for CMake.
    #[rhai_fn(return_raw, volatile)]
    pub fn parse_cmake(path: Dynamic, text: Dynamic) -> ScriptResult<Arc<Document>> {
        lex(to_path(&path)?, to_bytes(text)?, Syntax::Cmake)
    }

    /// The CMake command that the span is part of, from its name through its `)`.
    #[rhai_fn(get = "command", pure)]
    pub fn command(span: &mut Span) -> Span {
        span.to_tokens(command_of(span))
    }

    /// The name of that command, in lower case.
    #[rhai_fn(get = "command_name", pure)]
    pub fn command_name(span: &mut Span) -> ImmutableString {
        let name = command_of(span).map(|tokens| span.document.source.spelling(tokens.start));
        name.unwrap_or_default().to_str_lossy().as_ref().into()
    }

    /// The arguments of that command, as spans.
    /// > [n.command_name, n.command_arguments.len, n.assigned.text, n.command.line] // => ["set", 3, "FLAGS", 1]
    #[rhai_fn(get = "command_arguments", pure)]
    pub fn command_arguments(span: &mut Span) -> Array {
        let inside = command_of(span).map_or(0..0, |tokens| tokens.start + 1..tokens.end);
        to_array(span.document.source.items(inside).into_iter().map(|at| span.to_tokens(Some(at))))
    }

    /// The variable that the command assigns or adds to, if it is a `set`, `list` or `string`.
    #[rhai_fn(get = "assigned", pure)]
    pub fn assigned(span: &mut Span) -> Span {
        span.to_tokens(span.first().and_then(|at| span.document.source.assigned_variable(at)))
    }

    /// Whether the span is the name in a CMake reference, `${name}`, `$CACHE{name}` or `@name@`.
    /// > [n.is_read, n.is_item, n.is_in_quotes, n.block.line] // => [true, false, false, 1]
    #[rhai_fn(get = "is_read", pure)]
    pub fn is_read(span: &mut Span) -> bool {
        let (source, open) = (&span.document.source, span.tokens.start.wrapping_sub(1));
        matches!(&*source.spelling(open), b"${" | b"$CACHE{" | b"@")
            && source.partner(open) == Some(span.tokens.end)
    }

    /// The body of the innermost CMake branch, loop or function around the span, or the whole file.
    #[rhai_fn(get = "block", pure)]
    pub fn block(span: &mut Span) -> Span {
        span.to_tokens(span.first().map(|at| span.document.source.block_at(at)))
    }

    /// The item of a CMake list that the span is part of: all that no space or separator parts it
    /// from, such as `-DN=${n}`. An item that fills a pair of quotes includes them.
    #[rhai_fn(get = "item", pure)]
    pub fn item(span: &mut Span) -> Span {
        span.to_tokens(Some(span.document.source.item_around(span.tokens.clone())))
    }

    /// Whether the span is all of its item, but for any quotes.
    #[rhai_fn(get = "is_item", pure)]
    pub fn is_item(span: &mut Span) -> bool {
        unquoted(&mut item(span)).tokens == span.tokens
    }

    /// The item after the span, in the same list.
    /// > [n.item.text, n.item.next_item.unquoted.text] // => ["-DN=${n}", "-g"]
    #[rhai_fn(get = "next_item", pure)]
    pub fn next_item(span: &mut Span) -> Span {
        span.to_tokens(span.document.source.next_item(span.tokens.clone()))
    }

    /// The span without the CMake quotes at its ends, if it has them.
    #[rhai_fn(get = "unquoted", pure)]
    pub fn unquoted(span: &mut Span) -> Span {
        let (source, Tokens { start, end }) = (&span.document.source, span.tokens.clone());
        let is_quoted = span.bytes().starts_with(b"\"") && source.partner(start) == Some(end - 1);
        let trim = usize::from(is_quoted);
        span.to_tokens(Some(start + trim..end - trim))
    }

    /// Whether the span lies within the quotes of a CMake argument.
    #[rhai_fn(get = "is_in_quotes", pure)]
    pub fn is_in_quotes(span: &mut Span) -> bool {
        let source = &span.document.source;
        let outer = |at: usize| Some(source.enclosing(at)?.start);
        std::iter::successors(outer(span.tokens.start), |&at| outer(at))
            .take_while(|&at| source.kind(at) == Some(Kind::Open))
            .any(|at| source.tokens()[at].first == b'"')
    }

    /// The CMake items that are marked with `label`, ready for `remove_word`: neighbours are one
    /// span, which also takes in the quotes or the `$<condition:...>` that hold nothing else.
    /// > n.item.mark("old"); lists.marked_items("old")[0].remove_word(); lists.rewritten().text // => "set(FLAGS \"-g\")\n"
    #[rhai_fn(global, pure, volatile)]
    pub fn marked_items(document: &mut Arc<Document>, label: &str) -> Array {
        let (source, draft) = (&document.source, document.draft());
        let items = draft.marks(source, label).map(|offsets| source.tokens_in(offsets));
        to_array(source.runs(items).into_iter().map(|run| Span::of_tokens(document, run)))
    }

    /// Removes the span and the spaces after it. From a CMake list it removes items with one
    /// separator, and their line if nothing else is on it; comments stay.
    #[rhai_fn(global, pure, volatile)]
    pub fn remove_word(context: NativeCallContext, span: &mut Span) {
        let (source, cause) = (&span.document.source, span.cause(&context));
        if source.syntax() == Syntax::C {
            let spaces = source.text()[span.offsets.end..].iter().take_while(|&&byte| byte == b' ');
            return span.edit(&context, span.offsets.start..span.offsets.end + spaces.count(), "");
        }
        for offsets in source.list_removal(span.tokens.clone()) {
            span.document.draft().remove(source, offsets, cause.clone());
        }
    }

    /// Puts lines before the CMake command that the span is part of, indented as that is.
    /// > n.insert_above("# above"); n.insert_below("# below"); lists.rewritten().text.lines.len // => 3
    #[rhai_fn(global, pure, volatile)]
    pub fn insert_above(context: NativeCallContext, span: &mut Span, lines: &str) {
        insert_lines(&context, span, lines, false);
    }

    /// Puts lines after the CMake command or the C directive that the span is part of.
    /// > code.includes[0].insert_below("#include <b.h>"); code.rewritten().text.lines[1] // => "#include <b.h>"
    #[rhai_fn(global, pure, volatile)]
    pub fn insert_below(context: NativeCallContext, span: &mut Span, lines: &str) {
        let source = &span.document.source;
        if source.syntax() == Syntax::Cmake {
            return insert_lines(&context, span, lines, true);
        }
        let directive = span.last().and_then(|at| source.directive_at(at));
        let end = directive.map_or(span.offsets.end, |tokens| source.offsets(tokens).end);
        span.edit(&context, end..end, &format!("\n{lines}"));
    }
}
