//! C++ names as their authors wrote them.

use std::fmt;

use cpp_demangle::{DemangleOptions, ParseOptions, Symbol};

/// Substitutions can double a name's length every few bytes. Past this, it stays mangled.
const MAX_LEN: usize = 1 << 16;

/// Template libraries nest deeper than the demangler's default.
const MAX_DEPTH: u32 = 256;

struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > MAX_LEN { Err(fmt::Error) } else { Ok(()) }
    }
}

/// The name that an Itanium-mangled symbol stands for, or `None` if it is not one.
pub fn demangle(name: &str) -> Option<String> {
    // Without the prefix, a kernel called `f` would be read as the type `float`.
    if !name.starts_with("_Z") {
        return None;
    }
    let symbol =
        Symbol::new_with_options(name, &ParseOptions::default().recursion_limit(MAX_DEPTH));
    let mut text = Bounded(String::with_capacity(2 * name.len()));
    let options = DemangleOptions::new().recursion_limit(MAX_DEPTH);
    symbol.ok()?.structured_demangle(&mut text, &options).ok()?;
    Some(text.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_mangled_names_change() {
        assert_eq!(demangle("_Z4fillIiEvPT_").as_deref(), Some("void fill<int>(int*)"));
        assert_eq!(demangle("f"), None);
        assert_eq!(demangle(&format!("_Z1f{}i", "P".repeat(100_000))), None);
    }
}
