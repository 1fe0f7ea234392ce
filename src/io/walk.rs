//! Listing a folder and all below it.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::diagnostic::Diagnostic;

/// What an entry of a folder is. Links are not followed.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum EntryKind {
    /// A regular file.
    File,
    /// A folder.
    Folder,
    /// A symbolic link.
    Link,
    /// A pipe, socket or device.
    Special,
}

impl EntryKind {
    /// The name that scripts see.
    pub fn name(self) -> &'static str {
        match self {
            Self::File => "file",
            Self::Folder => "folder",
            Self::Link => "link",
            Self::Special => "special",
        }
    }
}

/// Something found in a folder.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The path, starting with the folder that was walked.
    pub path: PathBuf,
    /// The path within that folder.
    pub relative: PathBuf,
    /// What it is.
    pub kind: EntryKind,
}

/// What a walk leaves out, with everything below it.
#[derive(Debug, Default)]
pub struct Skip {
    /// Entries with one of these names, at any depth.
    pub names: Vec<String>,
    /// These very files or folders, however their paths are spelt.
    pub paths: Vec<PathBuf>,
}

/// Everything below `root`, hidden files included, in order of name with folders before their
/// contents. A folder that cannot be listed is one error among the entries.
pub fn walk(root: &Path, skip: &Skip) -> Vec<Result<Entry, Diagnostic>> {
    let within_root = |path: &PathBuf| {
        let real = path.canonicalize().ok()?;
        Some(root.join(real.strip_prefix(root.canonicalize().ok()?).ok()?))
    };
    let skipped: Vec<_> = skip.paths.iter().filter_map(within_root).collect();
    let wanted = |entry: &DirEntry| {
        !skip.names.iter().any(|name| entry.file_name() == OsStr::new(name))
            && !skipped.iter().any(|path| path == entry.path())
    };
    // Entries that are compared share their folder, so the whole paths sort as the names would.
    let by_name = |a: &DirEntry, b: &DirEntry| a.path().as_os_str().cmp(b.path().as_os_str());
    let entries = WalkDir::new(root).min_depth(1).sort_by(by_name).into_iter().filter_entry(wanted);
    entries
        .map(|entry| entry.map(|entry| describe(root, entry)).map_err(|e| explain(root, e)))
        .collect()
}

fn describe(root: &Path, entry: DirEntry) -> Entry {
    let kind = match entry.file_type() {
        kind if kind.is_file() => EntryKind::File,
        kind if kind.is_dir() => EntryKind::Folder,
        kind if kind.is_symlink() => EntryKind::Link,
        _ => EntryKind::Special,
    };
    let relative = entry.path().strip_prefix(root).unwrap_or(entry.path()).to_owned();
    Entry { path: entry.into_path(), relative, kind }
}

fn explain(root: &Path, error: walkdir::Error) -> Diagnostic {
    let path = error.path().unwrap_or(root).to_owned();
    let cause = error.into_io_error().unwrap_or_else(|| io::Error::other("links form a loop"));
    Diagnostic::unreadable(&path, &cause)
}
