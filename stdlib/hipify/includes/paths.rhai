//! The paths of includes: the table in `hipify/headers.tsv`.

// Headers that a project's file of the same name is never taken for, besides those in the table.
export const SYSTEM = `
    assert.h complex.h ctype.h errno.h fcntl.h float.h getopt.h inttypes.h limits.h malloc.h math.h memory.h mpi.h omp.h
    pthread.h signal.h stdarg.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h strings.h time.h unistd.h windows.h
    algorithm cmath cstdio cstdlib iostream string vector hip/ hipcub/ sys/ thrust/
`;

fn rules(set) {
    set.system_headers(global::SYSTEM.words);
    set.search(set.options.include_folders);
    set.include_all(library::read("hipify/headers.tsv"), |path, row| convert(path, row));
}

/// The paths of those of a project's files that have the name of a CUDA header.
fn namesakes(jobs) {
    let table = library::read("hipify/headers.tsv").text;
    let found = [];
    for job in jobs {
        if job.path.extension == "h" && ("\n" + job.path.name + "\t") in table { found.push(job.path); }
    }
    found
}

/// What replaces the path of an include, given its `row` of the table.
private fn convert(path, row) {
    let options = path.source.rules.options;
    if is_own(path, options.own_headers) { return; }
    if row.cuda == "cub/" && is_inside_cub(path) {
        path.warn("unsupported-header", "`" + path.text + "` is one of CUB's inner parts, which hipCUB lacks", "use its block and device algorithms");
        return;
    }
    let target = if options.roc && row.roc != "" { row.roc } else { row.hip };
    switch target {
        "" if is_optional(path) => {
            path.note("unsupported-header", "`" + path.text + "` has no HIP counterpart, so the code that asks for it stays off", row.remedy);
            return;
        }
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
        "hip/hip_gl_interop.h" if path.keyword == "include" => declare_runtime(path),
        "hip/hip_runtime_api.h" if path.keyword == "include" => path.mark("host-include"),
        "hipblas/hipblas.h" | "hipblaslt/hipblaslt.h" if path.keyword == "include" => path.mark("blas-include"),
        "hiprand/hiprand.h" | "rocrand/rocrand.h" if path.keyword == "include" => path.mark("rand-include"),
        "miopen/miopen.h" if path.keyword == "include" => path.mark("dnn-include"),
    }
    if "*" in target {
        let rest = fs::path(path.text).relative_to(row.cuda);
        target.replace("*", rest.parent.join(rest.stem).to_string());
    }
    if path != target { target }
}

/// Whether the path is in a `__has_include`, or in the branch that such a test for it opens.
private fn is_optional(path) {
    if path.keyword in ["if", "elif"] { return true; }
    let test = path.branch?.directive;
    test != () && "__has_include" in test && "!" !in test && "||" !in test && path.text in test.text
}

/// HIP's header for OpenGL uses the runtime's types, and CUDA's includes them.
private fn declare_runtime(path) {
    if path.source.has_mark("runtime-include") || path.source.has_mark("host-include") { return; }
    path.directive.insert_before("#include <hip/hip_runtime_api.h>\n");
}

/// Whether an include means one of the project's files. With quotes, the compiler looks beside the
/// including file first. What it finds elsewhere depends on flags that we cannot see.
private fn is_own(path, own_headers) {
    let file = path.source.path;
    let is_quoted = path.text_before(1) == `"`;
    // libcu++'s headers have no extension, and `cuda` is a common name for a project's folder.
    if path.text.starts_with("cuda/") && "." in path.text { return true; }
    if is_quoted && fs::exists(file.parent.join(path.text)) { return true; }
    for header in own_headers {
        if header.name != path.text || header == file { continue; }
        if header.parent.name in ["include", "inc"] || is_quoted && is_near(header, file) {
            path.note(
                "ambiguous-header",
                `this may be the project's ${header} rather than CUDA's header, so it is left as it is`,
                "if CUDA's is meant, write HIP's header here",
            );
            return true;
        }
    }
    false
}

/// Whether one of the two lies below the other's folder.
private fn is_near(header, file) {
    file.relative_to(header.parent) != () || header.relative_to(file.parent) != ()
}

private fn is_inside_cub(path) {
    path.text.split("/").some(|folder| folder in ["agent", "detail", "dispatch", "specializations"])
}
