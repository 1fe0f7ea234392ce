//! The paths of includes: the table in `headers.tsv`.

const TABLE = "hipify/headers.tsv";

fn rules(set, roc, own_headers) {
    set.include_all(library::read(global::TABLE), |path, row| {
        if !is_own(path, own_headers) { convert(path, row, roc) }
    });
}

/// The paths of those of a project's files that have the name of a CUDA header.
fn namesakes(jobs) {
    let table = library::read(global::TABLE).text;
    let found = [];
    for job in jobs {
        let name = job.path.name;
        if name.ends_with(".h") && `${'\n'}${name}${'\t'}` in table { found.push(job.path); }
    }
    found
}

private fn convert(path, row, roc) {
    let target = if roc && row.roc != "" { row.roc } else { row.hip };
    switch target {
        "" => {
            path.warn("unsupported-header", "`" + path.text + "` has no HIP counterpart", row.remedy);
            return;
        }
        "-" => {
            // What it declared now comes from the runtime header.
            path.mark("uses-device");
            if path.keyword == "include" { path.directive.remove(); return; }
            return "hip/hip_runtime.h";
        }
        "hip/hip_runtime.h" if path.keyword == "include" => path.mark("runtime-include"),
        // This header does not include what it needs.
        "hip/hip_cooperative_groups.h" => path.mark("uses-device"),
        "hip/hip_runtime_api.h" if path.keyword == "include" => path.mark("host-include"),
    }
    if "*" in target {
        let rest = fs::path(path.text).relative_to(row.cuda);
        target.replace("*", rest.parent.join(rest.stem).to_string());
    }
    if path != target { target }
}

/// Whether a quoted include means one of the project's files. The compiler looks beside the
/// including file first. What it finds elsewhere depends on flags that we cannot see.
private fn is_own(path, own_headers) {
    if path.text_before(1) != `"` { return false; }
    if fs::exists(path.source.path.parent.join(path.text)) { return true; }
    let namesake = own_headers.find(|header| header.name == path.text && is_in_reach(header, path.source.path));
    if namesake != () {
        path.warn(
            "ambiguous-header",
            `this may be the project's ${namesake} rather than CUDA's header, so it is left as it is`,
            "if CUDA's is meant, write it in angle brackets and convert again",
        );
    }
    namesake != ()
}

/// Whether a build is likely to search the header's folder when it compiles `file`.
private fn is_in_reach(header, file) {
    header.parent.name in ["include", "inc"] || file.relative_to(header.parent) != () || header.relative_to(file.parent) != ()
}
