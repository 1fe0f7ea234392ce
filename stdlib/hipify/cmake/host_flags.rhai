//! `-Xcompiler`. One compiler builds both sides of HIP code, so it takes the host's flags directly.

/// Puts the flags in `value` in place of the whole `flag`, which starts with `word`.
fn unwrap(word, flag, value) {
    // A bracket argument cannot be taken apart, since nothing in it is evaluated.
    if value.first.kind == "string" { return flag.replace(value.text); }
    let parts = split(without_shell_quotes(value.unquoted.text));
    let text = parts.join(if is_command_line(word) { " " } else { ";" });
    let needs_quotes = !flag.is_in_quotes && (" " in text || "[" in text || value.text.starts_with(`"`));
    flag.replace(if needs_quotes { `"${text}"` } else { text });
}

private fn without_shell_quotes(text) {
    for quote in ["'", `\"`] {
        let inside = text.len - 2 * quote.len;
        if inside >= 0 && text.starts_with(quote) && text.ends_with(quote) { return text.sub_string(quote.len, inside); }
    }
    text
}

/// nvcc splits the value at its commas, unless they are escaped, as in `-Wl\\,-z`.
private fn split(flags) {
    flags = if `\,` in flags {
        flags.replaced(text::regex(`\\+,`), ",")
    } else {
        flags.replaced(",-", " -").replaced(",/", " /").replaced(",$", " $")
    };
    if `\` !in flags { return flags.words; }
    text::regex(`(?:[^\\ \t\r\n]|\\.)+`).find_all(flags.replaced(text::regex(`\\\r?\n`), ""))
}

/// Whether the flags around `word` are one string with spaces, rather than a list.
private fn is_command_line(word) {
    word.command_name == "string"
        || word.assigned.text.starts_with("CMAKE_")
        || "COMPILE_FLAGS" in word.command
        || word.is_in_quotes && (word.enclosing.mentions(" ") > 0 || "SHELL" in word.enclosing)
}
