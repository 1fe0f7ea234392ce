//! Standard output, standard error and how a run ends.

use std::cell::RefCell;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::mem;
use std::ops::Range;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anstream::{AutoStream, ColorChoice};
use clap::builder::StyledStr;
use indicatif::ProgressBar;
use parking_lot::Mutex;

use super::diagnostic::{Diagnostic, MessageFormat, SarifLog, Severity};
use crate::primitives::terminal::{printable_colours, printable_lines};

/// Quicker work is over before a progress bar would help.
const PROGRESS_DELAY: Duration = Duration::from_secs(1);

thread_local! {
    /// What this thread has said while it must wait for its turn.
    static HELD: RefCell<Option<Held>> = const { RefCell::new(None) };
}

/// Writes one part of a result.
pub type Part = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()> + Send>;

enum Event {
    Result(Vec<u8>),
    Part(&'static str, Part),
    Message(String),
    Diagnostic(Diagnostic),
}

/// Output that [`Console::hold`] kept back.
#[derive(Default)]
pub struct Held(Vec<Event>);

impl Held {
    /// Whether an error is among it.
    pub fn has_error(&self) -> bool {
        self.0
            .iter()
            .any(|event| matches!(event, Event::Diagnostic(it) if it.severity == Severity::Error))
    }
}

/// Everything that a console in memory was given.
#[derive(Debug, Default)]
pub struct Transcript {
    /// What would have gone to standard output.
    pub results: Vec<u8>,
    /// What would have gone to standard error, other than diagnostics.
    pub messages: String,
    /// The findings and errors, in order.
    pub diagnostics: Vec<Diagnostic>,
}

/// Which diagnostics are shown, and how.
#[derive(Clone, Debug, Default)]
pub struct Reporting {
    /// The format on standard error.
    pub format: MessageFormat,
    /// The codes of findings to leave out. Errors always show.
    pub allowed: Vec<String>,
    /// Whether a warning fails the run.
    pub deny_warnings: bool,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Status {
    /// All went well.
    Success = 0,
    /// The job was done, and a check that the user asked for failed.
    CheckFailed = 1,
    /// Some of the job was not done.
    Error = 2,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

#[derive(Default)]
struct State {
    /// Absent for a console in memory.
    stdout: Option<BufWriter<Stdout>>,
    transcript: Transcript,
    sarif: SarifLog,
    reporting: Reporting,
    worst: Option<Severity>,
    has_separated: bool,
    progress: Option<ProgressBar>,
    stage: Option<Stage>,
}

/// The part of a longer job that the present work is.
struct Stage {
    job_started: Instant,
    /// In hundredths of the job.
    share: Range<f64>,
}

/// Where a run's results and diagnostics go.
#[derive(Default)]
pub struct Console {
    state: Mutex<State>,
    closed: AtomicBool,
    is_terminal: bool,
    colour_results: bool,
    colour_messages: bool,
    messages_on_terminal: bool,
}

impl Console {
    /// The process's standard output and standard error.
    pub fn standard() -> Self {
        let stdout = BufWriter::with_capacity(1 << 16, io::stdout());
        Self {
            state: Mutex::new(State { stdout: Some(stdout), ..State::default() }),
            closed: AtomicBool::new(false),
            is_terminal: io::stdout().is_terminal(),
            colour_results: AutoStream::choice(&io::stdout()) != ColorChoice::Never,
            colour_messages: AutoStream::choice(&io::stderr()) != ColorChoice::Never,
            messages_on_terminal: io::stderr().is_terminal(),
        }
    }

    /// A console that prints nothing, and keeps all for [`Self::take_transcript`].
    pub fn in_memory() -> Self {
        Self::default()
    }

    /// Whether results go to a terminal.
    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    /// Whether results may be coloured.
    pub fn has_colour(&self) -> bool {
        self.colour_results
    }

    /// Whether standard output takes no more, as when its reader has left.
    pub fn is_closed(&self) -> bool {
        self.closed.load(Ordering::Relaxed)
    }

    /// Chooses which diagnostics are shown, and how.
    pub fn set_reporting(&self, reporting: Reporting) {
        self.state.lock().reporting = reporting;
    }

    /// Whether standard error is for people, rather than for a program that parses it.
    pub fn is_for_people(&self) -> bool {
        self.state.lock().reporting.format == MessageFormat::Human
    }

    /// Whether the user has silenced `diagnostic`.
    pub fn is_allowed(&self, diagnostic: &Diagnostic) -> bool {
        diagnostic.severity != Severity::Error
            && self.state.lock().reporting.allowed.contains(&diagnostic.code)
    }

    /// Writes a line to standard output.
    pub fn write_line(&self, line: &str) {
        self.write(format!("{line}\n").as_bytes());
    }

    /// Writes to standard output. A terminal gets no control code but those for colours.
    pub fn write(&self, bytes: &[u8]) {
        if !hold(|| Event::Result(bytes.to_vec())) {
            let safe = self.is_terminal.then(|| printable_colours(bytes));
            let bytes = safe.as_ref().map_or(bytes, String::as_bytes);
            self.with_stdout(&mut self.state.lock(), |out| out.write_all(bytes));
        }
    }

    /// As [`Self::write`], for what files hold: its colours must not reach a terminal either.
    pub fn write_data(&self, bytes: &[u8]) {
        let safe = self.is_terminal.then(|| printable_lines(bytes));
        self.write(safe.as_ref().map_or(bytes, String::as_bytes));
    }

    /// Writes a `part` of a result, after `separator` unless it is the run's first. A part that must
    /// wait for its turn is made into text only then, since the text may be far larger than its data.
    /// It must not use the thread pool.
    pub fn write_part(&self, separator: &'static str, part: Part) {
        if Self::is_holding() {
            hold(|| Event::Part(separator, part));
            return;
        }
        if mem::replace(&mut self.state.lock().has_separated, true) {
            self.write(separator.as_bytes());
        }
        // A failure has been reported, and stops the script.
        let _ = part(&mut self.writer());
    }

    /// Standard output as a writer, for results too large to build first.
    pub fn writer(&self) -> impl Write + '_ {
        BufWriter::with_capacity(1 << 16, Writer(self))
    }

    /// Writes text that is neither a result nor a diagnostic, such as statistics, to standard error.
    /// Its control codes are escaped. It has no place among JSON lines or in a SARIF log, and is left out.
    pub fn message(&self, text: &str) {
        if hold(|| Event::Message(text.to_owned())) {
            return;
        }
        let mut state = self.state.lock();
        if state.stdout.is_none() || !state.reporting.format.is_strict() {
            self.write_stderr(&mut state, &printable_lines(text.as_bytes()));
        }
    }

    /// Asks a question on the terminal, and returns the line that is typed. `None` if standard input
    /// or standard error is no terminal, so that nobody may be there to answer.
    pub fn ask(&self, question: &str) -> Option<String> {
        if !self.messages_on_terminal || !io::stdin().is_terminal() {
            return None;
        }
        self.write_stderr(&mut self.state.lock(), &printable_lines(question.as_bytes()));
        Some(io::stdin().lines().next().and_then(Result::ok).unwrap_or_default())
    }

    /// Prints a help text, in colour if results may be.
    pub(crate) fn show_help(&self, help: &StyledStr) {
        let text = if self.has_colour() { help.ansi().to_string() } else { help.to_string() };
        self.write(text.as_bytes());
    }

    /// Prints clap's help, or its complaint about a command line.
    pub(crate) fn show_usage(&self, usage: &clap::Error) -> Status {
        if !usage.use_stderr() {
            self.show_help(&usage.render());
            return Status::Success;
        }
        let text = usage.to_string();
        if self.state.lock().reporting.format.is_strict() {
            let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
            self.report(Diagnostic::error("usage", cause.trim_end()));
        } else {
            self.message(&text);
        }
        Status::Error
    }

    /// Shows a finding or an error.
    pub fn report(&self, diagnostic: Diagnostic) {
        if !self.is_allowed(&diagnostic) && !hold(|| Event::Diagnostic(diagnostic.clone())) {
            self.record(&mut self.state.lock(), diagnostic);
        }
    }

    /// Runs `work` and keeps back what this thread says meanwhile, so that parallel work can be
    /// shown in a stable order.
    pub fn hold<T>(work: impl FnOnce() -> T) -> (T, Held) {
        let outer = HELD.replace(Some(Held::default()));
        let result = work();
        (result, HELD.replace(outer).unwrap_or_default())
    }

    /// Whether this thread is inside [`Self::hold`].
    pub fn is_holding() -> bool {
        HELD.with_borrow(Option::is_some)
    }

    /// Shows what was held back.
    pub fn release(&self, held: Held) {
        for event in held.0 {
            match event {
                Event::Result(bytes) => self.write(&bytes),
                Event::Part(separator, part) => self.write_part(separator, part),
                Event::Message(text) => self.message(&text),
                Event::Diagnostic(diagnostic) => self.report(diagnostic),
            }
        }
    }

    /// Shows that `done` of `total` steps are over, on a terminal and once the work is slow. In a
    /// [stage](Self::begin_stage), the bar is that of the whole job.
    pub fn show_progress(&self, started: Instant, done: usize, total: usize) {
        if !self.messages_on_terminal {
            return;
        }
        let mut state = self.state.lock();
        let (started, done, total) = match &state.stage {
            Some(Stage { job_started, share }) => {
                let gained = (share.end - share.start) * done as f64 / total.max(1) as f64;
                // A stage may have several passes, which must not move the bar back.
                let shown = state.progress.as_ref().map_or(0, ProgressBar::position);
                (*job_started, shown.max((share.start + gained) as u64), 100)
            }
            None => (started, done as u64, total as u64),
        };
        if started.elapsed() > PROGRESS_DELAY && !state.reporting.format.is_strict() {
            state.progress.get_or_insert_with(|| ProgressBar::new(total)).set_position(done);
        }
    }

    /// Says that the work from now on is these `steps` of a job's `total`. The job is over when they
    /// start at its end.
    pub fn begin_stage(&self, steps: Range<u64>, total: u64) {
        if Self::is_holding() {
            return;
        }
        if steps.start >= total {
            self.state.lock().stage = None;
            return self.end_progress();
        }
        let now = Instant::now();
        let [start, end] = [steps.start, steps.end].map(|step| 100.0 * step as f64 / total as f64);
        let mut state = self.state.lock();
        let job_started = state.stage.as_ref().map_or(now, |stage| stage.job_started);
        state.stage = Some(Stage { job_started, share: start..end });
        drop(state);
        self.show_progress(now, 0, 1);
    }

    /// Takes the progress bar away, unless it is that of a job with further stages.
    pub fn end_progress(&self) {
        let mut state = self.state.lock();
        if state.stage.is_none()
            && let Some(bar) = state.progress.take()
        {
            bar.finish_and_clear();
        }
    }

    /// Ends a run: reports its error if it has one, and writes what is pending. The diagnostics
    /// since the last such call can make the status worse.
    pub fn finish(&self, result: Result<Status, Diagnostic>) -> Status {
        self.state.lock().stage = None;
        self.end_progress();
        let status = result.unwrap_or_else(|error| {
            // A script that stopped because its reader left has nothing to tell.
            if !self.is_closed() {
                self.report(error);
            }
            Status::Success
        });
        let mut state = self.state.lock();
        state.has_separated = false;
        self.with_stdout(&mut state, |out| out.flush());
        if state.stdout.is_some() && state.reporting.format == MessageFormat::Sarif {
            let log = mem::take(&mut state.sarif).text();
            self.write_stderr(&mut state, &log);
        }
        status.max(match state.worst.take() {
            Some(Severity::Error) => Status::Error,
            Some(Severity::Warning) if state.reporting.deny_warnings => Status::CheckFailed,
            _ => Status::Success,
        })
    }

    /// Empties a console in memory.
    pub fn take_transcript(&self) -> Transcript {
        mem::take(&mut self.state.lock().transcript)
    }

    fn record(&self, state: &mut State, diagnostic: Diagnostic) {
        state.worst = state.worst.max(Some(diagnostic.severity));
        if state.stdout.is_none() {
            state.transcript.diagnostics.push(diagnostic);
        } else if state.reporting.format == MessageFormat::Sarif {
            state.sarif.add(&diagnostic);
        } else {
            let text = diagnostic.render(state.reporting.format, self.colour_messages);
            self.write_stderr(state, &text);
        }
    }

    fn with_stdout(&self, state: &mut State, act: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        let result = match &mut state.stdout {
            _ if self.is_closed() => Ok(()),
            None => act(&mut state.transcript.results),
            Some(out) if self.is_terminal => {
                without_bar(state.progress.as_ref(), || act(out).and_then(|()| out.flush()))
            }
            Some(out) => act(out),
        };
        if let Err(cause) = result {
            self.closed.store(true, Ordering::Relaxed);
            if cause.kind() != io::ErrorKind::BrokenPipe {
                self.record(state, Diagnostic::unwritable("<stdout>".as_ref(), &cause));
            }
        }
    }

    fn write_stderr(&self, state: &mut State, text: &str) {
        if state.stdout.is_none() {
            return state.transcript.messages.push_str(text);
        }
        // Both streams may lead to one log, in which the order should be the true one.
        self.with_stdout(state, |out| out.flush());
        let safe = self.messages_on_terminal.then(|| printable_colours(text.as_bytes()));
        let text = safe.as_deref().unwrap_or(text);
        // There is nowhere left to say that standard error failed.
        let _ = without_bar(state.progress.as_ref(), || io::stderr().write_all(text.as_bytes()));
    }
}

/// Keeps an event for later if this thread is holding its output.
fn hold(event: impl FnOnce() -> Event) -> bool {
    HELD.with_borrow_mut(|held| held.as_mut().map(|held| held.0.push(event())).is_some())
}

fn without_bar<T>(bar: Option<&ProgressBar>, print: impl FnOnce() -> T) -> T {
    match bar {
        Some(bar) => bar.suspend(print),
        None => print(),
    }
}

struct Writer<'a>(&'a Console);

impl Write for Writer<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes);
        if self.0.is_closed() { Err(io::ErrorKind::BrokenPipe.into()) } else { Ok(bytes.len()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
