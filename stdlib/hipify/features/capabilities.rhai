//! Tests, at run time, of which GPU or which CUDA this is. They compile, and mean something else.
import "hipify/api/usages" as usages;
import "hipify/syntax" as syntax;

// How a running program asks which GPU and which CUDA it has.
export const CAPABILITIES = "cuDeviceComputeCapability cudaDevAttrComputeCapabilityMajor CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR";
export const VERSION_QUERIES = "cudaRuntimeGetVersion cudaDriverGetVersion cuDriverGetVersion";

// The least generation that ROCm supports. It is also the number of Hopper, which no AMD GPU is like.
const GENERATION = 9;

const TESTS = ["<", "<=", ">", ">=", "==", "!=", "*", "/", "<<"];

fn rules(set) {
    set.watch("cudaDeviceProp");
    set.mark("major", "major");
    set.finish("major", |source| flag_major(source));
    set.rewrite(global::CAPABILITIES.words, |m| flag_capability(m.span()));
    for name in global::VERSION_QUERIES.words { set.rewrite(name + "(&$version)", |m| check_version(m.version.last)); }
}

/// Checks each `.major` in a file that can see a device's properties.
private fn flag_major(source) {
    let members = source.marked("major").filter(|member| member.previous.text in [".", "->"]);
    let file = source.file;
    if members.is_empty() || !file.project.reached([file]).some(|seen| "cudaDeviceProp" in seen.words) { return; }
    for member in members { check_generation(with_object(member)); }
}

/// Flags a `value` that holds the generation if it is compared, made into a number, or stored out of sight.
private fn check_generation(value) {
    let before = value.previous;
    // What a stream prints is followed by `<<` too.
    if value.next.text in global::TESTS && !(before == "<<" && value.next == "<<") {
        if !is_surpassed(value.next.text, value.next.next, value.next.next.next) { flag_capability(value.last); }
    } else if before.text in global::TESTS && (before != "<<" || before.previous.kind == "number") {
        // `9 <= major` is `major >= 9`.
        let mirrored = #{ "<": ">", "<=": ">=", ">": "<", ">=": "<=" }.get(before.text) ?? "";
        if !is_surpassed(mirrored, before.previous, before.previous.previous) { flag_capability(value.last); }
    } else if before == "(" && before.previous == "switch" || before == "return" {
        flag_capability(value.last);
    } else if before == "=" || before.text in ["{", "("] && before.previous.kind == "identifier" && before.previous.previous.text in ["int", "auto"] {
        check_copy(before.previous, value);
    }
}

/// Follows the generation into the variable `copy`. A member, or what a pointer leads to, may be tested anywhere.
private fn check_copy(copy, value) {
    if copy.kind != "identifier" || copy.previous.text in [".", "->", "*"] { return flag_capability(value.last); }
    if !syntax::is_first_visit(copy, "generation") { return; }
    let uses = if syntax::is_declaration(copy) { usages::uses(copy) } else { copy.source.uses_of(copy.text) };
    for other in uses {
        if other.previous.text !in [".", "->"] && other.next != "=" && syntax::is_first_visit(other, "generation") { check_generation(other); }
    }
}

/// `member` with what it is a member of, as in `gpus[i].props->major`.
private fn with_object(member) {
    let first = member;
    while first.previous.text in [".", "->", "::"] {
        first = first.previous.previous;
        while first.text in [")", "]"] {
            let open = if first.previous.text in ["(", "["] { first.previous } else { first.previous.enclosing.first };
            if open.offset >= first.offset || open.is_empty { break; }
            first = if open.previous.kind == "identifier" || open.previous.text in [")", "]"] { open.previous } else { open };
        }
    }
    first.to(member)
}

/// Whether every AMD GPU comes out of `major SIGN limit` as newer, which is what the code is to take it for.
/// `beyond` is the token on the far side of the limit.
private fn is_surpassed(sign, limit, beyond) {
    if beyond.text !in ["(", ")", "&&", "||", ";", "?", "=", "return"] { return false; }
    let value = limit.value ?? global::GENERATION;
    switch sign { ">=" | "<" => value < global::GENERATION, ">" | "<=" => value + 1 < global::GENERATION, _ => false }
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
    let is_tested = || name.source.uses_of(name.text).some(|other| other.next.text in tests || other.previous.text in tests && other.previous != "<<");
    if syntax::once(name, "is tested " + name.text, is_tested) {
        name.caution(
            "cuda-version",
            "this gets HIP's version, which is major * 10000000 + minor * 100000 + patch",
            "check the arithmetic and the tests on it",
        );
    }
}
