//! CMake files, through `rhoc hipify` and `rhoc hipify-cmakefile`.

mod builds;
mod cmakefile;
mod flags;
mod language;
mod rules;
mod switch;
mod trees;

use crate::hipify::{convert, findings};

/// Checks what `text` becomes, and the line and code of each finding.
#[track_caller]
fn check(text: &str, expected: &str, found: &[(usize, &str)]) {
    let run = convert("CMakeLists.txt", text, &[]);
    assert_eq!(run.stdout, expected);
    assert_eq!(findings(&run), found);
}

/// Checks what `text` becomes, whatever the findings.
#[track_caller]
fn becomes(text: &str, expected: &str) {
    assert_eq!(convert("CMakeLists.txt", text, &[]).stdout, expected);
}

#[track_caller]
fn stays(text: &str) {
    check(text, text, &[]);
}
