use std::path::PathBuf;
use std::sync::Arc;

use rhai::plugin::*;
use rhai::{Array, Map};

use crate::api::convert::{PathHandle, cast, to_array, to_path, to_paths, to_strings};
use crate::api::{ScriptResult, session};
use crate::io::walk::{self, Skip};

/// A path and what it is. Arrays of these are copied often, so each is one shared handle.
#[derive(Debug)]
pub struct Listed {
    path: PathHandle,
    kind: ImmutableString,
    relative: PathHandle,
}

#[export_module(manifest)]
pub mod module {
    pub type Entry = Arc<Listed>;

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
                "skip_ignored" => skip.ignored = cast(value, "a bool")?,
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
    /// > fs::entry("../src/a.cu", "file", "src/a.cu").relative.name // => "a.cu"
    #[rhai_fn(return_raw)]
    pub fn entry(path: Dynamic, kind: ImmutableString, relative: Dynamic) -> ScriptResult<Entry> {
        Ok(Arc::new(Listed { path: to_path(&path)?, kind, relative: to_path(&relative)? }))
    }

    /// The entry's path, starting with the folder that was walked.
    /// > [entry.kind, `${entry.relative}`, `${entry.path}`] // => ["file", "main.cu", "examples/saxpy/src/main.cu"]
    #[rhai_fn(get = "path", pure)]
    pub fn entry_path(entry: &mut Entry) -> PathHandle {
        entry.path.clone()
    }

    /// The entry's path within the folder that was walked.
    #[rhai_fn(get = "relative", pure)]
    pub fn relative(entry: &mut Entry) -> PathHandle {
        entry.relative.clone()
    }

    /// What the entry is: "file", "folder", "link" or "special".
    #[rhai_fn(get = "kind", pure)]
    pub fn kind(entry: &mut Entry) -> ImmutableString {
        entry.kind.clone()
    }

    /// The entry's path as a string.
    #[rhai_fn(name = "to_string", name = "to_debug", global, pure)]
    pub fn entry_to_string(entry: &mut Entry) -> String {
        entry.path.display().to_string()
    }
}
