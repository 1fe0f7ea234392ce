//! Documents from files, and their findings as diagnostics.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use rhai::{Dynamic, NativeCallContext};

use crate::api::ScriptResult;
use crate::api::convert::{PathHandle, to_path};
use crate::io::diagnostic::{Diagnostic, Impact, Place, Severity};
use crate::io::input;
use crate::primitives::lexer::{MAX_TEXT_LEN, Syntax, is_utf16};
use crate::primitives::rewrite::{self, Caller, Document, Finding, Level, Origin};
use crate::primitives::source::Source;

pub fn load(path: &Dynamic, syntax: Syntax) -> ScriptResult<Arc<Document>> {
    let path = to_path(path)?;
    let text = input::read(&path)?;
    // A mapping would follow a change to the file, and hide it from whatever replaces that.
    let text = if text.len() > MAX_TEXT_LEN { text } else { Bytes::copy_from_slice(&text) };
    let path = if *path == *"-" { std::path::Path::new("<stdin>").into() } else { path };
    lex(path, text, syntax)
}

pub fn lex(path: PathHandle, text: Bytes, syntax: Syntax) -> ScriptResult<Arc<Document>> {
    let refuse = |code, message: &str| Diagnostic::error(code, message).at(Place::file(&path));
    // Lexed as bytes, such a file would match no rule and seem to need no change.
    if is_utf16(&text) {
        return Err(refuse("encoding", "this file is UTF-16").with_help("save it as UTF-8").into());
    }
    let source = Source::with_syntax(text, syntax);
    let source = source.map_err(|error| refuse("too-large", &error.to_string()))?;
    let document = Document::new(path, source);
    let fault = (syntax == Syntax::Cmake).then(|| document.source.cmake_fault()).flatten();
    let Some((at, fault)) = fault else { return Ok(document) };
    Err(Diagnostic::error("cmake-syntax", fault).at(place(&document, at..at + 1)).into())
}

pub fn place(document: &Document, offsets: Range<usize>) -> Place {
    Place::text(&document.path, document.source.text(), document.source.lines(), offsets)
}

/// A rewrite's error, placed in its file.
pub fn explain(document: &Document, error: &rewrite::Error) -> Diagnostic {
    let at = error.offsets().map_or_else(|| Place::file(&document.path), |at| place(document, at));
    Diagnostic::error("rewrite-limit", error).at(at)
}

/// A finding at one place, with its repeats at any others.
pub fn diagnostic(document: &Document, finding: &Finding, places: &[Range<usize>]) -> Diagnostic {
    let of = |severity| Diagnostic::new(severity, &finding.code, &finding.message);
    let diagnostic = match finding.level {
        Level::Note => of(Severity::Note),
        Level::Warning => of(Severity::Warning).with_impact(Impact::StopsBuild),
        Level::Caution => of(Severity::Warning).with_impact(Impact::MayComputeWrong),
    };
    let mut diagnostic = diagnostic.at(place(document, places[0].clone()));
    places[1..].iter().for_each(|at| diagnostic.add_repeat(place(document, at.clone())));
    if finding.help.is_empty() { diagnostic } else { diagnostic.with_help(&finding.help) }
}

impl Caller for NativeCallContext<'_> {
    fn origin(&self) -> Origin {
        let (file, line) = (self.call_source().unwrap_or_default(), self.call_position().line());
        Origin { name: String::new(), file: file.into(), line: line.unwrap_or(0) }
    }
}
