//! Strings for what a program compiles, loads or starts at run time, where no build checks them.
import "hipify/builds/tables" as tables;

// A string with one of these may name a file of NVIDIA's code, an architecture or a tool.
export const NVIDIA_SIGNS = [".ptx", ".cubin", ".fatbin", "sm_", "compute_", "gpu-architecture", "nvidia-smi", "nvcc "];

// NVRTC's options that hipRTC refuses, besides the architecture.
export const OPTIONS = `
    use_fast_math -fmad= -ftz= -prec-div= -prec-sqrt= -maxrregcount -device-as-default -device-debug
    -generate-line-info -rdc= -relocatable-device-code -extra-device-vectorization -include-path -pre-include
    -device-int128 -Xptxas -ptxas-options -lineinfo -default-device
`;

// What an option that HIP does without becomes, so that a count of options stays right: a macro that nothing uses.
// For an architecture it is no longer than `-arch=`, since programs write those into buffers.
const IDLE = "-D_NV=";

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
    set.finish(["nvrtc-architecture", "nvrtc-option"], |source| convert_options(source));
    set.rewrite("nvrtcCompileProgram($program, $count, $options)", |m| cast_strings(m.options));
    set.rewrite("nvrtcCreateProgram($program, $text, $name, $count, $headers, $names)", |m| { cast_strings(m.headers); cast_strings(m.names) });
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
        literal.mark("nvrtc-architecture");
    } else if is_built_by_port(literal) {
        let help = "keep its name, and load it as a binary file: it is no longer text, whatever its extension";
        literal.note("nvidia-code", "the project's build has nvcc make such a file, so for AMD it holds code that HIP can load", help);
    } else if global::CODE_FILE.matches(text) || global::PTX_TEXT.matches(text) {
        let help = "compile the kernel's source with `hipcc --genco`, and load that code object";
        literal.caution("nvidia-code", "this is or names code for NVIDIA's GPUs, which HIP cannot load", help);
    }
}

/// Whether a literal names a kind of file that the stand-in for nvcc makes, for a build file in this folder or above it.
private fn is_built_by_port(literal) {
    let extension = global::CODE_FILE.captures(literal.text)?.get(1);
    if extension == () { return false; }
    let folder = fs::resolve(literal.source.path.parent);
    literal.source.rules.options.built_code.some(|built| built.extension == extension && folder.relative_to(built.folder) != ())
}

/// In a file that does not call NVRTC, an option may be the program's own.
private fn convert_options(source) {
    let calls_nvrtc = source.has_mark("calls-nvrtc");
    for literal in source.marked("nvrtc-architecture") {
        let parts = literal.text.split("=", 2);
        if calls_nvrtc && parts.len() == 2 && literal.text.starts_with(`"`) && !is_compared(literal) {
            literal.replace(`"${global::IDLE}${parts[1]}`);
            literal.note("architecture", "NVIDIA's architecture is dropped, so hipRTC compiles for the current GPU", "");
        } else {
            let help = "leave it out to compile for the current GPU, or give `--offload-arch=` and the device's `gcnArchName`";
            literal.caution("runtime-option", "hipRTC refuses NVIDIA's architectures", help);
        }
    }
    if !calls_nvrtc { return; }
    for literal in source.marked("nvrtc-option") {
        let option = if is_stored(literal) { clang_option(literal.text.sub_string(1, literal.text.len - 2)) };
        if option == () {
            literal.caution("runtime-option", "hipRTC takes clang's options, and refuses this one of NVRTC's", "remove it, or give clang's counterpart");
        } else {
            literal.replace(`"${option}"`);
        }
    }
}

private fn is_compared(literal) {
    let function = literal.enclosing.previous.text;
    literal.previous.text in ["==", "!="] || literal.next.text in ["==", "!="] || "cmp" in function || function in ["find", "rfind", "compare", "starts_with"]
}

/// Whether a literal is kept as it is, in a list or a variable. Elsewhere it may be compared, or copied to a buffer that just fits.
private fn is_stored(literal) {
    let brackets = literal.enclosing;
    literal.previous == "=" || brackets.first == "{" && literal.previous.text in ["{", ","] || brackets.previous.text in ["push_back", "emplace_back"]
}

/// What the table of nvcc's flags makes of an option, or `()`. A path may follow the literal, and any other value may not.
private fn clang_option(option) {
    let parts = option.split("=", 2);
    let value = parts.get(1) ?? "";
    let row = tables::flags().find(|row| parts[0] in row.nvcc || "-" + parts[0] in row.nvcc);
    if row == () || row.value != "" && (value == "" && "%" !in row.hip || "%" in value) { return; }
    let converted = if row.value == "" { row.hip } else { tables::for_value(row, value) };
    if converted == "" { global::IDLE + parts[0].replaced("-", "_") } else if converted != () && " " !in converted { converted }
}

/// ROCm 6.4 takes `const char **`, where NVRTC takes any list of strings.
private fn cast_strings(list) {
    if list.text in ["0", "NULL", "nullptr"] { return; }
    let is_plain = list.len == 1 && list.source.uses_of(list.text).some(|name| {
        name.next == "[" && name.previous == "*" && name.previous.previous == "char" && name.previous.previous.previous == "const"
    });
    if !is_plain { list.replace(`(const char **)(${list})`); }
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
