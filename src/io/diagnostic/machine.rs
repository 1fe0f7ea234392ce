//! Diagnostics for editors and CI.

use std::collections::BTreeSet;
use std::path::MAIN_SEPARATOR;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Diagnostic, Place};

/// What must be escaped when a path becomes a URI reference.
const NOT_IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// One JSON object on one line.
pub fn json(diagnostic: &Diagnostic) -> String {
    let place = |place: &Place| {
        let excerpt = place.excerpt.as_ref();
        json!({
            "path": place.path,
            "line": excerpt.map(|excerpt| excerpt.line),
            "column": excerpt.map(|excerpt| excerpt.column),
        })
    };
    let related = |(reason, at): &(String, Place)| json!({ "message": reason, "place": place(at) });
    let object = json!({
        "severity": diagnostic.severity.name(),
        "code": diagnostic.code,
        "message": diagnostic.message,
        "help": diagnostic.help,
        "places": diagnostic.places().map(place).collect::<Value>(),
        "related": diagnostic.related.iter().map(related).collect::<Value>(),
    });
    format!("{object}\n")
}

/// A SARIF 2.1.0 log of one run, with a result for each place of each diagnostic.
#[derive(Debug, Default)]
pub struct SarifLog {
    codes: BTreeSet<String>,
    /// As text, one to a line. As values they would take twenty times the memory.
    results: String,
}

impl SarifLog {
    /// Adds the results of one diagnostic.
    pub fn add(&mut self, diagnostic: &Diagnostic) {
        self.codes.insert(diagnostic.code.clone());
        for result in sarif_results(diagnostic) {
            self.results += if self.results.is_empty() { "\n" } else { ",\n" };
            self.results += &result.to_string();
        }
    }

    /// The whole log.
    pub fn text(&self) -> String {
        let log = json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": { "driver": {
                    "name": env!("CARGO_PKG_NAME"),
                    "version": env!("CARGO_PKG_VERSION"),
                    "rules": self.codes.iter().map(|code| json!({ "id": code })).collect::<Value>(),
                } },
                "columnKind": "unicodeCodePoints",
                "results": [],
            }],
        });
        let log = log.to_string();
        let (start, end) = log.split_at(log.len() - "]}]}".len());
        [start, &self.results, "\n", end, "\n"].concat()
    }
}

fn sarif_results(diagnostic: &Diagnostic) -> impl Iterator<Item = Value> {
    let text = match &diagnostic.help {
        Some(help) => format!("{}\nhelp: {help}", diagnostic.message),
        None => diagnostic.message.clone(),
    };
    let places = [diagnostic.place.as_ref()].into_iter().chain(diagnostic.repeats.iter().map(Some));
    places.map(move |place| {
        json!({
            "ruleId": diagnostic.code,
            "level": diagnostic.severity.name(),
            "message": { "text": text },
            "locations": place.into_iter().map(sarif_location).collect::<Value>(),
        })
    })
}

fn sarif_location(place: &Place) -> Value {
    let uri = utf8_percent_encode(&place.path.replace(MAIN_SEPARATOR, "/"), NOT_IN_URI).to_string();
    let mut location = json!({ "artifactLocation": { "uri": uri } });
    if let Some(excerpt) = &place.excerpt {
        let width = excerpt.text[excerpt.highlight.clone()].chars().count();
        location["region"] = json!({
            "startLine": excerpt.line,
            "startColumn": excerpt.column,
            "endColumn": excerpt.column + width,
        });
    }
    json!({ "physicalLocation": location })
}
