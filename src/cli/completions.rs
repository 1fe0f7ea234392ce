//! `rhoc completions`: a shell's completion script, with the options of every script command.

use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;
use rayon::prelude::*;

use super::help;
use crate::host::arguments::Synopsis;
use crate::host::{Host, Script, Status};
use crate::io::diagnostic::Diagnostic;

pub fn command() -> Command {
    let shell = Arg::new("SHELL").required(true).value_parser(value_parser!(Shell));
    Command::new("completions")
        .about("Print a completion script for a shell")
        .arg(shell.help("The shell"))
}

pub fn run(host: &Host, matches: &ArgMatches) -> Status {
    let shell = matches.get_one("SHELL").copied().unwrap_or(Shell::Bash);
    let console = &host.session().console;
    let (parser, mut scripts) = (super::parser(), host.library().commands());
    scripts.retain(|name, _| parser.find_subcommand(name).is_none());
    let commands = scripts.par_iter().map(|(name, script)| {
        // A broken script must not cost the others their completion.
        parser_of(host, name, script).unwrap_or_else(|_| {
            console.message(&format!("`rhoc {name}` fails to load, so its options are left out\n"));
            help::summary(name, &Synopsis::parse(&script.description()))
        })
    });
    let mut parser = parser.subcommands(commands.collect::<Vec<_>>());
    let mut text = Vec::new();
    clap_complete::generate(shell, &mut parser, env!("CARGO_PKG_NAME"), &mut text);
    console.write(&text);
    Status::Success
}

/// A shell waits for this at each start, so only what comes before `fn main` is loaded if that will do.
fn parser_of(host: &Host, name: &str, script: &Script) -> Result<Command, Diagnostic> {
    let head = script.text.split("\nfn main(").next().filter(|head| head.contains("fn cli("));
    let light = head.map(|head| Script::new(&script.label, without_unused_imports(head)));
    light.and_then(|it| host.parser(name, &it).ok()).map_or_else(|| host.parser(name, script), Ok)
}

fn without_unused_imports(code: &str) -> String {
    let is_used = |line: &&str| {
        let import = line.trim_end().strip_prefix("import ").and_then(|it| it.strip_suffix(';'));
        let alias = import.and_then(|import| import.rsplit_once(" as "));
        alias.is_none_or(|(_, alias)| code.contains(&format!("{alias}::")))
    };
    code.split_inclusive('\n').filter(is_used).collect()
}
