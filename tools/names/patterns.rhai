//! The two kinds of pattern in a library's rules.

/// A regular expression for the texts that one of `patterns` matches from end to end.
fn any_of(patterns) {
    text::regex(`^(?:${patterns.join("|")})$`)
}

/// The names that a pattern with braces stands for: `{S,D}gemm` is `Sgemm` and `Dgemm`.
fn expand(pattern) {
    let open = pattern.index_of("{");
    if open < 0 { return [pattern]; }
    let close = pattern.index_of("}");
    let names = [];
    for choice in pattern.sub_string(open + 1..close).split(",") {
        names += expand(pattern.sub_string(0..open) + choice + pattern.sub_string(close + 1));
    }
    names
}
