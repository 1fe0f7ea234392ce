//! Mapped files, whose pages can be handed back.
//!
//! Touching one byte of a mapping can bring in 2 MB around it. Without [`release`], reading a
//! little of each part of a large file would leave much of the file resident.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use bytes::Bytes;
use memmap2::Mmap;
use parking_lot::Mutex;

/// How far a pass through a file should get between calls of [`release`].
pub const RELEASE_STEP: usize = 16 << 20;

/// A slice does not know its owner, so the live mappings are listed here.
static MAPPINGS: Mutex<Vec<(Weak<Mmap>, PathBuf)>> = Mutex::new(Vec::new());

struct Owner(Arc<Mmap>);

impl AsRef<[u8]> for Owner {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// The contents of `file`, which is at `path`, mapped read-only.
///
/// # Safety
/// Nothing may change or truncate the file while its bytes are in use.
pub unsafe fn map(file: &File, path: &Path) -> io::Result<Bytes> {
    // SAFETY: the caller's promise.
    let mapping = Arc::new(unsafe { Mmap::map(file) }?);
    let mut mappings = MAPPINGS.lock();
    mappings.retain(|(mapping, _)| mapping.strong_count() > 0);
    mappings.push((Arc::downgrade(&mapping), path.to_owned()));
    Ok(Bytes::from_owner(Owner(mapping)))
}

/// Calls `act` with the path of the file that is mapped at `address`, if one is. This allocates
/// nothing, so that a signal handler can use it.
pub fn with_path_at(address: *const u8, act: impl FnOnce(&Path)) {
    let holds = |mapping: &Weak<Mmap>| {
        mapping.upgrade().is_some_and(|mapping| mapping.as_ptr_range().contains(&address))
    };
    if let Some((_, path)) = MAPPINGS.lock().iter().find(|(mapping, _)| holds(mapping)) {
        act(path);
    }
}

/// Says that `part` will not be read again soon. It stays valid: if it is part of a mapped file,
/// its pages are dropped and come back on use. Otherwise nothing happens.
pub fn release(part: &[u8]) {
    let holder = (MAPPINGS.lock().iter())
        .filter_map(|(mapping, _)| mapping.upgrade())
        .find(|mapping| mapping.as_ptr_range().contains(&part.as_ptr()));
    if let Some(mapping) = holder {
        let offset = part.as_ptr().addr() - mapping.as_ptr().addr();
        let advice = memmap2::UncheckedAdvice::DontNeed;
        // SAFETY: the mapping is read-only and its file does not change, so no contents are lost.
        let _ = unsafe { mapping.unchecked_advise_range(advice, offset, part.len()) };
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn released_bytes_read_as_before() {
        let contents = vec![7; 100_000];
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(&contents).unwrap();
        // SAFETY: nothing else has this file.
        let mapped = unsafe { map(&file, "test".as_ref()) }.unwrap();
        release(&mapped[5..90_000]);
        release(&contents);
        assert!(mapped == contents && contents.iter().all(|&byte| byte == 7));
    }
}
