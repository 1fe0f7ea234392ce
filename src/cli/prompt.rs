//! `rhoc repl` and `rhoc eval`.

use std::ffi::OsString;

use clap::{Arg, ArgAction, ArgMatches, Command};

use crate::host::{Host, Status};
use crate::io::diagnostic::Diagnostic;
use crate::primitives::table::Format;
use crate::repl;

fn file() -> Arg {
    Arg::new("FILE").help("A binary, document, header or source file to open as `file`")
}

fn header_args() -> [Arg; 2] {
    let many = |name: &'static str| Arg::new(name).long(name).action(ArgAction::Append);
    [
        many("include-dir").short('I').value_name("DIR").help("Look for a header's includes here"),
        many("define").short('D').value_name("NAME[=VALUE]").help("Define a macro for a header"),
    ]
}

fn header_options(matches: &ArgMatches) -> repl::HeaderOptions {
    let words = |name| matches.get_many::<String>(name).into_iter().flatten().cloned().collect();
    repl::HeaderOptions { folders: words("include-dir"), defines: words("define") }
}

pub fn repl_command() -> Command {
    Command::new("repl")
        .about("Explore a file, or try code, at a prompt")
        .arg(file())
        .args(header_args())
}

pub fn eval_command() -> Command {
    let format = Arg::new("format").long("format").value_name("FORMAT").value_parser(Format::NAMES);
    Command::new("eval")
        .about("Print the value of one expression")
        .arg(Arg::new("EXPR").required(true).allow_hyphen_values(true).help("Rhai code"))
        .arg(file())
        .args(header_args())
        .arg(format.default_value("table").help("How the value is printed"))
}

/// If `words` run `rhoc eval`, turns `-DNAME` and `-IDIR` into long options. An expression may
/// start with a dash, so the parser would take them for one.
pub fn spell_out_header_options(words: &mut [OsString]) {
    let mut words = words.iter_mut().skip(1);
    loop {
        match words.next().and_then(|word| word.to_str()) {
            Some("eval") => break,
            Some("--lib") => _ = words.next(),
            Some(word) if word.starts_with("--lib=") => {}
            _ => return,
        }
    }
    for word in words.take_while(|word| *word != "--") {
        let long = header_args().iter().find_map(|option| {
            let value = word.to_str()?.strip_prefix('-')?.strip_prefix(option.get_short()?)?;
            let value = value.strip_prefix('=').unwrap_or(value);
            (!value.is_empty()).then(|| format!("--{}={value}", option.get_id()))
        });
        if let Some(long) = long {
            *word = long.into();
        }
    }
}

fn word<'a>(matches: &'a ArgMatches, name: &str) -> Option<&'a str> {
    matches.get_one::<String>(name).map(String::as_str)
}

pub fn repl(host: &Host, matches: &ArgMatches) -> Result<Status, Diagnostic> {
    repl::run(host, word(matches, "FILE"), header_options(matches))
}

pub fn eval(host: &Host, matches: &ArgMatches) -> Result<Status, Diagnostic> {
    let [code, format] = ["EXPR", "format"].map(|name| word(matches, name).unwrap_or_default());
    repl::eval(host, code, word(matches, "FILE"), header_options(matches), format)
        .map(|()| Status::Success)
}
