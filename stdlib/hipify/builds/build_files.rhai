//! Which of the inputs are build files, and what converts or checks each.
import "hipify/builds/makefiles" as makefiles;
import "rewrite/team" as team;

/// "cmake" for a file to convert, "other" for one that may ask for CUDA, or `()`.
private fn kind(job) {
    let kind = switch job.path.extension {
        "cu" | "cuh" | "cpp" | "h" | "hpp" | "c" => return,
        "mk" | "mak" | "make" | "ninja" | "bzl" | "bazel" | "sh" | "bat" => "other",
        "in" => kind_of_name(to_lower(job.path.stem)),
        _ => kind_of_name(to_lower(job.path.name)),
    };
    // A project's copy of CMake's own module is not the project's code.
    if kind != () && (job.kind == "named" || job.kind == "file" && job.path.parent.name != "FindCUDA") { kind }
}

private fn kind_of_name(name) {
    switch name {
        "cmakelists.txt" => "cmake",
        "findcuda.cmake" | "findcudatoolkit.cmake" => (),
        "gnumakefile" | "configure.ac" | "meson.build" | "build" | "sconstruct" | "sconscript"
        | "setup.py" | "cmakepresets.json" => "other",
        // `config.h.cmake` is C.
        _ => if name.ends_with(".cmake") {
            if ".h." !in name && ".hpp." !in name { "cmake" }
        } else if name.starts_with("makefile") && !name.ends_with(".prehip") {
            "other"
        },
    }
}

/// The CMake rules, with a team's, or `()` if no job needs them.
fn rules(jobs, roc, team_files) {
    if !jobs.some(|job| kind(job) == "cmake") { return; }
    import "hipify/cmake/convert" as cmake;
    let set = cmake::rules(roc);
    team::add(set, team_files, "cmake_rules");
    set
}

/// Converts a CMake file, or checks another build file. Returns a `Source` if there is one to write.
fn convert(set, job) {
    let kind = kind(job);
    if kind == () { return; }
    if kind == "cmake" {
        import "hipify/cmake/convert" as cmake;
        return cmake::source(set, source::open_cmake(job.path));
    }
    makefiles::check(job.path) ?? if job.kind == "named" { source::open(job.path) }
}
