//! Script errors as diagnostics, with the file, line and text of each frame.

use bstr::ByteSlice;
use rhai::{EvalAltResult, Position};

use super::engine::{MAX_CALL_DEPTH, StackIsFull};
use super::library::Script;
use super::loader::Loader;
use crate::api::thrown_diagnostic;
use crate::io::diagnostic::{Diagnostic, Place};
use crate::primitives::lexer::{LineIndex, is_word_byte};

/// A position in a script, and what happens there.
struct Frame {
    script: Script,
    position: Position,
    reason: String,
}

/// Explains `error`, which came out of the script labelled `label`.
pub fn explain(loader: &Loader, label: &str, error: Box<EvalAltResult>) -> Diagnostic {
    let thrown = thrown_diagnostic(&error);
    let (mut frames, cause) = unwind(loader, label, *error);
    // Bad input and Ctrl-C are no fault of the bundled scripts, whose lines would only distract.
    let is_fault = thrown.is_none() && !matches!(cause, EvalAltResult::ErrorTerminated(..));
    frames.retain(|frame| is_fault || !frame.script.is_bundled());
    frames.dedup_by(|a, b| a.position == b.position && a.script.label == b.script.label);
    let mut diagnostic = thrown.unwrap_or_else(|| describe(cause));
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
                let is_closure = name.starts_with("anon$");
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

fn describe(cause: EvalAltResult) -> Diagnostic {
    match cause {
        EvalAltResult::ErrorParsing(problem, _) => Diagnostic::error("script-syntax", problem),
        EvalAltResult::ErrorRuntime(value, _) => Diagnostic::error("script", value),
        EvalAltResult::ErrorTerminated(reason, _) if reason.is::<StackIsFull>() => {
            Diagnostic::error("script", "calls and expressions together nest too deep")
        }
        EvalAltResult::ErrorTerminated(..) => Diagnostic::error("interrupted", "stopped on request"),
        EvalAltResult::ErrorStackOverflow(_) => {
            Diagnostic::error("script", format!("calls nest more than {MAX_CALL_DEPTH} deep"))
                .with_help("look for a function that calls itself without end")
        }
        EvalAltResult::ErrorModuleNotFound(name, _) => {
            Diagnostic::error("script", format!("there is no module `{name}`")).with_help(
                "name its folder with `--lib DIR`, or import a neighbouring file as \"./name\"",
            )
        }
        EvalAltResult::ErrorAssignmentToConstant(..)
        | EvalAltResult::ErrorNonPureMethodCallOnConstant(..) => Diagnostic::error("script", cause)
            .with_help("what a rule or a `par_map` closure captures is constant too: return values instead"),
        EvalAltResult::ErrorDataRace(..) => Diagnostic::error("script", cause).with_help(
            "a closure cannot use the variable that its chain starts with: put the chain's first steps in a `let`",
        ),
        other => Diagnostic::error("script", other),
    }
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
