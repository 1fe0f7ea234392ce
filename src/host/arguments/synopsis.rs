//! What a script's `//!` header tells its help.

use clap::builder::{StyledStr, Styles};

/// A header, with its `Group:` and `Example:` lines set apart from the rest.
#[derive(Debug, Default)]
pub struct Synopsis<'a> {
    /// The heading under which `rhoc --help` lists the command.
    pub group: Option<&'a str>,
    prose: Vec<&'a str>,
    examples: Vec<&'a str>,
}

impl<'a> Synopsis<'a> {
    pub fn parse(header: &'a str) -> Self {
        let mut synopsis = Self::default();
        for line in header.lines() {
            match line.split_once(": ") {
                Some(("Group", group)) => synopsis.group = Some(group),
                Some(("Example", example)) => synopsis.examples.push(example),
                _ => synopsis.prose.push(line),
            }
        }
        synopsis
    }

    /// The first line.
    pub fn purpose(&self) -> &'a str {
        self.prose.first().copied().unwrap_or_default()
    }

    /// Gives `command` the prose to start its help with, and the examples to end it.
    pub fn describe(&self, command: clap::Command) -> clap::Command {
        let prose = self.prose.join("\n").trim_end().to_owned();
        with_examples(command.about(self.purpose().to_owned()).long_about(prose), &self.examples)
    }
}

/// Ends the help of `command` with these command lines.
pub fn with_examples(command: clap::Command, examples: &[&str]) -> clap::Command {
    let heading = match examples {
        [] => return command,
        [_] => "Example:",
        _ => "Examples:",
    };
    let style = *Styles::default().get_header();
    let text = format!("{style}{heading}{style:#}\n  {}", examples.join("\n  "));
    command.after_help(StyledStr::from(text))
}
