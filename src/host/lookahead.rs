//! Parsing a command's modules on a second core, while the first one starts and loads them.
//!
//! Parsing is most of what a tool spends on a small input. Only bundled modules are parsed ahead,
//! and none is run, so nothing that a script can see depends on the timing.

use std::collections::HashMap;
use std::sync::Arc;

use memchr::memmem;
use parking_lot::Mutex;
use rhai::{AST, Scope};

use super::constants;
use super::engine;
use super::library::Script;

/// A module's turn to be parsed. Whichever thread locks it first does the work.
enum Slot {
    Waiting,
    Parsed(AST),
    Taken,
}

/// The modules that are being parsed ahead, by label.
#[derive(Clone, Default)]
pub struct Lookahead(Arc<Mutex<HashMap<String, Arc<Mutex<Slot>>>>>);

impl Lookahead {
    /// Starts to parse what `script` imports at its top level, and so on down, and then the
    /// modules that those load lazily.
    pub fn start(&self, script: Script) {
        if named(&script, IMPORT).next().is_none() {
            return;
        }
        let this = self.clone();
        // Until a thread takes this up, each module is parsed when it is loaded.
        rayon::spawn(move || {
            let parser = engine::parser();
            for script in wanted(&script) {
                let slot = this.slot(&script);
                let mut slot = slot.lock();
                if let Slot::Waiting = *slot {
                    let parsed = constants::compile(&parser, &Scope::new(), &script.text);
                    *slot = parsed.map_or(Slot::Taken, Slot::Parsed);
                }
            }
        });
    }

    /// `script`, if it has been parsed. If not, that is now the caller's job.
    pub fn take(&self, script: &Script) -> Option<AST> {
        let slot = self.slot(script);
        let mut slot = slot.lock();
        match std::mem::replace(&mut *slot, Slot::Taken) {
            Slot::Parsed(ast) => Some(ast),
            Slot::Waiting | Slot::Taken => None,
        }
    }

    fn slot(&self, script: &Script) -> Arc<Mutex<Slot>> {
        let waiting = || Arc::new(Mutex::new(Slot::Waiting));
        self.0.lock().entry(script.label.clone()).or_insert_with(waiting).clone()
    }
}

const IMPORT: &str = "\nimport \"";
const LAZY: &str = "library::lazy(\"";

fn wanted(script: &Script) -> Vec<Script> {
    let mut found = Vec::new();
    add_with_imports(named(script, IMPORT), &mut found);
    // From the far end, so that the two threads meet only once.
    found.reverse();
    let lazy: Vec<_> = found.iter().flat_map(|script| named(script, LAZY)).collect();
    add_with_imports(lazy, &mut found);
    found
}

fn add_with_imports(modules: impl IntoIterator<Item = Script>, found: &mut Vec<Script>) {
    for module in modules {
        if !found.iter().any(|known| known.label == module.label) {
            found.push(module.clone());
            add_with_imports(named(&module, IMPORT).collect::<Vec<_>>(), found);
        }
    }
}

/// The bundled modules whose names follow `opening` in `script`.
fn named(script: &Script, opening: &'static str) -> impl Iterator<Item = Script> {
    let starts = memmem::find_iter(script.text.as_bytes(), opening).map(|at| at + opening.len());
    starts.filter_map(|start| Script::bundled(script.text[start..].split('"').next()?))
}
