//! The one include of the HIP runtime. nvcc includes CUDA's unasked, and a HIP compiler does not.
import "hipify/syntax" as syntax;

const HEADER = "hip/hip_runtime.h";
const INCLUDE = `#include <${HEADER}>`;

// Words that need the whole runtime header, and that keep their spelling in HIP.
export const DEVICE = `
    <<< __global__ __device__ __host__ __shared__ __constant__ __managed__ __forceinline__
    __launch_bounds__ __align__ threadIdx blockIdx blockDim gridDim __syncthreads
`;

// Other code has types of these names too, so they count only in a CUDA file.
export const VECTOR_TYPES = "float2 float3 float4 double2 int2 int3 int4 uint2 uint3 uint4 uchar4";

// The C headers that nvcc includes unasked and HIP's does not, with the words that need each.
export const IMPLICIT = #{
    assert: "assert",
    string: "memcmp memcpy memmove memset strcat strchr strcmp strcpy strlen strncmp strncpy strrchr strstr strtok",
};

fn rules(set) {
    set.mark(global::DEVICE.words, "uses-device");
    set.mark(global::VECTOR_TYPES.words, "uses-vectors");
    set.mark("dim3", "uses-runtime");
    set.finish(["uses-device", "uses-vectors", "uses-runtime", "runtime-include"], |source| place_include(source));
    for header in global::IMPLICIT.keys() {
        set.mark(global::IMPLICIT[header].words, "needs-" + header);
        set.finish("needs-" + header, |source| add_implicit(header, source));
    }
}

/// Adds the include if the file needs it, and removes the copies that converting has made.
private fn place_include(source) {
    let includes = source.marked("runtime-include");
    let is_cuda = syntax::is_cuda(source);
    let need = first_need(source, is_cuda);
    let is_missing = need != () && !is_served(need, includes, is_cuda);
    if is_missing {
        insert(source, need, global::INCLUDE);
        need.mark("runtime-added");
    } else if !is_cuda && includes.is_empty() {
        // Host compilers may read this file too. They skip its device code, and may never expand its macros.
        let skipped = source.extent("uses-device")?.first ?? first_in_macro(source);
        if skipped != () { insert(source, skipped, `#ifdef __HIPCC__${'\n'}${global::INCLUDE}${'\n'}#endif`); }
    }
    if !includes.is_empty() { remove_copies(includes, is_missing); }
}

/// Puts `text` after the include of the runtime, so that it is in force at `need`.
fn add_after(need, text) {
    let source = need.source;
    let earlier = (source.marked("runtime-include") + source.marked("host-include")).filter(|include| include.offset < need.offset);
    // Host compilers may read another file with no ROCm at hand, and then skip its includes.
    let places = if syntax::is_cuda(source) { [] } else { earlier };
    let unconditional = earlier.find(|include| include.scope == 0);
    if unconditional != () { places = [unconditional]; }
    if places.is_empty() || source.has_mark("runtime-added") { return insert(source, need, text); }
    let is_served = #{};
    for include in places {
        if !is_served.contains(`${include.scope}`) { need.causes(|| include.insert_below(text)); }
        is_served[`${include.scope}`] = true;
    }
}

/// Adds a C header, such as "string", that the file has had from nvcc.
private fn add_implicit(header, source) {
    if has_include(source.file, header) || !syntax::is_cuda(source) && !is_read_without(header, source.file) { return; }
    // A file that is HIP already has compiled as it is.
    if source.extent("runtime-include")?.first?.text in [`<${global::HEADER}>`, `"${global::HEADER}"`] { return; }
    insert(source, source.extent("needs-" + header).first, `#include <${header}.h>`);
}

/// Whether a CUDA file includes `file`, and never the C header.
private fn is_read_without(header, file) {
    let project = file.project;
    let units = project.reaching(file.includers).filter(|unit| unit.path.extension == "cu");
    units.some(|unit| !project.reached([unit]).some(|seen| has_include(seen, header)))
}

private fn has_include(file, header) {
    file.includes.some(|path| path.name == header + ".h" || path.name == "c" + header)
}

/// The first token that needs the header. A file that only a GPU compiler reads needs it for any,
/// and another only for one outside every `#if` and macro's body.
private fn first_need(source, is_cuda) {
    let labels = if source.has_mark("host-include") { ["uses-device"] } else { ["uses-device", "uses-runtime"] };
    if is_cuda { return source.extent(labels + ["uses-vectors"])?.first; }
    let first = ();
    for label in labels {
        let need = source.marked(label).find(|span| span.scope == 0 && (span.keyword != "define" || span.previous == "define"));
        if need != () && (first == () || need.offset < first.offset) { first = need.first; }
    }
    first
}

private fn first_in_macro(source) {
    if !source.has_mark("host-include") { source.marked("uses-runtime").find(|span| span.scope == 0)?.first }
}

/// Whether one of the includes that are there already is in force at `need`.
private fn is_served(need, includes, is_cuda) {
    for include in includes {
        // Other files have compiled with their includes as they are, and so has one that is HIP already.
        if !is_cuda || include == global::HEADER { return true; }
        if include.offset > need.offset && need.keyword != "define" { continue; }
        if include.scope == 0 || need in include.branch.body { return true; }
        // Every branch of a conditional may have its own.
        include.mark(`included in ${include.scope}`);
        if include.branch.directive.keyword == "else" && has_include_in_each(include.branch.alternatives) { return true; }
    }
    false
}

private fn has_include_in_each(branches) {
    branches.all(|branch| branch.body.source.has_mark(`included in ${branch.directive.scope}`))
}

/// Each branch keeps its first include. Those that the author wrote as HIP twice are not our doing.
private fn remove_copies(includes, has_new_one) {
    let firsts = if has_new_one { #{ "0": "" } } else { #{} };
    for include in includes {
        let key = `${include.scope}`;
        if !firsts.contains(key) {
            firsts[key] = include.text;
        } else if firsts[key] != global::HEADER || include != global::HEADER {
            include.directive.remove();
        }
    }
}

/// Puts `text` after the banner, the guard and the macros that configure other headers.
private fn insert(source, need, text) {
    let last = ();
    let next = source.span.first;
    while next.kind == "directive-start" && next.offset < need.offset {
        let directive = next.directive;
        if !is_preamble(directive) || need in directive { break; }
        last = directive;
        next = directive.after;
    }
    need.causes(|| {
        if last != () {
            last.insert_below(text);
        } else if next.kind == "directive-start" {
            next.insert_before(text + "\n");
        } else {
            insert_before_code(next, text);
        }
    });
}

private fn is_preamble(directive) {
    switch directive.keyword {
        "pragma" => directive.last == "once",
        "define" => is_for_headers(directive.first.next.next),
        // Of conditionals, only the guard leaves its code in the file's own scope.
        "if" | "ifndef" => directive.branch.directive.scope == 0,
        // The compiler ignores whatever precedes a precompiled header.
        "include" => directive.last.text in [`"stdafx.h"`, `"pch.h"`],
        _ => false,
    }
}

/// Whether a macro is a guard, or is meant for the system's headers. Any other, such as `width`,
/// could break the runtime's, which nvcc reads before the first line.
private fn is_for_headers(name) {
    let text = name.text;
    let guard = name.source.guard;
    guard != () && text in guard.directive
        || text.starts_with("__") || text.starts_with("HIP_") || text.starts_with("_CRT_") || text.ends_with("_SOURCE")
        || text in ["NDEBUG", "NOMINMAX", "WIN32_LEAN_AND_MEAN", "_FILE_OFFSET_BITS", "_USE_MATH_DEFINES"]
}

/// The first run of comments is the banner. Any later one belongs to the code that follows it.
private fn insert_before_code(code, text) {
    let banner = ();
    for comment in code.comments_before {
        let is_apart = banner != () && comment.line > banner.last_line + 1;
        if is_apart { banner.insert_after("\n\n" + text); return; }
        banner = comment;
    }
    code.insert_before(text + "\n");
}
