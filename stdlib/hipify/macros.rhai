//! Tests of CUDA's version, and of the GPU's.
import "hipify/syntax" as syntax;

// HIP follows the API of every CUDA up to this one, so it counts as newer than those.
const SURPASSED_VERSION = 11000;

/// A test of whether this is the device pass converts. A test of which NVIDIA GPU it is has no
/// answer. Converting only `defined` beside it would turn on the code for the oldest GPUs.
fn architecture(m) {
    let name = m.span();
    let keyword = name.keyword;
    if keyword == "ifdef" || keyword == "ifndef" { return "__HIP_DEVICE_COMPILE__"; }
    let is_condition = keyword == "if" || keyword == "elif";
    if is_condition && !is_numeric(name) {
        if !has_any_use(name, |other| is_numeric(other)) { return "__HIP_DEVICE_COMPILE__"; }
    } else if is_condition {
        name.warn(
            "cuda-arch",
            "`__CUDA_ARCH__` is not defined for AMD GPUs, so this test takes it as 0",
            "choose the branch that AMD needs: test `__HIP_DEVICE_COMPILE__`, or a GPU's own macro such as `__gfx90a__`",
        );
    } else if keyword != "undef" {
        name.warn("cuda-arch", "`__CUDA_ARCH__` is not defined for AMD GPUs", "test a GPU's own macro, such as `__gfx90a__`");
    }
}

/// Whether a condition uses the macro's value, other than to tell it from 0.
private fn is_numeric(name) {
    let next = name.next;
    switch next.text {
        "" | ")" | "&&" | "||" => name.previous.text !in ["(", "defined", "!", "&&", "||", "if", "elif"] || is_argument(name),
        ">" | "==" | "!=" => next.next != "0",
        _ => true,
    }
}

private fn is_argument(name) {
    let callee = name.previous.previous;
    name.previous == "(" && callee.kind == "identifier" && callee.text !in ["defined", "if", "elif"]
}

/// A test that HIP would pass converts. One for a newer CUDA has no answer.
fn version(m) {
    let name = m.span();
    if name.keyword !in ["if", "elif", "ifdef", "ifndef"] {
        name.warn(
            "cuda-version",
            "this becomes `HIP_VERSION`, which is major * 10000000 + minor * 100000 + patch",
            "check any arithmetic on it; `HIP_VERSION_MAJOR` and `HIP_VERSION_MINOR` hold the parts",
        );
        return "HIP_VERSION";
    }
    if has_any_use(name, |other| is_version_test(other) && !is_surpassed(other)) {
        if is_version_test(name) { unknown_version(name); }
        return;
    }
    if is_version_test(name) {
        name.note("cuda-version", "HIP counts as newer than this CUDA, so `HIP_VERSION` takes its place", "");
    }
    "HIP_VERSION"
}

/// Reports a test of nvcc's own version.
fn compiler_version(m) {
    unknown_version(m.span())
}

/// Whether `test` holds for any use of `name` in its directive.
private fn has_any_use(name, test) {
    let directive = name.directive;
    syntax::once(name, `${name.text} at ${directive.offset}`, || {
        for other in directive.find(name.text) { if test.call(other.span()) { return true; } }
        false
    })
}

private fn is_version_test(name) {
    name.keyword in ["if", "elif"] && is_numeric(name)
}

private fn is_surpassed(name) {
    let limit = name.next.next;
    name.next.text in [">=", ">", "<", "<="] && limit.integer != () && limit.integer <= global::SURPASSED_VERSION
}

private fn unknown_version(name) {
    let effect = if name.keyword in ["if", "elif"] { ", so this test takes it as 0" } else { "" };
    name.warn(
        "cuda-version",
        "`" + name.text + "` is not defined in HIP" + effect,
        "find out whether your ROCm has the feature, and test `HIP_VERSION` or nothing",
    );
}
