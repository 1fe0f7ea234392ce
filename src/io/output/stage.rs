//! Replacing a file in one step, so that it is always whole: old or new.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

use super::access::{self, Access};
use crate::primitives::bytes::release;

const STAGED_PREFIX: &str = ".rhoc-staged-";
/// How much of a large file is in memory at a time.
const CHUNK: usize = 4 << 20;
/// How many bytes of small pieces are gathered into one write.
const GATHERED: usize = 128 << 10;

/// What is to be written, and on which terms.
#[derive(Clone, Copy, Debug)]
pub struct Contents<'a> {
    /// The file's new bytes, one piece after the other.
    pub pieces: &'a [&'a [u8]],
    /// A new file gets this access, less the umask. An existing one keeps its own, as far as this
    /// allows.
    pub like: Option<&'a Access>,
    /// What the file must still hold. Anything else is someone's newer work.
    pub replacing: Option<&'a [u8]>,
}

impl<'a> Contents<'a> {
    /// These pieces, on no terms.
    pub fn of(pieces: &'a [&'a [u8]]) -> Self {
        Self { pieces, like: None, replacing: None }
    }
}

/// Puts `pieces` at `path`, unless they are there already. `write` puts them in the staged file, and
/// if it fails, the old file stays. Returns whether anything changed, or `None` if a device or a
/// pipe is there, which is not to be replaced.
pub fn file(
    path: &Path,
    pieces: &[&[u8]],
    like: Option<&Access>,
    write: impl FnOnce(&NamedTempFile) -> io::Result<()>,
) -> io::Result<Option<bool>> {
    let existing = fs::symlink_metadata(path).ok().filter(|found| !found.is_symlink());
    let staged = match existing {
        None => {
            let staged = stage(path, like.map_or(0o666, Access::first_mode))?;
            like.map_or(Ok(()), |like| like.grant(staged.as_file()))?;
            write(&staged)?;
            staged
        }
        Some(existing) if existing.is_dir() => return Err(io::Error::other("a folder is there")),
        Some(existing) if !existing.is_file() => return Ok(None),
        Some(_) if holds(path, pieces) => {
            return like.map_or(Ok(false), |like| restrict(path, like)).map(Some);
        }
        Some(existing) => {
            let mode = like.map_or(existing.mode() & 0o7777, |like| like.limit(&existing, path));
            // A replacement is its owner's alone until it is whole: whoever opened it earlier could read on.
            let staged = stage(path, 0o600)?;
            write(&staged)?;
            access::inherit(staged.as_file(), path, &existing, mode)?;
            staged
        }
    };
    staged.persist(path)?;
    Ok(Some(true))
}

/// Writes `pieces` to `file`. The pages of those that are mapped are let go on the way, so that the
/// memory in use does not grow with the output.
pub fn fill(file: &File, pieces: &[&[u8]]) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(if pieces.len() > 1 { GATHERED } else { 0 }, file);
    for chunk in pieces.iter().flat_map(|piece| piece.chunks(CHUNK)) {
        out.write_all(chunk)?;
        release(chunk);
    }
    out.flush()
}

/// Fails unless the file at `path` still holds `old`. Anything else is someone's newer work.
pub fn check_unchanged(path: &Path, old: Option<&[u8]>) -> io::Result<()> {
    if old.is_some_and(|old| !holds(path, &[old])) {
        return Err(io::Error::other("it has changed since it was read, so it is left as it is"));
    }
    Ok(())
}

/// Leaves the file at `path` no more readable than `like`. Returns whether that changed it.
pub fn restrict(path: &Path, like: &Access) -> io::Result<bool> {
    let existing = fs::symlink_metadata(path)?;
    let mode = like.limit(&existing, path);
    if !existing.is_file() || mode == existing.mode() & 0o7777 {
        return Ok(false);
    }
    fs::set_permissions(path, Permissions::from_mode(mode)).map(|()| true)
}

fn holds(path: &Path, pieces: &[&[u8]]) -> bool {
    let len: usize = pieces.iter().map(|piece| piece.len()).sum();
    let Ok(mut file) = File::open(path) else { return false };
    let mut buffer = vec![0; len.min(CHUNK)];
    file.metadata().is_ok_and(|found| found.len() == len as u64)
        && pieces.iter().flat_map(|piece| piece.chunks(CHUNK)).all(|chunk| {
            let found = &mut buffer[..chunk.len()];
            let is_same = file.read_exact(found).is_ok() && found == chunk;
            release(chunk);
            is_same
        })
}

/// An empty file that is to become `path`.
fn stage(path: &Path, mode: u32) -> io::Result<NamedTempFile> {
    let open = |staged: &Path| File::options().write(true).create_new(true).mode(mode).open(staged);
    Builder::new().prefix(STAGED_PREFIX).make_in(folder_of(path), open)
}

/// Makes `path` a symbolic link to `target`. Returns whether anything changed.
pub fn link(path: &Path, target: &Path) -> io::Result<bool> {
    if fs::read_link(path).is_ok_and(|old| old == target) {
        return Ok(false);
    }
    let make = |staged: &Path| symlink(target, staged);
    Builder::new().prefix(STAGED_PREFIX).make_in(folder_of(path), make)?.persist(path)?;
    Ok(true)
}

/// Makes `path` a folder that those can enter who can enter `original`, unless it is a folder
/// already. Returns whether anything changed.
pub fn folder(path: &Path, original: &Path) -> io::Result<bool> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => return Ok(false),
        // What belongs in the folder must not land wherever the link leads.
        Ok(found) if found.is_symlink() => fs::remove_file(path)?,
        _ => {}
    }
    let like = Access::of(original).ok_or(io::ErrorKind::NotFound)?;
    // Its owner must be able to fill it.
    let mode = like.first_mode() & fs::metadata(original)?.mode() | 0o700;
    fs::DirBuilder::new().mode(mode).create(path)?;
    like.grant(&File::open(path)?).map(|()| true)
}

/// Removes a file, a link or an empty folder. Returns whether there was one.
pub fn remove(path: &Path) -> io::Result<bool> {
    let is_folder = fs::symlink_metadata(path).is_ok_and(|found| found.is_dir());
    match if is_folder { fs::remove_dir(path) } else { fs::remove_file(path) } {
        Ok(()) => Ok(true),
        Err(cause) => match cause.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::DirectoryNotEmpty => Ok(false),
            _ => Err(cause),
        },
    }
}

/// Renames `path` to the first `PATH.~N~` that is free, as GNU's tools number their backups.
pub fn set_aside(path: &Path) -> io::Result<PathBuf> {
    let mut names = (1..).map(|number| path.with_added_extension(format!("~{number}~")));
    let free = names.find(|name| fs::symlink_metadata(name).is_err()).unwrap_or_default();
    fs::rename(path, &free).map(|()| free)
}

/// Renaming is atomic only within one file system, so files are staged beside their destination.
fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
