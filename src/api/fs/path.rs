use std::borrow::Cow;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use rhai::plugin::*;

use crate::api::ScriptResult;
use crate::api::convert::{PathHandle, from_path, to_path};
use crate::io::diagnostic::Diagnostic;
use crate::io::output;

fn lossy(part: Option<&OsStr>) -> ImmutableString {
    part.unwrap_or_default().to_string_lossy().as_ref().into()
}

#[export_module(manifest)]
pub mod module {
    pub type Path = PathHandle;

    /// A string as a `Path`.
    /// > fs::path("50%").escaped // => "50%25"
    #[rhai_fn(return_raw)]
    pub fn path(path: Dynamic) -> ScriptResult<Path> {
        to_path(&path)
    }

    /// The absolute form of a path, with no link, `.` or `..` in it. The path need not exist.
    /// > fs::resolve("./LICENSE") == fs::resolve("LICENSE") // => true
    #[rhai_fn(return_raw, volatile)]
    pub fn resolve(path: Dynamic) -> ScriptResult<Path> {
        let path = to_path(&path)?;
        Ok(output::resolve(&path).map_err(|cause| Diagnostic::unreadable(&path, &cause))?.into())
    }

    /// The last part of the path.
    /// > [path.name, path.stem] // => ["Main.CU", "Main"]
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
    /// > "src/Main.CU".extension // => "cu"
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
    /// > fs::unescaped("café".escaped) == "café" // => true
    pub fn unescaped(text: &str) -> Path {
        PathBuf::from(OsStr::from_bytes(&Cow::from(percent_decode_str(text)))).into()
    }

    /// The path without its last part. A root is its own parent.
    /// > path.parent.join("other.h") == "src/other.h" // => true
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
    /// > path.relative_to("src") // => fs::path("Main.CU")
    #[rhai_fn(global, pure, return_raw)]
    pub fn relative_to(path: &mut Path, folder: Dynamic) -> ScriptResult<Dynamic> {
        Ok(path.strip_prefix(to_path(&folder)?).map_or(Dynamic::UNIT, from_path))
    }

    /// The path with `suffix` added to its name.
    /// > path.with_suffix(".bak") != path // => true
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

    /// Compares two paths, part by part.
    #[rhai_fn(name = "==", name = "!=", global, pure, return_raw)]
    pub fn compare(
        context: NativeCallContext,
        path: &mut Path,
        other: Dynamic,
    ) -> ScriptResult<bool> {
        Ok((!other.is_unit() && *path == to_path(&other)?) == (context.fn_name() == "=="))
    }
}
