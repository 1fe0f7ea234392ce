use std::sync::Arc;

use rhai::plugin::*;
use rhai::{Array, FnPtr};

use super::files::{FileHandle, ProjectHandle, build, view_of};
use crate::api::ScriptResult;
use crate::api::convert::{to_array, to_path, to_paths, to_strings};
use crate::api::rewrite::RulesHandle;
use crate::api::source::{Document, load};
use crate::primitives::lexer::{Syntax, is_utf16};
use crate::primitives::project::{FileId, Kind, Project, View};
use crate::primitives::source::Assumptions;
use crate::quirks::callback::Callback;

fn run_surveys(context: &NativeCallContext, project: &ProjectHandle) -> ScriptResult<()> {
    let surveys = project.rules.indexing.read().surveys.clone();
    surveys
        .iter()
        .try_for_each(|step| step.call(context, [Dynamic::from(project.clone())]).map(drop))
}

/// Gives a source its project, and what has been decided about it there.
fn prepare(context: &NativeCallContext, set: &RulesHandle, source: &Document) -> ScriptResult<()> {
    let (known, has_surveys) = {
        let indexing = set.indexing.read();
        (indexing.project.clone(), !indexing.surveys.is_empty())
    };
    let place = known.and_then(|project| Some((project.input(&source.path)?, project)));
    let view = match (source.view.get(), place) {
        (Some(view), _) => view,
        (None, Some((file, project))) => source.view.get_or_init(|| View::new(project, file)),
        (None, None) if !has_surveys => return Ok(()),
        (None, None) => {
            let view = view_of(set, source);
            run_surveys(
                context,
                &ProjectHandle { index: view.project.clone(), rules: set.clone() },
            )?;
            view
        }
    };
    let (mut draft, end) = (source.draft(), source.source.text().len());
    view.settled().iter().for_each(|name| draft.keep_name(name));
    view.project.files[view.file]
        .labels
        .lock()
        .iter()
        .for_each(|label| draft.start_with_mark(label, end..end));
    Ok(())
}

/// An index of a project: who includes whom, and where macros, constants and aliases are defined.
/// A rule set makes it. A source that is not in it is indexed by itself, with its headers.
/// > let set = rewrite::rules(); set.watch("main"); set.search("examples/saxpy/include");
/// > let tree = set.index(fs::walk("examples/saxpy/src").map(|entry| entry.path), []);
/// > let file = tree.files[0];
/// > let name = source::parse("a.cu", "#define N 8\ntypedef int T; const T M = 4 * N; T x = M").span.last;
#[export_module(manifest)]
pub mod module {
    /// Has the index record which files use a word, or any of an array of them. See `using`.
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn watch(set: &mut RulesHandle, words: Dynamic) -> ScriptResult<()> {
        let (words, mut indexing) = (to_strings(words)?, set.indexing.write());
        words.iter().for_each(|word| indexing.settings.watch(word.as_bytes()));
        Ok(())
    }

    /// Has the index leave out the branches that are dead under these assumptions.
    /// > set.index_assuming(source::assume(#{ _WIN32: false }))
    #[rhai_fn(global, pure, volatile)]
    pub fn index_assuming(set: &mut RulesHandle, assumptions: Arc<Assumptions>) {
        set.indexing.write().settings.assume(assumptions);
    }

    /// Has the index look for headers in a folder, or an array of them, as `-I` would. It looks
    /// there after the including file's folder, and before it takes the nearest file of that name.
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn search(set: &mut RulesHandle, folders: Dynamic) -> ScriptResult<()> {
        let folders = to_paths(folders)?.into_iter().map(|folder| folder.to_path_buf());
        set.indexing.write().settings.folders.extend(folders);
        Ok(())
    }

    /// Names the headers, or top folders such as "sys/", that come with the system. The index never
    /// takes the nearest file for one, or misses it. The headers that rules change count too.
    /// > set.system_headers(["time.h", "sys/"])
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn system_headers(set: &mut RulesHandle, names: Dynamic) -> ScriptResult<()> {
        set.indexing.write().system.extend(to_strings(names)?.into_iter().map(String::into_bytes));
        Ok(())
    }

    /// Calls `step` with each project, before the rules apply to any of its files.
    /// > set.survey(|project| for file in project.using("main") { file.mark("computes") })
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn survey(set: &mut RulesHandle, step: FnPtr) -> ScriptResult<()> {
        set.indexing.write().surveys.push(Callback::new(step)?.into());
        Ok(())
    }

    /// Indexes the files at the paths `inputs`, in parallel, with the headers that they reach, and
    /// runs the surveys. `others` are the project's other files, which an include may mean too.
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn index(
        context: NativeCallContext,
        set: &mut RulesHandle,
        inputs: Array,
        others: Array,
    ) -> ScriptResult<ProjectHandle> {
        let (inputs, others) = (to_paths(inputs.into())?, to_paths(others.into())?);
        let project =
            build(set, |settings, is_system| Project::new(&inputs, &others, settings, is_system));
        set.indexing.write().project = Some(project.index.clone());
        run_surveys(&context, &project)?;
        Ok(project)
    }

    /// As `source::open`, and quicker for a file that the set has just indexed.
    /// > set.load(file.path).path == file.path // => true
    #[rhai_fn(name = "load", global, pure, return_raw, volatile)]
    pub fn load_indexed(set: &mut RulesHandle, path: Dynamic) -> ScriptResult<Arc<Document>> {
        let (project, name) = (set.indexing.read().project.clone(), to_path(&path)?);
        let held = project.and_then(|project| project.files[project.input(&name)?].take_source());
        match held.filter(|source| !is_utf16(source.text())) {
            Some(source) => Ok(Document::new(name, source)),
            None => load(&path, Syntax::C),
        }
    }

    /// The files that another is certain to include, and that are certain to `#define` a name whose
    /// first rule has one of the `names`.
    /// > tree.redefining("names") // => []
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn redefining(project: &mut ProjectHandle, names: Dynamic) -> ScriptResult<Array> {
        let (files, rules, names) =
            (&project.index.files, project.rules.read(), to_strings(names)?);
        let includes = files.iter().flat_map(|file| &file.facts.includes);
        let mut headers: Vec<FileId> =
            includes.filter(|it| !it.is_conditional).filter_map(|it| it.file).collect();
        headers.sort_unstable();
        headers.dedup();
        headers.retain(|&id| {
            let certain = files[id].facts.definitions.iter().filter(|it| !it.is_conditional);
            let mut ruled = certain
                .filter(|it| it.kind == Kind::Macro)
                .filter_map(|it| rules.first_for(&it.name));
            ruled.any(|rule| names.contains(&rule.origin.name))
        });
        Ok(to_array(headers.into_iter().map(|id| FileHandle { project: project.clone(), id })))
    }

    /// Applies the rules to a source, which gathers their edits, findings and marks.
    /// > let code = source::parse("b.c", "f(x);"); set.rename("f", "g"); set.apply(code); code.rewritten().text // => "g(x);"
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn apply(
        context: NativeCallContext,
        set: &mut RulesHandle,
        source: Arc<Document>,
    ) -> ScriptResult<()> {
        *source.rules.lock() = Some(Box::new(set.clone()));
        prepare(&context, set, &source)?;
        set.run(&context, &source)
    }
}
