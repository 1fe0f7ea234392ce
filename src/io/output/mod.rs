//! Writing files: only where the user allows it, and never in part.

mod guard;
mod stage;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use parking_lot::RwLock;

use super::diagnostic::{Diagnostic, Place};
use super::input;
use guard::Guard;
pub use guard::resolve;

/// The one way to write files. It starts with no path allowed.
#[derive(Debug, Default)]
pub struct Output {
    /// Every write holds this for reading, so [`Output::halt`] can wait for them all.
    guard: RwLock<Guard>,
    /// Folders that are known to exist, by their paths as given, to where they really are.
    folders: RwLock<HashMap<OsString, PathBuf>>,
}

impl Output {
    /// Allows writes to `path` and, if it is or becomes a folder, to anything in it.
    pub fn allow(&self, path: &Path) -> Result<(), Diagnostic> {
        let mut guard = self.guard.write();
        guard.allow(path).map_err(|cause| Diagnostic::unwritable(path, &cause))
    }

    /// Allows writes anywhere.
    pub fn allow_all(&self) {
        self.guard.write().allow_all();
    }

    /// Forgets which folders exist, for when others may have changed them since the last write.
    pub fn forget_folders(&self) {
        self.folders.write().clear();
    }

    /// Waits for the writes in progress, and runs `last_words` while no other can start.
    pub fn halt<T>(&self, last_words: impl FnOnce() -> T) -> T {
        let _exclusive = self.guard.write();
        last_words()
    }

    /// Makes `contents` the file at `path`, and returns whether that changed it. A new file takes
    /// the permissions of `like`, if that is given.
    pub fn write(
        &self,
        path: &Path,
        contents: &[u8],
        like: Option<&Path>,
    ) -> Result<bool, Diagnostic> {
        let like = like.and_then(|like| fs::metadata(like).ok()).filter(fs::Metadata::is_file);
        self.guarded(path, |destination| {
            if is_stream(path) {
                return File::options().append(true).open(path)?.write_all(contents).map(|()| true);
            }
            stage::file(destination, contents, like.map(|like| like.permissions()))
        })
    }

    /// Copies a file, or a folder without its contents, with its permissions. A link is copied as a
    /// link. Returns whether `to` changed.
    pub fn copy(&self, from: &Path, to: &Path) -> Result<bool, Diagnostic> {
        let unreadable = |cause| Diagnostic::unreadable(from, &cause);
        let original = fs::symlink_metadata(from).map_err(unreadable)?;
        if original.is_symlink() {
            let target = fs::read_link(from).map_err(unreadable)?;
            self.guarded(to, |destination| stage::link(destination, &target))
        } else if original.is_dir() {
            self.guarded(to, |destination| stage::folder(destination, &original.permissions()))
        } else {
            self.write(to, &input::read(from)?, Some(from))
        }
    }

    /// Creates a folder and those above it.
    pub fn create_folder(&self, path: &Path) -> Result<(), Diagnostic> {
        self.guarded(path, |destination| fs::create_dir_all(destination))
    }

    /// Checks `path`, creates its folder, and gives `act` the place to write.
    fn guarded<T>(
        &self,
        path: &Path,
        act: impl FnOnce(&Path) -> io::Result<T>,
    ) -> Result<T, Diagnostic> {
        let fail = |cause| Diagnostic::unwritable(path, &cause);
        let folder = path.parent().unwrap_or(path).as_os_str();
        let known = path.file_name().and_then(|name| {
            let folders = self.folders.read();
            Some(folders.get(folder)?.join(name))
        });
        let is_known = known.is_some();
        let entry = known.map_or_else(|| guard::resolve_folder_of(path), Ok).map_err(fail)?;
        let guard = self.guard.read();
        let destination = guard.destination(entry.clone()).ok_or_else(|| forbidden(path))?;
        if !is_known && let (Some(real), Some(_)) = (entry.parent(), path.file_name()) {
            fs::create_dir_all(real).map_err(fail)?;
            let mut folders = self.folders.write();
            folders.insert(folder.to_owned(), real.to_owned());
        }
        act(&destination).map_err(fail)
    }
}

/// Whether `path` is a device or an open descriptor, which renaming would destroy or bypass.
fn is_stream(path: &Path) -> bool {
    path == "/dev/stdout"
        || path == "/dev/stderr"
        || path.starts_with("/dev/fd")
        || path.starts_with("/dev") && fs::metadata(path).is_ok_and(|found| !found.is_file())
}

fn forbidden(path: &Path) -> Diagnostic {
    Diagnostic::error("write-denied", "this is not among the outputs that the command line names")
        .at(Place::file(path))
        .with_help("if the script should write there, add `--allow-write PATH`")
}
