//! Writing files: only where the user allows it, and never in part.

mod access;
mod guard;
mod stage;
mod stamp;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use parking_lot::RwLock;
use tempfile::NamedTempFile;

use super::diagnostic::{Diagnostic, Place};
use super::input;
pub use access::Access;
use guard::Guard;
pub use guard::resolve;
pub use stage::Contents;
pub use stamp::is_stamped;

/// The one way to write files. It starts with no path allowed.
#[derive(Debug, Default)]
pub struct Output {
    /// Every write holds this for reading, so [`Output::halt`] can wait for them all.
    guard: RwLock<Guard>,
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

    /// Waits for the writes in progress, and runs `last_words` while no other can start.
    pub fn halt<T>(&self, last_words: impl FnOnce() -> T) -> T {
        let _exclusive = self.guard.write();
        last_words()
    }

    /// Makes `contents` the file at `path`, and returns whether that changed it.
    pub fn write(&self, path: &Path, contents: Contents) -> Result<bool, Diagnostic> {
        self.put(path, contents.pieces, contents.like, |staged, place| {
            stage::fill(staged.as_file(), contents.pieces)?;
            stage::check_unchanged(place, contents.replacing)
        })
    }

    /// As [`Self::write`], but `check` first gets the path of a new file that holds the `pieces`.
    /// If it fails, what was at `path` stays.
    pub fn write_checked<E: From<Diagnostic>>(
        &self,
        path: &Path,
        pieces: &[&[u8]],
        like: Option<&Access>,
        check: impl FnOnce(&Path) -> Result<(), E>,
    ) -> Result<bool, E> {
        let mut verdict = Ok(());
        let result = self.put(path, pieces, like, |staged, _| {
            stage::fill(staged.as_file(), pieces)?;
            verdict = check(staged.path());
            if verdict.is_ok() { Ok(()) } else { Err(io::ErrorKind::InvalidData.into()) }
        });
        verdict.and(result.map_err(E::from))
    }

    /// `write` gets the staged file to put the `pieces` in, and the place that it is to take.
    fn put(
        &self,
        path: &Path,
        pieces: &[&[u8]],
        like: Option<&Access>,
        write: impl FnOnce(&NamedTempFile, &Path) -> io::Result<()>,
    ) -> Result<bool, Diagnostic> {
        if path.to_string_lossy().ends_with('/') {
            return Err(Diagnostic::unwritable(path, &io::Error::other("this names a folder")));
        }
        let stage = |place: &Path| stage::file(place, pieces, like, |staged| write(staged, place));
        if !is_descriptor(path)
            && let Some(changed) = self.guarded(path, stage)?
        {
            return Ok(changed);
        }
        self.pour(path, pieces).map(|()| true)
    }

    /// Writes to a device, a pipe or a descriptor, which renaming would destroy or bypass. Its
    /// reader may never come, so this holds no lock that Ctrl-C would wait for.
    fn pour(&self, path: &Path, pieces: &[&[u8]]) -> Result<(), Diagnostic> {
        if !self.guard.read().is_named(path) {
            return Err(forbidden(path));
        }
        let stream = File::options().append(true).open(path);
        let result = stream.and_then(|stream| stage::fill(&stream, pieces));
        result.map_err(|cause| Diagnostic::unwritable(path, &cause))
    }

    /// Copies a file, or a folder without its contents, with its permissions. A link is copied as a
    /// link. Returns whether `to` changed.
    pub fn copy(&self, from: &Path, to: &Path) -> Result<bool, Diagnostic> {
        let unreadable = |cause| Diagnostic::unreadable(from, &cause);
        let original = fs::symlink_metadata(from).map_err(unreadable)?;
        if original.is_symlink() {
            self.link(to, &fs::read_link(from).map_err(unreadable)?)
        } else if original.is_dir() {
            self.guarded(to, |place| stage::folder(place, from))
        } else {
            let bytes = input::read(from)?;
            self.put(to, &[&bytes], Access::of(from).as_ref(), |staged, _| {
                if !original.is_file() {
                    return stage::fill(staged.as_file(), &[&bytes]);
                }
                // The kernel does this, and some file systems only share the blocks.
                io::copy(&mut File::open(from)?, &mut staged.as_file()).map(drop)
            })
        }
    }

    /// Makes `path` a symbolic link to `target`. Returns whether that changed it.
    pub fn link(&self, path: &Path, target: &Path) -> Result<bool, Diagnostic> {
        self.guarded(path, |place| stage::link(place, target))
    }

    /// Removes a file, a link or an empty folder. Returns whether there was one.
    pub fn remove(&self, path: &Path) -> Result<bool, Diagnostic> {
        if fs::symlink_metadata(path).is_err() {
            return Ok(false);
        }
        self.guarded(path, stage::remove)
    }

    /// Leaves the file at `path` no more readable than `like`. Returns whether that changed it.
    pub fn restrict(&self, path: &Path, like: &Access) -> Result<bool, Diagnostic> {
        self.guarded(path, |place| stage::restrict(place, like))
    }

    /// Moves a file to a name that is free.
    pub fn rename(&self, from: &Path, to: &Path) -> Result<(), Diagnostic> {
        let from = self.guarded(from, |place| Ok(place.to_owned()))?;
        self.guarded(to, |place| match fs::symlink_metadata(place) {
            Ok(_) => Err(io::ErrorKind::AlreadyExists.into()),
            Err(_) => fs::rename(from, place),
        })
    }

    /// Gives the file at `path` a numbered name beside it, and returns that.
    pub fn set_aside(&self, path: &Path) -> Result<PathBuf, Diagnostic> {
        self.guarded(path, stage::set_aside)
    }

    /// Marks the file at `path`, as it is now, as one that rhoc wrote.
    pub fn stamp(&self, path: &Path) -> Result<(), Diagnostic> {
        let is_file = !is_descriptor(path) && path.is_file();
        if is_file { self.guarded(path, stamp::put) } else { Ok(()) }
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
        let guard = self.guard.read();
        let entry = guard::resolve_folder_of(path).map_err(fail)?;
        let destination = guard.destination(entry.clone()).ok_or_else(|| forbidden(path))?;
        // Even a `mkdir` that fails locks the folder above against the other threads.
        let missing = entry.parent().filter(|folder| !folder.is_dir());
        missing.map_or(Ok(()), fs::create_dir_all).map_err(fail)?;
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
