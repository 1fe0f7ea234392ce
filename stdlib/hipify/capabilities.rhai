//! Tests, at run time, of which GPU or which CUDA this is. They compile, and mean something else.
import "hipify/syntax" as syntax;

const TESTS = ["<", "<=", ">", ">=", "==", "!=", "*", "/", "<<"];

/// Flags each `.major` that is compared or made into a number, in a file that has a device's properties.
fn flag_major(source) {
    if source.bytes.find("cudaDeviceProp", 0) == () { return; }
    for member in source.marked("major") {
        if member.previous.text in [".", "->"] && member.next.text in global::TESTS { flag_capability(member); }
    }
}

/// Reports the attribute by which a program asks for the compute capability.
fn flag_attribute(m) {
    flag_capability(m.span())
}

private fn flag_capability(place) {
    place.warn(
        "cuda-arch",
        "on AMD this is the GPU's generation, such as 9 for gfx90a, and no compute capability",
        "test a feature, such as `warpSize` or `cooperativeLaunch`, or the name in `gcnArchName`",
    );
}

/// Flags a match of `function(&$version)` if the file computes with that variable.
fn check_version(m) {
    let name = m.version.last;
    let tests = global::TESTS;
    let is_tested = || name.source.uses_of(name.text).some(|other| other.next.text in tests);
    if syntax::once(name, "is tested " + name.text, is_tested) {
        name.warn(
            "cuda-version",
            "this gets HIP's version, which is major * 10000000 + minor * 100000 + patch",
            "check the arithmetic and the tests on it",
        );
    }
}
