//! `rhoc eval`: one expression.

use clap::{Arg, ArgMatches, Command};
use rhai::Scope;

use crate::host::{Host, Script, Status};
use crate::io::diagnostic::Diagnostic;
use crate::io::input;

pub fn command() -> Command {
    Command::new("eval")
        .about("Print the value of one expression")
        .arg(Arg::new("EXPR").required(true).allow_hyphen_values(true).help("Rhai code"))
        .arg(Arg::new("FILE").help("A file to open as the variable `file`"))
}

pub fn run(host: &Host, matches: &ArgMatches) -> Status {
    host.finish(evaluate(host, matches), false)
}

fn evaluate(host: &Host, matches: &ArgMatches) -> Result<Status, Diagnostic> {
    // The user typed this code, so it needs no guard.
    host.session().output.allow_all();
    let mut scope = Scope::new();
    if let Some(path) = matches.get_one::<String>("FILE") {
        scope.push("file", input::read(path.as_ref())?);
    }
    let text = matches.get_one::<String>("EXPR").cloned().unwrap_or_default();
    let value =
        host.eval(&mut scope, &Script { label: "<expression>".into(), text: text.into() })?;
    if !value.is_unit() {
        scope.push("value", value);
        let show = Script { label: "<result>".into(), text: "print(value)".into() };
        host.eval(&mut scope, &show).map(drop)?;
    }
    Ok(Status::Success)
}
