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

    /// As [`Self::allow`], for a name that is made from the user's, such as `FILE.hip`. A link of
    /// that name may have come with a stranger's checkout, so it is replaced, not followed.
    pub fn allow_derived(&self, path: &Path) -> Result<(), Diagnostic> {
        self.guard.write().allow_derived(path).map_err(|cause| Diagnostic::unwritable(path, &cause))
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
    /// the permissions of `like`, if that is given, and an old one is left no more readable than it.
    pub fn write(
        &self,
        path: &Path,
        contents: &[u8],
        like: Option<&Path>,
    ) -> Result<bool, Diagnostic> {
        if path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(Diagnostic::unwritable(path, &io::Error::other("this names a folder")));
        }
        let like = like.and_then(|like| fs::metadata(like).ok()).filter(fs::Metadata::is_file);
        if !is_descriptor(path) {
            let staged = self.guarded(path, |place| stage::file(place, contents, like.as_ref()))?;
            if let Some(changed) = staged {
                return Ok(changed);
            }
        }
        self.pour(path, contents).map(|()| true)
    }

    /// Writes to a device, a pipe or a descriptor, which renaming would destroy or bypass. Its
    /// reader may never come, so this holds no lock that Ctrl-C would wait for.
    fn pour(&self, path: &Path, contents: &[u8]) -> Result<(), Diagnostic> {
        if !self.guard.read().is_named(path) {
            return Err(forbidden(path));
        }
        let stream = File::options().append(true).open(path);
        let result = stream.and_then(|mut stream| stream.write_all(contents));
        result.map_err(|cause| Diagnostic::unwritable(path, &cause))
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

/// Whether `path` stands for something that this process has open, which may be a plain file.
fn is_descriptor(path: &Path) -> bool {
    let is_in = |folder: &str| path.parent().is_some_and(|parent| parent == folder);
    path == "/dev/stdout" || path == "/dev/stderr" || is_in("/dev/fd") || is_in("/proc/self/fd")
}

fn forbidden(path: &Path) -> Diagnostic {
    Diagnostic::error("write-denied", "this is not among the outputs that the command line names")
        .at(Place::file(path))
        .with_help("if the script should write there, add `--allow-write PATH`")
}
