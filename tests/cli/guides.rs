//! The transcripts, examples and links in `docs/`.
//! `TRYCMD=overwrite cargo test guides` updates the `console` transcripts.

use std::fs;
use std::path::Path;

use regex::Regex;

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

#[test]
fn the_guides_show_the_example_files_that_they_run() {
    for (page, example) in [
        ("rules.md", "team.rhai"),
        ("rules.md", "team.cases"),
        ("scripting.md", "hungry.rhai"),
        ("scripting.md", "long-lines.rhai"),
        ("building.md", "kernel/fill.yaml"),
    ] {
        let guide = fs::read_to_string(project("docs").join(page)).unwrap();
        let file = fs::read_to_string(project("examples").join(example)).unwrap();
        let shown: String =
            file.split_inclusive('\n').skip_while(|line| line.starts_with('#')).collect();
        assert!(guide.contains(&shown), "{page} does not show {example} as it is");
    }
}

#[test]
fn the_test_in_the_guide_to_scripts_passes() {
    let guide = fs::read_to_string(project("docs/scripting.md")).unwrap();
    let test = guide.split("```rhai\n").find(|code| code.contains("fn test_")).unwrap();
    let sandbox = Sandbox::with(&[("tests.rhai", test.split("```").next().unwrap())]);
    sandbox.write("long-lines.rhai", fs::read(project("examples/long-lines.rhai")).unwrap());
    assert!(sandbox.rhoc(&["test", "tests.rhai"]).exits(0).stdout.contains("1 passed"));
}

/// A page's text without its blocks of code.
fn prose(page: &Path) -> String {
    fs::read_to_string(page).unwrap().split("\n```").step_by(2).collect()
}

/// The anchors that GitHub gives to a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let is_kept = |c: &char| c.is_alphanumeric() || " -_".contains(*c);
    prose(page)
        .lines()
        .filter(|line| line.starts_with('#'))
        .map(|line| line.trim_start_matches('#').trim().to_lowercase())
        .map(|title| title.chars().filter(is_kept).collect::<String>().replace(' ', "-"))
        .collect()
}

#[test]
fn every_link_leads_somewhere() {
    let folders = ["", "docs", "stdlib/doc/findings"];
    let files = folders.iter().flat_map(|folder| fs::read_dir(project(folder)).unwrap());
    let pages = files
        .map(|file| file.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    // Inline code comes first, so that `a[i](x)` is not taken for a link.
    let code_or_link = Regex::new(r"``.+?``|`[^`\n]+`|\]\(([^)\s]+)\)").unwrap();
    let mut broken = Vec::new();
    for page in pages {
        let text = prose(&page);
        let links = code_or_link.captures_iter(&text).filter_map(|found| found.get(1));
        for link in links.map(|link| link.as_str()).filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_there = target.exists()
                && (anchor.is_empty() || anchors(&target).iter().any(|name| name == anchor));
            if !is_there {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "these links lead nowhere:\n{}", broken.join("\n"));
}
