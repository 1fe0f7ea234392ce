//! Counter lists as people write them: any separators, comments, and rocprof's input files.

// Several times what the largest chip has, at every instance.
const MAX_COUNTERS = 20000;
const MAX_BYTES = 1 << 20;
// The views repeat a name for each instance and engine.
export const MAX_WORD = 200;

/// The words of a source, which is a `text` and the `path` that it came from, or `()`.
fn words(source) {
    if "\x00" in source.text {
        throw error("not-text", "this is not a counter list: it holds zero bytes").at(source.path)
            .help("save it as UTF-8 text");
    }
    if source.text.bytes > global::MAX_BYTES { throw error("too-many-counters", "a list may have 1 MiB").at(source.path); }
    let text = spaced(source.text);
    if "#" !in text && ":" !in text { return text.words; }
    import "spm/lines" as lines;
    lines::words(text)
}

/// Ends the run if a list has more counters than the limit.
fn check_size(count) {
    if count > global::MAX_COUNTERS {
        report(error("too-many-counters", `a list may have ${global::MAX_COUNTERS} counters`));
        exit(2);
    }
}

/// The text with a space for each separator, so that no word moves.
fn spaced(text) {
    for separator in [",", ";", "\"", "'", "\t"] { text.replace(separator, " "); }
    text.replace("//", "##");
    text
}
