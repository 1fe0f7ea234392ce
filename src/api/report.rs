use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::time::SystemTime;

use bytes::Bytes;
use rhai::plugin::*;
use rhai::{Array, FnPtr};

use super::convert::{PathHandle, or_unit, to_array, to_bytes, to_map, to_path};
use super::{ScriptResult, session, thrown_diagnostic};
use crate::io::diagnostic::{Impact, Place, Severity};
use crate::io::input;
use crate::primitives::lexer::LineIndex;
use crate::quirks::callback;

/// A text and its lines.
struct Indexed {
    origin: Origin,
    text: Bytes,
    lines: LineIndex,
}

/// What tells one text from another without reading it.
#[derive(PartialEq)]
enum Origin {
    /// An address, which no other text can have while this one is held.
    Memory(*const [u8]),
    /// A path, with the file's size and the time of its last change.
    File(PathHandle, Option<(u64, SystemTime)>),
}

/// A script may place thousands of findings in one text, so each thread keeps the last one.
fn indexed(origin: Origin, read: impl FnOnce() -> Bytes) -> Rc<Indexed> {
    thread_local!(static LAST: RefCell<Option<Rc<Indexed>>> = const { RefCell::new(None) });
    LAST.with_borrow_mut(|last| {
        last.take_if(|last| last.origin != origin);
        Rc::clone(last.get_or_insert_with(|| {
            let text = read();
            Rc::new(Indexed { origin, lines: LineIndex::new(&text), text })
        }))
    })
}

/// A file that cannot be read, or not for a second time, has no lines.
fn indexed_file(path: &PathHandle) -> Rc<Indexed> {
    let file = path.metadata().ok().filter(|found| found.is_file() && **path != *Path::new("-"));
    let version = file.and_then(|file| Some((file.len(), file.modified().ok()?)));
    indexed(Origin::File(path.clone(), version), || {
        let contents = version.and_then(|_| input::read(path).ok()).unwrap_or_default();
        input::text(&contents).into()
    })
}

/// Findings and errors. Build one, then `report` it to go on, or `throw` it to stop.
/// > let finding = warning("tab", "this is a tab").at("a.txt", "x\n\ty", 2, 1).help("use spaces");
#[export_module(manifest)]
pub mod module {
    pub type Diagnostic = crate::io::diagnostic::Diagnostic;

    /// Something that could not be done. Reported or thrown, it makes the exit status 2.
    /// > error("no-input", "the folder is empty").at("src").path // => "src"
    #[rhai_fn(global)]
    pub fn error(code: &str, message: &str) -> Diagnostic {
        Diagnostic::error(code, message)
    }

    /// A finding: something that needs a person. Users can silence it by its code.
    #[rhai_fn(global)]
    pub fn warning(code: &str, message: &str) -> Diagnostic {
        Diagnostic::warning(code, message)
    }

    /// Something worth knowing that needs no action. `--deny-warnings` ignores it.
    #[rhai_fn(global)]
    pub fn note(code: &str, message: &str) -> Diagnostic {
        Diagnostic::new(Severity::Note, code, message)
    }

    /// The diagnostic with a remedy.
    #[rhai_fn(global)]
    pub fn help(diagnostic: Diagnostic, remedy: &str) -> Diagnostic {
        diagnostic.with_help(remedy)
    }

    /// The diagnostic with a line that people see instead of the usual layout, for a command that
    /// keeps another tool's wording. The other message formats are not affected.
    #[rhai_fn(global)]
    pub fn worded(diagnostic: Diagnostic, line: &str) -> Diagnostic {
        diagnostic.with_wording(line)
    }

    /// The diagnostic placed at a file.
    #[rhai_fn(global, return_raw)]
    pub fn at(diagnostic: Diagnostic, path: Dynamic) -> ScriptResult<Diagnostic> {
        Ok(diagnostic.at(Place::file(to_path(&path)?)))
    }

    /// The diagnostic placed at `length` bytes from `offset` in `contents`, the text of a file.
    #[rhai_fn(name = "at", global, return_raw)]
    pub fn at_text(
        diagnostic: Diagnostic,
        path: Dynamic,
        contents: Dynamic,
        offset: i64,
        length: i64,
    ) -> ScriptResult<Diagnostic> {
        let text = to_bytes(contents)?;
        let Indexed { text, lines, .. } = &*indexed(Origin::Memory(&raw const *text), || text);
        let clamp = |offset: i64| offset.clamp(0, text.len() as i64) as usize;
        let range = clamp(offset)..clamp(offset.saturating_add(length));
        Ok(diagnostic.at(Place::text(to_path(&path)?, text, lines, range)))
    }

    /// The diagnostic placed at a whole line of a file, which is read to show it.
    #[rhai_fn(name = "at", global, return_raw, volatile)]
    pub fn at_line(diagnostic: Diagnostic, path: Dynamic, line: i64) -> ScriptResult<Diagnostic> {
        let path = to_path(&path)?;
        let Indexed { text, lines, .. } = &*indexed_file(&path);
        let start = lines.start_of(line as usize).filter(|&start| line > 0 && start < text.len());
        let place = |start| Place::text(&path, text, lines, start..text.len());
        Ok(diagnostic.at(start.map_or_else(|| Place::file(&path), place)))
    }

    /// Shows the diagnostic on standard error, and counts it.
    /// > report(note("done", "nothing was left to do").worded("done."))
    #[rhai_fn(global, volatile)]
    pub fn report(context: NativeCallContext, diagnostic: Diagnostic) {
        session(&context).console.report(diagnostic);
    }

    /// Calls `work` and returns its result. If it throws a diagnostic, reports that and returns
    /// `()`, so that one bad input does not stop the others. A fault in the script still stops it.
    /// > attempt(|| fs::read("LICENSE").len) > 0 // => true
    #[rhai_fn(global, return_raw, volatile)]
    pub fn attempt(context: NativeCallContext, work: FnPtr) -> ScriptResult<Dynamic> {
        attempt_on(context, Dynamic::UNIT, work)
    }

    /// As `attempt`, and a diagnostic that has no place is placed at the file `path`.
    #[rhai_fn(name = "attempt", global, return_raw, volatile)]
    pub fn attempt_on(
        context: NativeCallContext,
        path: Dynamic,
        work: FnPtr,
    ) -> ScriptResult<Dynamic> {
        callback::call(&work, &context, []).or_else(|error| {
            let mut diagnostic = thrown_diagnostic(&error).ok_or(error)?;
            if diagnostic.place.is_none() && !path.is_unit() {
                diagnostic = at(diagnostic, path)?;
            }
            session(&context).console.report(diagnostic);
            Ok(Dynamic::UNIT)
        })
    }

    /// Whether the user has silenced the diagnostic with `--allow`.
    #[rhai_fn(get = "is_allowed", pure, volatile)]
    pub fn is_allowed(context: NativeCallContext, diagnostic: &mut Diagnostic) -> bool {
        session(&context).console.is_allowed(diagnostic)
    }

    /// Whether the finding comes from a span's `caution`.
    #[rhai_fn(get = "is_caution", pure)]
    pub fn is_caution(diagnostic: &mut Diagnostic) -> bool {
        diagnostic.impact == Some(Impact::MayComputeWrong)
    }

    /// "error", "warning" or "note".
    /// > [finding.severity, finding.code, finding.message, finding.help] // => ["warning", "tab", "this is a tab", "use spaces"]
    #[rhai_fn(get = "severity", pure)]
    pub fn severity(diagnostic: &mut Diagnostic) -> ImmutableString {
        diagnostic.severity.name().into()
    }

    /// The stable name of this kind of problem.
    #[rhai_fn(get = "code", pure)]
    pub fn code(diagnostic: &mut Diagnostic) -> String {
        diagnostic.code.clone()
    }

    /// What is wrong.
    #[rhai_fn(get = "message", pure)]
    pub fn message(diagnostic: &mut Diagnostic) -> String {
        diagnostic.message.clone()
    }

    /// What to do about it, or `()`.
    #[rhai_fn(get = "help", pure)]
    pub fn remedy(diagnostic: &mut Diagnostic) -> Dynamic {
        or_unit(diagnostic.help.clone())
    }

    /// The file that it is about, or `()`.
    #[rhai_fn(get = "path", pure)]
    pub fn path(diagnostic: &mut Diagnostic) -> Dynamic {
        or_unit(diagnostic.place.as_ref().map(|place| place.path.clone()))
    }

    /// The line that it is about, or `()`.
    /// > [finding.line, finding.count, finding.places.len, finding.is_allowed, finding.is_caution] // => [2, 1, 1, false, false]
    #[rhai_fn(get = "line", pure)]
    pub fn line(diagnostic: &mut Diagnostic) -> Dynamic {
        let excerpt = diagnostic.place.as_ref().and_then(|place| place.excerpt.as_ref());
        or_unit(excerpt.map(|excerpt| excerpt.line as i64))
    }

    /// Every place with this same problem, each as a map of its `path`, `line`, `column` and the
    /// `text` of that line. All but the path are `()` for a whole file.
    #[rhai_fn(get = "places", pure)]
    pub fn places(diagnostic: &mut Diagnostic) -> Array {
        to_array(diagnostic.places().map(|place| {
            let excerpt = place.excerpt.as_ref();
            to_map([
                ("path", place.path.clone().into()),
                ("line", or_unit(excerpt.map(|excerpt| excerpt.line as i64))),
                ("column", or_unit(excerpt.map(|excerpt| excerpt.column as i64))),
                ("text", or_unit(excerpt.map(|excerpt| excerpt.text.clone()))),
            ])
        }))
    }

    /// How many places have this same problem.
    #[rhai_fn(get = "count", pure)]
    pub fn count(diagnostic: &mut Diagnostic) -> i64 {
        diagnostic.repeats.len() as i64 + 1
    }

    /// The diagnostic in the short format.
    #[rhai_fn(name = "to_string", name = "to_debug", global, pure)]
    pub fn to_string(diagnostic: &mut Diagnostic) -> String {
        diagnostic.to_string()
    }
}
