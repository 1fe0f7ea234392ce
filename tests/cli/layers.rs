//! The Rust code is a stack, as docs/architecture.md says.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

use crate::support::project;

/// From the top down.
const LAYERS: [&str; 7] = ["cli", "repl", "host", "api", "quirks", "io", "primitives"];

type Name = Vec<String>;

/// The code of each module, without its comments and tests.
fn modules() -> BTreeMap<Name, String> {
    let files = ignore::Walk::new(project("src")).map(|entry| entry.unwrap().into_path());
    let modules = files.filter(|path| path.is_file()).map(|path| {
        let relative = path.strip_prefix(project("src")).unwrap().with_extension("");
        let name = relative.iter().map(|part| part.to_string_lossy().into_owned());
        let text = std::fs::read_to_string(&path).unwrap();
        let lines = text.lines().take_while(|line| *line != "mod tests {");
        let code: Vec<_> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
        (name.filter(|part| part != "mod").collect::<Name>(), code.join("\n"))
    });
    modules.filter(|(name, _)| !name.iter().any(|part| part == "tests" || part == "lib")).collect()
}

/// Each path in the `code` of `module` that starts with `crate` or `super`, from the crate's root.
fn paths(module: &Name, code: &str) -> Vec<Name> {
    let path = Regex::new(r"\b(crate::|(?:super::)+)((?:\w+::)*)(\w+|\{[^;]*)").unwrap();
    let member = Regex::new(r"\w+(?:::\w+)*(?:::\{[^}]*\})?").unwrap();
    let mut found = Vec::new();
    for parts in path.captures_iter(code) {
        let before = &code[..parts.get(0).unwrap().start()];
        let item = before.lines().rfind(|line| line.starts_with(|c: char| !c.is_whitespace()));
        let is_inline = item.is_some_and(|line| line.contains("mod ") && line.ends_with('{'));
        let kept = match parts[1].matches("super").count() {
            0 => 0,
            steps => module.len() + usize::from(is_inline) - steps,
        };
        for last in member.find_iter(&parts[3]) {
            let rest = [&parts[2], last.as_str()].concat();
            found.push(
                module[..kept].iter().cloned().chain(rest.split("::").map(Into::into)).collect(),
            );
        }
    }
    found
}

/// Each pair of modules with one parent, of which the first uses the second.
fn uses() -> BTreeSet<(Name, Name)> {
    let modules = modules();
    let mut pairs = BTreeSet::new();
    for (user, code) in &modules {
        for mut path in paths(user, code) {
            let shared = user.iter().zip(&path).take_while(|(a, b)| a == b).count();
            path.truncate(shared + 1);
            // A name that the parent takes from one of its modules stands for that module.
            if !modules.contains_key(&path) && shared > 0 && shared < path.len() {
                let import = format!(r"use (\w+)::[^;]*\b{}\b", regex::escape(&path[shared]));
                let from = Regex::new(&import).unwrap().captures(&modules[&path[..shared]]);
                path[shared] = from.map(|it| it[1].to_owned()).unwrap_or_default();
            }
            if shared < user.len() && modules.contains_key(&path) && !user.starts_with(&path) {
                pairs.insert((user[..=shared].to_vec(), path));
            }
        }
    }
    pairs
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let mut left = uses();
    assert!(
        left.contains(&(
            vec!["host".into(), "engine".into()],
            vec!["host".into(), "loader".into()]
        ))
    );
    // Whatever is used by nothing, or uses nothing, is in no circle.
    loop {
        let all = left.clone();
        left.retain(|(user, used)| {
            all.iter().any(|(_, it)| it == user) && all.iter().any(|(it, _)| it == used)
        });
        if left == all {
            break;
        }
    }
    let circle: Vec<_> =
        left.iter().map(|(a, b)| [a.join("/"), b.join("/")].join(" uses ")).collect();
    assert!(circle.is_empty(), "{circle:#?}");
}

#[test]
fn each_layer_uses_only_those_below_it() {
    let level = |name: &Name| LAYERS.iter().position(|layer| *layer == name[0]).expect(&name[0]);
    for (user, used) in uses() {
        assert!(level(&user) <= level(&used), "{user:?} uses {used:?}");
    }
    for (name, code) in modules() {
        let is_plain_rust = ["io", "primitives"].contains(&&*name[0]);
        assert!(!(is_plain_rust && code.contains("rhai::")), "{name:?} uses Rhai");
    }
}
