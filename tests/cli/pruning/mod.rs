//! `prune`, `replace` and `size`.

mod files;
mod folders;
#[cfg(target_os = "linux")]
mod linked;

use std::fs;

use rhoc::primitives::bundle::writer;

use crate::binaries::fixture;
use crate::support::Sandbox;

fn read_fixture(name: &str) -> Vec<u8> {
    fs::read(fixture(name)).unwrap()
}

/// A bundle with a code object filed under each of the `targets`.
fn bundle_for(targets: &[&str]) -> Vec<u8> {
    let code = read_fixture("got.hsaco");
    let ids: Vec<_> = targets.iter().map(|id| format!("hipv4-amdgcn-amd-amdhsa--{id}")).collect();
    let mut entries = vec![("host-x86_64-unknown-linux-gnu-", &b""[..])];
    entries.extend(ids.iter().map(|id| (id.as_str(), &code[..])));
    writer::bundle(&entries, 4096)
}

/// One column of what a command prints as TSV, with spaces between its cells.
fn column(sandbox: &Sandbox, arguments: &[&str], name: &str) -> String {
    let text = sandbox.rhoc(&[arguments, &["--format", "tsv"]].concat()).exits(0).stdout;
    let mut rows = text.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let index = rows.next().unwrap().iter().position(|&it| it == name).unwrap();
    rows.map(|row| row[index]).collect::<Vec<_>>().join(" ")
}

fn targets(sandbox: &Sandbox, file: &str) -> String {
    column(sandbox, &["targets", file], "target")
}

fn contents(sandbox: &Sandbox, name: &str) -> Vec<u8> {
    fs::read(sandbox.path(name)).unwrap()
}
