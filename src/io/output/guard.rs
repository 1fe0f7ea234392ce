//! Which paths may be written, and where a path really leads.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

/// The paths that the user has named as outputs.
#[derive(Debug, Default)]
pub struct Guard {
    allows_all: bool,
    /// Each named path, to where it leads if it is a link.
    named: HashMap<PathBuf, PathBuf>,
    /// Files that may be written, and folders in which anything may.
    roots: HashSet<PathBuf>,
}

impl Guard {
    pub fn allow_all(&mut self) {
        self.allows_all = true;
    }

    pub fn allow(&mut self, path: &Path) -> io::Result<()> {
        // As from a shell variable that is not set. It would resolve to the current folder.
        if path.as_os_str().is_empty() {
            return Err(io::Error::other("the name of an output is empty"));
        }
        let real = resolve(path)?;
        self.named.insert(resolve_folder_of(path)?, real.clone());
        self.roots.insert(real);
        Ok(())
    }

    /// As [`Self::allow`], but a link at `path` is none that the user has named.
    pub fn allow_derived(&mut self, path: &Path) -> io::Result<()> {
        self.roots.insert(resolve_folder_of(path)?);
        Ok(())
    }

    /// Whether the user has chosen this very path.
    pub fn is_named(&self, path: &Path) -> bool {
        self.allows_all
            || resolve_folder_of(path).is_ok_and(|entry| self.named.contains_key(&entry))
    }

    /// Where a write to `entry`, whose folder is resolved, should land. `None` if it is forbidden.
    ///
    /// A link that the user named is followed. Any other link is replaced, so that a link inside
    /// an output folder cannot lead a write elsewhere.
    pub fn destination(&self, entry: PathBuf) -> Option<PathBuf> {
        if let Some(real) = self.named.get(&entry) {
            Some(real.clone())
        } else if self.allows_all {
            Some(entry.canonicalize().unwrap_or(entry))
        } else {
            entry.ancestors().any(|path| self.roots.contains(path)).then_some(entry)
        }
    }
}

/// The absolute form of `path` with no link, `.` or `..` in it. It need not exist.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    let absolute = std::path::absolute(Path::new(".").join(path))?;
    if is_direct(&absolute) {
        return Ok(absolute.components().collect());
    }
    let mut real = PathBuf::new();
    for part in absolute.components() {
        if part == Component::ParentDir {
            real.pop();
            continue;
        }
        real.push(part);
        if fs::symlink_metadata(&real).is_ok_and(|found| found.is_symlink()) {
            real = real.canonicalize().unwrap_or(real);
        }
    }
    Ok(real)
}

/// Whether the kernel vouches, in one call, that `path` has no link and no `..` in it.
#[cfg(target_os = "linux")]
fn is_direct(path: &Path) -> bool {
    use nix::errno::Errno;
    use nix::fcntl::{AT_FDCWD, OFlag, OpenHow, ResolveFlag, openat2};

    let flags = OFlag::O_PATH | OFlag::O_CLOEXEC;
    let how = OpenHow::new().flags(flags).resolve(ResolveFlag::RESOLVE_NO_SYMLINKS);
    // A link before the first part that is missing would have given another error.
    path.components().all(|part| part != Component::ParentDir)
        && matches!(openat2(AT_FDCWD, path, how), Ok(_) | Err(Errno::ENOENT))
}

#[cfg(not(target_os = "linux"))]
fn is_direct(_: &Path) -> bool {
    false
}

/// As [`resolve`], but if `path` itself is a link, it stays one.
pub fn resolve_folder_of(path: &Path) -> io::Result<PathBuf> {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => Ok(resolve(folder)?.join(name)),
        _ => resolve(path),
    }
}
