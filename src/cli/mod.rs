//! The command line of the `rhoc` binary.

mod completions;
mod help;
mod prompt;
mod test;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command, ValueEnum, value_parser};

use crate::host::{Host, Library, Script, Status, arguments, on_deep_stack, start_pool};
use crate::io::console::{Console, Reporting};
use crate::io::diagnostic::{Diagnostic, MessageFormat};
use crate::io::signals;
use crate::primitives::suggest;

/// Runs `rhoc` with a whole command line, the program's name included.
/// Under the name of a bundled command, as through a link, it is that command. The calling thread
/// stays in a pool of threads afterwards.
pub fn run(mut words: Vec<OsString>) -> Status {
    let program = words.first().and_then(|word| Path::new(word).file_stem()?.to_str());
    if let Some(name) = program.filter(|name| Library::default().scripts(name).next().is_some()) {
        words.insert(1, name.into());
    }
    prompt::spell_out_header_options(&mut words);
    let format = message_format(&words).unwrap_or_default();
    let matches = parser().try_get_matches_from(&words).unwrap_or_else(|usage| {
        // What follows the first command's name is that command's.
        let is_command = |word: &OsString| parser().find_subcommand(word).is_some();
        let command = words.iter().position(is_command).unwrap_or(words.len());
        arguments::with_advice(usage, &words[command..]).exit()
    });
    let folders: Vec<PathBuf> = matches.get_many("lib").into_iter().flatten().cloned().collect();
    let missing =
        folders.iter().find_map(|dir| Some(Diagnostic::unreadable(dir, &dir.read_dir().err()?)));
    let host = Host::new(Library::from_environment(folders), Console::standard());
    host.session().console.set_reporting(Reporting { format, ..Reporting::default() });
    let status = host.session().console.finish(on_deep_stack(|| {
        // Under a cap on address space, the other threads get what this stack has left.
        start_pool();
        missing.map_or_else(|| dispatch(&host, &matches), Err)
    }));
    // The process ends now, which frees everything sooner.
    std::mem::forget(host);
    status
}

/// The format that `words` ask for. It must be known even if the rest of them are wrong.
fn message_format(words: &[OsString]) -> Option<MessageFormat> {
    let words = words.iter().take_while(|word| *word != "--").filter_map(|word| word.to_str());
    let parts: Vec<_> = words.flat_map(|word| word.splitn(2, '=')).collect();
    let is_option = |word| matches!(word, "--message-format" | "-message-format");
    let [_, name] = parts.array_windows().rfind(|[option, _]| is_option(*option))?;
    MessageFormat::from_str(name, false).ok()
}

/// The parser for what comes before a script's own arguments. It knows no script, so that starting
/// one does not read them all.
fn parser() -> Command {
    let lib = Arg::new("lib")
        .long("lib")
        .value_name("DIR")
        .value_parser(value_parser!(PathBuf))
        .action(ArgAction::Append)
        .help("Look for scripts and modules here first");
    let help =
        Arg::new("help").short('h').long("help").action(ArgAction::SetTrue).help("Print help");
    let script = Arg::new("script")
        .value_names(["FILE", "ARGS"])
        .num_args(1..)
        .required(true)
        .trailing_var_arg(true)
        .value_parser(value_parser!(OsString))
        .help("The script, and its own arguments");
    // Without the built-in flag, the built-in commands need theirs back.
    let own_help = help.clone().action(ArgAction::Help);
    let built_in = [
        (Command::new("run").about("Run a script file").arg(script), "rhoc run count.rhai a.txt"),
        (prompt::eval_command(), "rhoc eval 'file.kernels().len' libfoo.so"),
        (prompt::repl_command(), "rhoc repl libfoo.so"),
        (test::command(), "rhoc test cases --rules team.rhai"),
        (completions::command(), "echo 'source <(rhoc completions bash)' >> ~/.bashrc"),
    ]
    .map(|(command, example)| arguments::with_examples(command.arg(own_help.clone()), &[example]));
    Command::new(env!("CARGO_PKG_NAME"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .version(env!("CARGO_PKG_VERSION"))
        .disable_help_flag(true)
        .disable_help_subcommand(true)
        .allow_external_subcommands(true)
        .args([lib, help])
        .subcommands(built_in)
}

fn dispatch(host: &Host, matches: &ArgMatches) -> Result<Status, Diagnostic> {
    let words = |matches: &ArgMatches, name| -> Vec<OsString> {
        matches.get_many(name).into_iter().flatten().cloned().collect()
    };
    let Some((name, matches)) = matches.subcommand() else {
        show_help(host);
        return Ok(if matches.get_flag("help") { Status::Success } else { Status::Error });
    };
    if name != "repl" || !crate::repl::is_interactive() {
        signals::exit_between_writes(host.session().clone());
    }
    match name {
        "eval" => prompt::eval(host, matches),
        "repl" => prompt::repl(host, matches),
        "test" => test::run(host, matches),
        "completions" => Ok(completions::run(host, matches)),
        "run" => {
            let mut words = words(matches, "script");
            let path = words.remove(0);
            host.start(&path.to_string_lossy(), &Script::read(Path::new(&path))?, words)
        }
        "help" => match words(matches, "").first() {
            Some(name) => show_help_of(host, &name.to_string_lossy()),
            None => Ok(show_help(host)),
        },
        _ => run_command(host, name, words(matches, "")),
    }
}

fn run_command(host: &Host, name: &str, words: Vec<OsString>) -> Result<Status, Diagnostic> {
    let script = host.library().scripts(name).next();
    let script = script.ok_or_else(|| unknown_command(host, name, &words))??;
    host.start(&format!("rhoc {name}"), &script, words)
}

fn show_help_of(host: &Host, name: &str) -> Result<Status, Diagnostic> {
    match parser().try_get_matches_from([env!("CARGO_PKG_NAME"), name, "--help"]) {
        Err(built_in) => Ok(host.session().console.show_usage(&built_in)),
        Ok(_) => run_command(host, name, vec!["--help".into()]),
    }
}

fn show_help(host: &Host) -> Status {
    host.session().console.show_help(&help::overview(parser(), host.library()));
    Status::Success
}

fn unknown_command(host: &Host, name: &str, words: &[OsString]) -> Diagnostic {
    let (parser, scripts) = (parser(), host.library().commands());
    let built_in = parser.get_subcommands().map(Command::get_name);
    let help = match suggest::nearest(name, built_in.chain(scripts.keys().map(String::as_str))) {
        _ if name.ends_with(".rhai") => format!("to run a file, use `rhoc run {name}`"),
        _ if arguments::has_lib(words) => arguments::LIB_COMES_FIRST.to_owned(),
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => "`rhoc --help` lists the commands".to_owned(),
    };
    Diagnostic::error("unknown-command", format!("there is no command `{name}`")).with_help(help)
}
