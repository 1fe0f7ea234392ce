//! What the names in one file mean, by its own definitions and those of its project.

use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;

use super::{Definition, FileId, Kind, Project, definitions};
use crate::primitives::declarations::expression::{self, Meaning, Names};
use crate::primitives::source::{Source, Tokens};

/// How many files one file is taken to see. If it sees more, it is taken to see them all.
const MAX_FILES: usize = 2048;

/// With more definitions than this in force, a name's meaning is unknown.
const MAX_DEFINITIONS: usize = 256;

/// Macros that are taken to have a value, or to be undefined, whatever the project says.
pub type Given = HashMap<Vec<u8>, Option<i64>>;

/// A definition, as one place sees it.
#[derive(Clone, Debug)]
pub struct Found {
    /// The file that has it.
    pub file: FileId,
    /// The definition.
    pub definition: Arc<Definition>,
    /// Whether it may be out of force there.
    pub is_conditional: bool,
}

/// The file's own definitions of one name, each with the last one before it that is still in scope.
type Chain = Vec<(Arc<Definition>, Option<usize>)>;

/// A name, and which of the sets in `seen` it is looked up in.
type Question = (Box<[u8]>, usize);

/// A project, as one of its files sees it. Its methods take that file's source.
#[derive(Debug)]
pub struct View {
    /// The project.
    pub project: Arc<Project>,
    /// The file.
    pub file: FileId,
    own: OnceLock<HashMap<Arc<[u8]>, Chain>>,
    certain: OnceLock<HashSet<FileId>>,
    /// The files that it includes, and those that its includers do. `None` for too many.
    seen: [OnceLock<Option<HashSet<FileId>>>; 2],
    foreign: Mutex<HashMap<Question, Arc<[Found]>>>,
}

impl View {
    /// The view from `file`.
    pub fn new(project: Arc<Project>, file: FileId) -> Self {
        let (own, certain, seen, foreign) = Default::default();
        Self { project, file, own, certain, seen, foreign }
    }

    /// The names that the headers which the file is certain to include have settled.
    pub fn settled(&self) -> Vec<Arc<[u8]>> {
        if !self.project.has_settled.load(Ordering::Relaxed) {
            return Vec::new();
        }
        let headers = self.certain().iter().filter(|&&id| id != self.file);
        headers.flat_map(|&id| self.project.files[id].settled.lock().clone()).collect()
    }

    /// The definitions of `name` that can be in force at the token `at`.
    pub fn definitions(&self, source: &Source, name: &[u8], at: usize) -> Vec<Found> {
        self.find(source, None, name, &Place::Token(at)).unwrap_or_default()
    }

    /// The integer that `tokens` compute.
    pub fn value(&self, source: &Source, tokens: Tokens, given: &Given) -> Option<i128> {
        let text = &source.text()[source.offsets(tokens.clone())];
        expression::integer(
            text,
            &Lookup { view: self, source, given },
            &Place::Token(tokens.start),
        )
    }

    /// What `tokens` stand for, through aliases and macros.
    pub fn expanded(&self, source: &Source, tokens: Tokens) -> Option<String> {
        let text = &source.text()[source.offsets(tokens.clone())];
        let names = Lookup { view: self, source, given: &Given::default() };
        expression::expanded(text, &names, &Place::Token(tokens.start))
    }

    fn certain(&self) -> &HashSet<FileId> {
        let reached = || self.project.reached(&[self.file], true, MAX_FILES).into_iter().collect();
        self.certain.get_or_init(reached)
    }

    fn own(&self, source: &Source, name: &[u8]) -> &[(Arc<Definition>, Option<usize>)] {
        let chains = self.own.get_or_init(|| {
            let mut chains = HashMap::<_, Chain>::default();
            let liveness = source.liveness(&self.project.settings.assumptions);
            for definition in definitions::scan(source, &liveness, true) {
                let chain = chains.entry(definition.name.clone()).or_default();
                let outer = in_scope(chain, chain.len(), definition.scope.start).next();
                chain.push((definition.into(), outer));
            }
            chains
        });
        chains.get(name).map_or(&[], Vec::as_slice)
    }

    /// The definitions in the files that this one includes or, at the next `level`, in any that
    /// are compiled with it.
    fn foreign(&self, name: &[u8], level: usize) -> Arc<[Found]> {
        let all = self.project.definitions(name);
        if all.is_empty() {
            return Arc::default();
        }
        let seen = self.seen[level].get_or_init(|| {
            let tops = self.project.reaching(&[self.file], if level == 0 { 1 } else { MAX_FILES });
            let files = self.project.reached(&tops, false, MAX_FILES);
            (files.len() < MAX_FILES).then(|| files.into_iter().collect())
        });
        let mut cache = self.foreign.lock();
        let found = cache.entry((name.into(), level)).or_insert_with(|| {
            let in_file = |&id: &FileId| {
                let start = all.partition_point(|entry| entry.0 < id);
                all[start..].iter().take_while(move |entry| entry.0 == id)
            };
            let entries: Box<dyn Iterator<Item = _>> = match seen {
                Some(files) => Box::new(files.iter().flat_map(in_file)),
                None => Box::new(all.iter()),
            };
            let others = entries.filter(|entry| entry.0 != self.file).take(MAX_DEFINITIONS + 1);
            let mut found: Vec<_> = others.map(|(file, it)| self.found(*file, it)).collect();
            found.sort_by_key(|it| (it.file, it.definition.line));
            found.into()
        });
        found.clone()
    }

    fn found(&self, file: FileId, definition: &Arc<Definition>) -> Found {
        let is_reached = file == self.file || self.certain().contains(&file);
        let is_conditional = definition.is_conditional || !is_reached;
        Found { file, definition: definition.clone(), is_conditional }
    }

    /// `None` if there are too many.
    fn find(
        &self,
        source: &Source,
        owner: Option<&[u8]>,
        name: &[u8],
        place: &Place,
    ) -> Option<Vec<Found>> {
        let fits = |definition: &Definition| match (owner, place) {
            (Some(_), _) => definition.owner.as_deref() == owner,
            (None, Place::Header(owner)) if definition.owner == *owner => true,
            (None, _) => !definition.is_member,
        };
        let chain = self.own(source, name);
        let mut found = match place {
            Place::Token(at) if owner.is_none() => self.own_at(source, chain, *at)?,
            Place::Token(_) if chain.len() > MAX_DEFINITIONS => return None,
            _ => {
                let own = chain.iter().take(MAX_DEFINITIONS).map(|(definition, _)| definition);
                // Of this file's names, only its macros can change what a header has written.
                let own = own.filter(|it| fits(it) && (owner.is_some() || it.kind == Kind::Macro));
                own.map(|it| Found { is_conditional: true, ..self.found(self.file, it) }).collect()
            }
        };
        for level in 0..self.seen.len() {
            if found.iter().any(|it| !it.is_conditional) {
                break;
            }
            let foreign =
                Some(self.foreign(name, level)).filter(|it| it.len() <= MAX_DEFINITIONS)?;
            found.retain(|it| it.file == self.file);
            found.extend(foreign.iter().filter(|it| fits(&it.definition)).cloned());
        }
        found.retain(|it| it.definition.kind != Kind::Undefined);
        Some(found)
    }

    /// The file's own definitions at `at`, innermost first, up to one that hides the rest.
    fn own_at(
        &self,
        source: &Source,
        chain: &[(Arc<Definition>, Option<usize>)],
        at: usize,
    ) -> Option<Vec<Found>> {
        let branches = source.branches();
        let around = std::iter::successors(source.branch_at(at), |&inner| branches[inner].parent);
        let around: Vec<_> = around.take(MAX_DEFINITIONS).collect();
        // A macro's body is read where it is used, which may be after any definition.
        let is_in_macro =
            source.directive_at(at).is_some_and(|it| source.is_spelt(it.start + 1, b"define"));
        let at = if is_in_macro { source.tokens().len() } else { at };
        let started = chain.partition_point(|(definition, _)| definition.scope.start <= at);
        let mut found = Vec::new();
        for (count, index) in in_scope(chain, started, at).enumerate() {
            let definition = &chain[index].0;
            let branch = source.branch_at(definition.scope.start);
            let is_around = branch.is_none_or(|branch| around.contains(&branch));
            let is_rival =
                |own: usize| around.iter().any(|&it| branches[it].first == branches[own].first);
            if count == MAX_DEFINITIONS {
                return None;
            } else if !is_around && !is_in_macro && branch.is_some_and(is_rival) {
                continue;
            }
            let is_conditional = definition.is_conditional && !is_around;
            found.push(Found { is_conditional, ..self.found(self.file, definition) });
            if !is_conditional && !is_in_macro {
                break;
            }
        }
        Some(found)
    }
}

/// Those of the first `count` of a chain whose scope holds the token `at`, innermost first.
fn in_scope(
    chain: &[(Arc<Definition>, Option<usize>)],
    count: usize,
    at: usize,
) -> impl Iterator<Item = usize> {
    let outwards = std::iter::successors(count.checked_sub(1), |&index| chain[index].1);
    outwards.filter(move |&index| at < chain[index].0.scope.end)
}

/// Where a name is written.
#[derive(Clone)]
enum Place {
    /// In the file itself.
    Token(usize),
    /// In another file, within this class or namespace.
    Header(Option<Arc<[u8]>>),
}

struct Lookup<'a> {
    view: &'a View,
    source: &'a Source,
    given: &'a Given,
}

impl Names for Lookup<'_> {
    type Place = Place;

    fn meaning(&self, owner: Option<&[u8]>, name: &[u8], place: &Place) -> Option<Meaning<Place>> {
        if let Some(value) = self.given.get(name) {
            return Some(Meaning::Macro(format!(" {}", value.unwrap_or(0)).into()));
        }
        let mut found = self.view.find(self.source, owner, name, place)?;
        // In `#ifdef A`, `#define B A`, `#else`, `#define B 0`, the second is only a default.
        let passes_on = |it: &Found| {
            let value = it.definition.value.as_deref().unwrap_or_default();
            it.definition.kind == Kind::Macro
                && self.given.keys().any(|key| value.contains_str(key))
        };
        if found.iter().any(passes_on) {
            found.retain(passes_on);
        }
        let Found { file, definition, .. } = found.first()?;
        let Definition { kind, head, value, .. } = &**definition;
        let agrees = |it: &Found| (&it.definition.head, &it.definition.value) == (head, value);
        let value = value.as_deref().filter(|_| found.iter().all(agrees))?;
        let place = match *file == self.view.file {
            true => Place::Token(definition.scope.start.saturating_sub(1)),
            false => Place::Header(definition.owner.clone()),
        };
        Some(match kind {
            Kind::Macro => Meaning::Macro([head, &b" "[..], value].concat()),
            Kind::Alias => Meaning::Text(value.into(), place),
            _ if head.is_empty() => Meaning::Text([b"(", value, b")"].concat(), place),
            _ => Meaning::Text([b"((", &**head, b")(", value, b"))"].concat(), place),
        })
    }

    fn is_defined(&self, name: &[u8]) -> Option<bool> {
        self.given.get(name).map(Option::is_some)
    }
}
