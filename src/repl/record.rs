//! What has worked at the prompt, as a script that does the same again.

use rhai::Engine;

use super::syntax::{self, LAST_VALUE};
use super::{HeaderOptions, OPEN, SHOW};
use crate::host::quoted;

/// How the script starts.
pub fn imports() -> String {
    format!("import \"{OPEN}\" as prompt_open;\nimport \"{SHOW}\" as prompt_show;\n\n")
}

/// The line that opens the file at `path`.
pub fn opening(path: &str, headers: &HeaderOptions) -> String {
    let mut arguments = quoted(path);
    if *headers != HeaderOptions::default() {
        for list in [&headers.folders, &headers.defines] {
            let items: Vec<_> = list.iter().map(|item| quoted(item)).collect();
            arguments += &format!(", [{}]", items.join(", "));
        }
    }
    format!("let file = prompt_open::open({arguments});\n")
}

/// The lines that run `code`, and show its value.
pub fn showing(code: &str) -> String {
    let Some((before, value)) = last_expression(code) else { return terminated(code) };
    let value = terminated(value);
    format!("{before}let {LAST_VALUE} = {value}prompt_show::show({LAST_VALUE}, \"table\");\n")
}

/// `code` as lines that other statements can follow.
pub fn terminated(code: &str) -> String {
    let end = syntax::code_tokens(code).last().filter(|last| last.text != ";").map(|it| it.end());
    syntax::edited(code.trim_end(), end.map(|end| (end..end, ";".to_owned()))) + "\n"
}

/// `code`, split before the expression that gives it its value.
fn last_expression(code: &str) -> Option<(&str, &str)> {
    let tokens = syntax::code_tokens(code);
    let mut depth = 0;
    let follows_statement = |&at: &usize| {
        let is_outermost = depth == 0;
        depth += tokens[at].nesting();
        at == 0 || is_outermost && matches!(tokens[at - 1].text, ";" | "}")
    };
    // The code has run, so the host's limits on nesting have been met.
    let mut parser = Engine::new_raw();
    parser.set_max_expr_depths(0, 0);
    let starts = (0..tokens.len()).filter(follows_statement).map(|at| tokens[at].start);
    starts
        .map(|at| code.split_at(at))
        .find(|(_, rest)| parser.compile(format!("({rest}\n)")).is_ok())
}
