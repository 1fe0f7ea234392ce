//! CUDA source to HIP: which rules there are, and what happens to a file once they have run.
import "hipify/calls" as calls;
import "hipify/hazards" as hazards;
import "hipify/includes" as includes;
import "hipify/lanes" as lanes;
import "hipify/launches" as launches;
import "hipify/macros" as macros;
import "hipify/names" as names;
import "hipify/runtime" as runtime;
import "hipify/scopes" as scopes;
import "hipify/strings" as strings;
import "hipify/vendors" as vendors;
import "rewrite/markers" as markers;

/// The choices that `rules` takes, with their defaults.
fn defaults() {
    #{
        // Prefer the roc* libraries to the hip* ones.
        roc: false,
        // Turn `k<<<g, b>>>(x)` into a call of `hipLaunchKernelGGL`.
        launch_macro: false,
        // Turn `extern __shared__ T a[]` into `HIP_DYNAMIC_SHARED(T, a)`.
        shared_macro: false,
        // The project's own headers that have the name of a CUDA one.
        own_headers: [],
    }
}

/// The bundled rules. Where two start at the same token, the later one comes first.
fn rules(choices) {
    let options = defaults() + choices;
    let set = rewrite::rules();
    names::rules(set.named("names"), options.roc);
    strings::rules(set.named("strings"));
    includes::rules(set.named("includes"), options.roc, options.own_headers);
    runtime::rules(set.named("runtime-include"));
    launches::rules(set.named("launches"), options.launch_macro);
    macros::rules(set.named("compiler-macros"));
    scopes::rules(set.named("scopes"));
    calls::rules(set.named("calls"));
    lanes::rules(set.named("lanes"));
    hazards::rules(set);
    if options.shared_macro { launches::shared_memory_rules(set.named("shared-memory")); }
    set
}

/// Converts a `Source` with a rule set. Its `rewritten()` and `findings` are then the result.
fn source(set, source) {
    set.apply(source);
    if source.is_untouched { return source; }
    // Protected code must not count as a need for the runtime.
    markers::protect(source);
    vendors::keep_shared_code(set, source);
    strings::flag_loaded_names(source);
    lanes::flag_arithmetic(source);
    hazards::flag_merged_types(source);
    if set.is_enabled("runtime-include") { runtime::place_include(source); }
    if source.has_findings { vendors::silence_nvidia_branches(source); }
    source
}
