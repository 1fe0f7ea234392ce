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
    let operand = with_brackets(name);
    let next = operand.next;
    switch next.text {
        "" | ")" | "&&" | "||" => !starts_test(operand) || is_argument(operand),
        ">" | "==" | "!=" => next.next != "0" || !ends_test(next.next),
        _ => true,
    }
}

/// A name with any brackets that hold it alone, and that are not those of a call.
private fn with_brackets(name) {
    let operand = name;
    while operand.previous == "(" && operand.next == ")" && !is_argument(operand) { operand = operand.previous.to(operand.next); }
    operand
}

private fn starts_test(operand) {
    operand.previous.text in ["(", "defined", "!", "&&", "||", "if", "elif"]
}

private fn ends_test(operand) {
    operand.next.text in ["", ")", "&&", "||"]
}

private fn is_argument(operand) {
    let callee = operand.previous.previous;
    operand.previous == "(" && callee.kind == "identifier" && callee.text !in ["defined", "if", "elif"]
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
    let operand = with_brackets(name);
    let limit = operand.next.next;
    operand.next.text in [">=", ">", "<", "<="] && starts_test(operand) && ends_test(limit)
        && limit.integer != () && limit.integer <= global::SURPASSED_VERSION
}

private fn unknown_version(name) {
    let effect = if name.keyword in ["if", "elif"] { ", so this test takes it as 0" } else { "" };
    name.warn(
        "cuda-version",
        "`" + name.text + "` is not defined in HIP" + effect,
        "find out whether your ROCm has the feature, and test `HIP_VERSION` or nothing",
    );
}
