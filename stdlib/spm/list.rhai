//! Counter lists as people write them: any separators, comments, and rocprof's input files.

/// The words of a source, which is a `text` and the `path` that it came from, or `()`.
fn words(source) {
    if "\x00" in source.text {
        throw error("not-text", "this is not a counter list: it holds zero bytes").at(source.path)
            .help("if it is UTF-16 text, save it as UTF-8");
    }
    let text = spaced(source.text);
    if "#" !in text && ":" !in text { return text.words; }
    import "spm/lines" as lines;
    lines::words(text)
}

/// The text with a space for each separator, so that no word moves.
fn spaced(text) {
    for separator in [",", ";", "\"", "'", "\t"] { text.replace(separator, " "); }
    text.replace("\r", "\n");
    text.replace("//", "##");
    text
}
