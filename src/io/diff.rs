//! Unified diffs that `git apply` and `patch -p1` accept.

use std::io::Write;
use std::path::{Component, Path};

use bstr::ByteSlice;
use similar::{Algorithm, ChangeTag, DiffOp};

/// Lines of context around each change.
const CONTEXT: usize = 3;

/// The changes from `old` to `new` in the file at `path`. Empty if there are none. `None` is a
/// file that is not there. A new file that starts with `#!` becomes a program.
pub fn unified(path: &Path, old: Option<&[u8]>, new: Option<&[u8]>) -> Vec<u8> {
    let name = |side, text: Option<_>| text.map_or(b"/dev/null".to_vec(), |_| label(side, path));
    let mut names = [b"--- ", &*name("a", old), b"\n+++ ", &*name("b", new), b"\n"].concat();
    if old.is_none() && new.is_some_and(|text| text.starts_with(b"#!")) {
        names = [program_header(path), names].concat();
    }
    // Only a line feed ends a line for git, while `similar` would also split at a carriage return.
    let [old, new] =
        [old, new].map(|text| Vec::from_iter(text.unwrap_or_default().lines_with_terminator()));
    let operations = similar::capture_diff_slices(Algorithm::Patience, &old, &new);
    let mut out = Vec::new();
    for hunk in similar::group_diff_ops(operations, CONTEXT) {
        if out.is_empty() {
            out.extend(&names);
        }
        write_hunk(&mut out, &hunk, &old, &new);
    }
    out
}

/// Only git's own header can give a file's mode. No tab ends a name there.
fn program_header(path: &Path) -> Vec<u8> {
    let [old, new] = ["a", "b"].map(|side| label(side, path));
    let names = bstr::join(" ", [&old, &new].map(|name| name.trim_end_with(|end| end == '\t')));
    [b"diff --git ", &*names, b"\nnew file mode 100755\n"].concat()
}

fn write_hunk(out: &mut Vec<u8>, hunk: &[DiffOp], old: &[&[u8]], new: &[&[u8]]) {
    // Writing to memory cannot fail.
    let _ = writeln!(out, "{}", similar::udiff::UnifiedHunkHeader::new(hunk));
    for change in hunk.iter().flat_map(|operation| operation.iter_changes(old, new)) {
        out.push(match change.tag() {
            ChangeTag::Equal => b' ',
            ChangeTag::Delete => b'-',
            ChangeTag::Insert => b'+',
        });
        out.extend_from_slice(change.value());
        if !out.ends_with(b"\n") {
            out.extend_from_slice(b"\n\\ No newline at end of file\n");
        }
    }
}

/// The path as git writes it: no `.` or root, quoted if it must be, and with a tab after a name
/// that holds a space.
fn label(side: &str, path: &Path) -> Vec<u8> {
    let parts =
        path.components().filter(|part| !matches!(part, Component::CurDir | Component::RootDir));
    let parts = parts.map(|part| part.as_os_str().as_encoded_bytes());
    let name = bstr::join("/", [side.as_bytes()].into_iter().chain(parts));
    let is_special = |byte: &u8| byte.is_ascii_control() || matches!(byte, b'"' | b'\\');
    if name.iter().any(is_special) {
        let escape = |byte: &u8| match is_special(byte) {
            true => format!("\\{byte:03o}").into_bytes(),
            false => vec![*byte],
        };
        [b"\"", &*name.iter().flat_map(escape).collect::<Vec<_>>(), b"\""].concat()
    } else if name.contains(&b' ') {
        [&*name, b"\t"].concat()
    } else {
        name
    }
}
