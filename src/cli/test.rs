//! `rhoc test`: the `test_*` functions of Rhai files, and before/after cases for rules.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use rhai::{Array, Dynamic, Map};

use crate::api::convert::from_path;
use crate::host::{Host, Script, Status, catalog};
use crate::io::console::Console;
use crate::io::diagnostic::Diagnostic;
use crate::io::walk::{self, EntryKind, Skip};
use crate::primitives::terminal::printable;

const PREFIX: &str = "test_";
/// The script that finds the cases in a file, and runs them.
const CASES: &str = "test/cases";

pub fn command() -> Command {
    let paths = Arg::new("PATH").value_parser(value_parser!(PathBuf)).action(ArgAction::Append);
    let option =
        |name, placeholder, help| Arg::new(name).long(name).value_name(placeholder).help(help);
    Command::new("test")
        .about("Run the tests in Rhai files, and before/after cases for rules")
        .arg(paths.default_value(".").help("Files, or folders to search"))
        .arg(option("filter", "TEXT", "Run only the tests with this in their name or path"))
        .arg(option("rules", "FILE", "Rules for the before/after cases").action(ArgAction::Append))
        .arg(
            Arg::new("no-hipify")
                .long("no-hipify")
                .action(ArgAction::SetTrue)
                .help("Run the cases as `rhoc rewrite` would, without the bundled rules"),
        )
}

pub fn run(host: &Host, matches: &ArgMatches) -> Result<Status, Diagnostic> {
    Runner { host, matches, passed: 0, failed: 0 }.run_all()
}

struct Runner<'a> {
    host: &'a Host,
    matches: &'a ArgMatches,
    passed: usize,
    failed: usize,
}

impl Runner<'_> {
    fn run_all(&mut self) -> Result<Status, Diagnostic> {
        for path in self.matches.get_many::<PathBuf>("PATH").into_iter().flatten() {
            for file in files(path)? {
                if file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rhai"))
                {
                    self.run_script(&Script::read(&file)?);
                } else {
                    self.run_cases(&file);
                }
            }
        }
        if self.passed + self.failed == 0 {
            return Err(Diagnostic::error("no-tests", "there is no test to run").with_help(
                "a test is a `fn test_NAME()` in a .rhai file, a .cases file, or NAME.before.cu beside NAME.after.cu",
            ));
        }
        let summary = format!("{} passed, {} failed", self.passed, self.failed);
        self.host.session().console.write_line(&summary);
        Ok(if self.failed == 0 { Status::Success } else { Status::CheckFailed })
    }

    fn run_script(&mut self, script: &Script) {
        // Other scripts may do their work at the top level, so they are not even loaded.
        if !script.text.contains(&format!("fn {PREFIX}")) {
            return;
        }
        let host = self.host;
        let functions = match host.compile(script) {
            Ok(ast) => catalog::scripted("", &ast),
            Err(error) => return self.conclude(&script.label, Some(error)),
        };
        for function in functions.iter().filter(|function| function.name.starts_with(PREFIX)) {
            self.run_test(&format!("{}: {}", script.label, function.name), || {
                let folder = (!function.parameters.is_empty()).then(tempfile::tempdir).transpose();
                let folder =
                    folder.map_err(|e| Diagnostic::unwritable(&std::env::temp_dir(), &e))?;
                folder.iter().try_for_each(|folder| host.session().output.allow(folder.path()))?;
                host.call_script(
                    script,
                    &function.name,
                    folder.iter().map(|it| from_path(it.path())),
                )
            });
        }
    }

    fn run_cases(&mut self, file: &Path) {
        let host = self.host;
        let cases = match host.call(CASES, "read", [from_path(file)]) {
            Ok(cases) => cases.into_typed_array::<Map>().unwrap_or_default(),
            Err(error) => return self.conclude(&file.display().to_string(), Some(error)),
        };
        let files = self.matches.get_many::<String>("rules").into_iter().flatten();
        let rules: Array = files.cloned().map(Dynamic::from).collect();
        let with_hipify = !self.matches.get_flag("no-hipify");
        for case in cases {
            let title = case.get("title").map(ToString::to_string).unwrap_or_default();
            let arguments = [case.into(), rules.clone().into(), with_hipify.into()];
            self.run_test(&title, || host.call(CASES, "check", arguments));
        }
    }

    /// Runs one test. What it prints is shown only if it fails.
    fn run_test(&mut self, name: &str, test: impl FnOnce() -> Result<Dynamic, Diagnostic>) {
        if self.matches.get_one::<String>("filter").is_some_and(|text| !name.contains(text)) {
            return;
        }
        let (result, said) = Console::hold(test);
        let failure = match result {
            Err(error) => Some(error),
            Ok(value) if value.as_bool() == Ok(false) => {
                Some(Diagnostic::error("assert", "the test returned false"))
            }
            Ok(_) if said.has_error() => {
                Some(Diagnostic::error("assert", "the test reported an error"))
            }
            Ok(_) => None,
        };
        if failure.is_some() {
            self.host.session().console.release(said);
        }
        self.conclude(name, failure);
    }

    fn conclude(&mut self, name: &str, failure: Option<Diagnostic>) {
        let console = &self.host.session().console;
        let verdict = if failure.is_some() { "FAILED" } else { "ok" };
        console.write_line(&format!("{verdict:6} {}", printable(name)));
        match failure {
            None => self.passed += 1,
            Some(error) => {
                self.failed += 1;
                // A failed test is a failed check, so its status is not that of the run.
                console.finish(Err(error));
            }
        }
    }
}

/// The file at `path`, or all below the folder there.
fn files(path: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    if !path.metadata().map_err(|cause| Diagnostic::unreadable(path, &cause))?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let skip = Skip { names: vec![".git".into()], ..Skip::default() };
    let entries = walk::walk(path, &skip).into_iter().collect::<Result<Vec<_>, _>>()?;
    let files =
        entries.into_iter().filter(|entry| entry.kind == EntryKind::File || entry.path.is_file());
    Ok(files.map(|entry| entry.path).collect())
}
