//! What a run on a tree tells people and programs.

use serde_json::{Value, json};

use crate::support::Sandbox;

fn tree() -> Sandbox {
    let ptx = "asm(\"exit;\"); // <script>\nasm(\"exit;\");\n";
    Sandbox::with(&[("in/a <b>.cu", ptx), ("in/c.cu", "cudaFree(p);\n"), ("in/d.h", "")])
}

#[test]
fn repeats_are_grouped_and_a_tree_ends_with_a_summary() {
    let run = tree().rhoc(&["hipify", "in", "--out-dir", "out"]).exits(0).says("also at 2:1");
    assert_eq!(run.stderr.matches("warning[inline-ptx]").count(), 1);
    let summary = "1 of 3 files changed. A person is needed at 2 places in 1 file.\n     2  inline-ptx\n\
                   Start with in/a <b>.cu, which has 2.\n";
    assert!(run.stderr.ends_with(summary), "{}", run.stderr);
    let allowed = tree().rhoc(&["hipify", "in", "--check", "--allow", "inline-ptx"]).exits(1);
    assert_eq!(
        allowed.stderr,
        "1 of 3 files would change, and nothing was found that needs a person.\n"
    );
}

#[test]
fn machine_formats_leave_nothing_else_on_standard_error() {
    let messages = |format| -> Value {
        let run =
            tree().rhoc(&["hipify", "in", "--no-output", "--message-format", format]).exits(0);
        serde_json::from_str(&run.stderr).unwrap()
    };
    assert_eq!(
        messages("json")["places"][1],
        json!({ "path": "in/a <b>.cu", "line": 2, "column": 1 })
    );
    let location = json!({
        "artifactLocation": { "uri": "in/a%20%3Cb%3E.cu" },
        "region": { "startLine": 2, "startColumn": 1, "endLine": 2, "endColumn": 4 },
    });
    assert_eq!(
        messages("sarif")["runs"][0]["results"][1]["locations"][0]["physicalLocation"],
        location
    );
}

#[test]
fn the_report_has_findings_and_diffs_and_keeps_code_as_text() {
    let tree = tree();
    tree.rhoc(&["hipify", "in", "--report", "report.html"]).exits(0);
    let page = tree.read("report.html");
    assert!(page.contains("<ins>+hipFree(p);</ins>") && page.contains("<code>inline-ptx</code>"));
    assert!(page.contains("in/a &lt;b&gt;.cu") && !page.contains("<script"));
}
