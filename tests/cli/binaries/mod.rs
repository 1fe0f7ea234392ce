//! `targets`, `kernels`, `inspect`, `extract` and `diff`.

mod answers;
mod assembled;
mod commands;
mod damage;
mod gates;
#[cfg(target_os = "linux")]
mod limits;
mod llvm;
mod packages;

use serde_json::Value;

use crate::support::{Sandbox, project};

/// The path of a file in `tests/fixtures/rocm`.
pub fn fixture(name: &str) -> String {
    project("tests/fixtures/rocm").join(name).display().to_string()
}

/// The items that a command prints with `--format json`.
fn json(sandbox: &Sandbox, arguments: &[&str]) -> Vec<Value> {
    let run = sandbox.rhoc(&[arguments, &["--format", "json"]].concat()).exits(0);
    serde_json::from_str(&run.stdout).unwrap()
}

/// One line per row, with the cells of `columns` between spaces.
fn cells(rows: &[Value], columns: &[&str]) -> Vec<String> {
    let cell = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let line =
        |row: &Value| columns.iter().map(|name| cell(&row[name])).collect::<Vec<_>>().join(" ");
    rows.iter().map(line).collect()
}
