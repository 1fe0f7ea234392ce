//! C++ names as their authors wrote them.

mod watchdog;

use std::fmt;
use std::time::Duration;

use cpp_demangle::{DemangleOptions, ParseOptions, Symbol};

/// Substitutions can double a name's length every few bytes. Past this growth, it stays mangled.
const MAX_GROWTH: usize = 64;

/// The processor time for parsing one name. A real one takes some microseconds.
const MAX_TIME: Duration = Duration::from_millis(20);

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

/// The name that an Itanium-mangled symbol stands for, or `None` if it is not one.
pub fn demangle(name: &str) -> Option<String> {
    // Without the prefix, a kernel called `f` would be read as the type `float`.
    if !name.starts_with("_Z") {
        return None;
    }
    let options = ParseOptions::default().recursion_limit(MAX_DEPTH);
    let parse = |text| Symbol::new_with_options(text, &options).ok();
    let symbol = watchdog::within(MAX_TIME, name.as_bytes(), parse)?;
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
        assert_eq!(demangle("_Z4fillIiEvPT_").as_deref(), Some("void fill<int>(int*)"));
        assert_eq!(demangle("f"), None);
    }

    #[test]
    fn templates_may_nest_deep() {
        let name = format!("_Z1f{}i{}", "SaI".repeat(30), "E".repeat(30));
        let expected = format!("f({}int>{})", "std::allocator<".repeat(30), " >".repeat(29));
        assert_eq!(demangle(&name), Some(expected));
    }

    #[test]
    fn a_name_that_would_take_without_end_stays_mangled() {
        assert_eq!(demangle(&format!("_Z1f{}i", "P".repeat(100_000))), None);
        for (start, part) in [
            ("", "cvT_I"),
            ("1fI", "S_I"),
            ("1fI", "SaI"),
            ("1fI", "CI1"),
            ("1fIX", "nw"),
            ("1fI", "SaI1E"),
        ] {
            assert_eq!(demangle(&format!("_Z{start}{}", part.repeat(35))), None, "{part}");
        }
        let doubled = |times| {
            let level = |n| format!("S_IS{n}_S{n}_E");
            demangle(&format!("_Z1f1AI1BS0_E{}", (1..=times).map(level).collect::<String>()))
        };
        assert_eq!(doubled(1).as_deref(), Some("f(A<B, B>, A<A<B, B>, A<B, B> >)"));
        assert_eq!(doubled(9), None);
    }
}
