//! A script's command line: declared in `fn cli()`, parsed by clap, handed to `fn main(args)`.

pub mod bindings;

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::builder::EnumValueParser;
use clap::error::{ContextKind, ContextValue};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, value_parser};
use rhai::{Array, Dynamic, Map};

use crate::io::console::Reporting;
use crate::io::diagnostic::MessageFormat;

/// The options that the host adds to every command.
const COMMON_OPTIONS: [&str; 5] =
    ["message-format", "allow", "deny-warnings", "allow-write", "help"];

/// The remedy for a `--lib` among a command's own words.
pub const LIB_COMES_FIRST: &str = "`--lib` goes before the command: `rhoc --lib DIR COMMAND …`";

/// What giving an argument permits the script to write.
#[derive(Clone, Debug, Default)]
enum Grant {
    #[default]
    Nothing,
    /// The paths that are its values.
    Values,
    /// Names made from the paths in an argument: in each template, `{path}` stands for a path and
    /// `{name}` for its last part.
    Derived { inputs: String, templates: Vec<String> },
}

#[derive(Clone, Debug)]
struct Argument {
    arg: Arg,
    is_integer: bool,
    grant: Grant,
    conflicts: Vec<String>,
}

/// The arguments that a script accepts.
#[derive(Clone, Debug, Default)]
pub struct Command {
    /// Scripts pass a command by value at each step of building it, so copies must be cheap.
    arguments: Vec<Arc<Argument>>,
    single_dash: bool,
    ignores_after_dashes: bool,
}

/// A parsed command line.
pub struct Invocation {
    /// The value for `main`.
    pub arguments: Map,
    /// The paths that the user has allowed the script to write.
    pub writable: Vec<PathBuf>,
    /// Further such paths, which are only named after the user's.
    pub derived: Vec<PathBuf>,
    /// Which diagnostics are shown, and how.
    pub reporting: Reporting,
    /// Whether a warning fails the run.
    pub deny_warnings: bool,
}

impl Command {
    /// What a script with no `fn cli()` accepts: any words, as `args.words`.
    pub fn any_words() -> Self {
        let words = Arg::new("words").value_name("WORD").action(ArgAction::Append);
        Self::default().with(words.help("Words for the script"))
    }

    fn with(mut self, arg: Arg) -> Self {
        let grant = Grant::Nothing;
        self.arguments.push(Arc::new(Argument {
            arg,
            is_integer: false,
            grant,
            conflicts: Vec::new(),
        }));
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
        let own = self.arguments.iter().map(|a| a.arg.clone().conflicts_with_all(&a.conflicts));
        clap::Command::new(name.to_owned())
            .no_binary_name(true)
            .args_override_self(true)
            .about(description.lines().next().unwrap_or_default().to_owned())
            .long_about(description.to_owned())
            .args(own)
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
    ) -> Result<Invocation, clap::Error> {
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
        let advised = if self.has("lib") { &[][..] } else { &words };
        let matches = matches.map_err(|usage| with_advice(usage, advised))?;
        let entry = |argument: &Arc<Argument>| {
            (argument.arg.get_id().as_str().replace('-', "_").into(), argument.value(&matches))
        };
        let extra = matches.get_many::<PathBuf>("allow-write").into_iter().flatten().cloned();
        let granted = self.arguments.iter().flat_map(|argument| argument.writable(&matches));
        let typed = matches.ids().flat_map(|id| strings(&matches, id.as_str()));
        let typed: HashSet<_> = typed.map(Path::new).collect();
        let (named, derived): (Vec<_>, _) = granted.partition(|path| typed.contains(&**path));
        Ok(Invocation {
            arguments: self.arguments.iter().map(entry).collect(),
            writable: named.into_iter().chain(extra).collect(),
            derived,
            reporting: Reporting {
                format: matches.get_one("message-format").copied().unwrap_or_default(),
                allowed: strings(&matches, "allow").cloned().collect(),
            },
            deny_warnings: matches.get_flag("deny-warnings"),
        })
    }

    fn is_long_with_one_dash(&self, word: &OsString) -> bool {
        let Some(option) = word.to_str().and_then(|word| word.strip_prefix('-')) else {
            return false;
        };
        let name = option.split('=').next().unwrap_or_default();
        COMMON_OPTIONS.contains(&name)
            || self.arguments.iter().any(|argument| argument.has_long(name))
    }
}

impl Argument {
    fn has_long(&self, name: &str) -> bool {
        self.arg.get_long() == Some(name)
            || self.arg.get_all_aliases().is_some_and(|aliases| aliases.contains(&name))
    }

    fn value(&self, matches: &ArgMatches) -> Dynamic {
        let name = self.arg.get_id().as_str();
        if matches!(self.arg.get_action(), ArgAction::SetTrue) {
            return matches.get_flag(name).into();
        }
        let mut values: Array = match self.is_integer {
            true => {
                matches.get_many::<i64>(name).into_iter().flatten().map(|&n| n.into()).collect()
            }
            false => strings(matches, name).map(|text| text.clone().into()).collect(),
        };
        match self.arg.get_action() {
            ArgAction::Append => values.into(),
            _ => values.pop().unwrap_or(Dynamic::UNIT),
        }
    }

    fn writable(&self, matches: &ArgMatches) -> Vec<PathBuf> {
        let name = self.arg.get_id().as_str();
        // A default comes from the script, which must not grant itself anything.
        let is_typed = |name| matches.value_source(name) == Some(ValueSource::CommandLine);
        let typed = |name| is_typed(name).then(|| strings(matches, name)).into_iter().flatten();
        match &self.grant {
            Grant::Values => typed(name).map(PathBuf::from).collect(),
            Grant::Derived { inputs, templates } if is_typed(name) => {
                let fill = |path: &str, template: &str| {
                    let name = Path::new(path).file_name().unwrap_or_default().to_string_lossy();
                    PathBuf::from(template.replace("{name}", &name).replace("{path}", path))
                };
                let mut paths = Vec::new();
                for path in typed(inputs) {
                    // A suffix on a folder such as `dir/.` could spell its parent.
                    let applies = |template: &&String| {
                        *template == "{path}"
                            || !Path::new(path).is_dir()
                            || !template.contains('{')
                    };
                    paths.extend(
                        templates.iter().filter(applies).map(|template| fill(path, template)),
                    );
                }
                paths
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

fn strings<'a>(matches: &'a ArgMatches, name: &str) -> impl Iterator<Item = &'a String> + use<'a> {
    matches.try_get_many::<String>(name).ok().flatten().into_iter().flatten()
}
