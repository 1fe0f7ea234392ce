use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs::File;
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::Arc;

use bytes::Bytes;
use nix::errno::Errno;
use nix::unistd::{AccessFlags, access};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use rhai::plugin::*;
use rhai::{Array, FnPtr, Map};

use super::convert::{PathHandle, from_path, mismatch, to_array, to_bytes, to_path, to_strings};
use super::{ScriptResult, callback, session};
use crate::io::diagnostic::Diagnostic;
use crate::io::output::{Access, Contents};
use crate::io::walk::{self, EntryKind, Skip};
use crate::io::{diff, input, output};

fn lossy(part: Option<&OsStr>) -> ImmutableString {
    part.unwrap_or_default().to_string_lossy().as_ref().into()
}

/// One path or an array of them, as a list.
fn to_paths(value: Dynamic) -> ScriptResult<Vec<PathHandle>> {
    let items = value.try_cast_result::<Array>().unwrap_or_else(|single| vec![single]);
    items.iter().map(to_path).collect()
}

/// What one path or an array of them have in common.
fn to_access(like: Dynamic) -> ScriptResult<Option<Access>> {
    let is_copy = !like.is_array();
    let common = to_paths(like)?.iter().filter_map(|path| Access::of(path)).reduce(Access::and);
    Ok(if is_copy { common } else { common.map(Access::for_data) })
}

/// A path and what it is. Arrays of these are copied often, so each is one shared handle.
#[derive(Debug)]
pub struct Listed {
    path: PathHandle,
    kind: ImmutableString,
    relative: PathHandle,
}

/// Files and folders. Wherever a path is wanted, a string will do.
#[export_module(manifest)]
pub mod module {
    pub type Path = PathHandle;
    pub type Entry = Arc<Listed>;

    /// The contents of a file, or of standard input for `-`. A large file is mapped, not copied.
    #[rhai_fn(return_raw, volatile)]
    pub fn read(path: Dynamic) -> ScriptResult<Bytes> {
        Ok(input::read(&to_path(&path)?)?)
    }

    /// The contents of a file as a string, without its byte-order mark and with `\n` ending each
    /// line. It is UTF-8, unless that mark says UTF-16. Whatever else it holds becomes U+FFFD.
    #[rhai_fn(return_raw, volatile)]
    pub fn read_text(path: Dynamic) -> ScriptResult<String> {
        Ok(input::text(&read(path)?))
    }

    /// Makes a string or bytes the contents of a file, in one step, and creates its folder. Returns
    /// whether the file changed. The path must be an output that the user named, or inside one.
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
    #[rhai_fn(return_raw, volatile)]
    pub fn replace(
        context: NativeCallContext,
        path: Dynamic,
        old: Dynamic,
        data: Dynamic,
        like: Dynamic,
    ) -> ScriptResult<bool> {
        let old = (!old.is_unit()).then(|| to_bytes(old)).transpose()?;
        let like = to_access(like)?;
        let contents =
            Contents { bytes: &to_bytes(data)?, like: like.as_ref(), replacing: old.as_deref() };
        Ok(session(&context).output.write(&to_path(&path)?, contents)?)
    }

    /// Leaves a file no more readable than `like`, as `write` does. Returns whether that changed it.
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
    #[rhai_fn(return_raw, volatile)]
    pub fn rename(context: NativeCallContext, from: Dynamic, to: Dynamic) -> ScriptResult<()> {
        Ok(session(&context).output.rename(&to_path(&from)?, &to_path(&to)?)?)
    }

    /// Makes `path` a symbolic link to `target`. Returns whether that changed it.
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
    pub fn set_aside(context: NativeCallContext, path: Dynamic) -> ScriptResult<Path> {
        let path = to_path(&path)?;
        let copy = session(&context).output.set_aside(&path)?;
        Ok(path.with_file_name(copy.file_name().unwrap_or_default()).into())
    }

    /// Marks a file, as it is now, as one that rhoc wrote. The mark is an extended attribute.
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
    #[rhai_fn(return_raw, volatile)]
    pub fn copy(context: NativeCallContext, from: Dynamic, to: Dynamic) -> ScriptResult<bool> {
        Ok(session(&context).output.copy(&to_path(&from)?, &to_path(&to)?)?)
    }

    /// Creates a folder and those above it.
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
    /// has, its permission bits as `mode`, and for a link its `target`.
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
        Ok(Dynamic::from_map(Map::from([
            ("kind".into(), EntryKind::from(found.file_type()).name().into()),
            ("mode".into(), i64::from(found.mode() & 0o777).into()),
            ("target".into(), target.map_or(Dynamic::UNIT, from_path)),
        ])))
    }

    /// Whether a file is marked read-only, or this user may not write to it.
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

    /// An `Entry` for everything below a folder, in order of name. Links are not followed. A
    /// folder that cannot be listed is reported as an error, and the walk goes on.
    #[rhai_fn(return_raw, volatile)]
    pub fn walk(context: NativeCallContext, folder: Dynamic) -> ScriptResult<Array> {
        walk_with(context, folder, Map::new())
    }

    /// As `walk`. `settings` may list `skip_names`, to leave out at any depth, and single
    /// `skip_paths`. `skip_ignored` leaves out what git ignores. With `under`, each entry's
    /// `relative` starts with that path.
    #[rhai_fn(name = "walk", return_raw, volatile)]
    pub fn walk_with(
        context: NativeCallContext,
        folder: Dynamic,
        settings: Map,
    ) -> ScriptResult<Array> {
        let (mut skip, mut under) = (Skip::default(), PathBuf::new());
        for (key, value) in settings {
            match key.as_str() {
                "skip_names" => skip.names = to_strings(value)?,
                "skip_paths" => {
                    skip.paths = to_paths(value)?.iter().map(|p| p.to_path_buf()).collect()
                }
                "skip_ignored" => {
                    skip.ignored = value.as_bool().map_err(|_| mismatch("a bool", &value))?
                }
                "under" => under = to_path(&value)?.to_path_buf(),
                _ => return Err(format!("a walk has no setting `{key}`").into()),
            }
        }
        let session = session(&context);
        let entries = walk::walk(&to_path(&folder)?, &skip).into_iter();
        let found = entries.filter_map(|entry| entry.map_err(|e| session.console.report(e)).ok());
        Ok(to_array(found.map(|entry| {
            let (kind, relative) = (entry.kind.name().into(), under.join(entry.relative).into());
            Arc::new(Listed { path: entry.path.into(), kind, relative })
        })))
    }

    /// An `Entry` of a script's own, to go with those of a walk. Its `kind` may be any word.
    #[rhai_fn(return_raw)]
    pub fn entry(path: Dynamic, kind: ImmutableString, relative: Dynamic) -> ScriptResult<Entry> {
        Ok(Arc::new(Listed { path: to_path(&path)?, kind, relative: to_path(&relative)? }))
    }

    /// The changes from `old` to `new`, as a patch of the file at `path` that `git apply` accepts.
    #[rhai_fn(return_raw)]
    pub fn diff(path: Dynamic, old: Dynamic, new: Dynamic) -> ScriptResult<Bytes> {
        Ok(diff::unified(&to_path(&path)?, &to_bytes(old)?, &to_bytes(new)?).into())
    }

    /// A string as a `Path`.
    #[rhai_fn(return_raw)]
    pub fn path(path: Dynamic) -> ScriptResult<Path> {
        to_path(&path)
    }

    /// The absolute form of a path, with no link, `.` or `..` in it. The path need not exist.
    #[rhai_fn(return_raw, volatile)]
    pub fn resolve(path: Dynamic) -> ScriptResult<Path> {
        let path = to_path(&path)?;
        Ok(output::resolve(&path).map_err(|cause| Diagnostic::unreadable(&path, &cause))?.into())
    }

    /// The last part of the path.
    #[rhai_fn(get = "name", pure)]
    pub fn name(path: &mut Path) -> ImmutableString {
        lossy(path.file_name())
    }

    /// The last part of the path, without its extension.
    #[rhai_fn(get = "stem", pure)]
    pub fn stem(path: &mut Path) -> ImmutableString {
        lossy(path.file_stem())
    }

    /// What follows the last dot of the name, in lower case. Empty if there is no dot.
    #[rhai_fn(get = "extension", pure)]
    pub fn extension(path: &mut Path) -> ImmutableString {
        lossy(path.extension().map(OsStr::to_ascii_lowercase).as_deref())
    }

    /// The path as a string that loses nothing: `%` and each byte outside ASCII are written `%XX`.
    #[rhai_fn(get = "escaped", pure)]
    pub fn escaped(path: &mut Path) -> String {
        const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');
        percent_encode(path.as_os_str().as_bytes(), ESCAPED).to_string()
    }

    /// The path that a string from `escaped` stands for.
    pub fn unescaped(text: &str) -> Path {
        PathBuf::from(OsStr::from_bytes(&Cow::from(percent_decode_str(text)))).into()
    }

    /// The path without its last part. A root is its own parent.
    #[rhai_fn(get = "parent", pure)]
    pub fn parent(path: &mut Path) -> Path {
        path.parent().unwrap_or(path).into()
    }

    /// The path with `rest` below it.
    #[rhai_fn(global, pure, return_raw)]
    pub fn join(path: &mut Path, rest: Dynamic) -> ScriptResult<Path> {
        let rest = to_path(&rest)?;
        Ok(if rest.as_os_str().is_empty() {
            path.clone()
        } else {
            std::path::Path::join(path, rest).into()
        })
    }

    /// What is left of the path after `folder`, or `()` if it does not start with `folder`.
    #[rhai_fn(global, pure, return_raw)]
    pub fn relative_to(path: &mut Path, folder: Dynamic) -> ScriptResult<Dynamic> {
        Ok(path.strip_prefix(to_path(&folder)?).map_or(Dynamic::UNIT, from_path))
    }

    /// The path with `suffix` added to its name.
    #[rhai_fn(global, pure)]
    pub fn with_suffix(path: &mut Path, suffix: &str) -> Path {
        let mut name = path.as_os_str().to_owned();
        name.push(suffix);
        PathBuf::from(name).into()
    }

    /// The path as a string.
    #[rhai_fn(global, pure)]
    pub fn to_string(path: &mut Path) -> ImmutableString {
        lossy(Some(path.as_os_str()))
    }

    /// The path in quotes. What is not UTF-8 is escaped, so different paths never look the same.
    #[rhai_fn(global, pure)]
    pub fn to_debug(path: &mut Path) -> String {
        format!("{path:?}")
    }

    /// Whether two paths have the same parts.
    #[rhai_fn(name = "==", global, pure, return_raw)]
    pub fn equals(path: &mut Path, other: Dynamic) -> ScriptResult<bool> {
        Ok(!other.is_unit() && *path == to_path(&other)?)
    }

    /// Whether two paths differ in a part.
    #[rhai_fn(name = "!=", global, pure, return_raw)]
    pub fn differs(path: &mut Path, other: Dynamic) -> ScriptResult<bool> {
        equals(path, other).map(|equal| !equal)
    }

    /// The entry's path, starting with the folder that was walked.
    #[rhai_fn(get = "path", pure)]
    pub fn entry_path(entry: &mut Entry) -> Path {
        entry.path.clone()
    }

    /// The entry's path within the folder that was walked.
    #[rhai_fn(get = "relative", pure)]
    pub fn relative(entry: &mut Entry) -> Path {
        entry.relative.clone()
    }

    /// What the entry is: "file", "folder", "link" or "special".
    #[rhai_fn(get = "kind", pure)]
    pub fn kind(entry: &mut Entry) -> ImmutableString {
        entry.kind.clone()
    }

    /// The entry's path as a string.
    #[rhai_fn(name = "to_string", name = "to_debug", global, pure)]
    pub fn entry_to_string(entry: &mut Entry) -> ImmutableString {
        lossy(Some(entry.path.as_os_str()))
    }
}
