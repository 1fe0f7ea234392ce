//! The prompt. How a file is opened and how a value looks is up to the scripts in `prompt/`.

mod advice;
mod complete;
mod editor;
mod record;
mod syntax;

use std::io::{self, IsTerminal};
use std::mem;
use std::path::{self, Path};

use rhai::Dynamic;
use terminal_size::{Height, Width, terminal_size};

use crate::host::{Host, Script, Status, Workspace, quoted};
use crate::io::diagnostic::{Diagnostic, Place};
use crate::io::input;
use crate::io::output::Contents;
use crate::primitives::suggest;
use complete::Explorer;
use syntax::{Entry, LAST_VALUE};

const OPEN: &str = "prompt/open";
const SHOW: &str = "prompt/show";
/// The methods of an opened binary.
const METHODS: &str = "prompt/file";
const REFERENCE: &str = "doc/reference";

/// Each command of the prompt, its argument and what it does.
const COMMANDS: [(&str, &str, &str); 6] = [
    (":help", "[NAME]", "Explain a function, a type or a module"),
    (":open", "FILE", "Open a file as `file`"),
    (":all", "", "Show the last value, `_`, with nothing cut"),
    (":load", "FILE", "Run a script here, and keep what it defines"),
    (":save", "FILE", "Write what has worked so far to a new script"),
    (":quit", "", "Leave, as Ctrl-D does"),
];

/// What `-I` and `-D` say about each C header that is opened.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub struct HeaderOptions {
    /// Where included files are looked for.
    pub folders: Vec<String>,
    /// Macros, each as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
}

/// Runs the prompt, with `file` open: on the terminal, or on lines that are piped in.
pub fn run(host: &Host, file: Option<&str>, headers: HeaderOptions) -> Result<Status, Diagnostic> {
    let mut prompt = Prompt::new(host, "<prompt>", headers);
    prompt.greets = is_interactive();
    match file {
        Some(path) => prompt.open(path)?,
        None if prompt.greets => prompt
            .say("Enter Rhai code. `:open FILE` opens a file, Tab completes, and `:help` helps."),
        None => {}
    }
    if prompt.greets {
        host.session().console.finish(Ok(Status::Success));
        return editor::run(prompt).map(|()| Status::Success);
    }
    let mut entry = Entry::default();
    for line in input::piped_lines() {
        entry.push(&line?);
        if !entry.needs_more() && prompt.obey(mem::take(&mut entry).text()) == Flow::Leave {
            break;
        }
    }
    prompt.obey(entry.text());
    Ok(prompt.status)
}

/// Prints the value of `code` in `format`, with `file` open.
pub fn eval(
    host: &Host,
    code: &str,
    file: Option<&str>,
    headers: HeaderOptions,
    format: &str,
) -> Result<(), Diagnostic> {
    let mut prompt = Prompt::new(host, "<expression>", headers);
    file.map(|path| prompt.open(path)).transpose()?;
    let value = prompt.enter(code)?;
    prompt.show(value, format, "pipe the output to see everything")
}

/// Whether a person types the input, so that the prompt deals with Ctrl-C itself.
pub fn is_interactive() -> bool {
    io::stdin().is_terminal()
}

#[derive(Eq, PartialEq)]
enum Flow {
    Stay,
    Leave,
}

struct Prompt<'a> {
    explorer: Explorer<'a>,
    label: &'static str,
    headers: HeaderOptions,
    /// The script that `:save` writes.
    record: String,
    /// The files that `:save` has written, and so may write again.
    saved: Vec<String>,
    /// A file that has just been opened, for the editor to read ahead in.
    opened: Option<String>,
    /// Whether opening a file describes it.
    greets: bool,
    /// How the worst entry ended.
    status: Status,
}

impl<'a> Prompt<'a> {
    fn new(host: &'a Host, label: &'static str, headers: HeaderOptions) -> Self {
        // The user types this code, so it needs no guard.
        host.session().output.allow_all();
        let mut workspace = Workspace::new(host, label);
        workspace.scope.push(LAST_VALUE, ());
        Self {
            explorer: Explorer { workspace },
            label,
            headers,
            record: record::imports(),
            saved: Vec::new(),
            opened: None,
            greets: false,
            status: Status::Success,
        }
    }

    fn host(&self) -> &'a Host {
        self.explorer.workspace.host
    }

    fn say(&self, line: &str) {
        self.host().session().console.write_line(line);
    }

    /// Carries out one entry, and reports its error.
    fn obey(&mut self, entry: &str) -> Flow {
        let entry = entry.trim();
        let (command, argument) = entry.split_once(char::is_whitespace).unwrap_or((entry, ""));
        let result = match (command, &*unquoted(argument.trim())) {
            ("", _) => Ok(()),
            (":quit" | ":q" | "exit" | "quit", "") => return Flow::Leave,
            (":help" | "help", "") => self.list_commands(),
            (":help", name) => self.host().call(REFERENCE, "explain", [name.into()]).map(drop),
            (":all", _) => self.show_all(),
            (":open" | ":load" | ":save", "") => {
                Err(Diagnostic::error("usage", format!("write `{command} FILE`")))
            }
            (":open", path) => self.open(path),
            (":load", path) => self.load(Path::new(path)),
            (":save", path) => self.save(path),
            _ if command.starts_with(':') => Err(unknown_command(command)),
            _ => self.evaluate(&syntax::with_last_value(entry)),
        };
        let status = self.host().session().console.finish(result.map(|()| Status::Success));
        self.status = self.status.max(status);
        if self.host().session().console.is_closed() { Flow::Leave } else { Flow::Stay }
    }

    fn evaluate(&mut self, code: &str) -> Result<(), Diagnostic> {
        let value = self.enter(code)?;
        let is_silenced = syntax::code_tokens(code).last().is_some_and(|last| last.text == ";");
        if value.is_unit() || is_silenced {
            self.record += &record::terminated(code);
            return Ok(());
        }
        self.record += &record::showing(code);
        self.explorer.workspace.scope.set_or_push(LAST_VALUE, value.clone());
        self.show(value, "table", "`:all` shows everything")
    }

    fn enter(&mut self, code: &str) -> Result<Dynamic, Diagnostic> {
        let first_line = self.explorer.workspace.line_count() + 1;
        let result = self.explorer.workspace.enter(code);
        result.map_err(|e| advice::advise(&mut self.explorer, e, self.label, first_line, code))
    }

    /// Prints a value. On a terminal it is cut to fit, and `remedy` says how to see the rest.
    fn show(&self, value: Dynamic, format: &str, remedy: &str) -> Result<(), Diagnostic> {
        let host = self.host();
        if value.is_unit() && format != "json" {
            return Ok(());
        }
        let shown = if host.session().console.is_terminal() && format == "table" {
            let (Width(width), Height(height)) = terminal_size().unwrap_or((Width(80), Height(24)));
            let (width, height) = (i64::from(width).into(), i64::from(height).into());
            host.call(SHOW, "fitted", [value, width, height, remedy.into()])
        } else {
            host.call(SHOW, "show", [value, format.into()])
        };
        shown.map(drop)
    }

    fn show_all(&self) -> Result<(), Diagnostic> {
        let last = self.explorer.workspace.scope.get(LAST_VALUE).cloned().unwrap_or_default();
        self.host().call(SHOW, "in_full", [last]).map(drop)
    }

    fn open(&mut self, path: &str) -> Result<(), Diagnostic> {
        let HeaderOptions { folders, defines } = self.headers.clone();
        let file = self.host().call(OPEN, "open", [path.into(), folders.into(), defines.into()])?;
        if file.is_map() {
            self.explorer.workspace.use_methods(METHODS)?;
        }
        // A constant is not locked during `file.a().map(|x| file.b(x))`, as a variable would be.
        self.explorer.workspace.scope.push_constant_dynamic("file", file.clone());
        self.record += &record::opening(path, &self.headers);
        self.opened = Path::new(path).is_file().then(|| path.to_owned());
        if self.greets {
            self.say(&self.host().call(OPEN, "banner", [file, path.into()])?.to_string());
        }
        Ok(())
    }

    fn load(&mut self, path: &Path) -> Result<(), Diagnostic> {
        let code = with_absolute_imports(&Script::read(path)?.text, path);
        let lines_before = self.explorer.workspace.line_count();
        let result = self.enter(&code).map(drop);
        result.map_err(|error| match error.place.clone() {
            Some(Place { path: label, excerpt: Some(mut excerpt) })
                if label == self.label && excerpt.line > lines_before =>
            {
                excerpt.line -= lines_before;
                error.at(Place { excerpt: Some(excerpt), ..Place::file(path) })
            }
            _ => error,
        })?;
        self.record += &record::terminated(&code);
        Ok(())
    }

    fn save(&mut self, path: &str) -> Result<(), Diagnostic> {
        if Path::new(path).is_file() && !self.saved.iter().any(|saved| saved == path) {
            let refusal = Diagnostic::error("exists", "there is a file of this name already");
            return Err(refusal.at(Place::file(path)).with_help("choose another name"));
        }
        let pieces = [self.record.as_bytes()];
        self.host().session().output.write(path.as_ref(), Contents::of(&pieces))?;
        self.saved.push(path.to_owned());
        Ok(())
    }

    fn list_commands(&self) -> Result<(), Diagnostic> {
        for (name, argument, purpose) in COMMANDS {
            self.say(&format!("{:14}{purpose}", format!("{name} {argument}")));
        }
        self.say("Anything else is Rhai code. Tab completes it, and Ctrl-C stops it.");
        Ok(())
    }
}

fn unknown_command(name: &str) -> Diagnostic {
    let help = match suggest::nearest(name, COMMANDS.map(|(name, ..)| name)) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => "`:help` lists the commands".to_owned(),
    };
    Diagnostic::error("unknown-command", format!("there is no command `{name}`")).with_help(help)
}

/// A path as a shell would take it: in quotes or with `\ ` for a space, and with `~/` for home.
fn unquoted(typed: &str) -> String {
    let inside = |quote| typed.strip_prefix(quote).map(|rest| rest.trim_end_matches(quote).into());
    let path = inside('"')
        .or_else(|| inside('\''))
        .unwrap_or_else(|| rustyline::completion::unescape(typed, Some('\\')).into_owned());
    match (path.strip_prefix("~/"), dirs::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest).display().to_string(),
        _ => path,
    }
}

/// The text of the script at `path`, made to find its neighbours from any folder.
fn with_absolute_imports(code: &str, path: &Path) -> String {
    let tokens = syntax::code_tokens(code);
    let relative = tokens.windows(2).filter_map(|pair| {
        let name = pair[1].text.strip_prefix('"')?.strip_suffix('"')?;
        let is_relative = name.starts_with("./") || name.starts_with("../");
        let whole = path::absolute(path.with_file_name(name)).ok()?;
        (pair[0].text == "import" && is_relative)
            .then(|| (pair[1].start..pair[1].end(), quoted(&whole.to_string_lossy())))
    });
    syntax::edited(code, relative)
}
