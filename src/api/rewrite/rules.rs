use std::sync::Arc;

use foldhash::HashSet;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use memchr::memmem::Finder;
use parking_lot::{RwLock, RwLockReadGuard, RwLockWriteGuard};
use rhai::plugin::*;
use rhai::{Array, FnPtr, Map};

use super::handler::ScriptHandler;
use crate::api::ScriptResult;
use crate::api::convert::{from_text, mismatch, or_unit, to_array, to_bytes, to_map, to_strings};
use crate::api::source::{Document, Span};
use crate::io::diagnostic::Diagnostic;
use crate::primitives::lexer::Syntax;
use crate::primitives::project::{Project, Settings};
use crate::primitives::rewrite::{
    self, Action, Caller, NameTable, Origin, Pattern, Rule, Template, Trigger,
};
use crate::quirks::callback::{self, Callback};

/// What a rule set wants to know of a project, and the project once it has one.
#[derive(Default)]
pub struct Indexing {
    pub settings: Settings,
    pub system: HashSet<Vec<u8>>,
    pub surveys: Vec<Arc<Callback>>,
    pub project: Option<Arc<Project>>,
}

/// A rule set, and the settings for the rules that are added through this handle.
#[derive(Clone, Default)]
pub struct RulesHandle {
    rules: Arc<RwLock<rewrite::Rules<Callback>>>,
    pub indexing: Arc<RwLock<Indexing>>,
    syntax: Syntax,
    options: Arc<Map>,
    name: ImmutableString,
    mark: Option<ImmutableString>,
    paths: Vec<Arc<GlobSet>>,
    written_at: Option<(ImmutableString, usize)>,
}

impl RulesHandle {
    /// The set that was last applied to a source.
    pub fn of(source: &Document) -> Option<Self> {
        source.rules.lock().as_ref()?.downcast_ref().cloned()
    }

    /// Runs the rules over a source.
    pub fn run(&self, context: &NativeCallContext, document: &Arc<Document>) -> ScriptResult<()> {
        let mut handler = ScriptHandler { context, document };
        self.read().apply(&document.source, &document.path, &mut handler)
    }

    pub fn read(&self) -> RwLockReadGuard<'_, rewrite::Rules<Callback>> {
        self.rules.read()
    }

    fn write(&self) -> ScriptResult<RwLockWriteGuard<'_, rewrite::Rules<Callback>>> {
        Ok(self.rules.try_write().ok_or("rules cannot change while they are applied")?)
    }

    fn add(
        &self,
        context: &NativeCallContext,
        trigger: Trigger,
        action: Action<Callback>,
    ) -> ScriptResult<()> {
        let origin = Arc::new(match &self.written_at {
            Some((file, line)) => {
                Origin { name: self.name.to_string(), file: file.to_string(), line: *line }
            }
            None => Origin { name: self.name.to_string(), ..context.origin() },
        });
        let mark = self.mark.as_ref().map(ToString::to_string);
        self.write()?.add(Rule { trigger, action, origin, mark, paths: self.paths.clone() });
        Ok(())
    }

    /// Adds a rule for one pattern, or for each of an array of them.
    fn add_patterns(
        &self,
        context: &NativeCallContext,
        patterns: Dynamic,
        action: impl Fn(&Pattern) -> ScriptResult<Action<Callback>>,
    ) -> ScriptResult<()> {
        to_strings(patterns)?.iter().try_for_each(|pattern| {
            let pattern = Pattern::with_syntax(pattern, self.syntax).map_err(bad_rule)?;
            let action = action(&pattern)?;
            self.add(context, Trigger::Pattern(Arc::new(pattern)), action)
        })
    }
}

fn bad_rule(problem: impl ToString) -> Diagnostic {
    Diagnostic::error("bad-rule", problem)
}

/// A closure as a call, and a string as what `template` makes of it.
fn action(
    to: &Dynamic,
    template: impl FnOnce(&str) -> Result<Template, rewrite::Error>,
) -> ScriptResult<Action<Callback>> {
    if let Some(function) = to.read_lock::<FnPtr>() {
        return Ok(Action::Call(Callback::new(function.clone())?));
    }
    let text =
        to.read_lock::<ImmutableString>().ok_or_else(|| mismatch("a string or a closure", to))?;
    Ok(Action::Replace(template(&text).map_err(bad_rule)?))
}

/// Rules that rewrite source by its tokens. They all apply in one pass, so none sees another's
/// output. Where several start at the same token, the one that was added last comes first.
/// > let set = rewrite::rules();
/// > let program = source::parse("src/a.cu", "#include <old.h>\nf(x, \"x\");");
/// > let result = |set| { set.apply(program); program.rewritten().text.lines };
/// > let call_of_f = program.find("f($a, $b)")[0];
/// > let cmake_set = rewrite::cmake_rules();
/// > let project = source::open_cmake("examples/saxpy/CMakeLists.txt");
#[export_module(manifest)]
pub mod module {
    pub type Rules = RulesHandle;

    /// An empty rule set.
    #[rhai_fn(volatile)]
    pub fn rules() -> Rules {
        Rules::default()
    }

    /// An empty rule set for CMake files. In its patterns, `$a` is one argument, and the names of
    /// commands match in any letter case.
    #[rhai_fn(volatile)]
    pub fn cmake_rules() -> Rules {
        Rules { syntax: Syntax::Cmake, ..Rules::default() }
    }

    /// An empty rule set that carries `options`, for its rules to read.
    /// > rewrite::rules(#{ loud: true }).options.loud // => true
    #[rhai_fn(name = "rules", return_raw, volatile)]
    pub fn rules_with(mut options: Map) -> ScriptResult<Rules> {
        options.values_mut().try_for_each(callback::detach)?;
        Ok(Rules { options: Arc::new(options), ..Rules::default() })
    }

    /// The same for CMake files.
    /// > rewrite::cmake_rules(#{ loud: true }).options // => #{ loud: true }
    #[rhai_fn(name = "cmake_rules", return_raw, volatile)]
    pub fn cmake_rules_with(options: Map) -> ScriptResult<Rules> {
        Ok(Rules { syntax: Syntax::Cmake, ..rules_with(options)? })
    }

    /// The options that the set was made with.
    #[rhai_fn(get = "options", pure)]
    pub fn options(set: &mut Rules) -> Map {
        Map::clone(&set.options)
    }

    /// The set that is being applied to the source, or was last; `()` before any. A rule's closure
    /// reaches its set this way: one that captured it would keep it in memory for ever.
    /// > set.rename("f", "g"); set.apply(program); program.rules.renamed("f") // => "g"
    #[rhai_fn(get = "rules", pure, volatile)]
    pub fn applied(source: &mut Arc<Document>) -> Dynamic {
        or_unit(Rules::of(source))
    }

    /// Replaces each token spelt `old` by `new`.
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn rename(
        context: NativeCallContext,
        set: &mut Rules,
        old: &str,
        new: &str,
    ) -> ScriptResult<()> {
        set.add_patterns(&context, old.into(), |_| Ok(Action::Replace(Template::literal(new))))
    }

    /// Replaces each match of a pattern, or of any of an array of them. In a pattern, `$a` is one
    /// argument and `$rest...` any number. `to` is a string that may use those holes, or a closure
    /// that gets the `Match` and returns a string, or `()` to let earlier rules apply.
    /// > set.rewrite("f($a, $b)", "f($b, $a)"); result.call(set)[1] // => `f("x", x);`
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn rewrite(
        context: NativeCallContext,
        set: &mut Rules,
        pattern: Dynamic,
        to: Dynamic,
    ) -> ScriptResult<()> {
        set.add_patterns(&context, pattern, |pattern| {
            action(&to, |text| Template::new(text, pattern))
        })
    }

    /// Stops earlier rules from applying to a name or a pattern, or to any of an array of them.
    /// That holds for its text in a string too.
    /// > set.rename("f", "g"); set.keep("f"); result.call(set)[1] // => `f(x, "x");`
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn keep(context: NativeCallContext, set: &mut Rules, pattern: Dynamic) -> ScriptResult<()> {
        set.add_patterns(&context, pattern, |_| Ok(Action::Keep))
    }

    /// Marks each match of a pattern, or of any of an array of them, with `label`. See `marked`.
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn mark(
        context: NativeCallContext,
        set: &mut Rules,
        pattern: Dynamic,
        label: ImmutableString,
    ) -> ScriptResult<()> {
        marking(set, label).add_patterns(&context, pattern, |_| Ok(Action::Pass))
    }

    /// Changes each include of the path `old`, or of anything in it if it is a top folder such as
    /// "old/". `to` is the new path or folder, or a closure that gets its span and may return that.
    /// > set.include("old.h", "new.h"); result.call(set)[0] // => "#include <new.h>"
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn include(
        context: NativeCallContext,
        set: &mut Rules,
        old: &str,
        to: Dynamic,
    ) -> ScriptResult<()> {
        set.add(
            &context,
            Trigger::Header(old.into()),
            action(&to, |text| Ok(Template::literal(text)))?,
        )
    }

    /// Changes each CMake word that fits a wildcard with one `*`, unless another rule starts with
    /// that word. `to` is the new word, or a closure that gets its span and may return that.
    /// > cmake_set.words_like("*.cu", "main.hip"); cmake_set.apply(project); "main.hip" in project.rewritten().text // => true
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn words_like(
        context: NativeCallContext,
        set: &mut Rules,
        wildcard: &str,
        to: Dynamic,
    ) -> ScriptResult<()> {
        let (start, end) = (wildcard.split_once('*').filter(|(_, end)| !end.contains('*')))
            .ok_or_else(|| bad_rule(format!("the wildcard `{wildcard}` needs exactly one `*`")))?;
        let trigger = Trigger::Wildcard(start.into(), end.into());
        set.add(&context, trigger, action(&to, |text| Ok(Template::literal(text)))?)
    }

    /// Renames each name in the first column of a tab-separated table with a header row. The new
    /// name is in the first of `columns` that is filled. If none is, `otherwise` gets the name's
    /// span and its row as a map, and may return a replacement.
    /// > set.rename_all("old\tnew\nf\tg\n", "new", |name, row| ()); set.renamed("f") // => "g"
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn rename_all(
        context: NativeCallContext,
        set: &mut Rules,
        table: Dynamic,
        columns: Dynamic,
        otherwise: FnPtr,
    ) -> ScriptResult<()> {
        let table = NameTable::new(to_bytes(table)?).map_err(bad_rule)?;
        let columns: Result<_, _> =
            to_strings(columns)?.iter().map(|name| table.column(name)).collect();
        set.add(
            &context,
            Trigger::Names(table, columns.map_err(bad_rule)?),
            Action::Call(Callback::new(otherwise)?),
        )
    }

    /// As `include`, for each path in the first column of a table. `to` gets the span of the whole
    /// path and the row as a map.
    /// > set.include_all("old\tnew\nold.h\tnew.h\n", |path, row| row["new"]); result.call(set)[0] // => "#include <new.h>"
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn include_all(
        context: NativeCallContext,
        set: &mut Rules,
        table: Dynamic,
        to: FnPtr,
    ) -> ScriptResult<()> {
        let table = NameTable::new(to_bytes(table)?).map_err(bad_rule)?;
        set.add(&context, Trigger::Headers(table), Action::Call(Callback::new(to)?))
    }

    /// Calls `to` for each word in a string literal that the rules would rename as a token. It gets
    /// the word's span and its new name, "" if a table lists none, and may return a replacement.
    /// > set.rename("x", "y"); set.in_strings(|word, to| to); result.call(set)[1] // => `f(y, "y");`
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn in_strings(context: NativeCallContext, set: &mut Rules, to: FnPtr) -> ScriptResult<()> {
        set.add(&context, Trigger::QuotedName, Action::Call(Callback::new(to)?))
    }

    /// Calls `to` for each string literal that holds a text, or any of an array of them. It gets
    /// the literal's span, and may return a replacement.
    /// > set.strings_with("x", |literal| "NAME"); result.call(set)[1] // => "f(x, NAME);"
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn strings_with(
        context: NativeCallContext,
        set: &mut Rules,
        texts: Dynamic,
        to: FnPtr,
    ) -> ScriptResult<()> {
        let finders =
            to_strings(texts)?.iter().map(|text| Finder::new(text).into_owned()).collect();
        set.add(&context, Trigger::StringWith(finders), Action::Call(Callback::new(to)?))
    }

    /// Calls `step` with the source when the rules have done anything to it. Such steps come after
    /// all the other rules, in the order that they were added.
    /// > set.mark("f", "seen"); set.finish("seen", |source| source.span.insert_after(" // seen")); result.call(set)[1] // => `f(x, "x"); // seen`
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn finish(context: NativeCallContext, set: &mut Rules, step: FnPtr) -> ScriptResult<()> {
        finish_marked(context, set, Array::new().into(), step)
    }

    /// As `finish`, for a source that has a mark with this label, or any of an array of them.
    #[rhai_fn(name = "finish", global, pure, return_raw, volatile)]
    pub fn finish_marked(
        context: NativeCallContext,
        set: &mut Rules,
        labels: Dynamic,
        step: FnPtr,
    ) -> ScriptResult<()> {
        set.add(&context, Trigger::End(to_strings(labels)?), Action::Call(Callback::new(step)?))
    }

    /// The same set. Rules added through the result are called `name`, for `disable` and `edits`.
    #[rhai_fn(global, pure)]
    pub fn named(set: &mut Rules, name: ImmutableString) -> Rules {
        Rules { name, ..set.clone() }
    }

    /// The same set. Rules added through the result also mark each match with `label`.
    /// > set.mark("f", "seen"); set.marking("seen").rename("x", "y"); set.apply(program); program.marked("seen").len // => 2
    #[rhai_fn(global, pure)]
    pub fn marking(set: &mut Rules, label: ImmutableString) -> Rules {
        Rules { mark: Some(label), ..set.clone() }
    }

    /// The same set. Rules added through the result count as written at that line of a data file.
    /// > set.written_at("team.tsv", 7).rename("f", "g"); set.all[0].line // => 7
    #[rhai_fn(global, pure)]
    pub fn written_at(set: &mut Rules, file: ImmutableString, line: i64) -> Rules {
        Rules { written_at: Some((file, line.max(0) as usize)), ..set.clone() }
    }

    /// The same set. Rules added through the result apply only to files that match a glob, or one
    /// of an array of them. A glob may match from any folder on, as `kernels/*.cu` does.
    /// > set.only_in("tests/*").rename("f", "g"); result.call(set)[1] // => `f(x, "x");`
    #[rhai_fn(global, pure, return_raw)]
    pub fn only_in(set: &mut Rules, globs: Dynamic) -> ScriptResult<Rules> {
        let mut builder = GlobSetBuilder::new();
        for glob in to_strings(globs)? {
            let glob = glob.trim_start_matches("./").trim_matches('/');
            for whole in [format!("**/{glob}"), format!("**/{glob}/**")] {
                builder.add(
                    GlobBuilder::new(&whole).literal_separator(true).build().map_err(bad_rule)?,
                );
            }
        }
        let mut limited = set.clone();
        limited.paths.push(Arc::new(builder.build().map_err(bad_rule)?));
        Ok(limited)
    }

    /// Turns off the rules called `name`.
    /// > set.named("calls").rename("f", "g"); set.disable("calls"); result.call(set)[1] // => `f(x, "x");`
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn disable(set: &mut Rules, name: &str) -> ScriptResult<()> {
        let mut rules = set.write()?;
        let mut names: Vec<_> = rules
            .iter()
            .map(|(rule, _)| &*rule.origin.name)
            .filter(|name| !name.is_empty())
            .collect();
        if !names.contains(&name) {
            names.sort_unstable();
            names.dedup();
            let help = format!("the rules are {}", names.join(", "));
            return Err(bad_rule(format!("there is no rule called `{name}`"))
                .with_help(help)
                .into());
        }
        rules.disable(name);
        Ok(())
    }

    /// The new spelling of a lone name: "" if a table lists it without one, `()` if it stays.
    #[rhai_fn(global, pure, volatile)]
    pub fn renamed(set: &mut Rules, name: &str) -> Dynamic {
        or_unit(set.read().renamed(name.as_bytes()).map(from_text))
    }

    /// The name in each of a source's `#define`s, if the first rule for it has one of the `names`.
    /// > set.named("calls").rename("f", "g"); set.redefined_in(source::parse("a.h", "#define f 1"), "calls").len // => 1
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn redefined_in(
        set: &mut Rules,
        source: Arc<Document>,
        names: Dynamic,
    ) -> ScriptResult<Array> {
        let (rules, names) = (set.read(), to_strings(names)?);
        let is_ruled = |&at: &usize| {
            let first = rules.first_for(&source.source.spelling(at));
            first.is_some_and(|rule| names.contains(&rule.origin.name))
        };
        let redefined = source.source.macro_names().filter(is_ruled);
        Ok(to_array(redefined.map(|at| Span::of_tokens(&source, at..at + 1))))
    }

    /// The names that the rules know and that start with `prefix`.
    /// > set.rename("acme_free", "free"); set.names_starting("acme") // => ["acme_free"]
    #[rhai_fn(global, pure, volatile)]
    pub fn names_starting(set: &mut Rules, prefix: &str) -> Array {
        let rules = set.read();
        to_array(rules.keys_starting(prefix.as_bytes()).map(from_text))
    }

    /// Whether the rules could match anything in this text. `false` is certain, and much quicker to
    /// learn than by applying them.
    /// > set.rename("old", "new"); set.may_match("int other;") // => false
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn may_match(set: &mut Rules, text: Dynamic) -> ScriptResult<bool> {
        Ok(set.read().may_match(&to_bytes(text)?))
    }

    /// Every rule, with its `name`, its `pattern`, the `file` and `line` that hold it, and whether
    /// it has `matched` so far.
    #[rhai_fn(get = "all", pure, volatile)]
    pub fn all(set: &mut Rules) -> Array {
        to_array(set.read().iter().map(|(rule, matched)| {
            let pattern = match &rule.trigger {
                Trigger::Pattern(pattern) => pattern.text(),
                Trigger::Header(path) => path,
                _ => "",
            };
            to_map([
                ("name", rule.origin.name.clone().into()),
                ("pattern", pattern.to_owned().into()),
                ("file", rule.origin.file.clone().into()),
                ("line", (rule.origin.line as i64).into()),
                ("matched", matched.into()),
            ])
        }))
    }
}
