//! Where scripts, modules and their data files are found.
//!
//! All share one tree of names. A command is `NAME.rhai` at its top, and modules are in folders.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use bytes::Bytes;
use include_dir::{Dir, File, include_dir};

use super::catalog::without_markers;
use crate::io::diagnostic::{Diagnostic, Place};
use crate::io::input;
use crate::io::walk::{self, Skip};

/// The commands and the modules that are part of the binary.
static BUNDLED: [Dir; 2] =
    [include_dir!("$CARGO_MANIFEST_DIR/scripts"), include_dir!("$CARGO_MANIFEST_DIR/stdlib")];

/// How the label of such a script starts.
const BUNDLED_LABEL: &str = "<bundled>/";

/// The text of a script or module.
#[derive(Clone, Debug)]
pub struct Script {
    /// The path that messages show, which also identifies the script.
    pub label: String,
    /// The source code.
    pub text: Cow<'static, str>,
}

impl Script {
    /// A script in memory, which messages call `label`.
    pub fn new(label: impl Into<String>, text: impl Into<Cow<'static, str>>) -> Self {
        Self { label: label.into(), text: text.into() }
    }

    /// The script in the file at `path`.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let mut text = input::text(&input::read(path)?);
        // In a comment, a letter that could not be decoded does no harm.
        let has_lost_letter = |line: &str| {
            let before = line.split_once(char::REPLACEMENT_CHARACTER).unwrap_or_default().0;
            before.contains(['"', '`']) && !before.contains("//")
        };
        if let Some(index) = text.lines().position(has_lost_letter) {
            let message = format!("a string in line {} is not UTF-8", index + 1);
            let error = Diagnostic::error("encoding", message).at(Place::file(path));
            return Err(error.with_help("save the file as UTF-8"));
        }
        if text.starts_with("#!") {
            text.insert_str(0, "// ");
        }
        Ok(Self { label: path.display().to_string(), text: text.into() })
    }

    /// The script or module called `name` that is part of the binary.
    fn bundled(name: &str) -> Option<Self> {
        let text = str::from_utf8(bundled(&format!("{name}.rhai"))?).ok()?;
        Some(Self::new(format!("{BUNDLED_LABEL}{name}.rhai"), text))
    }

    /// Whether the script is part of the binary.
    pub(super) fn is_bundled(&self) -> bool {
        self.label.starts_with(BUNDLED_LABEL)
    }

    /// Whether the script is bundled, or an ejected copy that nobody has changed.
    pub(super) fn is_as_bundled(&self) -> bool {
        bundled_files().iter().any(|file| file.contents() == self.text.as_bytes())
    }

    /// The `//!` comment at the top, without its markers.
    pub(crate) fn description(&self) -> String {
        let header = self.text.lines().skip_while(|line| !line.starts_with("//!"));
        without_markers(header.take_while(|line| line.starts_with("//!")))
    }
}

/// The folders that are searched, in order, before the bundled copy.
#[derive(Clone, Debug, Default)]
pub struct Library {
    folders: Vec<PathBuf>,
}

impl Library {
    /// Searches `folders`, then the bundled copy.
    pub fn new(folders: Vec<PathBuf>) -> Self {
        Self { folders }
    }

    /// Searches `first`, then `RHOC_PATH`, then the user's config folder, then the bundled copy.
    pub fn from_environment(mut first: Vec<PathBuf>) -> Self {
        // An empty entry would mean the current folder, which may be a stranger's checkout.
        let path = std::env::var_os("RHOC_PATH").unwrap_or_default();
        first.extend(std::env::split_paths(&path).filter(|folder| folder != ""));
        first.extend(
            dirs::config_dir().map(|config| config.join("rhoc")).filter(|dir| dir.is_dir()),
        );
        Self::new(first)
    }

    /// Every script or module called `name`, the one in force first.
    pub fn scripts(&self, name: &str) -> impl Iterator<Item = Result<Script, Diagnostic>> {
        let overrides = self.overrides(format!("{name}.rhai")).map(|path| Script::read(&path));
        overrides.chain(Script::bundled(name).map(Ok))
    }

    /// The data file called `name`.
    pub(crate) fn resource(&self, name: &str) -> Result<Bytes, Diagnostic> {
        if let Some(path) = self.overrides(name.to_owned()).next() {
            return input::read(&path);
        }
        bundled(name).map(Bytes::from_static).ok_or_else(|| {
            Diagnostic::error("no-resource", format!("the library has no file `{name}`"))
        })
    }

    /// Every command that is in force, by name.
    pub(crate) fn commands(&self) -> BTreeMap<String, Script> {
        let listed = self.folders.iter().filter_map(|folder| folder.read_dir().ok()).flatten();
        let paths = listed.filter_map(|entry| Some(entry.ok()?.path()));
        let paths = paths.chain(BUNDLED[0].files().map(|file| file.path().to_owned()));
        let command = |path: PathBuf| {
            let name = path.file_name()?.to_str()?.strip_suffix(".rhai")?;
            let is_command = |script: &Script| script.text.contains("fn main(");
            Some((name.to_owned(), self.scripts(name).flatten().find(is_command)?))
        };
        paths.filter_map(command).collect()
    }

    /// The name of every module in a folder of the library, in order.
    pub(crate) fn modules(&self) -> Vec<String> {
        let entries = self.folders.iter().flat_map(|folder| walk::walk(folder, &Skip::default()));
        let own = entries.flatten().map(|entry| entry.relative);
        let files = own.chain(bundled_files().into_iter().map(|file| file.path().to_owned()));
        let module = |file: PathBuf| Some(file.to_str()?.strip_suffix(".rhai")?.to_owned());
        let names: BTreeSet<_> = files.filter_map(module).filter(|it| it.contains('/')).collect();
        names.into_iter().collect()
    }

    fn overrides(&self, name: String) -> impl Iterator<Item = PathBuf> {
        let stays_inside = Path::new(&name).components().all(|c| matches!(c, Component::Normal(_)));
        let folders = self.folders.iter().filter(move |_| stays_inside);
        folders.map(move |folder| folder.join(&name)).filter(|path| path.is_file())
    }
}

/// Every file that is part of the binary.
pub fn bundled_files() -> Vec<&'static File<'static>> {
    let (mut folders, mut files) = (Vec::from_iter(&BUNDLED), Vec::new());
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        files.extend(folder.files());
    }
    files
}

fn bundled(name: &str) -> Option<&'static [u8]> {
    BUNDLED.iter().find_map(|folder| folder.get_file(name)).map(File::contents)
}
