//! What kind of C-family file an extension stands for.

/// The extension that says the language. A template or a variant that the build copies into place has it
/// before its last one, as in `config.h.in` or `main.cpp.Cuda`.
fn of_language(path) {
    // `make.inc.in` and `gnu.cxx.cmake` are build files.
    switch path.extension.to_lower() {
        "in" | "cmakein" | "template" | "tmpl" | "tpl" | "cuda" | "gpu" if path.stem.extension !in ["", "inc"] => path.stem.extension,
        "cmake" if path.stem.extension in ["h", "hpp"] => path.stem.extension,
        _ => path.extension,
    }
}

/// "header", "source", or `()` for a file of another language.
fn kind(path) {
    switch of_language(path) {
        "c" | "cc" | "cp" | "cpp" | "cxx" | "c++" | "cppm" | "cu" | "hip" => "source",
        "h" | "hh" | "hp" | "hpp" | "hxx" | "h++" | "cuh" | "cuhpp" => "header",
        "inc" | "inl" | "ipp" | "tcc" | "tpp" | "txx" => "header",
    }
}

/// Whether the job is a file on the command line, or a C, C++ or CUDA file in a folder.
fn is_source(job) {
    switch job.kind { "named" => true, "file" => kind(job.path) != (), _ => false }
}
