//! Which file an include means, when the build's flags are not known.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};

use super::Include;

/// Below a folder, how deep the shallowest candidate lies, and which it is unless there are several.
type Nearest = HashMap<PathBuf, (usize, Option<Arc<Path>>)>;

/// Looks for headers. Every path that it returns is real: absolute, and through no linked folder.
#[derive(Default)]
pub(super) struct Finder {
    folders: Vec<PathBuf>,
    real_folders: HashMap<PathBuf, PathBuf>,
    /// The project's files, sorted from the end, so that those with one suffix are neighbours.
    listed: Vec<Arc<Path>>,
    is_sorted: bool,
    is_listed: HashSet<Arc<Path>>,
    on_disk: HashMap<PathBuf, Option<Arc<Path>>>,
    by_suffix: HashMap<Vec<u8>, Nearest>,
}

impl Finder {
    pub fn new(folders: &[PathBuf]) -> Self {
        let folders = folders.iter().filter_map(|folder| folder.canonicalize().ok()).collect();
        Self { folders, ..Self::default() }
    }

    /// Takes `path` as one of the project's files, and returns its real path.
    pub fn list(&mut self, path: &Path) -> Arc<Path> {
        let folder = path.parent().unwrap_or(path);
        let real = self.real_folders.entry(folder.into()).or_insert_with(|| {
            Path::new(".").join(folder).canonicalize().unwrap_or_else(|_| folder.into())
        });
        let real: Arc<Path> = real.join(path.file_name().unwrap_or_default()).into();
        if self.is_listed.insert(real.clone()) {
            self.listed.push(real.clone());
        }
        real
    }

    /// The file that an `include` in the file at `from` means.
    pub fn find(&mut self, from: &Path, include: &Include) -> Option<Arc<Path>> {
        let name = include.name.replace("\\", "/");
        let path = Path::new(OsStr::from_bytes(&name));
        let beside = from.parent().filter(|_| include.is_quoted);
        let folders = beside.into_iter().chain(self.folders.iter().map(PathBuf::as_path));
        let places: Vec<_> = folders.map(|folder| joined(folder, path)).collect();
        // In angle brackets, a name with no extension is the standard library's.
        let may_guess = !include.is_system && (include.is_quoted || path.extension().is_some());
        let found = places.into_iter().find_map(|place| self.existing(place));
        found.or_else(|| may_guess.then(|| self.nearest(from, &name))?).filter(|it| **it != *from)
    }

    fn existing(&mut self, place: PathBuf) -> Option<Arc<Path>> {
        let look =
            |place: &PathBuf| Some(place.is_file().then(|| place.canonicalize())?.ok()?.into());
        let listed = self.is_listed.get(&*place).cloned();
        listed.or_else(|| self.on_disk.entry(place).or_insert_with_key(look).clone())
    }

    fn nearest(&mut self, from: &Path, name: &[u8]) -> Option<Arc<Path>> {
        if !std::mem::replace(&mut self.is_sorted, true) {
            self.listed.sort_by(|a, b| backwards(a).cmp(backwards(b)));
        }
        let suffix = [b"/", name.strip_prefix(b"./").unwrap_or(name)].concat();
        let nearest = self.by_suffix.entry(suffix).or_insert_with_key(|suffix| {
            let start = self.listed.partition_point(|path| backwards(path).lt(suffix.iter().rev()));
            let has_suffix = |path: &&Arc<Path>| path.as_os_str().as_bytes().ends_with(suffix);
            let mut nearest = Nearest::default();
            for path in self.listed[start..].iter().take_while(has_suffix) {
                for (depth, folder) in path.ancestors().enumerate().skip(1) {
                    let best = nearest.entry(folder.into()).or_insert((usize::MAX, None));
                    if depth <= best.0 {
                        *best = (depth, (depth < best.0).then(|| path.clone()));
                    }
                }
            }
            nearest
        });
        if nearest.is_empty() {
            return None;
        }
        from.ancestors().find_map(|folder| nearest.get(folder))?.1.clone()
    }
}

fn backwards(path: &Path) -> impl Iterator<Item = &u8> {
    path.as_os_str().as_bytes().iter().rev()
}

/// `path` from `folder`, without `.` and `..`.
fn joined(folder: &Path, path: &Path) -> PathBuf {
    let mut place = folder.to_owned();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = place.pop(),
            Component::CurDir => {}
            part => place.push(part),
        }
    }
    place
}
