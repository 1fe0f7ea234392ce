//! `-Xcompiler`. One compiler builds both sides of HIP code, so it takes the host's flags directly.

/// Puts the flags in `value` in place of the whole `flag`, which starts with `word`.
fn unwrap(word, flag, value) {
    let flags = `${value.unquoted}`;
    for quote in ["'", `\"`] {
        if flags.starts_with(quote) { flags.replace(quote, ""); }
    }
    // nvcc splits the value at its commas, unless they are escaped, as in `-Wl\\,-z`.
    let parts = if `\,` in flags {
        flags.replaced(text::regex(`\\+,`), ",").words
    } else {
        flags.replaced(",-", " -").replaced(",/", " /").replaced(",$", " $").words
    };
    let text = parts.join(if is_command_line(word) { " " } else { ";" });
    let needs_quotes = !flag.is_in_quotes && (" " in text || value.text.starts_with(`"`));
    flag.replace(if needs_quotes { `"${text}"` } else { text });
}

/// Whether the flags around `word` are one string with spaces, rather than a list.
private fn is_command_line(word) {
    word.command_name == "string"
        || word.assigned.text.starts_with("CMAKE_")
        || "COMPILE_FLAGS" in word.command
        || word.is_in_quotes && (word.enclosing.mentions(" ") > 0 || "SHELL" in word.enclosing)
}
