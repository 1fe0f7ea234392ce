//! Files that are not C++ and are not converted, but that name CUDA.

// A line of Python, Julia, Fortran, Rust, Go, C# or Java that is only a comment.
const COMMENT = text::regex(`^\s*(#|!|//|/?\*\s)`);
const ANY_SIGN = text::regex(`(?-u)cu[A-Z]|(?i:cuda|nvidia-smi|nvml|nvrtc|\.ptx|\.cubin|libcu|libnccl|cu(blas|dnn|fft|rand|solver|sparse))`);
const API_NAME = text::regex(`(?-u)\b(cu|nvrtc)[a-z]*[A-Z]\w+`);
const FORTRAN_BINDING = text::regex(`(?i-u)\bname\s*=\s*["'](\w+)`);

// A file with one of these calls C functions by their names.
const CALLS_C = text::regex(`\bctypes\b|\bcffi\b|\bccall\b|extern "C"|import "C"|DllImport|LibraryImport|com\.sun\.jna`);

// On ROCm, PyTorch gives the flags under an extension's "nvcc" key to hipcc, which stops at these.
const NVCC_FLAG = text::regex(`["']--?(gencode|generate-code|arch[= ](sm|compute)_|expt-|extended-lambda|use_fast_math|Xptxas|ptxas-options|threads\b|maxrregcount|generate-line-info|Xcudafe)`);
const KNOWS_ROCM = text::regex(`version\.hip|ROCM_HOME|IS_HIP_EXTENSION`);

// What to look for in a line, and what to say of it.
const SIGNS = [
    #{ pattern: text::regex(`["'/]nvidia-smi\b`), code: "nvidia-tool",
       message: "`nvidia-smi` is NVIDIA's, so this finds nothing or fails with ROCm", help: "run `amd-smi`, and check its options and output" },
    #{ pattern: text::regex(`\.(ptx|cubin|fatbin)["']`), code: "nvidia-code",
       message: "this names code for NVIDIA's GPUs, which HIP cannot load", help: "load a code object from `hipcc --genco`" },
    #{ pattern: text::regex(`["'/](lib)?(cudart|cublas(Lt)?|cudnn|cufft|curand|cusolver|cusparse|nccl|nvrtc|nvidia-ml|(nv)?cuda)(64_\w*|\.so|\.dll|\.dylib)|["']lib(cuda|cudart)["']|find_library\(["'](cuda|cudart|nvrtc)["']`),
       code: "dynamic-library", message: "this names a library of NVIDIA's, which a machine with AMD GPUs lacks",
       help: "load AMD's, such as libamdhip64.so for the runtime and driver, libhiprtc.so or libhipblas.so" },
    #{ pattern: text::regex(`(?m)^\s*((import|from)\s+(pycuda|pynvml|numba\.cuda|cuda\.(bindings|core|cuda|cudart|nvrtc))\b|from\s+cuda\s+import\s+(cuda|cudart|nvrtc)\b|from\s+numba\s+import.*\bcuda\b)`),
       code: "foreign-binding", message: "this package works only with NVIDIA's GPUs", help: "use AMD's counterpart: hip-python, numba-hip or amdsmi" },
];

/// The file as a `Source` with findings and no edits, or `()` if it has none. `set` has the rules for sources.
fn check(set, path) {
    let extension = path.extension.to_lower();
    if extension == "ptx" { return flag_code(path); }
    let text = fs::read_text(path);
    if extension != "cuf" && !global::ANY_SIGN.matches(text) { return; }
    let source = ();
    // Text in UTF-16 has no spans, and is no reason for the run to fail.
    try { source = source::open(path); } catch { return report(note("foreign-binding", "this file may name CUDA, and could not be searched").at(path)); }
    if "cpp_extension" in text && !global::KNOWS_ROCM.matches(text) { check_extension_flags(source, text); }
    if extension == "cuf" || extension.starts_with("f") {
        check_fortran(set, source, text);
    } else if global::CALLS_C.matches(text) {
        // Rust and Go link to what they call. The others look it up at run time.
        for line in lines_matching(source, text, global::API_NAME) {
            for name in global::API_NAME.find_all(line.text) { flag_name(set, line, name, extension in ["rs", "go"]); }
        }
    }
    for sign in global::SIGNS {
        for line in lines_matching(source, text, sign.pattern) { line.caution(sign.code, sign.message, sign.help); }
    }
    if !source.findings.is_empty() { source }
}

/// The lines of a source with this `text` that match a `pattern`, and are no comment.
private fn lines_matching(source, text, pattern) {
    if !pattern.matches(text) { return []; }
    source.lines_with("").filter(|line| pattern.matches(line.text) && !global::COMMENT.matches(line.text))
}

private fn check_extension_flags(source, text) {
    for line in lines_matching(source, text, global::NVCC_FLAG) {
        line.warn("nvcc-flag", "on ROCm, PyTorch gives this flag of nvcc's to hipcc, which refuses it", "add it only where `torch.version.hip` is `None`");
    }
}

private fn check_fortran(set, source, text) {
    for line in lines_matching(source, text, global::FORTRAN_BINDING) {
        flag_name(set, line, global::FORTRAN_BINDING.captures(line.text)[1], true);
    }
    for line in lines_matching(source, text, text::regex(`(?im)^\s*use\s+cudafor\b|attributes\s*\(\s*global`)) {
        line.warn("foreign-binding", "this is CUDA Fortran, which only NVIDIA's compiler takes", "write the kernels in HIP, and call them through hipfort");
    }
}

private fn flag_name(set, line, name, is_linked) {
    let renamed = set.renamed(name);
    if renamed == () { return; }
    let message = "`" + name + "` is CUDA's, and code in this language is not converted";
    let help = if renamed == "" { "HIP has no counterpart, so write this part another way" } else { "use `" + renamed + "`, and check its arguments and constants" };
    if is_linked { line.warn("foreign-binding", message, help); } else { line.caution("foreign-binding", message, help); }
}

/// Reports a file of NVIDIA's code, which is copied as it is.
private fn flag_code(path) {
    let source = source::open(path);
    source.lines_with(".target").get(0)?.caution("nvidia-code", "this file is code for NVIDIA's GPUs, which HIP cannot load", "compile its source with `hipcc --genco`");
    source
}
