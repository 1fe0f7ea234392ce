//! API names, and the names of libraries, inside string literals.

// NVIDIA's libraries, as a regular expression for their file names without `lib` and a version.
const NVIDIA_LIBRARIES = "cuda|nvcuda|cudart|cu(blas|dnn|fft|file|pti|rand|solver|sparse|tensor)[a-z_]*|nccl|npp[a-z]*"
    + "|nv(blas|cuvid|fatbin|jitlink|jpeg|ml|rtc|rtc-builtins|toolsext|vm)|nvidia-[a-z-]+";

// A string with one of these may name a file of NVIDIA's to load.
export const LIBRARY_SIGNS = ["libcu", "libnv", "libnccl", "libnpp", "nvcuda", "64_", ".dll", ".DLL"];

// Functions that look a symbol up by its name.
export const LOADERS = "dlsym dlvsym GetProcAddress cuGetProcAddress cudaGetDriverEntryPoint cudaGetDriverEntryPointByVersion";

fn rules(set) {
    set.in_strings(|word, renamed| convert(word, renamed));
    set.strings_with(global::LIBRARY_SIGNS, |literal| flag_library(literal));
    set.mark(global::LOADERS.words, "loads-symbols");
    set.finish("loads-symbols", |source| flag_loaded_names(source));
}

/// What replaces a word of a string that is an API name.
private fn convert(word, renamed) {
    let before = word.text_before(1);
    let after = word.text_after(2);
    if before == `"` && after.starts_with(`"`) { word.mark("whole-string"); }
    if renamed != "" && !is_part_of_path(before, after) { renamed }
}

/// A file keeps its name, as in "logs/cudaMalloc" and "cudaMalloc.csv".
private fn is_part_of_path(before, after) {
    before == "/" || after.len == 2 && after[0] == '.' && after[1] >= 'a' && after[1] <= 'z'
}

/// Flags the names that may be looked up at run time. Programs often do that through a wrapper, so
/// in a file that loads symbols, every string that is one API name counts.
private fn flag_loaded_names(source) {
    for name in source.marked("whole-string") {
        name.caution(
            "dynamic-symbol",
            "this API name is looked up at run time, where no compiler checks it",
            "load AMD's library (libamdhip64.so for the runtime and driver), and check the function's name and signature there",
        );
    }
}

/// Flags a string that ends in the file name of one of NVIDIA's libraries, with any version. The
/// call that loads it may be in another file.
private fn flag_library(literal) {
    let unix = `lib(${global::NVIDIA_LIBRARIES})(\.(so|dylib)[!#-~]*)?`;
    let windows = `(${global::NVIDIA_LIBRARIES})((32|64)_[!#-~]*|(32|64)?\.dll)|nvcuda`;
    let name = text::regex(`(?i-u)["/\\](${unix}|${windows})"$`).captures(literal.text);
    if name == () { return; }
    literal.caution(
        "dynamic-library",
        "`" + name[1] + "` is NVIDIA's library, which a machine with AMD GPUs lacks",
        "load AMD's, such as libamdhip64.so for the runtime and driver, libhiprtc.so or libhipblas.so",
    );
}
