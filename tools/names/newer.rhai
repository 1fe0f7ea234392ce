//! The counterparts that the oldest ROCm which a port must suit does not have.

// The name tables to check, and the folders of ROCm's headers that declare their counterparts.
const TABLES = "runtime driver rtc blas fft rand sparse solver dnn";
const FOLDERS = "hip hipblas hipblas-common hipblaslt hipfft hiprand rocrand hipsparse hipsolver miopen";

/// The CUDA names whose counterparts are not in the first of the `releases`, which are folders of headers.
/// The row `last` has those that the last release declares, and the row `later` has the others.
fn rows(releases) {
    let oldest = words(releases[0]);
    let newest = words(releases[-1]);
    let found = #{ last: [], later: [] };
    for table in global::TABLES.words {
        for line in library::read(`hipify/names/${table}.tsv`).text.lines.extract(1) {
            let cells = line.split("\t");
            let name = cells[if table == "dnn" { 2 } else { 1 }];
            if !is_name_of_amd(name) || oldest.has(name) { continue; }
            found[if newest.has(name) { "last" } else { "later" }].push(cells[0]);
        }
    }
    ["last\t" + found.last.join(" "), "later\t" + found.later.join(" ")]
}

private fn is_name_of_amd(name) {
    name.to_lower().starts_with("hip") || name.to_lower().starts_with("miopen")
}

/// Macros declare the types of MIOpen's descriptors and hipRAND's states, so only `X` is written for `X_t`.
private fn has(name) {
    let is_pasted = name.ends_with("_t") && (name.starts_with("miopen") || name.starts_with("hiprand"));
    this.contains(name) || is_pasted && this.contains(name.sub_string(0, name.len - 2))
}

/// Each of AMD's names that the headers spell outside comments.
private fn words(release) {
    let comment = text::regex(`(?s)/\*.*?\*/|//[^\n]*`);
    let word = text::regex(`(?i-u)\b(hip|miopen)\w+`);
    let found = #{};
    for name in global::FOLDERS.words {
        if !fs::exists(release.join(name)) { continue; }
        for entry in fs::walk(release.join(name)) {
            if entry.kind != "file" || "nvidia" in `${entry.relative}` { continue; }
            for each in word.find_all(fs::read_text(entry.path).replaced(comment, " ")) { found[each] = true; }
        }
    }
    found
}
