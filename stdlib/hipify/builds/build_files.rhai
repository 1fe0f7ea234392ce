//! Which of the inputs are build files, and what converts or checks each.
import "hipify/includes/pytorch" as pytorch;
import "rewrite/team" as team;

// nvcc's flags for a file of device code, and how a CMake file runs nvcc. cuobjdump has such flags too.
const CODE_FLAG = text::regex(`(?m)^[^#\n]*[ \t"=]--?(ptx|cubin|fatbin)([ \t\r")].*)?$`);
const NVCC_COMMAND = text::regex(`COMMAND\s+\S*(NVCC_EXECUTABLE|CUDA_COMPILER|nvcc)\b`);

const SEPARABLE = text::regex(`(?-u)CUDA_SEPARABLE_COMPILATION|-(rdc|relocatable-device-code)[= ]true|\s-(dc|-device-c)\s`);

/// "cmake", "make", "shell" or "autoconf" for a file to convert, "other" for one that may ask for CUDA,
/// "container" for an image's recipe, "foreign" for code in another language, or `()`.
private fn kind(job) {
    let kind = switch job.path.extension {
        "cu" | "cuh" | "cpp" | "h" | "hpp" | "c" | "prehip" => return,
        "in" => kind_of_name(to_lower(job.path.stem)),
        _ => kind_of_name(to_lower(job.path.name)),
    };
    // A project's copy of CMake's own module is not the project's code.
    if kind != () && (job.kind == "named" || job.kind == "file" && job.path.parent.name !in ["FindCUDA", "hip_support"]) {
        if kind == "foreign" && job.kind == "named" { return; }
        if kind != "script" { kind } else if is_shell_script(job.path) { "shell" } else { "other" }
    }
}

private fn kind_of_name(name) {
    switch name {
        "cmakelists.txt" | ".cmake" => return "cmake",
        "findcuda.cmake" | "findcudatoolkit.cmake" => return,
        "dockerfile" | "containerfile" => return "container",
        "gnumakefile" => return "make",
        "configure" | "build" | "compile" | "make" => return "script",
        "meson.build" | "sconstruct" | "sconscript" | "setup.py" | "cmakepresets.json" => return "other",
    }
    switch name.extension {
        // `config.h.cmake` is C.
        "cmake" => if ".h." !in name && ".hpp." !in name { "cmake" },
        "mk" | "mak" | "make" | "makefile" => "make",
        "sh" | "bash" => "shell",
        "dockerfile" => "container",
        "ac" | "m4" => "autoconf",
        "ninja" | "bzl" | "bazel" | "bat" => "other",
        "md" | "rst" | "txt" | "html" | "pl" | "log" | "out" | "js" | "ps1" => (),
        "py" | "jl" | "rs" | "go" | "cs" | "java" | "f" | "f90" | "f95" | "f03" | "f08" | "cuf" | "ptx" => "foreign",
        _ => if name.starts_with("makefile") || name.starts_with("make.") { "make" } else if name.starts_with("dockerfile") { "container" },
    }
}

private fn is_shell_script(path) {
    text::regex(`^#!.*\b(ba|da|k|z)?sh\b`).matches(fs::read_text(path))
}

/// Whether the job is a part of a Makefile, though it has a header's extension.
fn is_make_include(job) {
    job.path.extension == "inc" && kind(job) == "make"
}

/// What the build files among the `jobs` mean for the sources: `built_code` and `is_separable`, as in `convert::defaults`.
fn choices(jobs) {
    let choices = #{ built_code: [], is_separable: false };
    for (build, index) in jobs.par_map(|job| read_build(job)) {
        if build == () { continue; }
        choices.is_separable |= build.is_separable;
        for extension in build.extensions ?? [] {
            let folder = jobs[index].path.parent;
            // Where the inputs have such a file already, the build may take NVIDIA's code for its own.
            let is_present = jobs.some(|job| job.path.extension == extension && job.path.relative_to(folder) != ());
            if !is_present { choices.built_code.push(#{ folder: fs::resolve(folder), extension: extension }); }
        }
    }
    choices
}

private fn read_build(job) {
    let kind = kind(job);
    if kind != "make" && kind != "shell" && kind != "cmake" { return; }
    let text = attempt(|| fs::read_text(job.path)) ?? "";
    #{ is_separable: global::SEPARABLE.matches(text), extensions: code_extensions(text, kind) }
}

/// The extension of each kind of device code that a build file has nvcc make.
private fn code_extensions(text, kind) {
    if !global::CODE_FLAG.matches(text) { return; }
    let runs_nvcc = if kind == "cmake" { global::NVCC_COMMAND.matches(text) } else { "nvcc" in text.to_lower() };
    if !runs_nvcc { return; }
    let lines = global::CODE_FLAG.find_all(text).filter(|line| "cuobjdump" !in line.to_lower());
    lines.map(|line| global::CODE_FLAG.captures(line)[1])
}

/// What `convert` needs for the `jobs`: `cmake` is the CMake rules with a team's, and `make` the tables for
/// Makefiles and scripts. Each is `()` if no job needs it. `set` has the rules for sources.
fn rules(jobs, set, team_files) {
    let kinds = #{};
    for found in jobs.par_map(|job| kind(job) ?? "") { kinds[found] = true; }
    let rules = #{ cmake: (), make: (), sources: set };
    if "cmake" in kinds && set.options.both_vendors {
        import "hipify/cmake/cmake_switch" as cmake_switch;
        rules.cmake = cmake_switch::rules_for(set.options);
    } else if "cmake" in kinds {
        import "hipify/cmake/convert" as cmake;
        rules.cmake = cmake::rules_for(set.options);
    }
    if rules.cmake != () { team::add(rules.cmake, team_files, "cmake_rules"); }
    if "make" in kinds || "shell" in kinds || "autoconf" in kinds {
        import "hipify/builds/makefiles" as makefiles;
        rules.make = makefiles::rules(set);
    }
    frozen::of(rules)
}

/// Converts or checks a build file. Returns a `Source` if there is one to write.
fn convert(rules, job) {
    let kind = kind(job);
    if kind == "cmake" && rules.sources.options.both_vendors {
        import "hipify/cmake/cmake_switch" as cmake_switch;
        cmake_switch::source(rules.cmake, source::open_cmake(job.path))
    } else if kind == "cmake" {
        import "hipify/cmake/convert" as cmake;
        cmake::source(rules.cmake, source::open_cmake(job.path))
    } else if kind == "foreign" || kind == "other" && pytorch::is_setup(job.path) {
        import "hipify/builds/foreign" as foreign;
        foreign::check(rules.sources, job.path) ?? if job.kind == "named" { source::open(job.path) }
    } else if kind == "other" || kind == "container" {
        import "hipify/builds/others" as others;
        let checked = if kind == "other" { others::check(job.path) } else { others::check_container(job.path) };
        checked ?? if job.kind == "named" { source::open(job.path) }
    } else if kind != () && rules.sources.options.both_vendors {
        import "hipify/builds/make_switch" as make_switch;
        make_switch::convert(rules.make, source::open_shell(job.path), kind)
    } else if kind != () {
        import "hipify/builds/makefiles" as makefiles;
        makefiles::convert(rules.make, source::open_shell(job.path), kind)
    }
}

/// The `texts` of support files, with the tables and the `options` filled into those that build files use.
fn fill_support(texts, options) {
    if "nvcc" !in texts && "hip.cmake" !in texts { return texts; }
    import "hipify/builds/templates" as templates;
    templates::filled(texts, options)
}
