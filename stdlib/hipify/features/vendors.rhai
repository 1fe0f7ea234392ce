//! Code that already serves both vendors, and must go on doing so.
import "hipify/syntax" as syntax;

// The rules that leave a name alone where the project defines it: all that look at names of the name table.
export const RENAMING = `
    names releases calls libraries runtime-include compiler-macros extra addresses capabilities enum-numbers field-order
    merged-types refused-calls resources runtime-code strings surfaces vector-values
`.words;

// What a HIP compiler for AMD GPUs defines.
export const HIP_MACROS = #{
    __HIP__: true, __HIPCC__: true, __HIP_PLATFORM_AMD__: true, __HIP_PLATFORM_HCC__: true,
    __HIP_PLATFORM_NVIDIA__: false, __HIP_PLATFORM_NVCC__: false,
};

// What only compilers for NVIDIA's GPUs define: nvcc, NVRTC, nvc++ and clang.
const CUDA_MACROS = #{
    "*CUDACC*": false, "*NVCC*": false, "*NVCOMPILER*": false, "*NVHPC*": false,
    __CUDA__: false, __CUDA_ARCH__: false, __NVPTX__: false,
};

const TESTS_HIP = source::assume(HIP_MACROS);
// In a conditional that knows of HIP, CUDA's macros keep their meaning, and so are not set.
const ON_AMD = source::assume(HIP_MACROS + CUDA_MACROS);

// A project's own switches, such as `USE_ROCM`. Its build may not set them, so the branches that
// they turn off are still converted. They are not worth findings, though.
const PROJECT_SWITCHES = source::assume(#{ "*HIP*": true, "*ROCM*": true });

const LIVE = source::assume(HIP_MACROS + syntax::NEWEST);

fn rules(set) {
    set.index_assuming(global::LIVE);
    set.survey(|project| share_own_names(project));
    set.finish(|source| keep_shared_code(source));
}

/// A header's own definition of a name holds in the files that are certain to include it.
private fn share_own_names(project) {
    for header in project.redefining(global::RENAMING) {
        for name in project.rules.redefined_in(header.open(), global::RENAMING) {
            if name.is_certain(global::LIVE) && (maps_to_hip(name) || is_own(project.rules, name)) { header.keep_in_includers(name.text); }
        }
    }
}

/// Undoes the changes to names that the file defines itself, and to branches that only NVIDIA's
/// compiler reads.
private fn keep_shared_code(source) {
    for name in source.rules.redefined_in(source, global::RENAMING) {
        if name.is_dead(syntax::OUTDATED) { continue; }
        if maps_to_hip(name) {
            source.keep(name.text);
            name.directive.first.mark("both-vendors");
        } else if is_own(source.rules, name) {
            source.keep(name.text);
            flag_unshared(name);
        }
    }
    keep_nvidia_branches(source);
    let place = source.extent("both-vendors");
    if place != () && source.rules.options.get("both_vendors") != true {
        place.first.note(
            "both-vendors",
            "this file already serves both vendors, so its CUDA side is left as it is",
            "build it for AMD as its authors intended, and check that their HIP side is complete",
        );
    }
}

/// Undoes the findings in branches that the project's own switches turn off on AMD.
fn silence_nvidia_branches(source) {
    let switches = global::PROJECT_SWITCHES;
    for conditional in source.conditionals_on(switches) {
        if "__HIP_DEVICE_COMPILE__" in conditional.directive { continue; }
        for branch in conditional.excluded(switches) { branch.body.silence(); }
    }
}

private fn is_api(set, name) {
    (set.renamed(name.text) ?? "") != "" && !name.text.starts_with("__")
}

/// A fallback for an old CUDA, or a wrapper around the real thing, means the API's own name.
private fn is_own(set, name) {
    !is_api(set, name) || name.scope == 0 && (name.next.is_empty || name.text !in name.next.to(name.directive))
}

/// Flags a header's own name if some file may or may not include it, and so gets HIP's name.
private fn flag_unshared(name) {
    if is_api(name.source.rules, name) && syntax::once(name.previous, "is optional", || is_optional(name.source.file)) {
        name.directive.first.caution(
            "own-definition",
            "this header defines a CUDA name itself and keeps it, but the files that include it under an `#if` get HIP's name",
            "define HIP's name here instead, or keep the name everywhere with a `--rules` file",
        );
    }
}

private fn is_optional(header) {
    for file in header.includers {
        for include in file.includes { if include.is_conditional && include.file?.id == header.id { return true; } }
    }
    false
}

private fn maps_to_hip(name) {
    let text = name.directive.text;
    // A header that maps CUDA to HIP has hundreds of these, so the usual spellings come first.
    " hip" in text || " HIP" in text || names_hip(text)
}

/// Whether "hip" starts a word of the text, as it does not in `chip`.
private fn names_hip(text) {
    let at = text.to_lower().index_of("hip");
    at > 0 && (text[at - 1].to_lower() == text[at - 1].to_upper() || "Hip" in text)
}

private fn keep_nvidia_branches(source) {
    let conditionals = source.conditionals_on(global::TESTS_HIP);
    if conditionals.is_empty() { return; }
    let pending = source.pending;
    for conditional in conditionals {
        // The `#` is spared, so that a finding can point at it.
        for branch in conditional.alternatives { branch.directive.first.next.to(branch.directive).keep(); }
        for branch in conditional.excluded(global::ON_AMD) { branch.body.keep(); }
    }
    if source.pending < pending { conditionals[0].directive.first.mark("both-vendors"); }
}
