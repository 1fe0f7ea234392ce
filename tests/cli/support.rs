//! A scratch folder to run `rhoc` in.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

/// A file or folder of the project.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// How a command ended.
#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stdout_bytes: Vec<u8>,
    pub stderr: String,
}

impl Run {
    /// Runs `command` to its end, with `input` as its standard input.
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap_or_else(|e| panic!("cannot start {command:?}: {e}"));
        // A command may end without reading its input.
        let _ = child.stdin.take().unwrap().write_all(input);
        let output = child.wait_with_output().unwrap();
        Self {
            status: output.status.code().expect("a signal ended the command"),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stdout_bytes: output.stdout,
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        }
    }

    /// Asserts the exit status.
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that standard error holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "`{text}` is not in:\n{}", self.stderr);
        self
    }
}

/// A folder that is the current one for the commands run in it.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A sandbox that holds these files.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self::new();
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Any program, set to run here and to see none of the user's own scripts.
    pub fn program(&self, program: impl AsRef<Path>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(arguments).current_dir(self.0.path());
        command.env_remove("RHOC_PATH").env("NO_COLOR", "1");
        command.env("XDG_CONFIG_HOME", self.path("config"));
        command
    }

    /// `rhoc`, not yet started.
    pub fn command(&self, arguments: &[&str]) -> Command {
        self.program(env!("CARGO_BIN_EXE_rhoc"), arguments)
    }

    /// `rhoc`, which a shell starts after `setup`.
    #[cfg(unix)]
    pub fn after(&self, setup: &str, arguments: &[&str]) -> Command {
        let script = format!(r#"{setup}; exec "$0" "$@""#);
        let start = ["-c", &script, env!("CARGO_BIN_EXE_rhoc")];
        self.program("/bin/sh", &[&start, arguments].concat())
    }

    /// Runs `rhoc`.
    pub fn rhoc(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(arguments), b"")
    }

    /// Runs another program, which must succeed.
    #[track_caller]
    pub fn tool(&self, program: impl AsRef<Path>, arguments: &[&str]) -> Run {
        Run::of(&mut self.program(program, arguments), b"").exits(0)
    }

    /// Any program of the tests' ROCm, not yet started. It sees this folder and the project's.
    pub fn in_rocm(&self, program: &str, arguments: &[&str]) -> Command {
        self.program(project("tools/in-rocm"), &[&[program], arguments].concat())
    }

    /// Runs a program of that ROCm, such as `hipcc` or `cmake`, which must succeed.
    #[track_caller]
    pub fn rocm(&self, program: &str, arguments: &[&str]) -> Run {
        Run::of(&mut self.in_rocm(program, arguments), b"").exits(0)
    }

    /// Checks a source's syntax against HIP 7's headers, which have no fp16, groups or libraries.
    #[track_caller]
    pub fn check_with_hip7(&self, arguments: &[&str]) -> Run {
        let default = || std::env::home_dir().unwrap().join(".cache/rhoc-data");
        let data = std::env::var_os("RHOC_DATA").map_or_else(default, PathBuf::from);
        let headers = data.join("hip7").canonicalize().expect("run tools/install-rocm");
        let flags = ["-fsyntax-only", "--offload-arch=gfx942", "-I", headers.to_str().unwrap()];
        self.rocm("hipcc", &[&flags, arguments].concat())
    }

    /// Runs `text` as a script, with these arguments.
    pub fn script(&self, text: &str, arguments: &[&str]) -> Run {
        self.write("script.rhai", text);
        self.rhoc(&[&["run", "script.rhai"], arguments].concat())
    }
}
