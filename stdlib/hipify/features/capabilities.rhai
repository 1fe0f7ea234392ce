//! Tests, at run time, of which GPU or which CUDA this is. They compile, and mean something else.
import "hipify/syntax" as syntax;

// How a running program asks which GPU and which CUDA it has.
export const CAPABILITIES = "cuDeviceComputeCapability cudaDevAttrComputeCapabilityMajor CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR";
export const VERSION_QUERIES = "cudaRuntimeGetVersion cudaDriverGetVersion cuDriverGetVersion";

// The least generation that ROCm supports. It is also the number of Hopper, which no AMD GPU is like.
const GENERATION = 9;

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
        if member.previous.text in [".", "->"] && member.next.text in global::TESTS && !is_surpassed(member) { flag_capability(member); }
    }
}

/// Whether every AMD GPU comes out of this test as newer, which is what the code is to take it for.
private fn is_surpassed(member) {
    let limit = member.next.next;
    if limit.next.text !in [")", "&&", "||", ";", "?"] { return false; }
    let value = limit.value ?? global::GENERATION;
    switch member.next.text { ">=" | "<" => value < global::GENERATION, ">" | "<=" => value + 1 < global::GENERATION, _ => false }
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
