//! Shell scripts and Makefiles as sources.

use std::sync::Arc;

use bstr::ByteSlice;
use rhai::Array;
use rhai::plugin::*;

use super::document::{lex, load};
use super::{Document, Span};
use crate::api::ScriptResult;
use crate::api::convert::{to_array, to_bytes, to_path};
use crate::primitives::lexer::{Kind, Syntax, Token};

#[export_module(manifest)]
pub mod module {
    /// Reads and lexes a shell script, a Makefile or autoconf's input. Its tokens are words,
    /// separators, line ends and here-documents.
    /// > source::open_shell("examples/saxpy/CMakeLists.txt").span.first.kind // => "word"
    #[rhai_fn(return_raw, volatile)]
    pub fn open_shell(path: Dynamic) -> ScriptResult<Arc<Document>> {
        load(&path, Syntax::Shell)
    }

    /// As `parse`, for those languages.
    /// > source::parse_shell("Makefile", "A = -I$(B)/c").span.last.text // => "-I$(B)/c"
    #[rhai_fn(return_raw, volatile)]
    pub fn parse_shell(path: Dynamic, text: Dynamic) -> ScriptResult<Arc<Document>> {
        lex(to_path(&path)?, to_bytes(text)?, Syntax::Shell)
    }

    /// The statements of such a source that `regex` matches, as spans. A statement is a line and
    /// those that continue it, without a comment at its end.
    /// > source::parse_shell("a.sh", "a\nb \\\n c # a\n").statements_matching(text::regex("c"))[0].len // => 2
    #[rhai_fn(global, pure)]
    pub fn statements_matching(source: &mut Arc<Document>, regex: Arc<regex::Regex>) -> Array {
        let is_end =
            |token: &Token| token.kind == Kind::Punct && matches!(token.first, b'\n' | b'\r');
        let mut start = 0;
        to_array(source.source.tokens().split(is_end).filter_map(|statement| {
            let tokens = start..start + statement.len();
            start = tokens.end + 1;
            let offsets = statement.first()?.range().start..statement.last()?.range().end;
            let text = source.source.text()[offsets].to_str_lossy();
            regex.is_match(&text).then(|| Span::of_tokens(source, tokens))
        }))
    }

    /// What lies between the span and the token before it, such as spaces and line continuations.
    /// > source::parse_shell("a.sh", "a  b").span.last.gap_before.text // => "  "
    #[rhai_fn(get = "gap_before", pure)]
    pub fn gap_before(span: &mut Span) -> Span {
        let (tokens, start) = (span.document.source.tokens(), span.offsets.start);
        let earlier = &tokens[..tokens.partition_point(|token| token.range().end <= start)];
        let from = earlier.last().map_or(start, |token| token.range().end);
        Span::of_offsets(&span.document, from..start)
    }
}
