//! The macros of CUDA's compiler and headers, and the tests of CUDA's version and the GPU's.
import "hipify/features/branches" as branches;
import "hipify/features/levels" as levels;
import "hipify/syntax" as syntax;

// What CUDA's compiler defines, and the guards by which code learns that a header is included.
export const COMPILER_MACROS = #{
    __CUDACC__: "__HIPCC__",
    __NVCC__: "__HIPCC__",
    __CUDACC_RTC__: "__HIPCC_RTC__",
    __CUDACC_RDC__: "__CLANG_RDC__",
    __CUDA__: "__HIP__",
    __cuda_cuda_h__: "HIP_INCLUDE_HIP_HIP_RUNTIME_H",
    __CUDA_RUNTIME_H__: "HIP_INCLUDE_HIP_HIP_RUNTIME_H",
    __CUDA_RUNTIME_API_H__: "HIP_INCLUDE_HIP_HIP_RUNTIME_API_H",
    __DRIVER_TYPES_H__: "HIP_INCLUDE_HIP_DRIVER_TYPES_H",
    __VECTOR_TYPES_H__: "HIP_INCLUDE_HIP_HIP_VECTOR_TYPES_H",
    __CUDA_FP16_H__: "HIP_INCLUDE_HIP_HIP_FP16_H",
    __CUDA_FP16_TYPES_EXIST__: "HIP_INCLUDE_HIP_AMD_DETAIL_HIP_FP16_H",
    CUBLAS_API_H_: "HIPBLAS_H",
    _CUFFT_H_: "HIPFFT_H_",
    CURAND_H_: "HIPRAND_H_",
    CUSOLVER_COMMON_H_: "HIPSOLVER_H",
    CUSPARSE_H_: "HIPSPARSE_H",
    CUSPARSEAPI: "HIPSPARSE_H",
};
export const COMPILER_VERSIONS = "__CUDACC_VER_MAJOR__ __CUDACC_VER_MINOR__ __CUDACC_VER_BUILD__ __CUDACC_VER__ __CUDA_ARCH_LIST__";

// Calling conventions that matter only on 32-bit Windows, and a hint that only spares a copy.
export const NEEDLESS = "CUDART_CB CUDA_CB CUDARTAPI CUDAAPI __grid_constant__";

// What a macro may consist of that says where a function runs.
const ATTRIBUTES = "__host__ __device__ __forceinline__ __noinline__ __inline__ inline static constexpr";

// The directives that open a branch for the device's pass alone, without their punctuation.
const DEVICE_TESTS = ["ifdef __CUDA_ARCH__", "if defined __CUDA_ARCH__", "if __CUDA_ARCH__"];

// HIP follows the API of every CUDA up to this one, so it counts as newer than those.
const SURPASSED_VERSION = 11000;

fn rules(set) {
    for name in global::COMPILER_MACROS.keys() {
        let renamed = global::COMPILER_MACROS[name];
        // nvcc has included the runtime's headers before it reads the first line.
        let marked = if renamed.starts_with("HIP_INCLUDE") && "DETAIL" !in renamed { set.marking("uses-device") } else { set };
        marked.rename(name, renamed);
    }
    set.rewrite(global::NEEDLESS.words, |m| m.span().remove_word());
    set.rewrite("__CUDA_ARCH__", |m| architecture(m.span()));
    set.rewrite(["CUDART_VERSION", "CUDA_VERSION"], |m| version(m.span()));
    set.rewrite(global::COMPILER_VERSIONS.words, |m| compiler_version(m.span()));
    for name in ["bf16", "fp8"] { set.rewrite(levels::FEATURES[name].macros, |m| types_exist(m.span(), name)); }
}

/// CUDA's header defines this macro, so the guard of HIP's header says the same.
private fn types_exist(name, feature) {
    if name.keyword in ["if", "elif", "ifdef", "ifndef"] { branches::mark_test(name, true); }
    levels::FEATURES[feature].sign
}

/// A test of whether this is the device pass converts. A test of which NVIDIA GPU it is gets a finding,
/// until `branches` answers it. Converting only `defined` beside it would turn on the code for the oldest GPUs.
private fn architecture(name) {
    let keyword = name.keyword;
    if keyword == "ifdef" || keyword == "ifndef" { return device_pass(name); }
    let is_condition = keyword == "if" || keyword == "elif";
    if is_condition && !is_numeric(name) {
        if !has_any_use(name, |other| is_numeric(other)) { return device_pass(name); }
    } else if is_condition {
        branches::mark_test(name, false);
        name.caution(
            "cuda-arch",
            "`__CUDA_ARCH__` is not defined for AMD GPUs, so this test takes it as 0",
            "choose the branch that AMD needs: test `__HIP_DEVICE_COMPILE__`, or a GPU's own macro such as `__gfx90a__`",
        );
    } else if is_device_value(name) {
        name.mark("arch-value");
    } else if keyword != "undef" && !is_tested_macro(name) {
        name.caution("cuda-arch", "`__CUDA_ARCH__` is not defined for AMD GPUs", "test a GPU's own macro, such as `__gfx90a__`");
    }
}

/// Whether only the device's pass reads `name`: it is in code, or in a macro that only that pass defines.
private fn is_device_value(name) {
    if name.source.has_mark("own-features") { return false; }
    if name.keyword != "define" { return name.keyword == ""; }
    name.branch != () && name.branch.directive.text.replaced("(", " ").replaced(")", " ").replaced("#", " ").words.join(" ") in global::DEVICE_TESTS
}

/// Whether `name` is in the body of a macro that conditions test. `branches` answers those.
private fn is_tested_macro(name) {
    let prefix = `derived ${name.directive.first.next.next.text} `;
    let testers = if name.keyword == "define" { name.source.file.project.testing(prefix.words[1]) } else { [] };
    !testers.is_empty() && testers[0].has_mark(prefix + "gpu")
}

/// The macro for a test of the device pass. clang also checks a kernel's calls in the host's pass, so
/// a function must be for the device in both.
private fn device_pass(name) {
    let body = name.branch?.body;
    let sides = if body != () && body.first.keyword == "define" && body.len < 256 { name.branch.alternatives } else { [] };
    let marking = sides.filter(|branch| defines_device(branch.body));
    if marking.len() != 1 || sides.len() != 2 { return "__HIP_DEVICE_COMPILE__"; }
    if "__host__" in marking[0].body && sides.all(|branch| has_only_attributes(branch.body)) { return "__HIPCC__"; }
    let message = "this makes functions `__device__` only in the device's pass, and clang checks a kernel's calls in the host's too";
    let options = name.source.rules.options;
    if options.tops.is_empty() || !options.pytorch_folders.is_empty() {
        name.warn("cuda-arch", message, "make them `__host__ __device__` under `#ifdef __HIPCC__`");
    } else {
        name.note("cuda-arch", message, "the port's Make and CMake builds turn that off; give any other `-Xarch_host -fgpu-defer-diag`");
    }
    "__HIP_DEVICE_COMPILE__"
}

private fn defines_device(body) {
    body.find("__device__").some(|m| m.span().keyword == "define" && m.span().previous != "define" && m.span().next.text in global::ATTRIBUTES.words + [""])
}

private fn has_only_attributes(body) {
    let words = global::ATTRIBUTES.words + ["#", "define"];
    body.tokens.all(|token| token.text in words || token.previous == "define")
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

/// A test that HIP would pass converts. One for a newer CUDA gets a finding, until `branches` answers it.
private fn version(name) {
    if name.keyword !in ["if", "elif", "ifdef", "ifndef"] {
        name.caution(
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
        branches::mark_test(name, true);
        name.note("cuda-version", "HIP counts as newer than this CUDA, so `HIP_VERSION` takes its place", "");
    }
    "HIP_VERSION"
}

/// Whether `test` holds for any use of `name` in its directive.
private fn has_any_use(name, test) {
    let directive = name.directive;
    syntax::once(name, `${name.text} at ${directive.offset}`, || directive.find(name.text).some(|other| test.call(other.span())))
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

/// Code that uses the number, as in a banner, gets that of the CUDA which the port stands for.
private fn compiler_version(name) {
    let newest = syntax::NEWEST.CUDA_VERSION;
    let parts = #{ __CUDACC_VER_MAJOR__: newest / 1000, __CUDACC_VER_MINOR__: newest % 1000 / 10, __CUDACC_VER_BUILD__: 0 };
    if name.keyword != "" || !parts.contains(name.text) || !name.definitions.is_empty() { return unknown_version(name); }
    name.note("cuda-version", "`" + name.text + "` becomes that of the CUDA which the port stands for", "for HIP's own version, use `HIP_VERSION_MAJOR` and `HIP_VERSION_MINOR`");
    `${parts[name.text]}`
}

private fn unknown_version(name) {
    let is_condition = name.keyword in ["if", "elif"];
    if is_condition && name.text in levels::FEATURES.cuda.macros.words { branches::mark_test(name, false); }
    let effect = if is_condition { ", so this test takes it as 0" } else { "" };
    name.caution(
        "cuda-version",
        "`" + name.text + "` is not defined in HIP" + effect,
        "find out whether your ROCm has the feature, and test `HIP_VERSION` or nothing",
    );
}
