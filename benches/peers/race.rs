//! Running commands in turn, so that each meets the same machine.

use std::collections::HashMap;
use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

pub const RHOC: &str = env!("CARGO_BIN_EXE_rhoc");

/// Each command runs this often, or fewer times once it has used its budget, but at least thrice.
const ROUNDS: usize = 41;
const MIN_ROUNDS: usize = 3;
const BUDGET: Duration = Duration::from_secs(4);

/// The `NAME=PATH` words of the command line.
pub struct Paths(HashMap<String, String>);

impl Paths {
    pub fn from_arguments() -> Self {
        let pair = |word: String| {
            let (name, path) = word.split_once('=')?;
            Some((name.to_owned(), std::path::absolute(path).ok()?.display().to_string()))
        };
        Self(std::env::args().filter_map(pair).collect())
    }

    /// The paths with these names. If one was not given, says so.
    pub fn get<const N: usize>(&self, names: [&str; N]) -> Option<[&str; N]> {
        let missing: Vec<_> =
            names.into_iter().filter(|name| !self.0.contains_key(*name)).collect();
        if !missing.is_empty() {
            eprintln!("not timed, for lack of {}=PATH", missing.join("=PATH "));
            return None;
        }
        Some(names.map(|name| self.0[name].as_str()))
    }
}

/// One job, as `rhoc` and its peers do it.
///
/// The commands run in a scratch folder with their output discarded, and must succeed. They may
/// write to `out`, which is removed before each run.
pub struct Race {
    job: String,
    folder: TempDir,
    runners: Vec<Runner>,
}

struct Runner {
    name: String,
    words: Vec<String>,
    times: Vec<Duration>,
}

impl Race {
    /// A race in which `rhoc` runs with `arguments`.
    pub fn new(job: &str, arguments: &[&str]) -> Self {
        let race = Self { job: job.into(), folder: TempDir::new().unwrap(), runners: Vec::new() };
        race.against("rhoc", &[&[RHOC], arguments].concat())
    }

    /// Adds a peer: a program and its arguments.
    pub fn against(mut self, name: &str, words: &[&str]) -> Self {
        let words = words.iter().map(|&word| word.into()).collect();
        self.runners.push(Runner { name: name.into(), words, times: Vec::new() });
        self
    }

    /// Puts a file in the scratch folder.
    pub fn with_file(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        fs::write(self.folder.path().join(name), contents).unwrap();
        self
    }

    /// Prints a row for each peer, with median times.
    pub fn run(mut self) {
        for round in 0..ROUNDS {
            for runner in &mut self.runners {
                if round < MIN_ROUNDS || runner.times.iter().sum::<Duration>() < BUDGET {
                    runner.run_once(&self.folder);
                }
            }
        }
        let ours = self.runners[0].median();
        for peer in &mut self.runners[1..] {
            let theirs = peer.median();
            let ratio = theirs.div_duration_f64(ours);
            println!("| {} | {ours:.1?} | {} | {theirs:.1?} | {ratio:.2} |", self.job, peer.name);
        }
    }
}

impl Runner {
    fn run_once(&mut self, folder: &TempDir) {
        let out = folder.path().join("out");
        let _ = fs::remove_dir_all(&out).or_else(|_| fs::remove_file(&out));
        let mut command = Command::new(&self.words[0]);
        command
            .args(&self.words[1..])
            .current_dir(folder)
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let started = Instant::now();
        let status = command.status();
        self.times.push(started.elapsed());
        assert!(status.is_ok_and(|status| status.success()), "{command:?} failed");
    }

    fn median(&mut self) -> Duration {
        self.times.sort();
        self.times[self.times.len() / 2]
    }
}
