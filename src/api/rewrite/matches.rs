use std::sync::Arc;

use rhai::Array;
use rhai::plugin::*;

use crate::api::ScriptResult;
use crate::api::convert::to_array;
use crate::api::source::{Document, Span, explain};
use crate::primitives::rewrite::{self, Pattern};

/// A match, with what it takes to turn its holes into spans.
#[derive(Clone)]
pub struct MatchHandle {
    pub document: Arc<Document>,
    pub pattern: Arc<Pattern>,
    pub found: rewrite::Match,
}

#[export_module(manifest)]
pub mod module {
    pub type Match = MatchHandle;

    /// What the hole `$name` matched, as a span. This is also `m.name`.
    #[rhai_fn(index_get, pure, return_raw)]
    pub fn capture(m: &mut Match, name: &str) -> ScriptResult<Span> {
        let hole = m
            .pattern
            .hole(name)
            .ok_or_else(|| format!("`{}` has no hole `${name}`", m.pattern.text()))?;
        Ok(Span::of_tokens(&m.document, m.found.captures[hole].clone()))
    }

    /// The whole match.
    #[rhai_fn(global, pure)]
    pub fn span(m: &mut Match) -> Span {
        Span::of_tokens(&m.document, m.found.tokens.clone())
    }

    /// The pattern's first token that is not a hole, such as the name in a call.
    /// > [call_of_f.head().text, call_of_f["a"].text, call_of_f.span().len] // => ["f", "x", 6]
    #[rhai_fn(global, pure)]
    pub fn head(m: &mut Match) -> Span {
        Span::of_tokens(&m.document, m.found.anchor..m.found.anchor + 1)
    }

    /// The text of the whole match, as its span's `to_string` gives it.
    #[rhai_fn(name = "to_string", name = "to_debug", global, pure, volatile)]
    pub fn to_string(m: &mut Match) -> ImmutableString {
        span(m).quote()
    }

    /// Every match of a pattern that starts within a span.
    /// > program.span.find("f($rest...)").len // => 1
    #[rhai_fn(global, pure, return_raw)]
    pub fn find(span: &mut Span, pattern: &str) -> ScriptResult<Array> {
        let (document, pattern) = (
            &span.document,
            Arc::new(
                Pattern::with_syntax(pattern, span.document.source.syntax())
                    .map_err(|e| e.to_string())?,
            ),
        );
        let all = pattern
            .find_all(&document.source, span.tokens.clone())
            .map_err(|e| explain(document, &e))?;
        let handle =
            |found| MatchHandle { document: document.clone(), pattern: pattern.clone(), found };
        Ok(to_array(all.into_iter().map(handle)))
    }

    /// Every match of a pattern in a file.
    #[rhai_fn(name = "find", global, pure, return_raw)]
    pub fn find_in_source(source: &mut Arc<Document>, pattern: &str) -> ScriptResult<Array> {
        find(&mut Span::of_tokens(source, 0..source.source.tokens().len()), pattern)
    }
}
