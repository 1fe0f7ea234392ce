//! Parsing a command's modules on a second core, while the first one loads them.
//!
//! Parsing is most of what a large tool spends on a small input. Only bundled modules are parsed
//! ahead, and none is run, so nothing that a script can see depends on the timing.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use parking_lot::Mutex;
use rhai::{AST, Engine};

use super::engine::STACK_SIZE;
use super::library::Script;

/// Below this many bytes of source, starting a thread costs more than it saves.
const WORTHWHILE: usize = 24 << 10;

/// A module's turn to be parsed. Whichever thread locks it first does the work.
enum Slot {
    Waiting,
    Parsed(AST),
    Taken,
}

/// The modules that are being parsed ahead, by label.
#[derive(Default)]
pub struct Lookahead(Mutex<HashMap<String, Arc<Mutex<Slot>>>>);

impl Lookahead {
    /// Calls `load`, and meanwhile parses what `script` imports at its top level, and so on down.
    pub fn during<T>(&self, engine: &Engine, script: &Script, load: impl FnOnce() -> T) -> T {
        let mut wanted = Vec::new();
        add_imports(script, &mut wanted);
        if wanted.iter().map(|script| script.text.len()).sum::<usize>() < WORTHWHILE {
            return load();
        }
        let done = AtomicBool::new(false);
        thread::scope(|scope| {
            // From the far end, so that the two threads meet only once.
            let parse_all = || {
                for script in wanted.iter().rev().take_while(|_| !done.load(Ordering::Relaxed)) {
                    let slot = self.slot(script);
                    let mut slot = slot.lock();
                    if let Slot::Waiting = *slot {
                        *slot = engine.compile(&script.text).map_or(Slot::Taken, Slot::Parsed);
                    }
                }
            };
            // Without the thread, `load` parses everything itself.
            let _ = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, parse_all);
            let loaded = load();
            done.store(true, Ordering::Relaxed);
            loaded
        })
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
        let mut slots = self.0.lock();
        let waiting = || Arc::new(Mutex::new(Slot::Waiting));
        slots.entry(script.label.clone()).or_insert_with(waiting).clone()
    }
}

/// Adds the bundled modules that `script` imports, in the order in which they will be loaded.
fn add_imports(script: &Script, found: &mut Vec<Script>) {
    let names = script.text.lines().filter_map(|line| line.strip_prefix("import \""));
    for module in names.filter_map(|rest| Script::bundled(rest.split('"').next()?)) {
        if !found.iter().any(|known| known.label == module.label) {
            found.push(module.clone());
            add_imports(&module, found);
        }
    }
}
