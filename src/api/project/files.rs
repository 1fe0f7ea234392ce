use std::sync::Arc;

use rhai::plugin::*;
use rhai::{Array, Map};

use crate::api::ScriptResult;
use crate::api::convert::{
    PathHandle, from_text, mismatch, or_unit, to_array, to_items, to_strings,
};
use crate::api::rewrite::RulesHandle;
use crate::api::source::{Document, Span};
use crate::io::diagnostic::{Diagnostic, Place};
use crate::primitives::project::{self, FileId, Found, Given, IsSystem, Kind, Settings, View};

/// An index, and the rules that made it.
#[derive(Clone)]
pub struct ProjectHandle {
    pub index: Arc<project::Project>,
    pub rules: RulesHandle,
}

pub fn build(
    set: &RulesHandle,
    make: impl FnOnce(Settings, IsSystem) -> project::Project,
) -> ProjectHandle {
    let (indexing, rules) = (set.indexing.read(), set.read());
    let is_known = |path: &[u8]| indexing.system.contains(path) || rules.first_for(path).is_some();
    let is_system = |path: &[u8]| {
        is_known(path) || path.split_inclusive(|&byte| byte == b'/').next().is_some_and(is_known)
    };
    let index = make(indexing.settings.clone(), &is_system).into();
    ProjectHandle { index, rules: set.clone() }
}

/// A source that is in no project is a project by itself.
pub fn view_of<'a>(set: &RulesHandle, source: &'a Document) -> &'a View {
    source.view.get_or_init(|| {
        let (path, text) = (source.path.clone(), &source.source);
        let lone = build(set, |settings, is_system| {
            project::Project::of_source(path, text, settings, is_system)
        });
        View::new(lone.index, 0)
    })
}

impl ProjectHandle {
    fn file(&self, id: FileId) -> FileHandle {
        FileHandle { project: self.clone(), id }
    }

    fn some(&self, ids: impl IntoIterator<Item = FileId>) -> Array {
        to_array(ids.into_iter().map(|id| self.file(id)))
    }

    fn all_that(&self, test: impl Fn(&project::File) -> bool) -> Array {
        self.some((0..self.index.files.len()).filter(|&id| test(&self.index.files[id])))
    }

    fn ids(&self, files: Dynamic) -> ScriptResult<Vec<FileId>> {
        let id = |file: &Dynamic| match file.read_lock::<FileHandle>() {
            Some(own) if Arc::ptr_eq(&own.project.index, &self.index) => Ok(own.id),
            _ => Err(mismatch("a file of this project", file)),
        };
        to_items(files).iter().map(id).collect()
    }

    fn definition(&self, file: FileId, it: &project::Definition, is_conditional: bool) -> Map {
        Map::from([
            ("name".into(), from_text(&it.name).into()),
            ("kind".into(), it.kind.name().into()),
            ("value".into(), from_text(it.value.as_deref().unwrap_or_default()).into()),
            ("file".into(), Dynamic::from(self.file(file))),
            ("line".into(), (it.line as i64).into()),
            ("is_conditional".into(), is_conditional.into()),
        ])
    }
}

/// One file of a project.
#[derive(Clone)]
pub struct FileHandle {
    pub project: ProjectHandle,
    pub id: FileId,
}

impl FileHandle {
    fn get(&self) -> &project::File {
        &self.project.index.files[self.id]
    }
}

fn view(source: &Document) -> &View {
    source
        .view
        .get()
        .unwrap_or_else(|| view_of(&RulesHandle::of(source).unwrap_or_default(), source))
}

#[export_module(manifest)]
pub mod module {
    pub type Project = ProjectHandle;
    pub type ProjectFile = FileHandle;

    /// The inputs in order, and then the other headers that they reach.
    #[rhai_fn(get = "files", pure)]
    pub fn files(project: &mut Project) -> Array {
        project.all_that(|_| true)
    }

    /// The rule set that made the index.
    /// > tree.rules.options // => #{}
    #[rhai_fn(get = "rules", pure)]
    pub fn rules(project: &mut Project) -> RulesHandle {
        project.rules.clone()
    }

    /// The files whose live code uses a watched word, or any of an array of them.
    #[rhai_fn(global, pure, return_raw)]
    pub fn using(project: &mut Project, words: Dynamic) -> ScriptResult<Array> {
        let words = to_strings(words)?;
        if let Some(word) = words.iter().find(|it| !project.index.settings.watches(it.as_bytes())) {
            return Err(format!("`{word}` is not watched: call `set.watch` before indexing").into());
        }
        let users = words.iter().flat_map(|word| project.index.users(word.as_bytes()));
        let mut users: Vec<_> = users.copied().collect();
        users.sort_unstable();
        users.dedup();
        Ok(project.some(users))
    }

    /// The files with an `#if` or the like that names this macro.
    /// > tree.testing("NO_SUCH_MACRO") // => []
    #[rhai_fn(global, pure)]
    pub fn testing(project: &mut Project, name: &str) -> Array {
        project.some(project.index.testers(name.as_bytes()).iter().copied())
    }

    /// Each definition of a name outside functions. One is a map with the `name`, its `kind`
    /// ("macro", "constant", "alias" or "function"), the text of its `value`, its `file` and `line`,
    /// and whether it `is_conditional`.
    /// > tree.definitions("main")[0].kind // => "function"
    #[rhai_fn(global, pure)]
    pub fn definitions(project: &mut Project, name: &str) -> Array {
        let all = project.index.definitions(name.as_bytes()).iter();
        to_array(all.map(|(file, it)| project.definition(*file, it, it.is_conditional)))
    }

    /// A file or an array of them, and all that those include, at any depth.
    /// > tree.reached(file).len() // => 2
    #[rhai_fn(global, pure, return_raw)]
    pub fn reached(project: &mut Project, files: Dynamic) -> ScriptResult<Array> {
        Ok(project.some(project.index.reached(&project.ids(files)?, false, usize::MAX)))
    }

    /// A file or an array of them, and all that include those, at any depth.
    /// > tree.reaching(file) // => [file]
    #[rhai_fn(global, pure, return_raw)]
    pub fn reaching(project: &mut Project, files: Dynamic) -> ScriptResult<Array> {
        Ok(project.some(project.index.reaching(&project.ids(files)?, usize::MAX)))
    }

    /// The files that are marked with `label`.
    /// > file.mark("first"); tree.marked("first").len() // => 1
    #[rhai_fn(global, pure, volatile)]
    pub fn marked(project: &mut Project, label: &str) -> Array {
        project.all_that(|file| file.labels.lock().contains(label))
    }

    /// The source's file in its project.
    /// > name.source.file.project.files.len() // => 1
    #[rhai_fn(get = "file", pure, volatile)]
    pub fn file_of(source: &mut Arc<Document>) -> ProjectFile {
        let (view, rules) = (view(source), RulesHandle::of(source).unwrap_or_default());
        ProjectHandle { index: view.project.clone(), rules }.file(view.file)
    }

    /// The file's project.
    #[rhai_fn(get = "project", pure)]
    pub fn project_of(file: &mut ProjectFile) -> Project {
        file.project.clone()
    }

    /// The file's position among its project's `files`.
    /// > file.id // => 0
    #[rhai_fn(get = "id", pure)]
    pub fn id(file: &mut ProjectFile) -> i64 {
        file.id as i64
    }

    /// The file's path, as it was given or else found.
    #[rhai_fn(get = "path", pure)]
    pub fn path(file: &mut ProjectFile) -> PathHandle {
        file.get().path.clone()
    }

    /// Whether the file is an input, rather than a header that one reaches.
    /// > file.is_input // => true
    #[rhai_fn(get = "is_input", pure)]
    pub fn is_input(file: &mut ProjectFile) -> bool {
        file.get().is_input
    }

    /// The watched words that the file uses.
    /// > file.words // => ["main"]
    #[rhai_fn(get = "words", pure)]
    pub fn words(file: &mut ProjectFile) -> Array {
        to_array(file.get().facts.words.iter().map(|word| from_text(word)))
    }

    /// The file's definitions outside functions, in order.
    /// > file.definitions.len() > 0 // => true
    #[rhai_fn(get = "definitions", pure)]
    pub fn definitions_in(file: &mut ProjectFile) -> Array {
        let all = file.get().facts.definitions.iter().filter(|it| it.kind != Kind::Undefined);
        to_array(all.map(|it| file.project.definition(file.id, it, it.is_conditional)))
    }

    /// Each live include, as a map with its `name` and `line`, the `file` that it means or `()`, and
    /// whether it `is_quoted` and `is_conditional`.
    /// > file.includes[0].is_conditional // => false
    #[rhai_fn(get = "includes", pure)]
    pub fn includes(file: &mut ProjectFile) -> Array {
        to_array(file.get().facts.includes.iter().map(|include| {
            Map::from([
                ("name".into(), from_text(&include.name).into()),
                ("line".into(), (include.line as i64).into()),
                ("file".into(), or_unit(include.file.map(|id| file.project.file(id)))),
                ("is_quoted".into(), include.is_quoted.into()),
                ("is_conditional".into(), include.is_conditional.into()),
            ])
        }))
    }

    /// The files that include this one directly.
    /// > file.includers // => []
    #[rhai_fn(get = "includers", pure)]
    pub fn includers(file: &mut ProjectFile) -> Array {
        file.project.some(file.get().includers.iter().copied())
    }

    /// The names of the quoted includes that were not found, other than the system's.
    /// > file.missing // => []
    #[rhai_fn(get = "missing", pure)]
    pub fn missing(file: &mut ProjectFile) -> Array {
        let lost = file.get().facts.includes.iter().filter(|it| it.file.is_none());
        to_array(lost.filter(|it| it.is_quoted && !it.is_system).map(|it| from_text(&it.name)))
    }

    /// The file as a new `Source` in this project.
    /// > file.open().path == file.path // => true
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn open(file: &mut ProjectFile) -> ScriptResult<Arc<Document>> {
        let path = &file.get().path;
        let unreadable =
            || Diagnostic::error("unreadable", "this file cannot be read").at(Place::file(path));
        let source = Document::new(path.clone(), file.get().source().ok_or_else(unreadable)?);
        source.view.get_or_init(|| View::new(file.project.index.clone(), file.id));
        Ok(source)
    }

    /// Marks the file. When rules apply to its source, that starts with the mark.
    #[rhai_fn(global, pure, volatile)]
    pub fn mark(file: &mut ProjectFile, label: &str) {
        file.get().labels.lock().insert(label.into());
    }

    /// Whether the file is marked with `label`.
    /// > file.has_mark("other") // => false
    #[rhai_fn(global, pure, volatile)]
    pub fn has_mark(file: &mut ProjectFile, label: &str) -> bool {
        file.get().labels.lock().contains(label)
    }

    /// Has each source that is certain to include this file `keep` a name. Call it in a survey.
    /// > file.keep_in_includers("saxpy")
    #[rhai_fn(global, pure, volatile)]
    pub fn keep_in_includers(file: &mut ProjectFile, name: &str) {
        file.project.index.settle(file.id, name.as_bytes());
    }

    /// Whether two are the same file of the same project.
    #[rhai_fn(name = "==", global, pure)]
    pub fn equals(file: &mut ProjectFile, other: ProjectFile) -> bool {
        file.id == other.id && Arc::ptr_eq(&file.project.index, &other.project.index)
    }

    /// Whether two are different files.
    /// > file != tree.files[1] // => true
    #[rhai_fn(name = "!=", global, pure)]
    pub fn differs(file: &mut ProjectFile, other: ProjectFile) -> bool {
        !equals(file, other)
    }

    /// The file's path.
    #[rhai_fn(name = "to_string", name = "to_debug", global, pure)]
    pub fn to_string(file: &mut ProjectFile) -> String {
        file.get().path.display().to_string()
    }

    /// The integer that the span computes, through the project's macros, constants and enumerators.
    /// `()` if it may vary: it needs a variable, or a name whose definitions differ.
    /// > name.value // => 32
    #[rhai_fn(get = "value", pure, volatile)]
    pub fn value(span: &mut Span) -> Dynamic {
        value_with(span, Map::new()).unwrap_or_default()
    }

    /// As `value`, where each of the `macros` is an integer, or `()` if it is not defined.
    /// > name.value_with(#{ N: 1 }) // => 4
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn value_with(span: &mut Span, macros: Map) -> ScriptResult<Dynamic> {
        let entry = |(name, value): (&_, &Dynamic)| match value.as_int().ok() {
            None if !value.is_unit() => Err(mismatch("an integer or `()`", value)),
            number => Ok((Vec::from(AsRef::<str>::as_ref(name)), number)),
        };
        let given = macros.iter().map(entry).collect::<ScriptResult<Given>>()?;
        let value = view(&span.document).value(&span.document.source, span.tokens.clone(), &given);
        Ok(or_unit(value.map(|value| value as i64)))
    }

    /// The definitions of this name that can be in force here: the file's own, else those of its
    /// headers, else those that its includers supply. In the file itself, one may be a "variable".
    /// > name.definitions[0].value // => "4 * N"
    #[rhai_fn(get = "definitions", pure, volatile)]
    pub fn definitions_at(span: &mut Span) -> Array {
        let (source, project) =
            (&span.document.source, file_of(&mut span.document.clone()).project);
        let found = view(&span.document).definitions(source, &span.spelling(), span.tokens.start);
        let map = |it: Found| project.definition(it.file, &it.definition, it.is_conditional);
        to_array(found.into_iter().map(map))
    }

    /// The span's text, with each type alias and macro replaced by what it stands for.
    /// > name.previous.previous.previous.aliased // => "int"
    #[rhai_fn(get = "aliased", pure, volatile)]
    pub fn aliased(span: &mut Span) -> ImmutableString {
        let text = view(&span.document).expanded(&span.document.source, span.tokens.clone());
        text.map_or_else(|| from_text(span.bytes()), Into::into)
    }
}
