//! Build files that are not converted, but may need a person.

const NVCC = "use hipcc or `clang++ -x hip`, with `--offload-arch=gfx90a` for `-gencode` and `-arch`, "
    + "no `-Xcompiler`, and `-lamdhip64` for `-lcudart`";

// What to look for, in lower case, and what to say of the first line that has it. A setting does not stop a build.
const SIGNS = [
    #{ text: "nvcc", message: "this build file calls nvcc, and is left as it is", help: NVCC },
    #{ text: "cuda_nvcc_flags", is_setting: true, message: "this sets FindCUDA's flags, which HIP code ignores", help: "set HIP_HIPCC_FLAGS instead" },
    #{ text: "cmake_cuda_", is_setting: true, message: "this sets CMake's CUDA variables, which HIP code ignores",
       help: "set CMAKE_HIP_* instead, with AMD's GPUs, such as gfx90a, in CMAKE_HIP_ARCHITECTURES" },
    #{ text: "'cuda'", message: "this build file enables CUDA, and is left as it is", help: NVCC, only_in: "meson.build" },
    #{ text: "cuda_library", message: "this build file compiles CUDA, and is left as it is", help: NVCC },
];

/// The file as a `Source` with findings and no edits, or `()` if it asks nothing of CUDA.
fn check(path) {
    let text = fs::read_text(path).to_lower();
    let signs = global::SIGNS.filter(|sign| sign.text in text && (sign.get("only_in") ?? path.name) == path.name);
    if signs.is_empty() { return; }
    let source = source::open(path);
    for sign in signs {
        let line = source.lines_with(sign.text).find(|line| has(line.text.to_lower().split("#")[0], sign));
        if "is_setting" in sign { line?.caution("build-file", sign.message, sign.help); } else { line?.warn("build-file", sign.message, sign.help); }
    }
    source
}

private fn has(code, sign) {
    sign.text in if sign.text == "nvcc" { code.replaced("cuda_nvcc_flags", "") } else { code }
}

/// The same for a Dockerfile.
fn check_container(path) {
    let image = text::regex(`(?im)^\s*(FROM|ARG)\s[^#\n]*(nvidia/cuda|nvcr\.io/)`);
    if !image.matches(fs::read_text(path)) { return; }
    let source = source::open(path);
    for line in source.lines_with("").filter(|line| image.matches(line.text)) {
        line.note("build-file", "this image is NVIDIA's and has no ROCm, and the file is left as it is", "to build the port in a container, start from one with ROCm, such as rocm/dev-ubuntu-24.04");
    }
    source
}
