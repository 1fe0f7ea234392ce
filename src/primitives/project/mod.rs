//! An index of a tree of sources: who includes whom, what each file defines, and which of some
//! words it uses. It keeps those facts, so it is far smaller than the tree: only the first few
//! inputs keep their tokens, until they are asked for.

mod definitions;
mod facts;
mod finder;
#[cfg(test)]
mod tests;
mod view;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;
use rayon::prelude::*;

use super::lexer::{Kind as TokenKind, MAX_TEXT_LEN, Token};
use super::source::{Assumptions, Source};
pub use definitions::{Definition, Kind};
pub use facts::{Facts, Include};
use finder::Finder;
pub use view::{Found, Given, View};

/// Fewer files than this are not worth starting threads for.
const PARALLEL_FROM: usize = 8;

/// How much text may stay lexed, which spares a small project a second reading.
const MAX_HELD_BYTES: usize = 4 << 20;

/// A position in [`Project::files`].
pub type FileId = usize;

/// What an index records, and where it looks.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    assumptions: Arc<Assumptions>,
    for_any_version: Arc<Assumptions>,
    /// Where a compiler's `-I` would look.
    pub folders: Vec<PathBuf>,
    words: HashSet<Arc<[u8]>>,
    /// For each first byte, a bit for the length of each word that starts with it.
    lengths: Vec<u64>,
}

impl Settings {
    /// Sets what decides which branches are dead. The least values of macros count only for definitions.
    pub fn assume(&mut self, assumptions: Arc<Assumptions>) {
        self.for_any_version = assumptions.without_least().into();
        self.assumptions = assumptions;
    }

    /// Records which files use `word`.
    pub fn watch(&mut self, word: &[u8]) {
        if let Some(&first) = word.first() {
            self.lengths.resize(256, 0);
            self.lengths[usize::from(first)] |= 1 << (word.len() % 64);
            self.words.insert(word.into());
        }
    }

    /// Whether `word` is watched.
    pub fn watches(&self, word: &[u8]) -> bool {
        self.words.contains(word)
    }

    #[inline]
    fn may_watch(&self, token: &Token) -> bool {
        let lengths = self.lengths.get(usize::from(token.first)).copied().unwrap_or(0);
        (lengths >> (token.range().len() % 64) & 1 == 1 || token.respelled)
            && token.kind == TokenKind::Identifier
    }
}

/// One file of a project.
#[derive(Debug)]
pub struct File {
    /// Its path, as it was given or else found.
    pub path: Arc<Path>,
    /// Whether it was given as an input, rather than reached from one.
    pub is_input: bool,
    /// What it includes, defines and uses.
    pub facts: Facts,
    /// The files that include it directly, in order.
    pub includers: Vec<FileId>,
    /// What has been decided about it.
    pub labels: Mutex<BTreeSet<Arc<str>>>,
    /// The names that it settles for the files which are certain to include it.
    settled: Mutex<Vec<Arc<[u8]>>>,
    real: Arc<Path>,
    /// The text of a lone source, which may not be on disk.
    text: Option<Bytes>,
    held: Mutex<Option<Box<Source>>>,
}

impl File {
    fn new(path: Arc<Path>, real: Arc<Path>, is_input: bool) -> Self {
        let (facts, includers, labels, settled, held) = Default::default();
        Self { path, is_input, facts, includers, labels, settled, real, text: None, held }
    }

    /// The file's source, if the index still holds it. It then no longer does.
    pub fn take_source(&self) -> Option<Source> {
        self.held.lock().take().map(|source| *source)
    }

    /// The file's source, read again unless it is held. `None` if it is no plain file that can be read.
    pub fn source(&self) -> Option<Source> {
        if let Some(held) = &*self.held.lock() {
            return Some(Source::clone(held));
        }
        let read = || {
            let found = self.path.metadata().ok()?;
            let is_plain = found.is_file() && found.len() <= MAX_TEXT_LEN as u64;
            Some(is_plain.then(|| std::fs::read(&self.path))?.ok()?.into())
        };
        Source::new(self.text.clone().or_else(read)?).ok()
    }
}

/// For each name, what has that name.
type ByName<T> = OnceLock<HashMap<Arc<[u8]>, Vec<T>>>;

/// The index.
#[derive(Debug, Default)]
pub struct Project {
    /// The inputs in order, and then the headers that they reach.
    pub files: Vec<File>,
    /// How it was made.
    pub settings: Settings,
    inputs: HashMap<Arc<Path>, FileId>,
    definitions: ByName<(FileId, Arc<Definition>)>,
    testers: ByName<FileId>,
    users: ByName<FileId>,
    has_settled: AtomicBool,
}

/// Says whether the path of an include is that of a header which comes with the system.
pub type IsSystem<'a> = &'a dyn Fn(&[u8]) -> bool;

impl Project {
    /// Indexes the `inputs`, and the headers that they reach. An include may also mean one of the
    /// `others`. A file that cannot be read has no facts.
    pub fn new(
        inputs: &[Arc<Path>],
        others: &[Arc<Path>],
        settings: Settings,
        is_system: IsSystem,
    ) -> Self {
        let mut finder = Finder::new(&settings.folders);
        let files = inputs.iter().map(|path| File::new(path.clone(), finder.list(path), true));
        let mut project = Self { files: files.collect(), settings, ..Self::default() };
        others.iter().for_each(|path| drop(finder.list(path)));
        project.inputs = inputs.iter().cloned().zip(0..).collect();
        project.read_from(0);
        project.follow_includes(finder, is_system);
        project
    }

    /// Indexes one source, as if it were the file at `path`, and the headers that it reaches.
    pub fn of_source(
        path: Arc<Path>,
        source: &Source,
        settings: Settings,
        is_system: IsSystem,
    ) -> Self {
        let mut finder = Finder::new(&settings.folders);
        let (real, facts) = (finder.list(&path), Facts::of(source, &settings));
        let file = File { facts, text: Some(source.text().clone()), ..File::new(path, real, true) };
        let mut project = Self { files: vec![file], settings, ..Self::default() };
        project.follow_includes(finder, is_system);
        project
    }

    fn read_from(&mut self, start: FileId) {
        let held = AtomicUsize::new(0);
        let read = |file: &mut File| {
            let Some(source) = file.source() else { return };
            file.facts = Facts::of(&source, &self.settings);
            let size = source.text().len() + size_of::<Source>();
            if file.is_input && held.fetch_add(size, Ordering::Relaxed) + size <= MAX_HELD_BYTES {
                *file.held.get_mut() = Some(source.into());
            }
        };
        match &mut self.files[start..] {
            few if few.len() < PARALLEL_FROM => few.iter_mut().for_each(read),
            many => many.par_iter_mut().for_each(read),
        }
    }

    fn follow_includes(&mut self, mut finder: Finder, is_system: IsSystem) {
        let mut ids: HashMap<_, _> = self.files.iter().map(|it| it.real.clone()).zip(0..).collect();
        let mut wave = 0..self.files.len();
        while !wave.is_empty() {
            for id in wave.clone() {
                let mut includes = std::mem::take(&mut self.files[id].facts.includes);
                for include in &mut includes {
                    include.is_system = is_system(&include.name);
                    let Some(real) = finder.find(&self.files[id].real, include) else { continue };
                    let found = *ids.entry(real).or_insert_with_key(|real| {
                        self.files.push(File::new(real.clone(), real.clone(), false));
                        self.files.len() - 1
                    });
                    include.file = Some(found);
                    if self.files[found].includers.last() != Some(&id) {
                        self.files[found].includers.push(id);
                    }
                }
                self.files[id].facts.includes = includes;
            }
            self.read_from(wave.end);
            wave = wave.end..self.files.len();
        }
    }

    /// The input that was given as `path`.
    pub fn input(&self, path: &Path) -> Option<FileId> {
        self.inputs.get(path).copied()
    }

    /// Every definition of `name`, in the order of the files.
    pub fn definitions(&self, name: &[u8]) -> &[(FileId, Arc<Definition>)] {
        self.look_up(&self.definitions, name, |id, facts| {
            let defining = facts.definitions.iter().filter(|it| it.kind != Kind::Undefined);
            defining.map(|it| (it.name.clone(), (id, it.clone()))).collect()
        })
    }

    /// The files with a condition that names `name`.
    pub fn testers(&self, name: &[u8]) -> &[FileId] {
        self.look_up(&self.testers, name, |id, facts| {
            facts.tested.iter().map(|name| (name.clone(), id)).collect()
        })
    }

    /// The files that use a watched `word`.
    pub fn users(&self, word: &[u8]) -> &[FileId] {
        self.look_up(&self.users, word, |id, facts| {
            facts.words.iter().map(|word| (word.clone(), id)).collect()
        })
    }

    fn look_up<'a, T>(
        &self,
        table: &'a ByName<T>,
        name: &[u8],
        entries: impl Fn(FileId, &Facts) -> Vec<(Arc<[u8]>, T)>,
    ) -> &'a [T] {
        let table = table.get_or_init(|| {
            let mut table = HashMap::<_, Vec<T>>::default();
            let all = self.files.iter().enumerate().flat_map(|(id, file)| entries(id, &file.facts));
            all.for_each(|(name, entry)| table.entry(name).or_default().push(entry));
            table
        });
        table.get(name).map_or(&[], Vec::as_slice)
    }

    /// `files` and all that they include, nearest first, but no more than `limit`. `is_certain`
    /// leaves out conditional includes.
    pub fn reached(&self, files: &[FileId], is_certain: bool, limit: usize) -> Vec<FileId> {
        closure(files, limit, |id| {
            let includes = self.files[id].facts.includes.iter();
            includes.filter(move |it| !(is_certain && it.is_conditional)).filter_map(|it| it.file)
        })
    }

    /// `files` and all that include them, nearest first, but no more than `limit`.
    pub fn reaching(&self, files: &[FileId], limit: usize) -> Vec<FileId> {
        closure(files, limit, |id| self.files[id].includers.iter().copied())
    }

    /// Settles `name` for the files that are certain to include `header`. See [`View::settled`].
    pub fn settle(&self, header: FileId, name: &[u8]) {
        self.files[header].settled.lock().push(name.into());
        self.has_settled.store(true, Ordering::Relaxed);
    }
}

fn closure<I: Iterator<Item = FileId>>(
    start: &[FileId],
    limit: usize,
    neighbours: impl Fn(FileId) -> I,
) -> Vec<FileId> {
    let mut seen = HashSet::default();
    let mut found: Vec<_> = start.iter().copied().filter(|&id| seen.insert(id)).collect();
    let mut next = 0;
    while let Some(&id) = found.get(next) {
        let room = limit.saturating_sub(found.len());
        found.extend(neighbours(id).filter(|&id| seen.insert(id)).take(room));
        next += 1;
    }
    found
}
