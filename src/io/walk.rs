//! Listing a folder and all below it.

use std::fs::FileType;
use std::io;
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};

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

impl From<FileType> for EntryKind {
    fn from(kind: FileType) -> Self {
        match kind {
            _ if kind.is_file() => Self::File,
            _ if kind.is_dir() => Self::Folder,
            _ if kind.is_symlink() => Self::Link,
            _ => Self::Special,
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
    /// What git ignores. Outside a repository, only the folder's own `.gitignore` files count.
    pub ignored: bool,
}

/// Everything below `root`, hidden files included, in order of name with folders before their
/// contents. A folder that cannot be listed is one error among the entries.
pub fn walk(root: &Path, skip: &Skip) -> Vec<Result<Entry, Diagnostic>> {
    let real_root = root.canonicalize().unwrap_or_default();
    let within_root =
        |path: &PathBuf| Some(root.join(path.canonicalize().ok()?.strip_prefix(&real_root).ok()?));
    let skipped: Vec<_> = skip.paths.iter().filter_map(within_root).collect();
    let names = skip.names.clone();
    let wanted = move |entry: &DirEntry| {
        !names.iter().any(|name| entry.file_name() == name.as_str())
            && !skipped.iter().any(|path| path == entry.path())
    };
    let in_repository = skip.ignored && real_root.ancestors().any(|up| up.join(".git").exists());
    let entries = WalkBuilder::new(root)
        .standard_filters(false)
        .git_ignore(skip.ignored)
        .require_git(in_repository)
        .parents(in_repository)
        .git_exclude(in_repository)
        .git_global(in_repository)
        // Entries that are compared share their folder, so the whole paths sort as the names would.
        .sort_by_file_path(|a, b| a.as_os_str().cmp(b.as_os_str()))
        .filter_entry(wanted)
        .build();
    let found = entries.filter_map(|entry| match entry {
        Ok(entry) => describe(root, entry).map(Ok),
        Err(error) => explain(root, error).map(Err),
    });
    found.collect()
}

fn describe(root: &Path, entry: DirEntry) -> Option<Entry> {
    let kind = entry.file_type().filter(|_| entry.depth() > 0)?.into();
    let relative = entry.path().strip_prefix(root).unwrap_or(entry.path()).to_owned();
    Some(Entry { path: entry.into_path(), relative, kind })
}

/// `None` for a malformed pattern, which git passes over too.
fn explain(path: &Path, error: ignore::Error) -> Option<Diagnostic> {
    match error {
        ignore::Error::WithPath { path, err } => explain(&path, *err),
        error => Some(Diagnostic::unreadable(path, &io::Error::from(error.io_error()?.kind()))),
    }
}
