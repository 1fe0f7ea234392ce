//! Names that the tables in `names/` cannot settle.
import "hipify/syntax" as syntax;

/// Keeps a name where it declares a variable, and wherever it is no type after that.
/// `cudaError_t cudaError;` must not become `hipError_t hipError_t;`.
fn keep_variable(m) {
    let name = m.span();
    let label = "variable " + name.text;
    if name.previous.text.ends_with("_t") || name.previous.text in ["auto", "int"] {
        name.previous.mark(label);
    } else if !name.source.has_mark(label) || name.next.kind == "identifier" || name.next.text in ["*", "&"] {
        return;
    }
    name.keep();
}

/// Reports a name whose `row` in the table of the library `title` has no counterpart.
fn flag_missing(title, name, row) {
    // A project that supplies a missing intrinsic has made the name its own.
    if row.note == "device" && name.next == "(" && syntax::is_declaration(name) { return name.source.keep(name.text); }
    let help = if row.roc != "" {
        "`--roc` converts it, to `" + row.roc + "`"
    } else {
        "write this part another way, or map the name to your own with `--rules`"
    };
    name.warn("unsupported-name", "`" + name.text + "` of " + title + " has no HIP counterpart", help);
}

/// Reports a word of CUDA that no table lists.
fn flag_unlisted(remedy, m) {
    let word = m.span();
    word.warn("unsupported-name", "`" + word.text + "` has no HIP counterpart", remedy);
}
