//! A map over an array on every core.

use std::collections::BTreeMap;
use std::iter::Enumerate;
use std::time::Instant;

use parking_lot::Mutex;
use rhai::plugin::*;
use rhai::{Array, FnPtr};

use super::threads::on_deep_stack;
use crate::api::{ScriptResult, session};
use crate::io::console::{Console, Held};
use crate::quirks::callback::{self, Callback, detach};

/// Work on every core.
#[export_module(manifest)]
pub mod module {
    /// Calls `work` on each item, in parallel, and returns the results in order. What the calls
    /// print or report also appears in order. Variables that `work` captures are constants in it.
    /// > [1, 2, 3].par_map(|n| n * n) // => [1, 4, 9]
    #[rhai_fn(global, return_raw, volatile)]
    pub fn par_map(
        context: NativeCallContext,
        mut items: Array,
        work: FnPtr,
    ) -> ScriptResult<Array> {
        items.iter_mut().try_for_each(detach)?;
        super::map(&context, items, &Callback::new(work)?)
    }
}

/// The shared state of one map.
struct Job<'a> {
    console: &'a Console,
    total: usize,
    started: Instant,
    waiting: Mutex<Enumerate<std::vec::IntoIter<Dynamic>>>,
    results: Mutex<Results>,
}

#[derive(Default)]
struct Results {
    in_order: Array,
    /// Items that finished before their turn, by index.
    early: BTreeMap<usize, (ScriptResult<Dynamic>, Held)>,
    failure: Option<Box<EvalAltResult>>,
}

fn map(context: &NativeCallContext, items: Array, work: &Callback) -> ScriptResult<Array> {
    // Inside another map, the cores are busy already.
    if items.len() < 2 || Console::is_holding() {
        let work = work.for_this_thread();
        return items.into_iter().map(|item| callback::call(&work, context, [item])).collect();
    }
    let session = session(context);
    let job = Job {
        console: &session.console,
        total: items.len(),
        started: Instant::now(),
        waiting: Mutex::new(items.into_iter().enumerate()),
        results: Mutex::default(),
    };
    rayon::in_place_scope(|scope| {
        for _ in 1..rayon::current_num_threads().min(job.total) {
            // A thread that waits inside one item may be handed this, and must finish that first.
            scope.spawn(|_| {
                if !Console::is_holding() {
                    on_deep_stack(|| job.work(context, work));
                }
            });
        }
        job.work(context, work);
    });
    job.console.end_progress();
    let results = job.results.into_inner();
    results.failure.map_or(Ok(results.in_order), Err)
}

impl Job<'_> {
    fn work(&self, context: &NativeCallContext, work: &Callback) {
        let work = work.for_this_thread();
        while let Some((index, item)) = { self.waiting.lock().next() } {
            let (result, held) = Console::hold(|| callback::call(&work, context, [item]));
            if result.is_err() {
                self.waiting.lock().by_ref().for_each(drop);
            }
            self.finish(index, result, held);
        }
    }

    /// Records one result, and releases every result whose turn has come.
    fn finish(&self, index: usize, result: ScriptResult<Dynamic>, held: Held) {
        let results = &mut *self.results.lock();
        results.early.insert(index, (result, held));
        while let Some((result, held)) = results.early.remove(&results.in_order.len()) {
            self.console.release(held);
            match result {
                Ok(value) => results.in_order.push(value),
                Err(error) => results.failure = Some(error),
            }
        }
        let done = results.in_order.len() + results.early.len();
        self.console.show_progress(self.started, done, self.total);
    }
}
