//! What kind of C-family file an extension stands for.

/// "header", "source", or `()` for a file of another language.
fn kind(path) {
    switch path.extension {
        "c" | "cc" | "cp" | "cpp" | "cxx" | "c++" | "cppm" | "cu" | "hip" => "source",
        "h" | "hh" | "hp" | "hpp" | "hxx" | "h++" | "cuh" | "cuhpp" => "header",
        "inc" | "inl" | "ipp" | "tcc" | "tpp" | "txx" => "header",
    }
}

/// Whether the job is a file on the command line, or a C, C++ or CUDA file in a folder.
fn is_source(job) {
    switch job.kind { "named" => true, "file" => kind(job.path) != (), _ => false }
}
