//! What every kind of build file needs to know: nvcc's flags, and CUDA's libraries and headers.
import "hipify/tsv" as tsv;

// The remedy where `changes_results` holds.
export const FOR_RESULTS = "if results depend on it, read what other blocks write through `volatile`, or give `-ffp-contract=off`";

/// The rows of `flags.tsv`, as maps. `nvcc` is an array of spellings.
fn flags() {
    tsv::records("hipify/builds/flags.tsv").map(|row| row + #{ nvcc: row.nvcc.words })
}

/// What the flag of `row` becomes with `value`: "" to drop it, or `()` if it has to stay.
fn for_value(row, value) {
    if "%" in row.hip { return if "," !in value && " " !in value { row.hip.replaced("%", value) }; }
    let choice = row.hip.words.find(|choice| choice.starts_with(`${value}:`));
    if row.value == "listed" && choice == () || row.value == "nvidia" && !value.starts_with("sm_") { return; }
    choice?.sub_string(value.len + 1) ?? ""
}

/// Whether options for ptxas can change what a kernel computes: they bypass the first cache, or forbid fusing.
fn changes_results(value) {
    text::regex(`(dlcm|flcm|load-cache)[=, ]c[gv]|fmad[=, ]false`).matches(value)
}

/// The rows of `libraries.tsv`. With `roc`, `link` and `cmake` are those of the roc* library, where there is one.
fn libraries(roc) {
    tsv::records("hipify/builds/libraries.tsv").map(|row| {
        if roc && row.roc_link != "" { row + #{ link: row.roc_link, cmake: row.roc_cmake } } else { row }
    })
}

/// A map from the linker's name for each of CUDA's libraries to that for its counterpart, or to "".
fn links(roc) {
    let links = #{};
    for row in libraries(roc) {
        for name in row.cuda.words { links[name] = row.link; }
    }
    links
}

/// The counterpart of the CUDA header `name`, or `()`.
fn header(name, roc) {
    if library::read("hipify/headers.tsv").find("\n" + name + "\t", 0) == () { return; }
    let row = tsv::records("hipify/headers.tsv").find(|row| row.cuda == name && row.hip !in ["", "-", name]);
    if roc && row != () && row.roc != "" { row.roc } else { row?.hip }
}
