//! Findings and errors: what is wrong, where, and what to do about it.

mod machine;
mod sarif;
mod text;

use std::fmt;
use std::io;
use std::ops::{Deref, Range};
use std::path::Path;

use bstr::ByteSlice;

pub use sarif::SarifLog;

use crate::primitives::lexer::LineIndex;
use crate::primitives::terminal::printable;

/// How much of a long line an excerpt keeps on each side of the place.
const EXCERPT_MARGIN: usize = 200;

/// How serious a diagnostic is.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Severity {
    /// Worth knowing, with nothing to do.
    Note,
    /// A finding: the result needs a person's attention.
    Warning,
    /// Part of the job was not done.
    Error,
}

impl Severity {
    /// The word that messages start with.
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// What the code that a warning is about will do if it stays.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Impact {
    /// It will not compile or link.
    StopsBuild,
    /// It may compile, and still compute the wrong thing.
    MayComputeWrong,
}

impl Impact {
    /// Its name in JSON and SARIF.
    pub fn name(self) -> &'static str {
        match self {
            Self::StopsBuild => "stops-build",
            Self::MayComputeWrong => "may-compute-wrong",
        }
    }
}

/// How diagnostics are printed.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub enum MessageFormat {
    /// With the source line and a remedy.
    #[default]
    Human,
    /// One line each, as `path:line:column: warning[code]: message`.
    Short,
    /// One JSON object per line.
    Json,
    /// One SARIF 2.1.0 log, at the end.
    Sarif,
}

impl MessageFormat {
    /// Whether a parser would fail on anything else in the same stream.
    pub fn is_strict(self) -> bool {
        matches!(self, Self::Json | Self::Sarif)
    }
}

impl clap::ValueEnum for MessageFormat {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Human, Self::Short, Self::Json, Self::Sarif]
    }

    fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
        Some(format!("{self:?}").to_lowercase().into())
    }
}

/// A stretch of one line of text, with enough around it to show.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Excerpt {
    /// The line's number, from 1.
    pub line: usize,
    /// The column, from 1, in characters.
    pub column: usize,
    /// The line, or the nearby part of a very long one.
    pub text: String,
    /// The stretch within `text`.
    pub highlight: Range<usize>,
}

impl Excerpt {
    /// The first line of `range` in `text`, which `lines` indexes.
    pub fn new(text: &[u8], lines: &LineIndex, range: Range<usize>) -> Self {
        let line = lines.line(range.start);
        let line_start = lines.start_of(line).unwrap_or(0);
        let start = range.start.clamp(line_start, text.len());
        let before = &text[line_start.max(start.saturating_sub(EXCERPT_MARGIN))..start];
        let rest = &text[start..text.len().min(start + EXCERPT_MARGIN)];
        let rest = &rest[..rest.find_byteset(b"\r\n").unwrap_or(rest.len())];
        let (inside, after) = rest.split_at(range.len().min(rest.len()));
        // Counting the characters of a huge line for each finding would take quadratic time.
        let column = start - line_start - before.len() + before.chars().count() + 1;
        let [before, inside, after] = [before, inside, after].map(ByteSlice::to_str_lossy);
        let highlight = before.len()..before.len() + inside.len();
        Self { line, column, text: [before, inside, after].concat(), highlight }
    }
}

/// A file, and perhaps a stretch of it.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Place {
    /// The file, as the user would name it.
    pub path: String,
    /// The text in question.
    pub excerpt: Option<Excerpt>,
}

impl Place {
    /// A file as a whole.
    pub fn file(path: impl AsRef<Path>) -> Self {
        Self { path: path.as_ref().display().to_string(), excerpt: None }
    }

    /// A range of a file's text.
    pub fn text(
        path: impl AsRef<Path>,
        text: &[u8],
        lines: &LineIndex,
        range: Range<usize>,
    ) -> Self {
        Self { excerpt: Some(Excerpt::new(text, lines, range)), ..Self::file(path) }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)?;
        match &self.excerpt {
            Some(excerpt) => write!(f, ":{}:{}", excerpt.line, excerpt.column),
            None => Ok(()),
        }
    }
}

/// The parts of a [`Diagnostic`].
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Details {
    /// How serious it is.
    pub severity: Severity,
    /// A stable name for this kind of problem, such as `unreadable`.
    pub code: String,
    /// What is wrong.
    pub message: String,
    /// Where it is wrong.
    pub place: Option<Place>,
    /// What to do about it.
    pub help: Option<String>,
    /// Other places that matter, each with its reason, such as the frames of a script error.
    pub related: Vec<(String, Place)>,
    /// Further places with the very same problem.
    pub repeats: Vec<Place>,
    /// The line that people see instead, where a command keeps another tool's wording.
    pub wording: Option<String>,
    /// What the code will do if it stays, for a warning about code.
    pub impact: Option<Impact>,
}

/// A finding or an error. It is one pointer wide, so it suits the error side of a `Result`.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Diagnostic(Box<Details>);

impl Diagnostic {
    /// A diagnostic with no place or remedy yet.
    pub fn new(severity: Severity, code: impl Into<String>, message: impl ToString) -> Self {
        Self(Box::new(Details {
            severity,
            code: code.into(),
            message: message.to_string(),
            place: None,
            help: None,
            related: Vec::new(),
            repeats: Vec::new(),
            wording: None,
            impact: None,
        }))
    }

    /// Something that could not be done.
    pub fn error(code: impl Into<String>, message: impl ToString) -> Self {
        Self::new(Severity::Error, code, message)
    }

    /// Something that needs a person's attention.
    pub fn warning(code: impl Into<String>, message: impl ToString) -> Self {
        Self::new(Severity::Warning, code, message)
    }

    /// The system refused to read `path`.
    pub fn unreadable(path: &Path, cause: &io::Error) -> Self {
        Self::error("unreadable", format!("cannot read this: {cause}")).at(Place::file(path))
    }

    /// The system refused to write `path`.
    pub fn unwritable(path: &Path, cause: &io::Error) -> Self {
        Self::error("unwritable", format!("cannot write this: {cause}")).at(Place::file(path))
    }

    /// Sets the place.
    pub fn at(mut self, place: Place) -> Self {
        self.0.place = Some(place);
        self
    }

    /// Sets the remedy.
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Sets the line that people see instead of the usual layout.
    pub fn with_wording(mut self, line: impl Into<String>) -> Self {
        self.0.wording = Some(line.into());
        self
    }

    /// Says what the code will do if it stays.
    pub fn with_impact(mut self, impact: Impact) -> Self {
        self.0.impact = Some(impact);
        self
    }

    /// Adds another place that matters, and why.
    pub fn with_related(mut self, reason: impl Into<String>, place: Place) -> Self {
        self.0.related.push((reason.into(), place));
        self
    }

    /// Adds a place with the same problem.
    pub fn add_repeat(&mut self, place: Place) {
        self.0.repeats.push(place);
    }

    /// Every place that has the problem.
    pub fn places(&self) -> impl Iterator<Item = &Place> {
        self.place.iter().chain(&self.repeats)
    }

    /// The text to print, ending in a line feed. SARIF takes a [`SarifLog`] instead.
    pub fn render(&self, format: MessageFormat, colour: bool) -> String {
        match format {
            MessageFormat::Human if let Some(line) = &self.wording => {
                line.split('\t').map(printable).collect::<Vec<_>>().join("\t") + "\n"
            }
            MessageFormat::Human => text::human(self, colour),
            MessageFormat::Short => text::short(self),
            MessageFormat::Json | MessageFormat::Sarif => machine::json(self),
        }
    }
}

impl Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(text::short(self).trim_end())
    }
}

impl std::error::Error for Diagnostic {}
