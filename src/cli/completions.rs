//! `rhoc completions`: a shell's completion script, with the options of every script command.

use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;

use crate::host::{Host, Status};

pub fn command() -> Command {
    let shell = Arg::new("SHELL").required(true).value_parser(value_parser!(Shell));
    Command::new("completions")
        .about("Print a completion script for a shell")
        .after_help("For bash, put this in ~/.bashrc: source <(rhoc completions bash)")
        .arg(shell.help("The shell"))
}

pub fn run(host: &Host, matches: &ArgMatches) -> Status {
    let shell = matches.get_one("SHELL").copied().unwrap_or(Shell::Bash);
    let console = &host.session().console;
    let mut parser = super::parser_with_scripts(host, |name, script| {
        // A broken script must not cost the others their completion.
        host.parser(name, script).unwrap_or_else(|_| {
            console.message(&format!("`rhoc {name}` fails to load, so its options are left out\n"));
            super::summary(name, script)
        })
    });
    let mut text = Vec::new();
    clap_complete::generate(shell, &mut parser, env!("CARGO_PKG_NAME"), &mut text);
    console.write(&text);
    host.finish(Ok(Status::Success), false)
}
