//! Stopping a parser that has no limit on its work.
//!
//! `cpp_demangle` backtracks, and dozens of constructs double its work each time that they nest. Its
//! one limit is on depth, which cannot help: `nw` doubles the work at every level, and real names
//! need fifty. It calls no code of ours either. What we do own is its input, so a watchdog erases the
//! text of a parse that runs too long. Every alternative then fails at its first byte.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;

const TICK: Duration = Duration::from_millis(10);
const STACK_SIZE: usize = 128 << 10;

/// A parse that is under way.
struct Parse {
    text: Arc<[AtomicU8]>,
    clock: system::Clock,
    allowance: Duration,
    /// What `clock` showed when the watchdog first came by.
    first_seen: Option<Duration>,
}

struct Watch {
    parses: Vec<Parse>,
    has_thread: bool,
    was_used: bool,
}

static WATCH: Mutex<Watch> =
    Mutex::new(Watch { parses: Vec::new(), has_thread: false, was_used: false });

/// What `parse` makes of `text`, or `None` if that takes it more than about `allowance` of
/// processor time. `parse` must be safe Rust that gives up at a zero byte.
pub fn within<T>(
    allowance: Duration,
    text: &[u8],
    parse: impl FnOnce(Text) -> Option<T>,
) -> Option<T> {
    let text: Arc<[AtomicU8]> = text.iter().copied().map(AtomicU8::new).collect();
    let clock = system::Clock::of_this_thread();
    let mut watch = WATCH.lock();
    watch.parses.push(Parse { text: text.clone(), clock, allowance, first_seen: None });
    watch.was_used = true;
    if !watch.has_thread {
        watch.has_thread = thread::Builder::new().stack_size(STACK_SIZE).spawn(patrol).is_ok();
    }
    drop(watch);

    let parsed = parse(Text(text.clone()));

    let mut watch = WATCH.lock();
    let unharmed = watch.parses.iter().position(|parse| Arc::ptr_eq(&parse.text, &text))?;
    watch.parses.swap_remove(unharmed);
    parsed
}

/// The text of a parse. It can change only until [`within`] returns.
pub struct Text(Arc<[AtomicU8]>);

impl AsRef<[u8]> for Text {
    fn as_ref(&self) -> &[u8] {
        // SAFETY: the types have one layout, and the bytes live as long as `self`. They change under
        // their reader only in a parse that is being stopped, as those of a mapped file can. The
        // length does not change, so bounds checks still hold, and that parse's result is dropped.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast(), self.0.len()) }
    }
}

/// Stops each parse that is overdue, and ends once there are no more to watch.
fn patrol() {
    loop {
        thread::sleep(TICK);
        let mut watch = WATCH.lock();
        watch.parses.retain_mut(|parse| {
            let now = parse.clock.read();
            let is_overdue = now > *parse.first_seen.get_or_insert(now) + parse.allowance;
            if is_overdue {
                parse.text.iter().for_each(|byte| byte.store(0, Ordering::Relaxed));
            }
            !is_overdue
        });
        if !std::mem::take(&mut watch.was_used) && watch.parses.is_empty() {
            watch.has_thread = false;
            return;
        }
    }
}

/// A thread's own processor time, so that a busy machine stops no real name.
#[cfg(target_os = "linux")]
mod system {
    use std::time::Duration;

    use nix::libc;

    pub struct Clock(libc::clockid_t);

    impl Clock {
        pub fn of_this_thread() -> Self {
            let mut id = libc::CLOCK_MONOTONIC;
            // SAFETY: the thread exists, and `id` is valid for writing.
            unsafe { libc::pthread_getcpuclockid(libc::pthread_self(), &mut id) };
            Self(id)
        }

        pub fn read(&self) -> Duration {
            let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
            // SAFETY: `time` is valid for writing.
            unsafe { libc::clock_gettime(self.0, &mut time) };
            Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::time::{Duration, Instant};

    pub struct Clock(Instant);

    impl Clock {
        pub fn of_this_thread() -> Self {
            Self(Instant::now())
        }

        pub fn read(&self) -> Duration {
            self.0.elapsed()
        }
    }
}
