//! The builder that `fn cli()` uses. It refuses whatever clap would panic on.

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, value_parser};
use rhai::Array;
use rhai::plugin::*;

use super::{Argument, Grant};
use crate::api::ScriptResult;
use crate::api::convert::to_strings;
use crate::primitives::table::Format;

impl super::Command {
    fn check_name(&self, name: &str) -> ScriptResult<()> {
        if name.is_empty() || name.starts_with('-') {
            return Err("name an argument without its dashes".into());
        }
        if self.has(name) || self.has_long(name) {
            return Err(format!("this command has an argument called `{name}` already").into());
        }
        Ok(())
    }

    fn check_declared(&self, name: &str) -> ScriptResult<()> {
        let earlier = self.arguments.split_last().map_or(&[][..], |(_, earlier)| earlier);
        match earlier.iter().any(|argument| argument.arg.get_id() == name) {
            true => Ok(()),
            false => Err(format!("no argument called `{name}` is declared before this one").into()),
        }
    }

    fn add(self, name: &str, help: &str, build: impl FnOnce(Arg) -> Arg) -> ScriptResult<Self> {
        self.check_name(name)?;
        Ok(self.with(build(Arg::new(name.to_owned()).help(help.to_owned()))))
    }

    /// Changes the argument that was declared last, if it is of a kind that `needs` accepts.
    fn change(mut self, needs: Needs, change: impl FnOnce(&mut Argument)) -> ScriptResult<Self> {
        let last = self.arguments.last_mut().ok_or("declare an argument before you describe it")?;
        let is_flag = matches!(last.arg.get_action(), ArgAction::SetTrue);
        match needs {
            Needs::Value if is_flag => return Err("a flag has no value".into()),
            Needs::Name if last.arg.is_positional() => {
                return Err("this applies to options and flags only".into());
            }
            _ => change(last),
        }
        Ok(self)
    }

    fn grant(self, inputs: &str, templates: Vec<String>) -> ScriptResult<Self> {
        if !self.has(inputs) {
            return Err(format!("no argument called `{inputs}` is declared").into());
        }
        let is_plain = |it: &String| !it.is_empty() && !it.starts_with('.') && !it.contains('/');
        if !templates.iter().all(is_plain) {
            return Err("a derived file cannot be hidden, nor in another folder".into());
        }
        let grant = Grant::Derived { inputs: inputs.into(), templates };
        self.change(Needs::Nothing, |argument| argument.grant = grant)
    }

    fn refine(self, needs: Needs, refine: impl FnOnce(Arg) -> Arg) -> ScriptResult<Self> {
        self.change(needs, |argument| argument.arg = refine(std::mem::take(&mut argument.arg)))
    }
}

#[derive(Clone, Copy)]
enum Needs {
    Nothing,
    Value,
    Name,
}

/// A script's command line. Declare an argument, then describe it: `.option(…).short("o").writes()`.
#[export_module(manifest)]
pub mod module {
    pub type Command = super::super::Command;

    /// A command line with no arguments yet, for `fn cli()` to build on and return.
    #[rhai_fn(global)]
    pub fn command() -> Command {
        Command::default()
    }

    /// Declares a required word, shown as `placeholder`. `main` gets it as `args.NAME`.
    /// > command().positional("files", "FILE", "The inputs").many().optional()
    #[rhai_fn(global, return_raw)]
    pub fn positional(
        command: Command,
        name: &str,
        placeholder: &str,
        help: &str,
    ) -> ScriptResult<Command> {
        let is_open = |argument: &Argument| {
            argument.arg.is_positional() && matches!(argument.arg.get_action(), ArgAction::Append)
        };
        if command.arguments.iter().any(is_open) {
            return Err("no positional argument can follow one that takes many words".into());
        }
        command.add(name, help, |arg| arg.value_name(placeholder.to_owned()).required(true))
    }

    /// Declares `--NAME VALUE`. `main` gets a string or `()`, with `_` for each `-` in the name.
    /// > command().option("output", "FILE", "Write here").short("o").alias("out").required().writes()
    #[rhai_fn(global, return_raw)]
    pub fn option(
        command: Command,
        name: &str,
        placeholder: &str,
        help: &str,
    ) -> ScriptResult<Command> {
        command.add(name, help, |arg| arg.long(name.to_owned()).value_name(placeholder.to_owned()))
    }

    /// Declares `--NAME`. `main` gets `true` or `false`.
    #[rhai_fn(global, return_raw)]
    pub fn flag(command: Command, name: &str, help: &str) -> ScriptResult<Command> {
        command.add(name, help, |arg| arg.long(name.to_owned()).action(ArgAction::SetTrue))
    }

    /// Declares `--format`, for `table.show(args.format)`.
    /// > command().table_format().single_dash().ignores_after_dashes()
    #[rhai_fn(global, return_raw)]
    pub fn table_format(command: Command) -> ScriptResult<Command> {
        let command = option(command, "format", "FORMAT", "How rows are printed")?;
        command.refine(Needs::Value, |arg| arg.value_parser(Format::NAMES).default_value("table"))
    }

    /// Accepts every long option with one dash too, as in `-inplace`.
    #[rhai_fn(global)]
    pub fn single_dash(mut command: Command) -> Command {
        command.single_dash = true;
        command
    }

    /// Ignores `--` and all after it, where a replaced tool took a compiler's options.
    #[rhai_fn(global)]
    pub fn ignores_after_dashes(mut command: Command) -> Command {
        command.ignores_after_dashes = true;
        command
    }

    /// Makes the last flag one that is given alone, as `--version` is. Nothing is required with it.
    /// > command().flag("version", "Print the version").alone()
    #[rhai_fn(global, return_raw)]
    pub fn alone(command: Command) -> ScriptResult<Command> {
        command.refine(Needs::Name, |arg| arg.exclusive(true))
    }

    /// Gives the last option a one-letter form.
    #[rhai_fn(global, return_raw)]
    pub fn short(command: Command, letter: &str) -> ScriptResult<Command> {
        let is_free = |letter: &char| {
            letter.is_alphanumeric()
                && *letter != 'h'
                && command.arguments.iter().all(|a| a.arg.get_short() != Some(*letter))
        };
        let letter = letter.parse().ok().filter(is_free).ok_or("this must be one unused letter")?;
        command.refine(Needs::Name, |arg| arg.short(letter))
    }

    /// Gives the last option another name, which the help does not show.
    #[rhai_fn(global, return_raw)]
    pub fn alias(command: Command, name: &str) -> ScriptResult<Command> {
        command.check_name(name)?;
        command.refine(Needs::Name, |arg| arg.alias(name.to_owned()))
    }

    /// Lets the last argument repeat. `main` gets an array.
    #[rhai_fn(global, return_raw)]
    pub fn many(command: Command) -> ScriptResult<Command> {
        command.refine(Needs::Value, |arg| arg.action(ArgAction::Append))
    }

    /// As `many`, and commas separate values too.
    /// > command().option("sort", "NAMES", "Sort by these").list().may_start_with_dash()
    #[rhai_fn(global, return_raw)]
    pub fn list(command: Command) -> ScriptResult<Command> {
        command.refine(Needs::Value, |arg| arg.action(ArgAction::Append).value_delimiter(','))
    }

    /// Lets the last positional argument be left out.
    #[rhai_fn(global, return_raw)]
    pub fn optional(command: Command) -> ScriptResult<Command> {
        command.refine(Needs::Value, |arg| arg.required(false))
    }

    /// Makes the last option a must.
    #[rhai_fn(global, return_raw)]
    pub fn required(command: Command) -> ScriptResult<Command> {
        command.refine(Needs::Value, |arg| arg.required(true))
    }

    /// Gives the last argument a value for when it is left out.
    #[rhai_fn(global, return_raw)]
    pub fn defaults_to(command: Command, value: Dynamic) -> ScriptResult<Command> {
        command.refine(Needs::Value, |arg| arg.required(false).default_value(value.to_string()))
    }

    /// Limits the last argument to these words.
    /// > command().option("level", "LEVEL", "How much").choices(["low", "high"])
    #[rhai_fn(global, return_raw)]
    pub fn choices(command: Command, words: Array) -> ScriptResult<Command> {
        let parser = PossibleValuesParser::new(to_strings(words.into())?);
        command.refine(Needs::Value, |arg| arg.value_parser(parser))
    }

    /// Makes the last argument a whole number.
    /// > command().option("jobs", "N", "How many at once").integer().defaults_to(4)
    #[rhai_fn(global, return_raw)]
    pub fn integer(command: Command) -> ScriptResult<Command> {
        command.refine(Needs::Value, |arg| arg.value_parser(value_parser!(i64)))
    }

    /// Lets the last option's value start with a dash, as in `--sort -size`.
    #[rhai_fn(global, return_raw)]
    pub fn may_start_with_dash(command: Command) -> ScriptResult<Command> {
        command.refine(Needs::Value, |arg| arg.allow_hyphen_values(true))
    }

    /// Leaves the last argument out of the help.
    #[rhai_fn(global, return_raw)]
    pub fn hidden(command: Command) -> ScriptResult<Command> {
        command.refine(Needs::Nothing, |arg| arg.hide(true))
    }

    /// Forbids the last argument together with any of these earlier ones.
    /// > command().flag("quiet", "Say less").flag("loud", "Say more").conflicts_with("quiet").hidden()
    #[rhai_fn(global, return_raw)]
    pub fn conflicts_with(command: Command, names: Dynamic) -> ScriptResult<Command> {
        let names = to_strings(names)?;
        names.iter().try_for_each(|name| command.check_declared(name))?;
        command.refine(Needs::Nothing, |arg| arg.conflicts_with_all(names))
    }

    /// Makes the last argument an output: the script may write that file, or inside that folder.
    #[rhai_fn(global, return_raw)]
    pub fn writes(command: Command) -> ScriptResult<Command> {
        command.change(Needs::Value, |argument| argument.grant = Grant::Values)
    }

    /// Makes the last flag allow writes to the paths in the earlier argument `inputs`, and to each
    /// of them with `backup_suffix` added.
    /// > command().positional("paths", "PATH", "Inputs").flag("inplace", "Change them").rewrites("paths", ".bak")
    #[rhai_fn(global, return_raw)]
    pub fn rewrites(command: Command, inputs: &str, backup_suffix: &str) -> ScriptResult<Command> {
        command
            .change(Needs::Name, |_| {})?
            .grant(inputs, vec!["{path}".into(), format!("{{path}}{backup_suffix}")])
    }

    /// Makes the last argument allow writes to files that are named after the paths in `inputs`.
    /// In each of `names`, `{path}` stands for such a path and `{name}` for its last part.
    /// > command().positional("paths", "PATH", "Inputs").flag("log", "Keep a log").also_writes("paths", "{path}.log")
    #[rhai_fn(global, return_raw)]
    pub fn also_writes(command: Command, inputs: &str, names: Dynamic) -> ScriptResult<Command> {
        let names = to_strings(names)?;
        // Without an option that asks for it, only a new file beside an input is to be expected.
        let is_beside =
            |name: &String| name.strip_prefix("{path}").is_some_and(|suffix| !suffix.is_empty());
        let needs = if names.iter().all(is_beside) { Needs::Nothing } else { Needs::Name };
        command.change(needs, |_| {})?.grant(inputs, names)
    }
}
