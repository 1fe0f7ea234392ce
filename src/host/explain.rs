//! Script errors as diagnostics: the cause, the way out, and the text of each frame.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use regex::Regex;
use rhai::{Engine, EvalAltResult, ParseErrorType, Position};

use super::engine::{MAX_CALL_DEPTH, StackIsFull};
use super::library::Script;
use super::loader::Loader;
use crate::api::{successor, thrown_diagnostic};
use crate::io::diagnostic::{Diagnostic, Place};
use crate::primitives::lexer::{LineIndex, is_word_byte};
use crate::primitives::suggest;

/// How Rhai's own name for a closure starts.
const CLOSURE: &str = "anon$";

/// A position in a script, and what happens there.
struct Frame {
    script: Script,
    position: Position,
    reason: String,
}

/// Explains `error`, which came out of the script labelled `label`.
pub fn explain(engine: &Engine, loader: &Loader, label: &str, error: EvalAltResult) -> Diagnostic {
    let thrown = thrown_diagnostic(&error);
    let (mut frames, mut cause) = unwind(loader, label, error);
    if let EvalAltResult::ErrorMismatchDataType(_, found, _) = &mut cause {
        *found = engine.map_type_name(found).to_owned();
    }
    let is_fault = thrown.is_none() && !matches!(cause, EvalAltResult::ErrorTerminated(..));
    let text = frames.last().map_or("", |frame| &frame.script.text);
    let mut diagnostic = thrown.unwrap_or_else(|| describe(loader, text, cause));
    // Bad input and Ctrl-C are no fault of a script. The last line of the user's own that ran is
    // enough to say what it was doing, but a failed test needs the whole way there.
    if !is_fault {
        frames.retain(|frame| !frame.script.is_as_bundled());
        if diagnostic.code != "assert" {
            frames = frames.pop().into_iter().collect();
        }
    }
    frames.dedup_by(|a, b| a.position == b.position && a.script.label == b.script.label);
    for frame in frames.into_iter().rev() {
        diagnostic = match diagnostic.place {
            None => diagnostic.at(place(&frame)),
            Some(_) => diagnostic.with_related(&frame.reason, place(&frame)),
        };
    }
    diagnostic
}

/// The frames of `error`, outermost first, and its cause.
fn unwind(loader: &Loader, label: &str, mut error: EvalAltResult) -> (Vec<Frame>, EvalAltResult) {
    let mut frames = Vec::new();
    let mut script = loader.script(label);
    let mut add = |script: &Option<Script>, position: Position, reason: String| {
        let script = script.clone().filter(|_| !position.is_none());
        frames.extend(script.map(|script| Frame { script, position, reason }));
    };
    loop {
        error = match error {
            EvalAltResult::ErrorInFunctionCall(name, label, inner, position) => {
                let is_closure = name.starts_with(CLOSURE);
                let callee = if is_closure { "a closure".into() } else { format!("`{name}`") };
                add(&script, position, format!("{callee} is called here"));
                // Under a closure, Rhai credits a function to whichever script ran the closure.
                let heads = [format!("fn {name}("), format!("\".{name}(")];
                let defines =
                    |script: &Script| is_closure || heads.iter().any(|it| script.text.contains(it));
                script = loader.script(&label).filter(defines).or(script);
                *inner
            }
            EvalAltResult::ErrorInModule(label, inner, position) => {
                add(&script, position, "the module is imported here".into());
                script = loader.script(&label);
                *inner
            }
            mut cause => {
                add(&script, cause.take_position(), "the error is raised here".into());
                return (frames, cause);
            }
        };
    }
}

/// The message and the remedy for `cause`, which arose in a script with this `text`.
fn describe(loader: &Loader, text: &str, cause: EvalAltResult) -> Diagnostic {
    use EvalAltResult::*;
    let fault = |message: &dyn ToString| Diagnostic::error("script", plainly(&message.to_string()));
    match &cause {
        ErrorParsing(problem, _) => {
            let error = Diagnostic::error("script-syntax", plainly(&problem.to_string()));
            advice_on_name(text, problem).into_iter().fold(error, Diagnostic::with_help)
        }
        ErrorRuntime(value, _) => fault(value),
        ErrorTerminated(reason, _) if reason.is::<StackIsFull>() => {
            fault(&"calls and expressions together nest too deep")
        }
        ErrorTerminated(..) => Diagnostic::error("interrupted", "stopped on request"),
        ErrorStackOverflow(_) => fault(&format!("calls nest more than {MAX_CALL_DEPTH} deep"))
            .with_help("look for a function that calls itself without end"),
        ErrorModuleNotFound(name, _) => fault(&format!("there is no module `{name}`")).with_help(
            "name its folder with `--lib DIR`, or import a neighbouring file as \"./name\"",
        ),
        ErrorPropertyNotFound(key, _) => {
            let guess = nearest_key(loader, key).map(|key| format!("did you mean `{key}`? "));
            let get = format!("`.get({key:?})` gives `()` for a key that may be missing");
            fault(&format!("this map has no key `{key}`")).with_help(guess.unwrap_or_default() + &*get)
        }
        ErrorFunctionNotFound(call, _) if call.starts_with(CLOSURE) => {
            fault(&"a closure is called with more or fewer values than it has parameters")
        }
        ErrorAssignmentToConstant(..) | ErrorNonPureMethodCallOnConstant(..) => fault(&cause)
            .with_help("what a rule or a `par_map` closure captures is constant too: return values instead"),
        ErrorFor(_) => fault(&cause).with_help("for a map, loop over `map.keys()`"),
        ErrorDataRace(..) => fault(&cause).with_help(
            "a closure cannot use the variable that its chain starts with: put the chain's first steps in a `let`",
        ),
        _ => successor(&cause).into_iter().fold(fault(&cause), Diagnostic::with_help),
    }
}

/// The way out, if `problem` is about a name that `text` defines out of reach.
fn advice_on_name(text: &str, problem: &ParseErrorType) -> Option<String> {
    let defines = |keyword, name| pattern(&format!(r"\b{keyword}\s+{name}\s*[=(]")).is_match(text);
    Some(match problem {
        ParseErrorType::VariableUndefined(name) if defines("const", name) => {
            format!("inside a function, write `global::{name}` for a constant of the top level")
        }
        ParseErrorType::VariableUndefined(name) if defines("fn", name) => {
            format!("move `fn {name}` above this line, or pass a closure that calls it")
        }
        ParseErrorType::VariableUndefined(name) if defines(r"(?m:^)let", name) => {
            format!("a function sees no variable of the top level: pass `{name}` as a parameter")
        }
        ParseErrorType::ModuleUndefined(name) => {
            format!("write `import \"…\" as {name};` above this line; `rhoc doc` lists the modules")
        }
        _ => return None,
    })
}

/// The key that `missing` may be a misspelling of. Rhai's error does not hold the map, so this
/// chooses among the keys and quoted words of the scripts that are loaded.
fn nearest_key(loader: &Loader, missing: &str) -> Option<String> {
    let (scripts, word) = (loader.scripts(), pattern(r#"\b([a-z]\w*): |"([a-z][\w-]*)""#));
    let found = scripts.iter().flat_map(|script| word.captures_iter(&script.text));
    let found =
        found.map(|it| it.extract::<1>()).filter(|(whole, _)| *whole != format!("{missing:?}"));
    let keys: BTreeSet<_> = found.map(|(_, [key])| key.replace('-', "_")).collect();
    let near = suggest::nearest(missing, keys.iter().map(String::as_str))?;
    let is_typo = near != missing && strsim::osa_distance(near, missing) <= missing.len() / 3;
    is_typo.then(|| near.to_owned())
}

/// `message` without the names that only Rhai, Rust or a work-around knows.
fn plainly(message: &str) -> String {
    let inner_names = [
        (r"anon\$[0-9a-f]+", "closure"),
        (r"\$[0-9a-f]{16}", ""),
        (r"\b(alloc|core|std|rhai|rhoc|bytes::bytes)(::[a-z_0-9]+)*::([A-Z])", "$3"),
        (r"\bArc<([^<>]*)>", "$1"),
    ];
    let replace = |text: String, (inner, plain)| pattern(inner).replace_all(&text, plain).into();
    inner_names.into_iter().fold(message.to_owned(), replace)
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is fixed, but for an identifier")
}

/// The word at a frame's position.
fn place(frame: &Frame) -> Place {
    let text = frame.script.text.as_bytes();
    let lines = LineIndex::new(text);
    let line = frame.position.line().and_then(|line| lines.start_of(line)).unwrap_or(text.len());
    let column = frame.position.position().unwrap_or(1) - 1;
    let start = text[line..].char_indices().nth(column).map_or(text.len(), |(at, ..)| line + at);
    let word = text[start..].iter().take_while(|&&byte| is_word_byte(byte)).count();
    Place::text(&frame.script.label, text, &lines, start..start + word.max(1))
}
