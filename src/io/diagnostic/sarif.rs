//! A SARIF 2.1.0 log, with all that GitHub's code scanning requires of one.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Diagnostic, Place};

/// What must be escaped when a path becomes a URI reference.
const NOT_IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// GitHub refuses a run with more results, so further ones go into further runs.
const RESULTS_PER_RUN: usize = 25_000;

/// GitHub's limit on the description of a rule, in characters.
const MAX_DESCRIPTION: usize = 1024;

/// Every result needs a file. These stand in where there is none.
const COMMAND_LINE: &str = "command-line";
const STANDARD_INPUT: &str = "standard-input";

/// The log of one command, with a result for each place of each diagnostic.
#[derive(Debug, Default)]
pub struct SarifLog {
    /// By code.
    rules: BTreeMap<String, Value>,
    /// As text. As values they would take twenty times the memory.
    results: Vec<String>,
    /// By path.
    uris: HashMap<String, String>,
}

impl SarifLog {
    /// Adds the results of one diagnostic.
    pub fn add(&mut self, diagnostic: &Diagnostic) {
        let code = if diagnostic.code.is_empty() { "finding" } else { &diagnostic.code };
        let message = if diagnostic.message.is_empty() { code } else { &diagnostic.message };
        let help = diagnostic.help.as_deref().filter(|help| !help.is_empty());
        self.rules.entry(code.into()).or_insert_with(|| rule(code, message, help));
        let text = help.map_or(message.into(), |help| format!("{message}\nhelp: {help}"));
        let nowhere = Place::file("");
        for place in
            [diagnostic.place.as_ref().unwrap_or(&nowhere)].into_iter().chain(&diagnostic.repeats)
        {
            let uri = self.uris.entry(place.path.clone()).or_insert_with(|| uri(&place.path));
            let mut result = json!({
                "ruleId": code,
                "level": diagnostic.severity.name(),
                "message": { "text": text },
                "locations": [{
                    "physicalLocation": { "artifactLocation": { "uri": uri }, "region": region(place) },
                }],
            });
            if let Some(impact) = diagnostic.impact {
                result["properties"] = json!({ "impact": impact.name() });
            }
            self.results.push(result.to_string());
        }
    }

    /// The whole log, with a result to a line.
    pub fn text(&self) -> String {
        let mut parts = self.results.chunks(RESULTS_PER_RUN);
        let first = parts.next().unwrap_or_default();
        let runs = [first].into_iter().chain(parts).zip(1..).map(|(part, n)| self.run(part, n));
        let schema = "https://json.schemastore.org/sarif-2.1.0.json";
        let runs = runs.collect::<Vec<_>>().join(",");
        format!("{{\"$schema\":\"{schema}\",\"version\":\"2.1.0\",\"runs\":[{runs}]}}\n")
    }

    fn run(&self, results: &[String], number: usize) -> String {
        let tool = json!({ "driver": {
            "name": env!("CARGO_PKG_NAME"),
            "version": env!("CARGO_PKG_VERSION"),
            "rules": self.rules.values().collect::<Vec<_>>(),
        } });
        // Two runs of one tool need different categories.
        let category = match number {
            1 => String::new(),
            _ => format!(r#""automationDetails":{{"id":"part-{number}/"}},"#),
        };
        let results = results.join(",\n");
        format!(
            "{{\"tool\":{tool},{category}\"columnKind\":\"unicodeCodePoints\",\"results\":[\n{results}\n]}}"
        )
    }
}

/// A script describes no code apart from its findings, so the first of those speaks for the rest.
fn rule(code: &str, message: &str, help: Option<&str>) -> Value {
    let cut = |text: String| text.chars().take(MAX_DESCRIPTION).collect::<String>();
    let example = |text| cut(format!("For example: {text}"));
    json!({
        "id": code,
        "shortDescription": { "text": cut(code.replace('-', " ")) },
        "fullDescription": { "text": example(message) },
        "help": { "text": example(help.unwrap_or(message)) },
    })
}

/// GitHub matches a path only if it has no link in it, and is relative to the checkout or a `file:` URI.
fn uri(path: &str) -> String {
    let path = match path {
        "" => return COMMAND_LINE.into(),
        "-" | "<stdin>" => return STANDARD_INPUT.into(),
        _ => Path::new(path).canonicalize().unwrap_or_else(|_| path.into()),
    };
    let here = Path::new(".").canonicalize().unwrap_or_default();
    let path = path.strip_prefix(here).unwrap_or(&path);
    let text = path.to_string_lossy();
    let encoded = utf8_percent_encode(if text.is_empty() { "." } else { &text }, NOT_IN_URI);
    format!("{}{encoded}", if path.is_absolute() { "file://" } else { "" })
}

/// The stretch of text or, for a file as a whole, its start.
fn region(place: &Place) -> Value {
    let (line, column, width) = place.excerpt.as_ref().map_or((1, 1, 0), |excerpt| {
        (excerpt.line, excerpt.column, excerpt.text[excerpt.highlight.clone()].chars().count())
    });
    json!({ "startLine": line, "startColumn": column, "endLine": line, "endColumn": column + width })
}
