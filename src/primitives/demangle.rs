//! C++ names as their authors wrote them.

use std::fmt;

use cpp_demangle::{DemangleOptions, ParseOptions, Symbol};

/// Substitutions can double a name's length every few bytes. Past this growth, it stays mangled.
const MAX_GROWTH: usize = 64;

/// When the arguments of a reused template are wrong, the parser tries them again another way. So
/// each such template inside another doubles its work.
const MAX_REUSED_DEPTH: usize = 10;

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

/// Such arguments start with `_I` and end with `E`. Other things end so too, which errs towards trying.
fn nests_too_deep(name: &str) -> bool {
    let mut depth = 0usize;
    name.as_bytes().array_windows().any(|pair| {
        match pair {
            b"_I" => depth += 1,
            [_, b'E'] => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > MAX_REUSED_DEPTH
    })
}

/// The name that an Itanium-mangled symbol stands for, or `None` if it is not one.
pub fn demangle(name: &str) -> Option<String> {
    // Without the prefix, a kernel called `f` would be read as the type `float`.
    if !name.starts_with("_Z") || nests_too_deep(name) {
        return None;
    }
    let symbol =
        Symbol::new_with_options(name, &ParseOptions::default().recursion_limit(MAX_DEPTH));
    let mut text =
        Bounded { text: String::with_capacity(2 * name.len()), limit: MAX_GROWTH * name.len() };
    let options = DemangleOptions::new().recursion_limit(MAX_DEPTH);
    symbol.ok()?.structured_demangle(&mut text, &options).ok()?;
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
    fn a_name_that_would_take_without_end_stays_mangled() {
        assert_eq!(demangle(&format!("_Z1f{}i", "P".repeat(100_000))), None);
        assert_eq!(demangle(&format!("_Z{}", "cvT_I".repeat(40))), None);
        assert_eq!(demangle(&format!("_Z1fI{}", "S_I".repeat(40))), None);
        let doubled = |times| {
            let level = |n| format!("S_IS{n}_S{n}_E");
            demangle(&format!("_Z1f1AI1BS0_E{}", (1..=times).map(level).collect::<String>()))
        };
        assert_eq!(doubled(1).as_deref(), Some("f(A<B, B>, A<A<B, B>, A<B, B> >)"));
        assert_eq!(doubled(9), None);
    }
}
