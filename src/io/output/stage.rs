//! Replacing a file in one step, so that it is always whole: old or new.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Write};
use std::path::Path;

use tempfile::Builder;

const STAGED_PREFIX: &str = ".rhoc-";

/// Puts `contents` at `path`, unless they are there already. Returns whether anything changed, or
/// `None` if a device or a pipe is there, which is not to be replaced.
///
/// A new file gets the permissions of `like`, less the umask. An existing one keeps its owner and
/// permissions, but closes to those who cannot read `like`, and can be run if that can.
pub fn file(path: &Path, contents: &[u8], like: Option<&Metadata>) -> io::Result<Option<bool>> {
    let existing = fs::symlink_metadata(path).ok().filter(|found| !found.is_symlink());
    let permissions = existing.as_ref().map(|existing| system::following(existing, like));
    if let Some(existing) = &existing {
        if existing.is_dir() {
            return Err(io::Error::other("a folder is there"));
        }
        if !existing.is_file() {
            return Ok(None);
        }
        if existing.len() == contents.len() as u64
            && permissions == Some(existing.permissions())
            && fs::read(path).is_ok_and(|old| old == contents)
        {
            return Ok(Some(false));
        }
    }
    #[cfg(target_os = "linux")]
    if existing.is_none() && link_new(path, contents, like).is_ok() {
        return Ok(Some(true));
    }
    let mut builder = Builder::new();
    builder.prefix(STAGED_PREFIX);
    // A replacement is its owner's alone until it is whole: whoever opened it earlier could read on.
    let mut staged = match existing {
        Some(_) => builder.tempfile_in(folder_of(path))?,
        None => builder.make_in(folder_of(path), |staged| system::create(staged, like))?,
    };
    staged.as_file_mut().write_all(contents)?;
    if let Some((existing, permissions)) = existing.zip(permissions) {
        system::keep_owner(staged.as_file(), &existing);
        staged.as_file().set_permissions(permissions)?;
    }
    staged.persist(path)?;
    Ok(Some(true))
}

/// Writes a file that has no name, and then names it. Where the file system can do this, it takes
/// a quarter less time than renaming, and no lock on the folder until the end.
#[cfg(target_os = "linux")]
fn link_new(path: &Path, contents: &[u8], like: Option<&Metadata>) -> io::Result<()> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, OFlags, linkat, open};

    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    let mut file = File::from(open(folder_of(path), flags, system::mode(like).into())?);
    system::keep_group(&file, like);
    file.write_all(contents)?;
    let unnamed = format!("/proc/self/fd/{}", file.as_raw_fd());
    Ok(linkat(CWD, unnamed, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
}

/// Makes `path` a symbolic link to `target`. Returns whether anything changed.
pub fn link(path: &Path, target: &Path) -> io::Result<bool> {
    if fs::read_link(path).is_ok_and(|old| old == target) {
        return Ok(false);
    }
    let make = |staged: &Path| system::symlink(target, staged);
    Builder::new().prefix(STAGED_PREFIX).make_in(folder_of(path), make)?.persist(path)?;
    Ok(true)
}

/// Makes `path` a folder, unless it is one. Returns whether anything changed.
pub fn folder(path: &Path, permissions: &Permissions) -> io::Result<bool> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => return Ok(false),
        // What belongs in the folder must not land wherever the link leads.
        Ok(found) if found.is_symlink() => fs::remove_file(path)?,
        _ => {}
    }
    system::create_folder(path, permissions).map(|()| true)
}

/// Renaming is atomic only within one file system, so files are staged beside their destination.
fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

#[cfg(unix)]
mod system {
    pub use std::os::unix::fs::symlink;
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};

    use super::*;

    pub fn mode(like: Option<&Metadata>) -> u32 {
        like.map_or(0o666, |like| like.mode() & 0o777)
    }

    pub fn following(existing: &Metadata, like: Option<&Metadata>) -> Permissions {
        let Some(like) = like else { return existing.permissions() };
        // Each read bit, spread over the three bits of its class.
        let closed = ((!like.mode() & 0o044) >> 2) * 0o7;
        let kept = existing.mode() & !closed;
        Permissions::from_mode(kept | like.mode() & (kept & 0o444) >> 2)
    }

    pub fn create(path: &Path, like: Option<&Metadata>) -> io::Result<File> {
        let file = File::options().write(true).create_new(true).mode(mode(like)).open(path)?;
        keep_group(&file, like);
        Ok(file)
    }

    /// What only one group may read must not open to another.
    pub fn keep_group(file: &File, like: Option<&Metadata>) {
        if mode(like) & 0o044 == 0o040 {
            let _ = fchown(file, None, like.map(Metadata::gid));
        }
    }

    pub fn create_folder(path: &Path, permissions: &Permissions) -> io::Result<()> {
        // Its owner must be able to fill it.
        fs::DirBuilder::new().mode(permissions.mode() & 0o777 | 0o700).create(path)
    }

    pub fn keep_owner(file: &File, existing: &Metadata) {
        // Only root may give a file away. Others can keep its group, if they are in it.
        let group = Some(existing.gid());
        let _ = fchown(file, Some(existing.uid()), group).or_else(|_| fchown(file, None, group));
    }
}

#[cfg(windows)]
mod system {
    pub use std::os::windows::fs::symlink_file as symlink;

    use super::*;

    pub fn following(existing: &Metadata, _: Option<&Metadata>) -> Permissions {
        existing.permissions()
    }

    pub fn create(path: &Path, _: Option<&Metadata>) -> io::Result<File> {
        File::create_new(path)
    }

    pub fn create_folder(path: &Path, _: &Permissions) -> io::Result<()> {
        fs::create_dir(path)
    }

    pub fn keep_owner(_: &File, _: &Metadata) {}
}
