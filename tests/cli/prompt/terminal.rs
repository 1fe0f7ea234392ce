//! The prompt behind a pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::process::Child;

use nix::poll::{PollFd, PollFlags, poll};
use nix::pty::{Winsize, openpty};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::fixture;
use crate::support::Sandbox;

/// How long to wait for more output before a test fails, in milliseconds.
const PATIENCE: u16 = 60_000;
/// What the line editor prints each time that it starts to read.
const READING: &str = "\x1b[?2004h";

struct Terminal {
    child: Child,
    keyboard_and_screen: File,
    unread: Vec<u8>,
}

impl Terminal {
    fn start(sandbox: &Sandbox, arguments: &[&str]) -> Self {
        let size = Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 };
        let pair = openpty(&size, None).unwrap();
        let end = || pair.slave.try_clone().unwrap();
        let mut command = sandbox.command(arguments);
        command.env("TERM", "xterm").env("XDG_STATE_HOME", sandbox.path("state"));
        let child = command.stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();
        Self { child, keyboard_and_screen: pair.master.into(), unread: Vec::new() }
    }

    /// Waits until `text` is printed, and returns all up to its end.
    #[track_caller]
    fn sees(&mut self, text: &str) -> String {
        loop {
            if let Some(at) = memchr::memmem::find(&self.unread, text.as_bytes()) {
                return String::from_utf8(self.unread.drain(..at + text.len()).collect()).unwrap();
            }
            let mut waiting = [PollFd::new(self.keyboard_and_screen.as_fd(), PollFlags::POLLIN)];
            let seen = String::from_utf8_lossy(&self.unread).into_owned();
            assert_eq!(poll(&mut waiting, PATIENCE), Ok(1), "`{text}` is not in {seen:?}");
            let mut more = [0; 4096];
            let count = self.keyboard_and_screen.read(&mut more).expect(&seen);
            self.unread.extend(&more[..count]);
        }
    }

    fn press(&mut self, keys: &str) {
        self.keyboard_and_screen.write_all(keys.as_bytes()).unwrap();
    }

    /// Types `keys` at the next prompt, and waits for `text`.
    #[track_caller]
    fn answers(&mut self, keys: &str, text: &str) -> String {
        self.sees(READING);
        self.press(keys);
        self.sees(text)
    }

    fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.child.id() as i32), signal).unwrap();
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[test]
fn tab_completes_from_the_actual_value() {
    let sandbox = Sandbox::with(&[("notes.txt", "remember"), ("not\x1b[2J", "never offered")]);
    let mut terminal = Terminal::start(&sandbox, &["repl", &fixture("libmixed.so")]);
    terminal.sees("libmixed.so, an ELF file with 2 containers of device code");
    terminal.answers("fil\t.kernel(\"recu\t\").dema\t\r", "recursive(int*)\r\n");
    terminal.answers("file.dynamic_\t.args[0].value_k\t\r", "global_buffer\r\n");
    terminal.answers("file.section(\".hip_fatb\t\").slice(0, 4).te\t\r", "CCOB\r\n");
    terminal.answers("file.kernels().sorted(\"-vgpr_sp\t\")[0].kernel\r", "\nspills\r\n");
    terminal.answers("import \"rocm/gp\t\" as g; 0\r", "\n0\r\n");
    terminal.answers("g::nam\t\"gfx942\").design\r", "cdna3\r\n");
    terminal.answers("fs::read_t\t\"not\t\")\r", "remember\r\n");
    terminal.answers(":hel\t Table.ta\t\r", "The first `count` rows");
    terminal.answers("file.bytes.slice(", "slice(offset: int, size: int) -> Bytes");
}

#[test]
fn no_file_can_put_a_control_code_on_the_screen() {
    let (name, text) = ("a\x1b[31m\x1b]0;\x07.cu", "cudaFree(p); asm(\"\x1b[31m\u{9b}\x07\");\r\n");
    let sandbox = Sandbox::with(&[(name, text)]);
    let commands: [&[&str]; 7] = [
        &["hipify", "--print-stats"],
        &["hipify", "--diff", "--message-format", "json"],
        &["hipify", "--check", "--message-format", "sarif"],
        &["hipify", "--no-such-option\x07"],
        &["hipify-cmakefile", "-print-stats"],
        &["eval", "file.rewritten().text"],
        &["eval", "--format", "json", "[file.path, file.rewritten().text]"],
    ];
    for words in commands {
        let mut terminal = Terminal::start(&sandbox, &[words, &[name]].concat());
        let mut screen = Vec::new();
        // The end of a pseudo-terminal's output is an error.
        let _ = terminal.keyboard_and_screen.read_to_end(&mut screen);
        let screen = String::from_utf8(screen).unwrap();
        let obeyed = |c: char| c.is_control() && !c.is_ascii_whitespace();
        assert!(!screen.is_empty() && !screen.contains(obeyed), "{words:?}: {screen:?}");
    }
}

#[test]
fn tab_changes_nothing() {
    let sandbox = Sandbox::new();
    let mut terminal = Terminal::start(&sandbox, &["repl"]);
    terminal.answers("let list = [[1], [2]]; 0\r", "\n0\r\n");
    for keys in ["list.pop().le\t\x03", "list.take().le\t\x03", "fs::write(\"x\", \"\").to\t\x03"] {
        terminal.answers(keys, "\n");
    }
    terminal.answers("list.len * 21\r", "\n42\r\n");
    assert!(!sandbox.path("x").exists());
}

#[test]
fn ctrl_c_stops_the_code_and_keeps_the_rest() {
    let sandbox = Sandbox::new();
    let mut terminal = Terminal::start(&sandbox, &["repl"]);
    terminal.answers("fn twice(n) {\r2 * n } let n = 21; 0\r", "\n0\r\n");
    terminal.answers("half typed\x03", "\n");
    terminal.answers("print(n + 1000); loop {}\r", "1021");
    // This is what a controlling terminal makes of Ctrl-C while no line is being edited.
    terminal.signal(Signal::SIGINT);
    terminal.sees("error[interrupted]");
    terminal.answers("twice(n)\r", "\n42\r\n");
    terminal.answers("\x04", "\n");
    assert!(terminal.child.wait().unwrap().success());

    let mut next = Terminal::start(&sandbox, &["repl"]);
    next.answers("\x1b[A", "twice(n)");
    next.signal(Signal::SIGTERM);
    assert_eq!(next.child.wait().unwrap().signal(), Some(Signal::SIGTERM as i32));
}

#[test]
fn long_output_fits_and_says_how_to_see_the_rest() {
    let mut terminal = Terminal::start(&Sandbox::new(), &["repl", &fixture("libmixed.so")]);
    let screen = terminal.answers("file.kernels()\r", "\n… ");
    let table: Vec<_> = screen.lines().filter(|line| line.contains("gfx")).collect();
    assert_eq!(table.len(), 12);
    assert!(table.iter().all(|line| line.chars().count() <= 80), "{screen}");
    terminal.answers("file.bytes.slice(0, 4096)\r", "… 3776 more bytes; `:all` shows everything");
    terminal.answers(":all\r", "00000ff0");
}
