//! Strings for what a program compiles, loads or starts at run time, where no build checks them.

// A string with one of these may name a file of NVIDIA's code, an architecture or a tool.
export const NVIDIA_SIGNS = [".ptx", ".cubin", ".fatbin", "sm_", "compute_", "gpu-architecture", "nvidia-smi", "nvcc "];

// NVRTC's options that hipRTC refuses, besides the architecture.
export const OPTIONS = `
    use_fast_math -fmad= -ftz= -prec-div= -prec-sqrt= -maxrregcount -device-as-default -device-debug
    -generate-line-info -rdc= -relocatable-device-code -extra-device-vectorization -include-path -pre-include
    -device-int128 -Xptxas -ptxas-options
`;

// Code in a kernel's text that needs more than new names.
export const KERNEL_SIGNS = [
    "<cuda", "<cub/", "<mma.h>", "<cooperative_groups", "__CUDA_ARCH__", "__shfl", "__ballot", "_sync(", "__syncwarp",
    "__activemask", "asm(", "asm (", "asm volatile",
];

const CODE_FILE = text::regex(`(?-u)\.(ptx|cubin|fatbin)"$`);
const PTX_TEXT = text::regex(`(?-u)\.target\s+sm_\d`);
const ARCHITECTURE = text::regex(`(?-u)^\w*"(--gpu-architecture(=(sm_|compute_|%|"$)|"$)|--?arch[= ](sm|compute)_)`);
const TOOL = text::regex(`(?-u)("|/|[|;&] *)(nvidia-smi\b|nvcc +[-%"])`);
const KERNEL = text::regex(`(?-u)__global__\s+void|void\s+__global__`);

fn rules(set) {
    set.strings_with(global::NVIDIA_SIGNS, |literal| flag_nvidia(literal));
    set.strings_with(global::OPTIONS.words, |literal| if literal.text.starts_with(`"-`) { literal.mark("nvrtc-option") });
    set.mark("nvrtcCompileProgram", "calls-nvrtc");
    set.finish("calls-nvrtc", |source| flag_options(source));
    set.strings_with("__global__", |literal| if global::KERNEL.matches(literal.text) { literal.mark("kernel-text") });
    set.strings_with(global::KERNEL_SIGNS, |literal| literal.mark("cuda-text"));
    set.finish("kernel-text", |source| flag_kernels(source));
}

private fn flag_nvidia(literal) {
    let text = literal.text;
    if global::TOOL.matches(text) {
        let help = "run `amd-smi` in place of `nvidia-smi`, or `hipcc` in place of `nvcc`, and check its options and output";
        literal.caution("nvidia-tool", "this names a tool of NVIDIA's, which a machine with ROCm lacks", help);
    } else if global::ARCHITECTURE.matches(text) {
        let help = "leave it out to compile for the current GPU, or give `--offload-arch=` and the device's `gcnArchName`";
        literal.caution("runtime-option", "hipRTC refuses NVIDIA's architectures", help);
    } else if global::CODE_FILE.matches(text) || global::PTX_TEXT.matches(text) {
        let help = "compile the kernel's source with `hipcc --genco`, and load that code object";
        literal.caution("nvidia-code", "this is or names code for NVIDIA's GPUs, which HIP cannot load", help);
    }
}

private fn flag_options(source) {
    for literal in source.marked("nvrtc-option") {
        literal.caution("runtime-option", "hipRTC takes clang's options, and refuses this one of NVRTC's", "remove it, or give clang's counterpart");
    }
}

/// A kernel's text is often one literal for each line, so every string of its file counts.
private fn flag_kernels(source) {
    let help = "put the kernel in a .cu file, convert that, and copy the result back";
    for literal in source.marked("kernel-text") {
        literal.note("runtime-kernel", "in a kernel that is a string, only API names are converted", "");
    }
    for literal in source.marked("cuda-text") {
        literal.caution("runtime-kernel", "this kernel text has CUDA's headers, warp functions or PTX, which stay as they are", help);
    }
}
