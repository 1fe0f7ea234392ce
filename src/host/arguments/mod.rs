//! A script's command line: declared in `fn cli()`, parsed by clap, handed to `fn main(args)`.

pub mod bindings;
mod synopsis;

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::builder::EnumValueParser;
use clap::error::{ContextKind, ContextValue};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, value_parser};
use rhai::{Array, Dynamic, Map};

use crate::io::console::Reporting;
use crate::io::diagnostic::{Diagnostic, MessageFormat};
use crate::io::session::Session;
pub use synopsis::{Synopsis, with_examples};

/// The options that the host adds to every command.
const COMMON_OPTIONS: [&str; 5] =
    ["message-format", "allow", "deny-warnings", "allow-write", "help"];

/// The remedy for a `--lib` among a command's own words.
pub const LIB_COMES_FIRST: &str = "`--lib` goes before the command: `rhoc --lib DIR COMMAND …`";

/// What giving an argument permits the script to write.
#[derive(Clone, Debug)]
enum Grant {
    Nothing,
    /// The paths that are its values.
    Values,
    /// Names made from the paths in an argument: in each template, `{path}` stands for a path and
    /// `{name}` for its last part.
    Derived {
        inputs: String,
        templates: Vec<String>,
    },
}

#[derive(Clone, Debug)]
struct Argument {
    arg: Arg,
    grant: Grant,
}

/// The arguments that a script accepts.
#[derive(Clone, Debug, Default)]
pub struct Command {
    arguments: Vec<Argument>,
    single_dash: bool,
    ignores_after_dashes: bool,
}

impl Command {
    /// What a script with no `fn cli()` accepts: any words, as `args.words`.
    pub fn any_words() -> Self {
        let words = Arg::new("words").value_name("WORD").action(ArgAction::Append);
        Self::default().with(words.help("Words for the script"))
    }

    fn with(mut self, arg: Arg) -> Self {
        self.arguments.push(Argument { arg, grant: Grant::Nothing });
        self
    }

    fn has(&self, name: &str) -> bool {
        self.arguments.iter().any(|argument| argument.arg.get_id() == name)
    }

    /// The parser, with the options that every command has.
    pub fn to_clap(&self, name: &str, description: &str) -> clap::Command {
        let common = |name: &'static str, help| {
            Arg::new(name).long(name).help(help).help_heading("Common options")
        };
        Synopsis::parse(description)
            .describe(clap::Command::new(name.to_owned()))
            .no_binary_name(true)
            .args_override_self(true)
            .args(self.arguments.iter().map(|argument| &argument.arg))
            .args([
                common("message-format", "How findings and errors are printed")
                    .value_name("FORMAT")
                    .value_parser(EnumValueParser::<MessageFormat>::new()),
                common("allow", "Leave out the findings with this code")
                    .value_name("CODE")
                    .value_delimiter(',')
                    .action(ArgAction::Append),
                common("deny-warnings", "Exit with status 1 if there is a warning")
                    .action(ArgAction::SetTrue),
                common("allow-write", "Let the script write to this file or folder too")
                    .value_name("PATH")
                    .value_parser(value_parser!(PathBuf))
                    .action(ArgAction::Append),
            ])
    }

    /// Parses `words`. The error may be a request for help.
    pub fn parse(
        &self,
        name: &str,
        description: &str,
        mut words: Vec<OsString>,
    ) -> Result<ArgMatches, clap::Error> {
        // A `--` before any other word still only ends the options.
        let dashes = words.iter().position(|word| word == "--").filter(|&at| at > 0);
        words.truncate(dashes.filter(|_| self.ignores_after_dashes).unwrap_or(words.len()));
        if self.single_dash {
            let options = words.iter_mut().take_while(|word| *word != "--");
            options.filter(|word| self.is_long_with_one_dash(word)).for_each(|word| {
                *word = [OsString::from("-"), word.clone()].into_iter().collect();
            });
        }
        let matches = self.to_clap(name, description).try_get_matches_from(&words);
        matches.map_err(|usage| if self.has("lib") { usage } else { with_advice(usage, &words) })
    }

    /// Sets `session` up as the parsed command line says, and returns the value for `main`.
    pub fn apply(&self, matches: &ArgMatches, session: &Session) -> Result<Map, Diagnostic> {
        session.console.set_reporting(Reporting {
            format: matches.get_one("message-format").copied().unwrap_or_default(),
            allowed: values(matches, "allow").cloned().collect(),
            deny_warnings: matches.get_flag("deny-warnings"),
        });
        let typed = matches.ids().flat_map(|id| values::<String>(matches, id.as_str()));
        let typed: HashSet<_> = typed.map(Path::new).collect();
        for path in self.arguments.iter().flat_map(|argument| argument.writable(matches)) {
            match typed.contains(&*path) {
                true => session.output.allow(&path)?,
                false => session.output.allow_derived(&path)?,
            }
        }
        values::<PathBuf>(matches, "allow-write")
            .try_for_each(|path| session.output.allow(path))?;
        let entry = |argument: &Argument| {
            (argument.arg.get_id().as_str().replace('-', "_").into(), argument.value(matches))
        };
        Ok(self.arguments.iter().map(entry).collect())
    }

    /// Whether an option, be it a common one, answers to `--NAME`.
    fn has_long(&self, name: &str) -> bool {
        let answers = |Argument { arg, .. }: &Argument| {
            arg.get_long() == Some(name)
                || arg.get_all_aliases().is_some_and(|all| all.contains(&name))
        };
        COMMON_OPTIONS.contains(&name) || self.arguments.iter().any(answers)
    }

    fn is_long_with_one_dash(&self, word: &OsString) -> bool {
        let option = word.to_str().and_then(|word| word.strip_prefix('-')?.split('=').next());
        option.is_some_and(|name| self.has_long(name))
    }
}

impl Argument {
    fn value(&self, matches: &ArgMatches) -> Dynamic {
        let name = self.arg.get_id().as_str();
        // Only one of these two types is the argument's.
        let numbers = values::<i64>(matches, name).map(|&number| Dynamic::from(number));
        let mut given = numbers.chain(values::<String>(matches, name).map(Into::into));
        match self.arg.get_action() {
            ArgAction::SetTrue => matches.get_flag(name).into(),
            ArgAction::Append => given.collect::<Array>().into(),
            _ => given.next().unwrap_or_default(),
        }
    }

    fn writable(&self, matches: &ArgMatches) -> Vec<PathBuf> {
        let name = self.arg.get_id().as_str();
        // A default comes from the script, which must not grant itself anything.
        let is_typed = |name| matches.value_source(name) == Some(ValueSource::CommandLine);
        let typed =
            |name| is_typed(name).then(|| values::<String>(matches, name)).into_iter().flatten();
        match &self.grant {
            Grant::Values => typed(name).map(PathBuf::from).collect(),
            Grant::Derived { inputs, templates } if is_typed(name) => {
                let fill = |path: &str, template: &str| {
                    let name = Path::new(path).file_name().unwrap_or_default().to_string_lossy();
                    PathBuf::from(template.replace("{name}", &name).replace("{path}", path))
                };
                let derive = |path: &String| {
                    // A suffix on a folder such as `dir/.` could spell its parent.
                    let is_folder = Path::new(path).is_dir();
                    let applies = |it: &&String| !is_folder || *it == "{path}" || !it.contains('{');
                    templates.iter().filter(applies).map(|it| fill(path, it)).collect::<Vec<_>>()
                };
                typed(inputs).flat_map(derive).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// Whether `--lib` is among a command's own `words`.
pub fn has_lib(words: &[OsString]) -> bool {
    words.iter().any(|word| word.to_string_lossy().split('=').next() == Some("--lib"))
}

/// clap's complaint about a command's `words`, with the remedy if one of them is `--lib`.
pub fn with_advice(mut usage: clap::Error, words: &[OsString]) -> clap::Error {
    if has_lib(words) {
        usage.remove(ContextKind::SuggestedArg);
        usage
            .insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![LIB_COMES_FIRST.into()]));
    }
    usage
}

/// The values of the argument `name`, if they have this type.
fn values<'a, T: Clone + Send + Sync + 'static>(
    matches: &'a ArgMatches,
    name: &str,
) -> impl Iterator<Item = &'a T> + use<'a, T> {
    matches.try_get_many(name).ok().flatten().into_iter().flatten()
}
