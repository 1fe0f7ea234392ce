//! The threads that scripts run on, and their stacks.

use std::thread;

use rayon::{ThreadBuilder, ThreadPoolBuilder};

/// The stack of a script. Only the pages that it reaches are ever used.
const DEEP_STACK: usize = 256 << 20;
/// The stack of each thread that helps it. A machine may have hundreds, and a cap on address space.
const HELPER_STACK: usize = 8 << 20;
/// Enough for the deepest primitive.
const RESERVE: usize = 2 << 20;

/// Makes this thread, for good, the first of the pool that its parallel work goes to.
pub fn start_pool() {
    // A thread that cannot start leaves its share to the others.
    let start = |helper: ThreadBuilder| {
        let _ = thread::Builder::new().stack_size(HELPER_STACK).spawn(|| helper.run());
        Ok(())
    };
    // This fails only for a thread that has a pool already.
    std::mem::forget(ThreadPoolBuilder::new().use_current_thread().spawn_handler(start).build());
}

/// Runs `work` on a stack that is deep enough for scripts, and for copying or dropping their values.
pub fn on_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    let is_helper = rayon::current_thread_index().is_some_and(|index| index > 0);
    let size = if is_helper { HELPER_STACK } else { DEEP_STACK };
    stacker::maybe_grow(size / 2, size, work)
}

/// Whether a script must stop before it overflows this thread's stack.
pub(super) fn is_stack_low() -> bool {
    stacker::remaining_stack().is_some_and(|left| left < RESERVE)
}
