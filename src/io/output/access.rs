//! Who may read a file, so that what is made from it opens to nobody else.

use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;
use std::sync::{Arc, LazyLock};

use nix::sys::stat::{Mode, umask};
use rayon::prelude::*;
use xattr::FileExt;

const ACL: &str = "system.posix_acl_access";
const GROUP: u32 = 0o070;
const OTHERS: u32 = 0o007;

/// The mask can be read only by setting it.
static UMASK: LazyLock<u32> = LazyLock::new(|| {
    let mask = umask(Mode::from_bits_truncate(0o022));
    umask(mask);
    mask.bits()
});

/// The permissions that an output takes from its inputs.
#[derive(Clone, Debug)]
pub struct Access {
    mode: u32,
    group: u32,
    acl: Option<Vec<u8>>,
}

impl Access {
    /// That of the file or folder at `path`. `None` for anything else, such as a pipe.
    pub fn of(path: &Path) -> Option<Self> {
        let found = fs::metadata(path).ok().filter(|found| found.is_file() || found.is_dir())?;
        // A folder's files can be read by whoever may enter it.
        let mode = if found.is_dir() { (found.mode() & 0o111) * 0o7 } else { found.mode() & 0o777 };
        Some(Self { mode, group: found.gid(), acl: xattr::get_deref(path, ACL).ok().flatten() })
    }

    /// What all of `paths` allow.
    pub fn common(paths: &[Arc<Path>]) -> Option<Self> {
        /// Fewer than this are not worth a second thread.
        const SHARE: usize = 64;
        if paths.len() < SHARE {
            return paths.iter().filter_map(|path| Self::of(path)).reduce(Self::and);
        }
        let each: Vec<_> = paths.par_iter().filter_map(|path| Self::of(path)).collect();
        each.into_iter().reduce(Self::and)
    }

    /// The same readers, for data that is no copy of the input: it can be edited, and not run.
    pub fn for_data(self) -> Self {
        Self { mode: self.mode & 0o666 | 0o600, ..self }
    }

    /// What both allow, for an output that holds something of each.
    pub fn and(self, other: Self) -> Self {
        let mut mode = self.mode & other.mode;
        if self.acl != other.acl {
            return Self { mode: mode & !(GROUP | OTHERS), acl: None, ..self };
        }
        let group = if self.depends_on_group() { self.group } else { other.group };
        if other.depends_on_group() && other.group != group {
            mode &= !(GROUP | OTHERS);
        }
        Self { mode, group, ..self }
    }

    /// Whether a reader's being in the file's group makes a difference.
    fn depends_on_group(&self) -> bool {
        self.acl.is_some() || (self.mode >> 3 ^ self.mode) & 0o004 != 0
    }

    /// The mode to create a file with, before [`Self::grant`].
    pub fn first_mode(&self) -> u32 {
        if self.is_public() { self.mode } else { self.mode & 0o700 }
    }

    fn is_public(&self) -> bool {
        self.acl.is_none() && self.mode & 0o044 == 0o044
    }

    /// Opens a new file or folder to those who can read the input. Where its group or its list
    /// cannot be given, it stays its owner's alone.
    pub fn grant(&self, file: &File) -> io::Result<()> {
        if self.is_public() || self.mode & (GROUP | OTHERS) == 0 {
            return Ok(());
        }
        let own = file.metadata()?.mode() & 0o7700;
        let has_group = !self.depends_on_group() || fchown(file, None, Some(self.group)).is_ok();
        if has_group && set_acl(file, self.acl.as_deref()).is_ok() {
            file.set_permissions(Permissions::from_mode(own | self.mode & 0o077 & !*UMASK))?;
        }
        Ok(())
    }

    /// The mode that a file which exists is left with: closed to those who cannot read the input,
    /// and one that can be run if that can.
    pub fn limit(&self, existing: &Metadata, path: &Path) -> u32 {
        let is_alike = self.is_public()
            || (!self.depends_on_group() || existing.gid() == self.group)
                && xattr::get(path, ACL).ok().flatten().is_some() == self.acl.is_some();
        let readers = if is_alike { self.mode } else { 0 };
        // Each read bit, spread over the three bits of its class.
        let closed = ((!readers & 0o044) >> 2) * 0o7;
        let kept = existing.mode() & 0o7777 & !closed;
        kept | self.mode & (kept & 0o444) >> 2
    }
}

/// Gives `file` the owner, the access list and the other attributes of the one that it replaces.
pub fn inherit(file: &File, path: &Path, existing: &Metadata, mut mode: u32) -> io::Result<()> {
    // Only root may give a file away. Others can keep its group, if they are in it.
    let group = Some(existing.gid());
    if fchown(file, Some(existing.uid()), group).or_else(|_| fchown(file, None, group)).is_err() {
        mode &= !GROUP | (mode & OTHERS) << 3;
    }
    for name in xattr::list(path).into_iter().flatten().filter(|name| name != ACL) {
        // Some belong to the system, which sets them itself.
        if let Ok(Some(value)) = xattr::get(path, &name) {
            let _ = file.set_xattr(name, &value);
        }
    }
    set_acl(file, xattr::get(path, ACL).ok().flatten().as_deref())?;
    file.set_permissions(Permissions::from_mode(mode))
}

fn set_acl(file: &File, acl: Option<&[u8]>) -> io::Result<()> {
    match acl {
        Some(acl) => file.set_xattr(ACL, acl),
        // The folder may have handed down a list of its own.
        None if matches!(file.get_xattr(ACL), Ok(Some(_))) => file.remove_xattr(ACL),
        None => Ok(()),
    }
}
