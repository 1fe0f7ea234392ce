use std::sync::Arc;

use bytes::Bytes;
use memchr::memmem;
use rhai::Array;
use rhai::plugin::*;

use super::document::{diagnostic, explain, lex, load};
use super::{Document, Span};
use crate::api::ScriptResult;
use crate::api::convert::{
    PathHandle, from_text, or_unit, to_array, to_bytes, to_map, to_path, to_strings,
};
use crate::primitives::lexer::{Kind, Syntax, line_end, line_start};
use crate::primitives::rewrite::Level;

/// C, C++ and CUDA source as tokens. A `Source` also gathers the edits and findings that are made
/// on its spans, while its own text and tokens never change.
/// > let code = source::parse("a.cu", "#include <a.h>\nf(x, 16); // TODO\n");
/// > let x = code.find("f($a, $b)")[0].a;
/// > let list = x.enclosing.inside;
/// > let after_x = x.next;
/// > let lists = source::parse_cmake("a.cmake", "set(FLAGS -DN=${n} \"-g\")\n");
/// > let n = lists.tokens.find(|token| token == "n");
/// > let guarded = source::parse("a.h", "#ifdef FAST\nfast();\n#else\nslow();\n#endif\n");
/// > let fast = source::assume(#{ FAST: true });
/// > let branch = guarded.conditionals_on(fast)[0];
#[export_module(manifest)]
pub mod module {
    pub type Source = Arc<Document>;

    /// Reads and lexes a file.
    /// > source::open("examples/saxpy/include/check.h").macros[0].text // => "CHECK"
    #[rhai_fn(return_raw, volatile)]
    pub fn open(path: Dynamic) -> ScriptResult<Source> {
        load(&path, Syntax::C)
    }

    /// Lexes a string or bytes, as if they were the file at `path`.
    #[rhai_fn(return_raw, volatile)]
    pub fn parse(path: Dynamic, text: Dynamic) -> ScriptResult<Source> {
        lex(to_path(&path)?, to_bytes(text)?, Syntax::C)
    }

    /// The file's path.
    /// > [code.path.name, code.line_count, code.bytes.len, code.guard] // => ["a.cu", 2, 33, ()]
    #[rhai_fn(get = "path", pure)]
    pub fn path(source: &mut Source) -> PathHandle {
        source.path.clone()
    }

    /// The original text.
    #[rhai_fn(get = "bytes", pure)]
    pub fn bytes(source: &mut Source) -> Bytes {
        source.source.text().clone()
    }

    /// How many line ends the text has.
    #[rhai_fn(get = "line_count", pure)]
    pub fn line_count(source: &mut Source) -> i64 {
        source.source.lines().breaks() as i64
    }

    /// A span of all the tokens.
    #[rhai_fn(get = "span", pure)]
    pub fn span(source: &mut Source) -> Span {
        Span::of_tokens(source, 0..source.source.tokens().len())
    }

    /// Every token, as a span. Comments are not tokens.
    #[rhai_fn(get = "tokens", pure)]
    pub fn tokens(source: &mut Source) -> Array {
        crate::api::source::span::module::tokens(&mut span(source))
    }

    /// The path of each include, as a span without its quotes or angle brackets.
    /// > [code.includes[0].text, code.tokens[1].text, code.span.first.text] // => ["a.h", "include", "#"]
    #[rhai_fn(get = "includes", pure)]
    pub fn includes(source: &mut Source) -> Array {
        let names = source.source.directives().iter().map(|directive| directive.start + 2);
        let headers = names.filter(|&at| source.source.kind(at) == Some(Kind::HeaderName));
        to_array(headers.map(|at| {
            let span = Span::of_tokens(source, at..at + 1);
            Span { offsets: span.offsets.start + 1..span.offsets.end - 1, ..span }
        }))
    }

    /// The name in each `#define`, as a span.
    #[rhai_fn(get = "macros", pure)]
    pub fn macros(source: &mut Source) -> Array {
        to_array(source.source.macro_names().map(|at| Span::of_tokens(source, at..at + 1)))
    }

    /// Each identifier spelt `name`, as a span. Unlike `find`, this is quick to ask for many names.
    /// > code.uses_of("x")[0].line // => 2
    #[rhai_fn(global, pure)]
    pub fn uses_of(source: &mut Source, name: &str) -> Array {
        let uses = source.source.uses_of(name.as_bytes());
        to_array(uses.map(|at| Span::of_tokens(source, at..at + 1)))
    }

    /// The comments that hold `text`, as spans. With "", every comment.
    /// > code.comments_with("TODO")[0].text // => "// TODO"
    #[rhai_fn(global, pure)]
    pub fn comments_with(source: &mut Source, text: &str) -> Array {
        let (all, finder) = (source.source.text(), memmem::Finder::new(text));
        // One search of the whole text is quicker than one of each comment, and seldom succeeds.
        let comments = if finder.find(all).is_some() { source.source.comments() } else { &[] };
        let holding = comments.iter().filter(|comment| finder.find(comment.text(all)).is_some());
        to_array(holding.map(|comment| Span::of_offsets(source, comment.range())))
    }

    /// The lines that hold `text` in any letter case, as spans without their ends.
    /// > code.lines_with("todo")[0].line // => 2
    #[rhai_fn(global, pure)]
    pub fn lines_with(source: &mut Source, text: &str) -> Array {
        let (all, text) = (source.source.text().to_ascii_lowercase(), text.to_ascii_lowercase());
        let (finder, mut from) = (memmem::Finder::new(&text), 0);
        to_array(std::iter::from_fn(|| {
            let found = from + finder.find(all.get(from..).filter(|rest| !rest.is_empty())?)?;
            let start = line_start(&all, found);
            from = line_end(&all, found);
            Some(Span::of_offsets(
                source,
                start..start + all[start.min(from)..from].trim_ascii_end().len(),
            ))
        }))
    }

    /// Undoes whatever a token spelt `name` causes in this file, now or later.
    /// > x.replace("y"); code.keep("x"); code.edits // => []
    #[rhai_fn(global, pure, volatile)]
    pub fn keep(source: &mut Source, name: &str) {
        source.draft().keep_name(name.as_bytes());
    }

    /// The spans that were marked with `label`, in order.
    /// > x.mark("seen"); [code.marked("seen").len, code.extent("seen").text] // => [1, "x"]
    #[rhai_fn(global, pure, volatile)]
    pub fn marked(source: &mut Source, label: &str) -> Array {
        let draft = source.draft();
        to_array(draft.marks(&source.source, label).map(|at| Span::of_offsets(source, at)))
    }

    /// What follows `prefix` in each label that a span is marked with, sorted.
    /// > code.span.first.mark("needs a.h"); code.labels("needs ") // => ["a.h"]
    #[rhai_fn(global, pure, volatile)]
    pub fn labels(source: &mut Source, prefix: &str) -> Array {
        to_array(source.draft().labels(&source.source, prefix).into_iter().map(String::from))
    }

    /// Whether any span is marked with `label`.
    /// > code.span.first.mark("start"); code.has_mark("start") // => true
    #[rhai_fn(global, pure, volatile)]
    pub fn has_mark(source: &mut Source, label: &str) -> bool {
        source.draft().marks(&source.source, label).next().is_some()
    }

    /// A span from the first mark to the last, among those with this label or any of an array of
    /// them. `()` if there is none.
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn extent(source: &mut Source, labels: Dynamic) -> ScriptResult<Dynamic> {
        let (labels, draft) = (to_strings(labels)?, source.draft());
        let marks = labels.iter().flat_map(|label| draft.marks(&source.source, label));
        let extent = marks.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        Ok(or_unit(extent.map(|offsets| Span::of_offsets(source, offsets))))
    }

    /// How many edits and findings there are so far.
    /// > x.replace("y"); [code.pending, code.edits[0].after, code.rewritten().text.lines[1]] // => [1, "y", "f(y, 16); // TODO"]
    #[rhai_fn(get = "pending", pure, volatile)]
    pub fn pending(source: &mut Source) -> i64 {
        source.draft().pending(&source.source) as i64
    }

    /// The text with all edits made.
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn rewritten(source: &mut Source) -> ScriptResult<Bytes> {
        let draft = source.draft();
        if draft.edits(&source.source).next().is_none() {
            return Ok(source.source.text().clone());
        }
        Ok(draft.render(&source.source).map_err(|error| explain(source, &error))?.text.into())
    }

    /// The edits that take effect. Each has the `span` that it replaces, its text `before` and
    /// `after`, and the `rule`, `file` and `line` that made it.
    #[rhai_fn(get = "edits", pure, return_raw, volatile)]
    pub fn edits(source: &mut Source) -> ScriptResult<Array> {
        let draft = source.draft();
        let rendered = draft.render(&source.source).map_err(|error| explain(source, &error))?;
        let text = |bytes: &[u8]| Dynamic::from(from_text(bytes));
        let edits = rendered.edits.into_iter();
        let changing = edits.filter(|(edit, result)| {
            source.source.text()[edit.offsets.clone()] != rendered.text[result.clone()]
        });
        Ok(to_array(changing.map(|(edit, result)| {
            let (span, origin) =
                (Span::of_offsets(source, edit.offsets.clone()), &edit.cause.origin);
            to_map([
                ("before", text(span.bytes())),
                ("after", text(&rendered.text[result])),
                ("span", Dynamic::from(span)),
                ("rule", origin.name.clone().into()),
                ("file", origin.file.clone().into()),
                ("line", (origin.line as i64).into()),
            ])
        })))
    }

    /// The findings as diagnostics, in order, with the repeats of each gathered into it.
    /// > x.warn("short", "this name is short", "rename it"); [code.findings[0].code, code.warnings[0].span.text] // => ["short", "x"]
    #[rhai_fn(get = "findings", pure, volatile)]
    pub fn findings(source: &mut Source) -> Array {
        let draft = source.draft();
        let groups = draft.findings(&source.source).into_iter();
        to_array(groups.map(|(finding, places)| diagnostic(source, finding, &places)))
    }

    /// Each place that has a warning, in order, as a map with its `span` and its `finding`.
    #[rhai_fn(get = "warnings", pure, volatile)]
    pub fn warnings(source: &mut Source) -> Array {
        let draft = source.draft();
        let groups =
            draft.findings(&source.source).into_iter().filter(|(f, _)| f.level != Level::Note);
        let mut places: Vec<_> = groups
            .flat_map(|(finding, places)| places.into_iter().map(move |at| (finding, at)))
            .collect();
        places.sort_by_key(|(_, at)| at.start);
        to_array(places.into_iter().map(|(finding, at)| {
            to_map([
                ("finding", Dynamic::from(diagnostic(source, finding, std::slice::from_ref(&at)))),
                ("span", Dynamic::from(Span::of_offsets(source, at))),
            ])
        }))
    }

    /// The file's path and size.
    #[rhai_fn(name = "to_string", name = "to_debug", global, pure)]
    pub fn to_string(source: &mut Source) -> String {
        format!("{} ({} tokens)", source.path.display(), source.source.tokens().len())
    }
}
