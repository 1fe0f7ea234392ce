//! The bundled scripts as a whole. Rhai finds a wrong name only when its line runs.

use std::collections::{BTreeMap, BTreeSet};

use rhoc::rhai::{AST, ASTFlags, ASTNode, Array, Engine, Expr, FnAccess, Stmt};
use rhoc::{Console, Host, Library, Script};

/// A function with its number of parameters, or a constant.
type Member = (String, Option<usize>);

const SURVEY: &str = r#"
    fn scripts() { library::bundled().keys().filter(|name| name.ends_with(".rhai")) }
    fn text(name) { library::read(name).text }
    fn natives() {
        let found = [];
        for unit in library::primitives() {
            for it in unit.functions.filter(|it| it.form == "qualified") {
                found.push(`${unit.name} ${it.name} ${it.parameters.len()}`);
            }
        }
        found
    }"#;

struct Stdlib {
    /// Each script, compiled, by its name in the library.
    scripts: BTreeMap<String, AST>,
    natives: BTreeMap<String, BTreeSet<Member>>,
}

impl Stdlib {
    fn compile() -> Self {
        let mut host = Host::new(Library::default(), Console::in_memory());
        let survey = Script::new("survey", SURVEY);
        let list = |function| host.call_script(&survey, function, []).unwrap().cast::<Array>();
        let (files, functions) = (list("scripts"), list("natives"));
        let mut natives = BTreeMap::<_, BTreeSet<_>>::new();
        for function in functions.iter().map(ToString::to_string) {
            let words: Vec<_> = function.split(' ').map(String::from).collect();
            let member = (words[1].clone(), words[2].parse().ok());
            natives.entry(words[0].clone()).or_default().insert(member);
        }
        let scripts = files.into_iter().map(|file| {
            let text = host.call_script(&survey, "text", [file.clone()]).unwrap().to_string();
            let ast = host.engine_mut().compile(text).unwrap_or_else(|e| panic!("{file}: {e}"));
            (file.to_string().replace(".rhai", ""), ast)
        });
        Self { scripts: scripts.collect(), natives }
    }

    /// What each module that `path` may mean offers.
    fn offers(&self, path: &str) -> Vec<BTreeSet<Member>> {
        let is_meant =
            |name: &str| path.strip_suffix('*').map_or(name == path, |it| name.starts_with(it));
        let meant = self.scripts.iter().filter(|(name, _)| is_meant(name));
        meant.map(|(_, ast)| members(ast, false)).collect()
    }
}

/// The functions and constants that an importer sees, or with `from_inside` the module itself.
fn members(ast: &AST, from_inside: bool) -> BTreeSet<Member> {
    let public = ast.iter_functions().filter(|function| function.access == FnAccess::Public);
    let wanted = if from_inside { ASTFlags::CONSTANT } else { ASTFlags::EXPORTED };
    let constants = ast.statements().iter().filter_map(|statement| match statement {
        Stmt::Var(parts, flags, _) if flags.contains(wanted) => {
            Some((parts.0.name.to_string(), None))
        }
        _ => None,
    });
    public.map(|it| (it.name.to_owned(), Some(it.params.len()))).chain(constants).collect()
}

fn collect<T>(ast: &AST, pick: impl Fn(&ASTNode) -> Option<T>) -> Vec<T> {
    let mut found = Vec::new();
    ast.walk(&mut |nodes| {
        found.extend(nodes.last().and_then(&pick));
        true
    });
    found
}

/// Each alias and its module. A name that is computed ends in `*`.
fn imports(ast: &AST) -> Vec<(String, String)> {
    collect(ast, |node| {
        let ASTNode::Stmt(Stmt::Import(parts, _)) = node else { return None };
        let literal = |part: &Expr| part.get_literal_value(None).unwrap_or_default().to_string();
        let path = match &parts.0 {
            Expr::InterpolatedString(pieces, _) => literal(&pieces[0]) + "*",
            whole => literal(whole),
        };
        Some((parts.1.name.to_string(), path))
    })
}

/// Each `alias::member`.
fn mentions(ast: &AST) -> Vec<(String, Member)> {
    collect(ast, |node| {
        let (namespace, name, count) = match node {
            ASTNode::Stmt(Stmt::FnCall(call, _)) | ASTNode::Expr(Expr::FnCall(call, _)) => {
                (&call.namespace, &call.name, Some(call.args.len()))
            }
            ASTNode::Expr(Expr::Variable(parts, ..)) => (&parts.2, &parts.1, None),
            _ => return None,
        };
        (!namespace.is_empty()).then(|| (namespace.to_string(), (name.to_string(), count)))
    })
}

#[test]
fn every_script_compiles_and_names_only_what_exists() {
    let mut stdlib = Stdlib::compile();
    let slips = r#"import "rocm/gpu" as gpu;
        fn f(a) { a.map(|x| switch x { 1 => gpu::named(), _ => `${fs::reed(global::NONE)}` }) }"#;
    stdlib.scripts.insert("slips".into(), Engine::new().compile(slips).unwrap());
    let mut missing = BTreeSet::new();
    for (name, ast) in &stdlib.scripts {
        let imported = imports(ast).into_iter().map(|(alias, path)| (alias, stdlib.offers(&path)));
        let mut modules: BTreeMap<_, _> = imported.collect();
        let lost = modules.iter().filter(|(_, offers)| offers.is_empty());
        missing.extend(lost.map(|(alias, _)| format!("{name}: the module of `{alias}`")));
        modules.insert("global".into(), vec![members(ast, true)]);
        for (alias, member) in mentions(ast) {
            let exists = match modules.get(&alias) {
                Some(offers) => offers.iter().all(|it| it.contains(&member)),
                // The reference does not list a native module's constants.
                None => stdlib
                    .natives
                    .get(&alias)
                    .is_some_and(|it| member.1.is_none() || it.contains(&member)),
            };
            missing.extend((!exists).then(|| format!("{name}: {alias}::{member:?}")));
        }
    }
    let (planted, real): (Vec<_>, Vec<_>) = missing.iter().partition(|it| it.starts_with("slips:"));
    assert!(planted.len() == 3 && real.is_empty(), "{missing:#?}");
}

#[test]
fn an_alias_means_one_module_everywhere_and_hides_no_native_one() {
    let stdlib = Stdlib::compile();
    let mut meanings = BTreeMap::<_, BTreeMap<_, _>>::new();
    for (name, ast) in &stdlib.scripts {
        for (alias, path) in imports(ast).into_iter().filter(|(alias, _)| !alias.is_empty()) {
            meanings.entry(alias).or_default().insert(path, name);
        }
    }
    assert!(meanings.contains_key("gpu") && stdlib.natives.contains_key("table"));
    meanings.retain(|alias, paths| paths.len() > 1 || stdlib.natives.contains_key(alias));
    assert!(
        meanings.is_empty(),
        "each alias, its modules and a script that means it: {meanings:#?}"
    );
}
