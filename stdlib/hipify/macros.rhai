//! What CUDA's compiler and headers define, and code tests.

const RENAMED = #{
    __CUDACC__: "__HIPCC__",
    __NVCC__: "__HIPCC__",
    __CUDACC_RTC__: "__HIPCC_RTC__",
    __CUDA__: "__HIP__",
};

// Code tests a header's guard to learn whether the header is included.
const GUARDS = #{
    __cuda_cuda_h__: "HIP_INCLUDE_HIP_HIP_RUNTIME_H",
    __CUDA_RUNTIME_H__: "HIP_INCLUDE_HIP_HIP_RUNTIME_H",
    __CUDA_RUNTIME_API_H__: "HIP_INCLUDE_HIP_HIP_RUNTIME_API_H",
    __DRIVER_TYPES_H__: "HIP_INCLUDE_HIP_DRIVER_TYPES_H",
    __VECTOR_TYPES_H__: "HIP_INCLUDE_HIP_HIP_VECTOR_TYPES_H",
    __CUDA_FP16_H__: "HIP_INCLUDE_HIP_HIP_FP16_H",
    CUBLAS_API_H_: "HIPBLAS_H",
    _CUFFT_H_: "HIPFFT_H_",
    CURAND_H_: "HIPRAND_H_",
    CUSOLVER_COMMON_H_: "HIPSOLVER_H",
    CUSPARSE_H_: "HIPSPARSE_H",
};

// Calling conventions that matter only on 32-bit Windows, and a hint that only spares a copy.
const NEEDLESS = ["CUDART_CB", "CUDA_CB", "CUDARTAPI", "CUDAAPI", "__grid_constant__"];

const VERSIONS = ["CUDART_VERSION", "CUDA_VERSION"];
const COMPILER_VERSIONS = ["__CUDACC_VER_MAJOR__", "__CUDACC_VER_MINOR__", "__CUDACC_VER_BUILD__", "__CUDACC_VER__"];

// HIP follows the API of every CUDA up to this one, so it counts as newer than those.
const SURPASSED_VERSION = 11000;

fn rules(set) {
    for name in global::RENAMED.keys() { set.rename(name, global::RENAMED[name]); }
    // nvcc has included the runtime's headers before it reads the first line.
    let guards = global::GUARDS;
    for name in guards.keys() {
        let marked = if guards[name].starts_with("HIP_INCLUDE") { set.marking("uses-device") } else { set };
        marked.rename(name, guards[name]);
    }
    set.rewrite(global::NEEDLESS, |m| m.span().remove_word());
    set.rewrite("__CUDA_ARCH__", |m| architecture(m.span()));
    set.rewrite(global::VERSIONS, |m| version(m.span()));
    set.rewrite(global::COMPILER_VERSIONS, |m| unknown_version(m.span()));
}

/// A test of whether this is the device pass converts. A test of which NVIDIA GPU it is has no
/// answer. Converting only `defined` beside it would turn on the code for the oldest GPUs.
private fn architecture(name) {
    let keyword = name.keyword;
    if keyword == "ifdef" || keyword == "ifndef" { return "__HIP_DEVICE_COMPILE__"; }
    let is_condition = keyword == "if" || keyword == "elif";
    if is_condition && !is_numeric(name) {
        if !name.directive.find("__CUDA_ARCH__").some(|other| is_numeric(other.span())) { return "__HIP_DEVICE_COMPILE__"; }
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

private fn version(name) {
    if name.keyword !in ["if", "elif", "ifdef", "ifndef"] {
        name.warn(
            "cuda-version",
            "this becomes `HIP_VERSION`, which is major * 10000000 + minor * 100000 + patch",
            "check any arithmetic on it; `HIP_VERSION_MAJOR` and `HIP_VERSION_MINOR` hold the parts",
        );
        return "HIP_VERSION";
    }
    let tests = name.directive.find(name.text).map(|test| test.span()).filter(|test| is_version_test(test));
    if tests.some(|test| !is_surpassed(test)) {
        if is_version_test(name) { unknown_version(name); }
        return;
    }
    if is_version_test(name) {
        name.note("cuda-version", "HIP counts as newer than this CUDA, so `HIP_VERSION` takes its place", "");
    }
    "HIP_VERSION"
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
