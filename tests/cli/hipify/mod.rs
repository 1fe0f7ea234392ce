//! `rhoc hipify` on C++ and CUDA sources.

mod answers;
mod both_vendors;
pub mod cases;
mod damage;
mod drop_in;
mod files;
mod forgiven;
mod host_builds;
mod includes;
mod later_runs;
mod libraries;
mod numbers;
mod project;
mod reports;
mod run_time_code;
mod support_headers;
mod warps;

use crate::support::{Run, Sandbox};

const RUNTIME: &str = "#include <hip/hip_runtime.h>\n";

/// Converts `text` as the file `name`, and checks that converting the result changes nothing.
#[track_caller]
pub fn convert(name: &str, text: impl AsRef<[u8]>, options: &[&str]) -> Run {
    let sandbox = Sandbox::new();
    let arguments = [&["hipify", name, "--message-format", "short"], options].concat();
    sandbox.write(name, text);
    let first = sandbox.rhoc(&arguments).exits(0);
    sandbox.write(name, &first.stdout_bytes);
    assert_eq!(sandbox.rhoc(&arguments).exits(0).stdout, first.stdout, "a second run changed it");
    first
}

/// The line and code of each finding, from the short format.
pub fn findings(run: &Run) -> Vec<(usize, &str)> {
    let mut found: Vec<_> = (run.stderr.lines())
        .map(|line| {
            (
                line.split(':').nth(1).unwrap().parse().unwrap(),
                line.split(['[', ']']).nth(1).unwrap(),
            )
        })
        .collect();
    found.sort();
    found
}
