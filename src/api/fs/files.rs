use std::fs::File;
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::os::unix::fs::MetadataExt;

use bytes::Bytes;
use nix::errno::Errno;
use nix::unistd::{AccessFlags, access};
use rhai::plugin::*;
use rhai::{Array, FnPtr};

use crate::api::convert::{PathHandle, from_path, to_bytes, to_map, to_path, to_paths};
use crate::api::splice::to_rope;
use crate::api::{ScriptResult, session};
use crate::io::diagnostic::Diagnostic;
use crate::io::output::{Access, Contents};
use crate::io::walk::EntryKind;
use crate::io::{diff, input, output};
use crate::quirks::callback;

/// What one path or an array of them have in common.
fn to_access(like: Dynamic) -> ScriptResult<Option<Access>> {
    let is_copy = !like.is_array();
    let common = Access::common(&to_paths(like)?);
    Ok(if is_copy { common } else { common.map(Access::for_data) })
}

/// Files and folders. Wherever a path is wanted, a string will do, also before the dot.
/// > let entry = fs::walk("examples/saxpy/src").find(|entry| entry.path.stem == "main");
/// > let path = fs::path("src/Main.CU");
#[export_module(manifest)]
pub mod module {
    /// The contents of a file, or of standard input for `-`. A large file is mapped, not copied.
    /// > fs::read("LICENSE").starts_with("MIT") // => true
    #[rhai_fn(return_raw, volatile)]
    pub fn read(path: Dynamic) -> ScriptResult<Bytes> {
        Ok(input::read(&to_path(&path)?)?)
    }

    /// The contents of a file as a string, without its byte-order mark and with `\n` ending each
    /// line. It is UTF-8, unless that mark says UTF-16. Whatever else it holds becomes U+FFFD.
    /// > fs::write("target/demo/a.txt", "a\r\n"); fs::read_text("target/demo/a.txt") // => "a\n"
    #[rhai_fn(return_raw, volatile)]
    pub fn read_text(path: Dynamic) -> ScriptResult<String> {
        Ok(input::text(&read(path)?))
    }

    /// Makes a string, bytes or a `Rope` the contents of a file, in one step, and creates its folder.
    /// Returns whether the file changed. The path must be an output that the user named, or inside one.
    #[rhai_fn(return_raw, volatile)]
    pub fn write(context: NativeCallContext, path: Dynamic, data: Dynamic) -> ScriptResult<bool> {
        replace(context, path, Dynamic::UNIT, data, Array::new().into())
    }

    /// As `write`, and the file is left no more readable than `like`. If that is one file, a new file
    /// gets its permissions. If it is an array of files and folders, a new file is plain data.
    #[rhai_fn(name = "write", return_raw, volatile)]
    pub fn write_like(
        context: NativeCallContext,
        path: Dynamic,
        data: Dynamic,
        like: Dynamic,
    ) -> ScriptResult<bool> {
        replace(context, path, Dynamic::UNIT, data, like)
    }

    /// As `write` with `like`, for a file that was read as `old`. If it has changed since, that is
    /// an error, and the file stays.
    /// > fs::write("target/demo/b.txt", "old"); fs::replace("target/demo/b.txt", "old", "new", []) // => true
    #[rhai_fn(return_raw, volatile)]
    pub fn replace(
        context: NativeCallContext,
        path: Dynamic,
        old: Dynamic,
        data: Dynamic,
        like: Dynamic,
    ) -> ScriptResult<bool> {
        let old = (!old.is_unit()).then(|| to_bytes(old)).transpose()?;
        let (rope, like) = (to_rope(data)?, to_access(like)?);
        let pieces: Vec<&[u8]> = rope.pieces().iter().map(|piece| &piece[..]).collect();
        let contents = Contents { pieces: &pieces, like: like.as_ref(), replacing: old.as_deref() };
        Ok(session(&context).output.write(&to_path(&path)?, contents)?)
    }

    /// Leaves a file no more readable than `like`, as `write` does. Returns whether that changed it.
    /// > fs::write("target/demo/b.txt", ""); fs::restrict("target/demo/b.txt", []) // => false
    #[rhai_fn(return_raw, volatile)]
    pub fn restrict(
        context: NativeCallContext,
        path: Dynamic,
        like: Dynamic,
    ) -> ScriptResult<bool> {
        let Some(like) = to_access(like)? else { return Ok(false) };
        Ok(session(&context).output.restrict(&to_path(&path)?, &like)?)
    }

    /// Moves a file to a name that is free. Both must be where `write` may write.
    /// > fs::write("target/demo/c", ""); fs::rename("target/demo/c", "target/demo/d"); fs::remove(fs::set_aside("target/demo/d")) // => true
    #[rhai_fn(return_raw, volatile)]
    pub fn rename(context: NativeCallContext, from: Dynamic, to: Dynamic) -> ScriptResult<()> {
        Ok(session(&context).output.rename(&to_path(&from)?, &to_path(&to)?)?)
    }

    /// Makes `path` a symbolic link to `target`. Returns whether that changed it.
    /// > fs::link("target/demo/here", "."); fs::status("target/demo/here").kind // => "link"
    #[rhai_fn(return_raw, volatile)]
    pub fn link(context: NativeCallContext, path: Dynamic, target: Dynamic) -> ScriptResult<bool> {
        Ok(session(&context).output.link(&to_path(&path)?, &to_path(&target)?)?)
    }

    /// Removes a file, a link or an empty folder where `write` may write. Returns whether it did.
    #[rhai_fn(return_raw, volatile)]
    pub fn remove(context: NativeCallContext, path: Dynamic) -> ScriptResult<bool> {
        Ok(session(&context).output.remove(&to_path(&path)?)?)
    }

    /// Renames a file to the first `PATH.~N~` that is free, and returns that name.
    #[rhai_fn(return_raw, volatile)]
    pub fn set_aside(context: NativeCallContext, path: Dynamic) -> ScriptResult<PathHandle> {
        let path = to_path(&path)?;
        let copy = session(&context).output.set_aside(&path)?;
        Ok(path.with_file_name(copy.file_name().unwrap_or_default()).into())
    }

    /// Marks a file, as it is now, as one that rhoc wrote. The mark is an extended attribute.
    /// > fs::write("target/demo/b.txt", ""); fs::stamp("target/demo/b.txt"); fs::is_stamped("LICENSE") // => false
    #[rhai_fn(return_raw, volatile)]
    pub fn stamp(context: NativeCallContext, path: Dynamic) -> ScriptResult<()> {
        Ok(session(&context).output.stamp(&to_path(&path)?)?)
    }

    /// Whether a file has a stamp, and has not been edited since it got that.
    #[rhai_fn(return_raw, volatile)]
    pub fn is_stamped(path: Dynamic) -> ScriptResult<bool> {
        Ok(output::is_stamped(&to_path(&path)?))
    }

    /// Calls `work` while no other run is doing so for this folder, and returns its result.
    /// > fs::in_turn("target/demo", || 7) // => 7
    #[rhai_fn(return_raw, volatile)]
    pub fn in_turn(
        context: NativeCallContext,
        folder: Dynamic,
        work: FnPtr,
    ) -> ScriptResult<Dynamic> {
        let path = to_path(&folder)?;
        let folder = File::open(&path).map_err(|cause| Diagnostic::unreadable(&path, &cause))?;
        // Some network file systems have no locks, and a single run needs none.
        let _ = folder.lock();
        callback::call(&work, &context, [])
    }

    /// Copies a file or a folder with its permissions, or a link as a link. Returns whether
    /// `to` changed. A folder's contents are not copied.
    /// > fs::copy("LICENSE", "target/demo/LICENSE"); fs::exists("target/demo/LICENSE") // => true
    #[rhai_fn(return_raw, volatile)]
    pub fn copy(context: NativeCallContext, from: Dynamic, to: Dynamic) -> ScriptResult<bool> {
        Ok(session(&context).output.copy(&to_path(&from)?, &to_path(&to)?)?)
    }

    /// Creates a folder and those above it.
    /// > fs::create_folder("target/demo/new"); fs::is_folder("target/demo/new") // => true
    #[rhai_fn(return_raw, volatile)]
    pub fn create_folder(context: NativeCallContext, path: Dynamic) -> ScriptResult<()> {
        Ok(session(&context).output.create_folder(&to_path(&path)?)?)
    }

    /// Whether there is anything at a path.
    #[rhai_fn(return_raw, volatile)]
    pub fn exists(path: Dynamic) -> ScriptResult<bool> {
        Ok(to_path(&path)?.exists())
    }

    /// What is at a path, without following a link there, or `()`. It has a `kind`, as an `Entry`
    /// has, its `size`, its permission bits as `mode`, and for a link its `target`.
    #[rhai_fn(return_raw, volatile)]
    pub fn status(path: Dynamic) -> ScriptResult<Dynamic> {
        let path = to_path(&path)?;
        let found = match path.symlink_metadata() {
            Err(cause) if matches!(cause.kind(), NotFound | NotADirectory) => {
                return Ok(Dynamic::UNIT);
            }
            found => found.map_err(|cause| Diagnostic::unreadable(&path, &cause))?,
        };
        let target = found.is_symlink().then(|| path.read_link().ok()).flatten();
        Ok(Dynamic::from_map(to_map([
            ("kind", EntryKind::from(found.file_type()).name().into()),
            ("size", (found.len() as i64).into()),
            ("mode", i64::from(found.mode() & 0o777).into()),
            ("target", target.map_or(Dynamic::UNIT, from_path)),
        ])))
    }

    /// Whether a file is marked read-only, or this user may not write to it.
    /// > fs::is_read_only("LICENSE") // => false
    #[rhai_fn(return_raw, volatile)]
    pub fn is_read_only(path: Dynamic) -> ScriptResult<bool> {
        let path = to_path(&path)?;
        let is_marked = path.metadata().is_ok_and(|found| found.permissions().readonly());
        Ok(is_marked || access(&*path, AccessFlags::W_OK) == Err(Errno::EACCES))
    }

    /// Whether a path leads to a folder.
    #[rhai_fn(return_raw, volatile)]
    pub fn is_folder(path: Dynamic) -> ScriptResult<bool> {
        Ok(to_path(&path)?.is_dir())
    }

    /// The changes from `old` to `new`, as a patch of the file at `path` that `git apply` accepts.
    /// `()` is a file that is not there. A new file that starts with `#!` becomes a program.
    /// > fs::diff("a.txt", "old\n", "new\n").text.lines.extract(3) // => ["-old", "+new"]
    #[rhai_fn(return_raw)]
    pub fn diff(path: Dynamic, old: Dynamic, new: Dynamic) -> ScriptResult<Bytes> {
        let [old, new] =
            [old, new].map(|text| (!text.is_unit()).then(|| to_bytes(text)).transpose());
        Ok(diff::unified(&to_path(&path)?, old?.as_deref(), new?.as_deref()).into())
    }
}
