//! What CUDA's headers give the host's compiler and HIP's do not: vector types in C, and `__align__`.
import "hipify/device/vectors" as vectors;
import "hipify/support" as support;
import "rewrite/extensions" as extensions;

// CUDA's headers through which a file gets them.
const HEADERS = ["vector_types.h", "vector_functions.h", "builtin_types.h", "cuda_runtime.h", "cuda_runtime_api.h"];

fn rules(set) {
    let types = [];
    for scalar in vectors::SCALARS.words {
        for width in 1..=4 { types += [`${scalar}${width}`, `make_${scalar}${width}`]; }
    }
    set.watch(types + ["__align__"]);
    set.survey(|project| {
        mark_units(project, types, ["c"]);
        mark_units(project, "__align__", ["c", "cc", "cpp", "cxx"]);
    });
    set.finish("needs-host-types", |source| add_header(source));
}

/// Marks the files that are compiled together with a use of the `words`, as part of a source in one of the `languages`.
private fn mark_units(project, words, languages) {
    let units = project.reaching(project.using(words)).filter(|file| extensions::of_language(file.path) in languages);
    for file in project.reached(units) { file.mark("needs-host-types"); }
}

private fn add_header(source) {
    for path in source.includes {
        if path.text !in global::HEADERS || path.keyword != "include" { continue; }
        path.mark("host-include");
        support::need(path.directive.after, "host_types.h");
    }
}
