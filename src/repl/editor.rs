//! The prompt on a terminal: editing, history, colours, hints and Tab.

use std::borrow::Cow;
use std::cell::RefCell;
use std::sync::mpsc::{self, Receiver};
use std::{fs, thread};

use anstyle::{AnsiColor, Style};
use rhai::Dynamic;
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{ColorMode, CompletionType, Config, Context, Editor, Helper};

use super::complete::{Completions, NAMES};
use super::syntax::{self, Entry, Kind};
use super::{COMMANDS, Flow, Prompt};
use crate::io::console::Console;
use crate::io::diagnostic::Diagnostic;
use crate::io::signals;
use crate::primitives::terminal::printable;

const HISTORY_LENGTH: usize = 1000;

/// Reads and runs lines until the user leaves.
pub fn run(prompt: Prompt) -> Result<(), Diagnostic> {
    let host = prompt.host();
    let failed = |cause| Diagnostic::error("terminal", format!("cannot use the terminal: {cause}"));
    let has_colour = host.session().console.has_colour();
    let config = Config::builder()
        .completion_type(CompletionType::List)
        .completion_show_all_if_ambiguous(true)
        .color_mode(if has_colour { ColorMode::Enabled } else { ColorMode::Disabled })
        .max_history_size(HISTORY_LENGTH)
        .map_err(failed)?;
    let mut editor = Editor::<_, FileHistory>::with_config(config.build()).map_err(failed)?;
    let prompt = RefCell::new(prompt);
    let (sender, prepared) = mpsc::channel();
    editor.set_helper(Some(Assistant { prompt: &prompt, prepared, has_colour }));
    // The prompt works as well without a history.
    let history = dirs::state_dir().or_else(dirs::data_local_dir).map(|dir| dir.join("rhoc"));
    let history = history.filter(|dir| fs::create_dir_all(dir).is_ok()).map(|d| d.join("history"));
    let _ = history.as_ref().map(|path| editor.load_history(path));
    signals::stop_script(host.session().clone());
    thread::scope(|scope| {
        let result = loop {
            if let Some(path) = prompt.borrow_mut().opened.take() {
                let (sender, prepare) =
                    (sender.clone(), || host.call(NAMES, "prepare", [path.into()]));
                scope.spawn(move || Console::hold(prepare).0.map(|twin| sender.send(twin).ok()));
            }
            let line = match editor.readline("rhoc> ") {
                Ok(line) => line,
                Err(ReadlineError::Interrupted) => continue,
                Err(ReadlineError::Eof) => break Ok(()),
                Err(cause) => break Err(failed(cause)),
            };
            let _ = editor.add_history_entry(&line);
            let _ = history.as_ref().map(|path| editor.append_history(path));
            editor.helper().inspect(|assistant| assistant.catch_up());
            // A Ctrl-C that came just as the last entry ended is not meant for this one.
            host.session().set_interrupted(false);
            let flow = prompt.borrow_mut().obey(&line);
            host.session().set_interrupted(false);
            if flow == Flow::Leave {
                break Ok(());
            }
        };
        // Nothing that is still being prepared is worth waiting for.
        host.session().set_interrupted(true);
        result
    })
}

struct Assistant<'a, 'host> {
    prompt: &'a RefCell<Prompt<'host>>,
    /// What other threads have learnt about the opened files.
    prepared: Receiver<Dynamic>,
    /// Without colour, a hint could not be told from what was typed.
    has_colour: bool,
}

impl Assistant<'_, '_> {
    fn catch_up(&self) {
        let workspace = &self.prompt.borrow().explorer.workspace;
        for twin in self.prepared.try_iter() {
            let file = workspace.scope.get("file").cloned().unwrap_or_default();
            // Without it, the same is read when it is needed.
            let _ = workspace.host.call(NAMES, "adopt", [file, twin]);
        }
    }
}

impl Helper for Assistant<'_, '_> {}

impl Completer for Assistant<'_, '_> {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        self.catch_up();
        let (typed, prompt) = (&line[..cursor], &mut *self.prompt.borrow_mut());
        let among = |names: Vec<String>, word: &str| {
            let texts = names.into_iter().filter(|name| name.starts_with(word)).collect();
            Some(Completions { start: cursor - word.len(), texts })
        };
        let found = match typed.split_once(' ') {
            _ if !typed.starts_with(':') => prompt.explorer.complete(typed),
            None => among(COMMANDS.map(|(name, ..)| name.to_owned()).into(), typed),
            Some((":help", word)) => among(prompt.explorer.help_topics(), word.trim_start()),
            Some(_) => None,
        };
        let Some(Completions { start, texts }) = found else {
            let (start, mut files) = FilenameCompleter::new().complete_path(line, cursor)?;
            // The editor would show a name as it is.
            files.retain(|file| printable(&file.replacement) == file.replacement);
            return Ok((start, files));
        };
        let pair = |text: String| Pair { display: text.clone(), replacement: text };
        Ok((start, texts.into_iter().map(pair).collect()))
    }
}

/// A hint to read, which the right arrow does not insert.
struct Signature(String);

impl Hint for Signature {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Assistant<'_, '_> {
    type Hint = Signature;

    fn hint(&self, line: &str, cursor: usize, _: &Context) -> Option<Signature> {
        let is_wanted = cursor == line.len() && !line.starts_with(':');
        let signature = is_wanted.then(|| self.prompt.borrow_mut().explorer.signature(line))??;
        Some(Signature(format!("   {}{signature}", if self.has_colour { "" } else { "// " })))
    }
}

impl Highlighter for Assistant<'_, '_> {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        let tokens = if line.starts_with(':') { Vec::new() } else { syntax::tokens(line) };
        let coloured = tokens.iter().filter_map(|token| {
            let style = match token.kind {
                Kind::Word if !token.is_name() => AnsiColor::Magenta.on_default(),
                Kind::Number => AnsiColor::Cyan.on_default(),
                Kind::Text => AnsiColor::Green.on_default(),
                Kind::Comment => Style::new().dimmed(),
                _ => return None,
            };
            Some((token.start..token.end(), format!("{style}{}{style:#}", token.text)))
        });
        syntax::edited(line, coloured).into()
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        let dim = Style::new().dimmed();
        format!("{dim}{hint}{dim:#}").into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}

impl Validator for Assistant<'_, '_> {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(match Entry::of(context.input()).needs_more() {
            true => ValidationResult::Incomplete,
            false => ValidationResult::Valid(None),
        })
    }
}
