//! Tests, at run time, of which GPU or which CUDA this is. They compile, and mean something else.
import "hipify/syntax" as syntax;

// How a running program asks which GPU and which CUDA it has.
export const CAPABILITIES = "cudaDevAttrComputeCapabilityMajor CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR";
export const VERSION_QUERIES = "cudaRuntimeGetVersion cudaDriverGetVersion cuDriverGetVersion";

const TESTS = ["<", "<=", ">", ">=", "==", "!=", "*", "/", "<<"];

fn rules(set) {
    set.mark("major", "major");
    set.finish("major", |source| flag_major(source));
    set.rewrite(global::CAPABILITIES.words, |m| flag_capability(m.span()));
    for name in global::VERSION_QUERIES.words { set.rewrite(name + "(&$version)", |m| check_version(m.version.last)); }
}

/// Flags each `.major` that is compared or made into a number, in a file that has a device's properties.
private fn flag_major(source) {
    if source.bytes.find("cudaDeviceProp", 0) == () { return; }
    for member in source.marked("major") {
        if member.previous.text in [".", "->"] && member.next.text in global::TESTS { flag_capability(member); }
    }
}

private fn flag_capability(place) {
    place.caution(
        "cuda-arch",
        "on AMD this is the GPU's generation, such as 9 for gfx90a, and no compute capability",
        "test a feature, such as `warpSize` or `cooperativeLaunch`, or the name in `gcnArchName`",
    );
}

/// Flags the variable that gets a version, if the file computes with it.
private fn check_version(name) {
    let tests = global::TESTS;
    let is_tested = || name.source.uses_of(name.text).some(|other| other.next.text in tests);
    if syntax::once(name, "is tested " + name.text, is_tested) {
        name.caution(
            "cuda-version",
            "this gets HIP's version, which is major * 10000000 + minor * 100000 + patch",
            "check the arithmetic and the tests on it",
        );
    }
}
