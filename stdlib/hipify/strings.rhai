//! API names inside string literals.

/// What replaces a word of a string that is an API name.
fn convert(word, renamed) {
    let before = word.text_before(1);
    let after = word.text_after(2);
    if before == `"` && after.starts_with(`"`) { word.mark("whole-string"); }
    if renamed != "" && !is_part_of_path(before, after) { renamed }
}

/// A file keeps its name, as in "logs/cudaMalloc" and "cudaMalloc.csv".
private fn is_part_of_path(before, after) {
    before == "/" || after.len == 2 && after[0] == '.' && after[1] >= 'a' && after[1] <= 'z'
}

/// Flags the names that may be looked up at run time. Programs often do that through a wrapper, so
/// in a file that loads symbols, every string that is one API name counts.
fn flag_loaded_names(source) {
    for name in source.marked("whole-string") {
        name.warn(
            "dynamic-symbol",
            "this API name is looked up at run time, where no compiler checks it",
            "load AMD's library (libamdhip64.so for the runtime and driver), and check the function's name and signature there",
        );
    }
}
