//! Diagnostics as lines of JSON, for editors and CI.

use serde_json::{Value, json};

use super::{Diagnostic, Impact, Place};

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
        "impact": diagnostic.impact.map(Impact::name),
        "code": diagnostic.code,
        "message": diagnostic.message,
        "help": diagnostic.help,
        "places": diagnostic.places().map(place).collect::<Value>(),
        "related": diagnostic.related.iter().map(related).collect::<Value>(),
    });
    format!("{object}\n")
}
