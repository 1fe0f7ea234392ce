//! What can come next in a line, judged by the values that are really there.

use std::any::TypeId;

use rhai::{Array, Dynamic, is_valid_identifier};

use super::REFERENCE;
use super::syntax::{self, KEYWORDS, Kind, LAST_VALUE, Token};
use crate::host::catalog::{self, Form, Function};
use crate::host::{NATIVE_FUNCTIONS, Workspace, quoted};
use crate::io::console::Console;

/// The script that knows which names a value holds, and which methods only read.
pub const NAMES: &str = "prompt/names";

/// Texts that could replace the line from `start` to the cursor.
#[derive(Debug, Default)]
pub struct Completions {
    pub start: usize,
    pub texts: Vec<String>,
}

/// A workspace, and the questions that an editor asks of it.
pub struct Explorer<'a> {
    pub workspace: Workspace<'a>,
}

impl Explorer<'_> {
    /// The completions of `line`, which ends at the cursor. `None` where a path is wanted.
    pub fn complete(&mut self, line: &str) -> Option<Completions> {
        let tokens = syntax::tokens(line);
        let (typed, before) = match tokens.split_last() {
            Some((last, _)) if last.kind == Kind::Comment && last.end() == line.len() => {
                return Some(Completions::default());
            }
            Some((last, _)) if last.is_unclosed => return self.complete_text(line, last),
            Some((last, _)) if last.kind == Kind::Word && last.end() == line.len() => {
                (last.text, &line[..last.start])
            }
            _ => ("", line),
        };
        let mut texts = self.names_after(before);
        texts.retain(|name| name.starts_with(typed));
        if texts.is_empty()
            && let Some(value) = self.receiver(before)
        {
            // What is no member may be the start of a kernel's name, or the like.
            for method in self.ask("finders", [value.clone()]).unwrap_or_default() {
                let names = self.ask("of", [value.clone(), method.clone().into()]);
                let found = names.into_iter().flatten();
                let found = found.filter(|name| name.trim_start_matches('.').starts_with(typed));
                texts.extend(found.map(|name| format!("{method}({})", quoted(&name))));
            }
        }
        Some(Completions { start: before.len(), texts })
    }

    /// Every name that can follow `before`. A function's comes with its opening bracket.
    pub fn names_after(&mut self, before: &str) -> Vec<String> {
        let receiver = self.receiver(before);
        let as_method = syntax::code_tokens(before).last().is_some_and(Token::is_dot);
        let call = |function: &Function| match function.form {
            Form::Property => function.name.clone(),
            _ if function.parameters.len() == usize::from(as_method) => {
                format!("{}()", function.name)
            }
            _ => format!("{}(", function.name),
        };
        let mut names = Vec::new();
        if let Some(value) = &receiver {
            names = self.ask("of", [value.clone(), "[".into()]).unwrap_or_default();
            names.retain(|name| is_valid_identifier(name) && !name.starts_with('_'));
        } else if !before.trim_end().ends_with(['.', ':']) {
            let variables = self.workspace.scope.iter_raw().map(|(name, ..)| name);
            let words = variables.filter(|name| *name != LAST_VALUE).chain(KEYWORDS);
            let aliases = self.workspace.imports.iter().map(|import| &import.alias);
            let modules =
                NATIVE_FUNCTIONS.iter().filter(|function| function.form == Form::Qualified);
            let modules = modules.map(|function| &function.module).chain(aliases);
            let modules = modules.filter(|name| !name.is_empty()).map(|name| format!("{name}::"));
            names.extend(words.map(String::from).chain(modules));
        }
        if receiver.is_some() || !as_method {
            names.extend(self.functions_after(before, receiver.as_ref()).iter().map(call));
        }
        names.sort_unstable();
        // Of `len`, `len(` and `len()`, the shortest leaves the most open.
        names.dedup_by(|later, first| bare(later) == bare(first));
        names
    }

    /// The functions that can follow `before`. After a dot, they are those of `receiver` or, if
    /// that is not known, of any value.
    pub fn functions_after(&self, before: &str, receiver: Option<&Dynamic>) -> Vec<Function> {
        let native = NATIVE_FUNCTIONS.iter().filter(|function| function.form < Form::Index);
        let mut found: Vec<_> = match &syntax::code_tokens(before)[..] {
            [.., module, colons] if colons.text == "::" => {
                match self.workspace.imports.iter().find(|import| import.alias == module.text) {
                    Some(import) => self.scripted(&import.path, Form::Qualified),
                    None => native
                        .filter(|f| f.module == module.text && f.form == Form::Qualified)
                        .cloned()
                        .collect(),
                }
            }
            [.., dot] if dot.is_dot() => {
                let modules = match receiver {
                    Some(value) => self.ask("method_modules", [value.clone()]).unwrap_or_default(),
                    None => self.workspace.imports.iter().map(|it| it.path.clone()).collect(),
                };
                // A map that stands for something else should not be offered as a map.
                let is_plain = receiver.is_none() || modules.is_empty();
                let fits = |id: TypeId| is_plain && receiver.is_none_or(|it| it.type_id() == id);
                let scripted = modules.iter().flat_map(|path| self.scripted(path, Form::Method));
                scripted.chain(native.filter(|f| f.receiver.is_some_and(fits)).cloned()).collect()
            }
            _ => {
                let own = catalog::scripted("", &self.workspace.carried);
                own.into_iter().chain(native.filter(|f| f.form == Form::Global).cloned()).collect()
            }
        };
        found.sort_by_key(|function| function.module.is_empty() && function.receiver.is_some());
        found
    }

    fn scripted(&self, path: &str, form: Form) -> Vec<Function> {
        let all = self.workspace.host.functions_of(path).unwrap_or_default();
        all.into_iter().filter(|function| function.form == form).collect()
    }

    /// The signature of the call that the end of `line` is in.
    pub fn signature(&mut self, line: &str) -> Option<String> {
        let tokens = syntax::code_tokens(line);
        let open = syntax::unclosed_bracket(&tokens).filter(|&at| tokens[at].text == "(")?;
        let name = tokens[..open].last()?;
        let before = &line[..name.start];
        // This runs at each key, so it makes no call to learn the receiver.
        let receiver = if before.contains('(') { None } else { self.receiver(before) };
        let skipped = usize::from(before.trim_end().ends_with('.'));
        let mut depth = 0;
        let own_commas = tokens[open..].iter().filter(|token| {
            depth += token.nesting();
            depth == 1 && token.text == ","
        });
        let typed = skipped + own_commas.count();
        let mut overloads = self.functions_after(before, receiver.as_ref());
        overloads.retain(|f| f.name == name.text && f.form != Form::Property);
        let fitting = overloads.iter().find(|function| function.parameters.len() > typed);
        Some(fitting.or(overloads.first())?.call_from(skipped))
    }

    /// The completions inside `text`, an unclosed string.
    fn complete_text(&mut self, line: &str, text: &Token) -> Option<Completions> {
        let typed = text.text.strip_prefix('"')?;
        let tokens = syntax::code_tokens(&line[..text.start]);
        let names = match tokens.last()?.text {
            "import" => self.workspace.host.library().modules(),
            _ => self.names_for_argument(line, &tokens)?,
        };
        let word = typed.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or(typed);
        let matching = |typed: &str, fits: fn(&str, &str) -> bool| {
            let found = names.iter().filter(|name| fits(name, typed)).map(|name| quoted(name));
            let texts = found.map(|literal| literal[1..literal.len() - 1].to_owned()).collect();
            Some(Completions { start: line.len() - typed.len(), texts })
                .filter(|found| !found.texts.is_empty())
        };
        let found = matching(typed, |name, typed| name.starts_with(typed))
            .or_else(|| matching(typed, |name, typed| name.contains(typed)))
            .or_else(|| matching(word, |name, typed| name.starts_with(typed)));
        Some(found.unwrap_or_default())
    }

    /// The names that suit a string after `tokens`: in `value["`, or among a method's arguments.
    fn names_for_argument(&mut self, line: &str, tokens: &[Token]) -> Option<Vec<String>> {
        let mut open = syntax::unclosed_bracket(tokens)?;
        if tokens[open].text.ends_with('[') {
            if let Some(value) = self.value_of(line, &tokens[..open]) {
                return self.ask("of", [value, "[".into()]);
            }
            open = syntax::unclosed_bracket(&tokens[..open])?;
        }
        let method = tokens[..open].last()?;
        let value = self.receiver(&line[..method.start])?;
        self.ask("of", [value, method.text.into()])
    }

    /// The value before the dot that ends `before`.
    pub fn receiver(&mut self, before: &str) -> Option<Dynamic> {
        let tokens = syntax::code_tokens(before);
        let (_, chain) = tokens.split_last().filter(|(last, _)| last.is_dot())?;
        self.value_of(before, chain)
    }

    fn value_of(&mut self, line: &str, tokens: &[Token]) -> Option<Dynamic> {
        let expression = self.harmless_chain(line, tokens)?;
        Console::hold(|| self.workspace.peek(&syntax::with_last_value(&expression))).0
    }

    /// The chain that ends `tokens`, if evaluating it can change nothing: Tab must not write a file.
    fn harmless_chain(&self, line: &str, tokens: &[Token]) -> Option<String> {
        let (before, chain) = tokens.split_at(syntax::chain_start(tokens)?);
        let readers = self.ask("readers", []).unwrap_or_default();
        let own = &self.workspace.carried;
        let only_reads = |name: &str, has_arguments: bool| {
            readers.contains(&format!("{name}({})", if has_arguments { "…" } else { "" }))
                && own.iter_functions().all(|function| function.name != name)
        };
        let is_harmless = chain.iter().all(|token| !matches!(token.text, "|" | "{" | "${" | "!"))
            && chain.windows(3).all(|next| {
                !(next[0].kind == Kind::Word && next[1].text == "(")
                    || only_reads(next[0].text, next[2].text != ")")
            });
        if !is_harmless {
            return None;
        }
        // In `rows.map(|row| row.`, the first item stands for the parameter.
        let binds = |next: &[Token]| {
            next[0].is_dot()
                && [next[2].text, next[3].text, next[4].text] == ["(", "|", chain[0].text]
        };
        let root = match before.windows(5).rposition(binds) {
            Some(dot) => self.harmless_chain(line, &before[..dot])? + "[0]",
            None => chain[0].text.to_owned(),
        };
        Some(root + &line[chain[0].end()..chain.last()?.end()])
    }

    /// What `:help` can explain.
    pub fn help_topics(&self) -> Vec<String> {
        self.workspace.host.call(REFERENCE, "topics", []).ok().and_then(strings).unwrap_or_default()
    }

    /// The strings that a function of [`NAMES`] returns, unless it returns `()` or fails.
    fn ask<const N: usize>(&self, function: &str, arguments: [Dynamic; N]) -> Option<Vec<String>> {
        strings(Console::hold(|| self.workspace.host.call(NAMES, function, arguments)).0.ok()?)
    }
}

fn strings(array: Dynamic) -> Option<Vec<String>> {
    Some(array.try_cast::<Array>()?.iter().map(Dynamic::to_string).collect())
}

/// A completion without its brackets or colons.
pub fn bare(completion: &str) -> &str {
    completion.trim_end_matches(['(', ')', ':'])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{RngSeed, TestRunner};

    use super::*;
    use crate::host::{Host, Library};

    #[test]
    fn any_line_can_be_completed_and_nothing_changes() {
        let host = Host::new(Library::default(), Console::in_memory());
        let mut workspace = Workspace::new(&host, "test");
        let setup = r#"let a = [#{ "é": 1, b: [2] }]; let t = table::of(["b"], a); a.to_string()"#;
        let before = workspace.enter(setup).unwrap().to_string();
        let explorer = std::cell::RefCell::new(Explorer { workspace });
        let lines = r#"(a|t|b|fs|import |\.map\(\|a\| |\.(pop|take|select)\(|\[0\]|::|[.()\[\]"`é\\, =]|\$\{){0,9}"#;
        let config = ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() };
        let result = TestRunner::new(config).run(&lines, |line| {
            let explorer = &mut *explorer.borrow_mut();
            explorer.signature(&line);
            prop_assert!(explorer.complete(&line).is_none_or(|it| line.is_char_boundary(it.start)));
            prop_assert_eq!(&explorer.workspace.peek("a").unwrap().to_string(), &before);
            Ok(())
        });
        result.unwrap();
    }
}
