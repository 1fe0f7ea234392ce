//! CUDA source to HIP: the list of topics.
//!
//! Each topic is one file in the form of a team's rules file: its words, its `fn rules(set)` and its handlers.
//! > let set = convert::rules(#{ roc: true });
//! Public.
import "hipify/api/addresses" as addresses;
import "hipify/api/calls" as calls;
import "hipify/api/enums" as enums;
import "hipify/api/hardware" as hardware;
import "hipify/api/launch_config" as launch_config;
import "hipify/api/merged_types" as merged_types;
import "hipify/api/mismatches" as mismatches;
import "hipify/api/refusals" as refusals;
import "hipify/api/releases" as releases;
import "hipify/api/renames" as renames;
import "hipify/api/resources" as resources;
import "hipify/api/runtime_code" as runtime_code;
import "hipify/api/scopes" as scopes;
import "hipify/api/strings" as strings;
import "hipify/api/structs" as structs;
import "hipify/api/surfaces" as surfaces;
import "hipify/device/comparisons" as comparisons;
import "hipify/device/lanes" as lanes;
import "hipify/device/intrinsics" as intrinsics;
import "hipify/device/numbers" as numbers;
import "hipify/device/ptx" as ptx;
import "hipify/device/vectors" as vectors;
import "hipify/device/waiting" as waiting;
import "hipify/extra" as extra;
import "hipify/features/branches" as branches;
import "hipify/features/capabilities" as capabilities;
import "hipify/features/macros" as macros;
import "hipify/features/vendors" as vendors;
import "hipify/includes/paths" as paths;
import "hipify/includes/pytorch" as pytorch;
import "hipify/includes/runtime_header" as runtime_header;
import "hipify/language/c_library" as c_library;
import "hipify/language/dependent_names" as dependent_names;
import "hipify/language/host_types" as host_types;
import "hipify/language/inherited" as inherited;
import "hipify/language/launch_bounds" as launch_bounds;
import "hipify/language/launches" as launches;
import "hipify/language/libcudacxx" as libcudacxx;
import "hipify/language/register" as register;
import "hipify/language/shared_memory" as shared_memory;
import "hipify/language/shared_objects" as shared_objects;
import "hipify/language/specialisations" as specialisations;
import "hipify/libraries/hipblas" as hipblas;
import "hipify/libraries/from_c" as from_c;
import "hipify/libraries/miopen" as miopen;
import "hipify/libraries/stand_ins" as stand_ins;
import "hipify/support" as support;
import "hipify/warps/choice" as warp_choice;
import "hipify/warps/cub" as warp_cub;
import "hipify/warps/functions" as warp_functions;
import "hipify/warps/groups" as warp_groups;
import "hipify/warps/pasted" as warp_pasted;
import "hipify/warps/size" as warp_size;
import "rewrite/markers" as markers;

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

    renames::rules(set.named("names"));
    mismatches::rules(set.named("releases"));
    strings::rules(set.named("strings"));
    runtime_code::rules(set.named("runtime-code"));
    paths::rules(set.named("includes"));
    pytorch::rules(set.named("pytorch"));
    runtime_header::rules(set.named("runtime-include"));
    launches::rules(set.named("launches"));
    shared_memory::rules(set.named("shared-memory"));
    macros::rules(set.named("compiler-macros"));
    scopes::rules(set.named("scopes"));
    calls::rules(set.named("calls"));
    stand_ins::rules(set.named("libraries"));
    miopen::rules(set.named("libraries"));
    hipblas::rules(set.named("libraries"));
    from_c::rules(set.named("libraries"));
    releases::rules(set.named("releases"));
    launch_config::rules(set.named("releases"));
    surfaces::rules(set.named("surfaces"));
    hardware::rules(set.named("hardware"));
    c_library::rules(set.named("c-library"));
    libcudacxx::rules(set.named("libcu++"));
    shared_objects::rules(set.named("shared-objects"));
    specialisations::rules(set.named("specialisations"));
    dependent_names::rules(set.named("dependent-names"));
    inherited::rules(set.named("dependent-names"));
    host_types::rules(set.named("host-types"));
    structs::rules(set.named("field-order"));
    enums::rules(set.named("enum-numbers"));
    addresses::rules(set.named("addresses"));
    refusals::rules(set.named("refused-calls"));
    resources::rules(set.named("resources"));
    launch_bounds::rules(set.named("launch-bounds"));
    waiting::rules(set.named("waiting"));
    lanes::rules(set.named("lanes"));
    warp_choice::rules(set.named("warps"));
    warp_functions::rules(set.named("warps"));
    warp_pasted::rules(set.named("warps"));
    warp_size::rules(set.named("warps"));
    warp_cub::rules(set.named("warps"));
    warp_groups::rules(set.named("groups"));
    capabilities::rules(set.named("capabilities"));
    ptx::rules(set.named("ptx"));
    intrinsics::rules(set.named("intrinsics"));
    numbers::rules(set.named("numbers"));
    comparisons::rules(set.named("half-comparisons"));
    register::rules(set.named("register"));
    vectors::rules(set.named("vector-operators"));
    merged_types::rules(set.named("merged-types"));
    extra::rules(set.named("extra"));
    // These two finish last, when every finding and every need for a header is known.
    branches::rules(set.named("feature-tests"));
    support::rules(set.named("support-headers"));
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
