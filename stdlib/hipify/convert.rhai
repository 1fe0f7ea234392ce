//! CUDA source to HIP: the list of topics.
//!
//! Each topic is one file in the form of a team's rules file: its words, its `fn rules(set)` and its handlers.
//! > let set = convert::rules(#{ roc: true });
//! Public.
import "hipify/features/vendors" as vendors;
import "rewrite/markers" as markers;

// Each topic's module below `hipify/`, and the name of its rules.
const TOPICS = [
    ["api/renames", "names"],
    ["api/mismatches", "releases"],
    ["api/strings", "strings"],
    ["api/runtime_code", "runtime-code"],
    ["includes/paths", "includes"],
    ["includes/pytorch", "pytorch"],
    ["includes/runtime_header", "runtime-include"],
    ["language/launches", "launches"],
    ["language/shared_memory", "shared-memory"],
    ["features/macros", "compiler-macros"],
    ["api/scopes", "scopes"],
    ["api/calls", "calls"],
    ["libraries/stand_ins", "libraries"],
    ["libraries/miopen", "libraries"],
    ["libraries/hipblas", "libraries"],
    ["libraries/from_c", "libraries"],
    ["libraries/random", "libraries"],
    ["api/releases", "releases"],
    ["api/launch_config", "releases"],
    ["api/surfaces", "surfaces"],
    ["api/hardware", "hardware"],
    ["language/c_library", "c-library"],
    ["language/libcudacxx", "libcu++"],
    ["language/shared_objects", "shared-objects"],
    ["language/static_variables", "static-variables"],
    ["language/specialisations", "specialisations"],
    ["language/dependent_names", "dependent-names"],
    ["language/inherited", "dependent-names"],
    ["language/host_types", "host-types"],
    ["api/structs", "field-order"],
    ["api/enums", "enum-numbers"],
    ["api/addresses", "addresses"],
    ["api/refusals", "refused-calls"],
    ["api/resources", "resources"],
    ["language/launch_bounds", "launch-bounds"],
    ["device/waiting", "waiting"],
    ["device/lanes", "lanes"],
    ["warps/choice", "warps"],
    ["warps/functions", "warps"],
    ["warps/pasted", "warps"],
    ["warps/size", "warps"],
    ["warps/cub", "warps"],
    ["warps/groups", "groups"],
    ["features/capabilities", "capabilities"],
    ["device/ptx", "ptx"],
    ["device/intrinsics", "intrinsics"],
    ["device/overloads", "intrinsics"],
    ["device/numbers", "numbers"],
    ["device/comparisons", "half-comparisons"],
    ["language/register", "register"],
    ["device/vectors", "vector-operators"],
    ["language/vector_values", "vector-values"],
    ["api/merged_types", "merged-types"],
    ["extra", "extra"],
    // These two finish last, when every finding and every need for a header is known.
    ["features/branches", "feature-tests"],
    ["support", "support-headers"],
];

/// The choices that `rules` takes, with their defaults. A topic reads them as `set.options`, and a
/// handler as `source.rules.options`.
/// > convert::defaults().roc // => false
fn defaults() {
    #{
        // Prefer the roc* libraries to the hip* ones.
        roc: false,
        // The GPUs that the port is for, such as "gfx90a" or "gfx942:xnack+". With none, it is for any.
        gpus: [],
        // Keep CUDA's names, and give the project a header and a switch, so that it builds for both vendors.
        both_vendors: false,
        // Turn `k<<<g, b>>>(x)` into a call of `hipLaunchKernelGGL`.
        launch_macro: false,
        // Turn `extern __shared__ T a[]` into `HIP_DYNAMIC_SHARED(T, a)`.
        shared_macro: false,
        // "32" to keep CUDA's warps, "native" to leave warp code as it is, or "" to decide for each program.
        warps: "",
        // Whether the inputs are whole folders, so that a header which is not found is not the project's.
        has_folder: false,
        // Each `folder` whose build file has nvcc make device code, with the `extension` of that: "ptx", "cubin" or "fatbin".
        built_code: [],
        // Whether a build file asks for separable compilation.
        is_separable: false,
        // The port that is being updated, with its `folder` and the `base` of its inputs, or `()`.
        port: (),
        // The project's own headers that have the name of a CUDA one.
        own_headers: [],
        // Where to look for the project's headers, as with a compiler's `-I`.
        include_folders: [],
        // The folders whose `setup.py` has PyTorch build the sources below them.
        pytorch_folders: [],
        // The folders that can get a folder of support headers. Any other file gets them pasted in.
        tops: [],
    }
}

/// The bundled rules. Where two start at the same token, the later one comes first.
/// > convert::rules(#{}).renamed("cudaFree") // => "hipFree"
fn rules(choices) {
    let set = rewrite::rules(defaults() + choices);
    // These two finish first, so that code which stays as it is counts as no need for a header.
    set.finish(|source| markers::protect(source));
    vendors::rules(set);
    if set.options.both_vendors {
        import "hipify/both/surveys" as surveys;
        surveys::first_rules(set);
    }

    library::prepare(global::TOPICS.map(|topic| "hipify/" + topic[0]));
    // With imports instead, each call of a rule's closure would have to go through all the topics.
    for topic in global::TOPICS { library::invoke_in("hipify/" + topic[0], "rules", [set.named(topic[1])]); }
    if set.options.both_vendors {
        import "hipify/both/surveys" as surveys;
        surveys::last_rules(set);
    }
    set
}

/// Converts a `Source` with a rule set. Its `rewritten()` and `findings` are then the result.
/// > convert::source(set, source::parse("a.cpp", "cublasSgemm")).rewritten().text // => "rocblas_sgemm"
fn source(set, source) {
    set.apply(source);
    source
}
