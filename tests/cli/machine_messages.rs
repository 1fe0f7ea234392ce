//! Standard error under `--message-format json` and `sarif` is for a parser alone.

use serde_json::{Value, json};

use crate::support::Sandbox;

const CHATTY: &str = r#"
    console::message("statistics");
    debug("more");
    report(warning("no-place", "about an argument"));
    report(warning("piped", "about the input").at("-"));
    report(note("whole-file", "about a file").at(fs::resolve("script.rhai")));"#;

fn runs(stderr: &str) -> Vec<Value> {
    serde_json::from_str::<Value>(stderr).unwrap()["runs"].as_array().unwrap().clone()
}

#[test]
fn a_sarif_log_has_what_github_requires() {
    let run = &runs(&Sandbox::new().script(CHATTY, &["--message-format", "sarif"]).stderr)[0];
    let results = run["results"].as_array().unwrap();
    let places: Vec<_> = results.iter().map(|it| &it["locations"][0]["physicalLocation"]).collect();
    let uris: Vec<_> = places.iter().map(|place| &place["artifactLocation"]["uri"]).collect();
    assert_eq!(uris, ["command-line", "standard-input", "script.rhai"]);
    let start = json!({ "startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 1 });
    assert!(places.iter().all(|place| place["region"] == start));
    let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
    assert_eq!(rules.len(), 3);
    for field in ["shortDescription", "fullDescription", "help"] {
        assert!(rules.iter().all(|rule| !rule[field]["text"].as_str().unwrap().is_empty()));
    }
}

#[test]
fn results_beyond_github_s_limit_go_into_another_run() {
    let script = r#"for n in 0..25001 { report(note("many", `${n}`)); }"#;
    let runs = runs(&Sandbox::new().script(script, &["--message-format=sarif"]).stderr);
    let sizes: Vec<_> = runs.iter().map(|run| run["results"].as_array().unwrap().len()).collect();
    assert_eq!(sizes, [25_000, 1]);
    assert_ne!(runs[0]["automationDetails"], runs[1]["automationDetails"]);
}

#[test]
fn json_lines_hold_nothing_but_diagnostics() {
    let stderr = Sandbox::new().script(CHATTY, &["--message-format", "json"]).stderr;
    let code = |line| serde_json::from_str::<Value>(line).unwrap()["code"].clone();
    assert_eq!(stderr.lines().map(code).collect::<Vec<_>>(), ["no-place", "piped", "whole-file"]);
}

#[test]
fn a_wrong_command_line_is_a_result_too() {
    for (command, code) in [("spm-layout", "usage"), ("no-such-command", "unknown-command")] {
        let run = Sandbox::new().rhoc(&[command, "--wrong", "--message-format", "sarif"]).exits(2);
        assert_eq!(runs(&run.stderr)[0]["results"][0]["ruleId"], code);
    }
}

#[test]
fn a_warning_about_code_says_what_the_code_will_do() {
    let script = r#"
        let code = source::parse("a.cu", "a\nb\nc");
        code.tokens[0].warn("stop", "m", "");
        code.tokens[1].caution("wrong", "m", "");
        code.tokens[2].note("fact", "m", "");
        for finding in code.findings { report(finding); }
        report(warning("other", "about no code"));"#;
    let expected = [json!("stops-build"), json!("may-compute-wrong"), Value::Null, Value::Null];
    let stderr = |format| Sandbox::new().script(script, &["--message-format", format]).stderr;
    let impact = |line| serde_json::from_str::<Value>(line).unwrap()["impact"].clone();
    assert_eq!(stderr("json").lines().map(impact).collect::<Vec<_>>(), expected);
    let run = &runs(&stderr("sarif"))[0];
    let results = run["results"].as_array().unwrap().iter();
    assert_eq!(results.map(|it| it["properties"]["impact"].clone()).collect::<Vec<_>>(), expected);
}
