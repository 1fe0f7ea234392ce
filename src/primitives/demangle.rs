//! C++ names as their authors wrote them.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{fmt, thread};

use cpp_demangle::{DemangleOptions, ParseOptions, Symbol};
use parking_lot::Mutex;

/// Substitutions can double a name's length every few bytes. Past this growth, it stays mangled.
const MAX_GROWTH: usize = 64;

/// How long one name may take. A real one takes some microseconds.
const PATIENCE: Duration = Duration::from_millis(500);

/// The names that were given up on. Each may still keep a thread busy, so there must be few.
static ABANDONED: Mutex<Vec<String>> = Mutex::new(Vec::new());
const MAX_ABANDONED: usize = 8;

/// Template libraries nest deeper than the demangler's default.
const MAX_DEPTH: u32 = 256;

struct Bounded {
    text: String,
    limit: usize,
}

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.text.push_str(text);
        if self.text.len() > self.limit { Err(fmt::Error) } else { Ok(()) }
    }
}

/// For each of `names`, what it stands for if it is an Itanium-mangled symbol.
///
/// The parser backtracks, dozens of constructs double its work each time that they nest, and nothing
/// can stop it. So it runs on a thread that is left behind if one name takes too long.
pub fn demangle(names: Vec<String>) -> Vec<Option<String>> {
    let names: Arc<[String]> = names.into();
    let mut results = Vec::with_capacity(names.len());
    while names[results.len()..].iter().any(|name| is_mangled(name)) {
        let abandoned = ABANDONED.lock().clone();
        if abandoned.len() >= MAX_ABANDONED {
            break;
        }
        let Some(done) = until_stuck(names.clone(), results.len(), abandoned) else { break };
        results.extend(done);
        if let Some(stuck) = names.get(results.len()) {
            ABANDONED.lock().push(stuck.clone());
            results.push(None);
        }
    }
    results.resize(names.len(), None);
    results
}

/// The results from `names[first]` on, up to one that takes too long. `None` if no thread starts.
fn until_stuck(
    names: Arc<[String]>,
    first: usize,
    abandoned: Vec<String>,
) -> Option<Vec<Option<String>>> {
    let (results, done) = mpsc::channel();
    // Waiting for the end, not for each result, spares a wake-up for every name.
    let (running, ended) = mpsc::channel::<()>();
    let work = move || {
        let one = |name| if abandoned.contains(name) { None } else { demangle_one(name) };
        let _ = names[first..].iter().try_for_each(|name| results.send(one(name)));
        drop(running);
    };
    thread::Builder::new().spawn(work).ok()?;
    let mut found = Vec::new();
    loop {
        let (count, end) = (found.len(), ended.recv_timeout(PATIENCE));
        found.extend(done.try_iter());
        if end != Err(RecvTimeoutError::Timeout) || found.len() == count {
            return Some(found);
        }
    }
}

/// Without the prefix, a kernel called `f` would be read as the type `float`.
fn is_mangled(name: &str) -> bool {
    name.starts_with("_Z")
}

fn demangle_one(name: &str) -> Option<String> {
    let options = ParseOptions::default().recursion_limit(MAX_DEPTH);
    let symbol = is_mangled(name).then(|| Symbol::new_with_options(name, &options))?.ok()?;
    let mut text =
        Bounded { text: String::with_capacity(2 * name.len()), limit: MAX_GROWTH * name.len() };
    let options = DemangleOptions::new().recursion_limit(MAX_DEPTH);
    symbol.structured_demangle(&mut text, &options).ok()?;
    Some(text.text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_mangled_names_change() {
        assert_eq!(demangle_one("_Z4fillIiEvPT_").as_deref(), Some("void fill<int>(int*)"));
        assert_eq!(demangle_one("f"), None);
    }

    #[test]
    fn templates_may_nest_deep() {
        let name = format!("_Z1f{}i{}", "SaI".repeat(30), "E".repeat(30));
        let expected = format!("f({}int>{})", "std::allocator<".repeat(30), " >".repeat(29));
        assert_eq!(demangle_one(&name), Some(expected));
    }

    #[test]
    fn a_name_that_nests_or_grows_too_much_stays_mangled() {
        assert_eq!(demangle_one(&format!("_Z1f{}i", "P".repeat(100_000))), None);
        let doubled = |times| {
            let level = |n| format!("S_IS{n}_S{n}_E");
            demangle_one(&format!("_Z1f1AI1BS0_E{}", (1..=times).map(level).collect::<String>()))
        };
        assert_eq!(doubled(1).as_deref(), Some("f(A<B, B>, A<A<B, B>, A<B, B> >)"));
        assert_eq!(doubled(9), None);
    }
}
