//! The transcripts in `docs/`. `TRYCMD=overwrite cargo test guides` updates the `console` ones.

use std::fs;

use crate::support::{Run, Sandbox, project};

#[test]
fn the_commands_in_the_docs_print_what_is_shown() {
    // The guides write here, and show a first run.
    let _ = fs::remove_dir_all(project("target/demo"));
    let no_config = project("target/demo/config").display().to_string();
    trycmd::TestCases::new()
        .env("XDG_CONFIG_HOME", no_config)
        .env("RHOC_PATH", "")
        .env("NO_COLOR", "1")
        .case("README.md")
        .case("docs/*.md")
        // This one needs LLVM, and has a test in `instructions`.
        .skip("docs/instructions.md");
}

#[test]
fn the_prompt_in_the_guide_answers_as_shown() {
    let guide = fs::read_to_string(project("docs/prompt.md")).unwrap();
    let (_, rest) = guide.split_once("$ rhoc repl ").unwrap();
    let (file, transcript) = rest.split("```").next().unwrap().split_once('\n').unwrap();
    let (typed, shown): (Vec<_>, Vec<_>) =
        transcript.split_inclusive('\n').partition(|line| line.starts_with("rhoc> "));
    let mut command = Sandbox::new().command(&["repl", file]);
    let input = typed.concat().replace("rhoc> ", "");
    let run = Run::of(command.current_dir(project("")), input.as_bytes());
    assert_eq!(run.exits(0).stdout, shown.concat());
}
