//! Remedies for the slips that people make at a prompt.

use super::complete::{Explorer, bare};
use super::syntax;
use crate::host::catalog::Form;
use crate::io::diagnostic::Diagnostic;
use crate::primitives::suggest;

/// `error` with a remedy, if it is about a name in `code`, which starts on `first_line` of `label`.
pub fn advise(
    explorer: &mut Explorer,
    error: Diagnostic,
    label: &str,
    first_line: usize,
    code: &str,
) -> Diagnostic {
    let place = error.place.as_ref().filter(|place| place.path == label);
    let offset = place.and_then(|place| {
        let excerpt = place.excerpt.as_ref()?;
        let lines = code.split_inclusive('\n').take(excerpt.line.checked_sub(first_line)?);
        let start: usize = lines.map(str::len).sum();
        Some(start + code[start..].char_indices().nth(excerpt.column - 1)?.0)
    });
    let is_about_name = ["not found", "has no key", "Unknown property", "Undefined", "not defined"]
        .iter()
        .any(|sign| error.code.starts_with("script") && error.message.contains(sign));
    match offset.filter(|_| is_about_name).and_then(|offset| remedy(explorer, code, offset)) {
        Some(remedy) => error.with_help(remedy),
        None => error,
    }
}

fn remedy(explorer: &mut Explorer, code: &str, offset: usize) -> Option<String> {
    let tokens = syntax::code_tokens(code);
    let mut at = tokens.iter().position(|token| token.start >= offset && token.is_name())?;
    let follows = |at: usize, text| tokens.get(at + 1).is_some_and(|next| next.text == text);
    if follows(at, "::") {
        let (name, known) = (tokens[at].text, explorer.names_after(""));
        if known.contains(&format!("{name}::")) {
            at += 2;
        } else {
            let modules = explorer.workspace.host.library().modules();
            let namesake = modules.iter().find(|path| path.rsplit('/').next() == Some(name));
            if let Some(path) = namesake {
                return Some(format!("first enter `import \"{path}\" as {name};`"));
            }
        }
    }
    let (name, before) = (tokens.get(at)?.text, &code[..tokens[at].start]);
    let receiver = explorer.receiver(before);
    let functions = explorer.functions_after(before, receiver.as_ref());
    let same: Vec<_> = functions.iter().filter(|function| function.name == name).collect();
    if !same.is_empty() {
        let skipped = usize::from(before.trim_end().ends_with('.'));
        let usage = same.iter().take(3).map(|function| match function.form {
            Form::Property => format!("`{name}`, without brackets"),
            _ => format!("`{}`", function.call_from(skipped)),
        });
        return Some(format!("write {}", usage.collect::<Vec<_>>().join(" or ")));
    }
    let mut names = explorer.names_after(before);
    if names.is_empty() {
        names = functions.into_iter().map(|function| function.name).collect();
    }
    let nearest = suggest::nearest(name, names.iter().map(|name| bare(name)))?;
    (nearest != name).then(|| format!("did you mean `{nearest}`?"))
}
