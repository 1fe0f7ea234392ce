//! Telling a file that rhoc wrote from one that has been edited since, with nothing beside it.
//!
//! The stamp is an extended attribute that holds a digest of the contents. A copy loses it, and
//! some file systems have none; such a file counts as someone's own.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::primitives::versions::digest;

const ATTRIBUTE: &str = "user.rhoc.written";

pub fn put(path: &Path) -> io::Result<()> {
    let permissions = fs::metadata(path)?.permissions();
    let stamp = digest(&fs::read(path)?);
    // Not even its owner can give an attribute to a read-only file.
    fs::set_permissions(path, Permissions::from_mode(permissions.mode() | 0o200))?;
    let _ = xattr::set(path, ATTRIBUTE, stamp.as_bytes());
    fs::set_permissions(path, permissions)
}

/// Whether the file at `path` holds what it held when it was stamped.
pub fn is_stamped(path: &Path) -> bool {
    let Ok(Some(stamp)) = xattr::get_deref(path, ATTRIBUTE) else { return false };
    fs::read(path).is_ok_and(|contents| digest(&contents).as_bytes() == stamp)
}
