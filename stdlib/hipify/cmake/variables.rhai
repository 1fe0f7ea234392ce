//! Variables, properties and macros: the table in `names.tsv`.
import "hipify/cmake/packages" as packages;

fn rules(set) {
    set.words_like("CMAKE_CUDA_*", |word| unsupported(word, ""));
    set.words_like("CUDAToolkit_*", |word| unsupported(word, "ROCm's packages are found through CMAKE_PREFIX_PATH"));
    for prefix in ["CMAKE_CUDA_FLAGS_*", "CMAKE_CUDA_STANDARD_*", "CMAKE_CUDA_USE_RESPONSE_FILE_*"] {
        set.words_like(prefix, |word| word.text.replaced("_CUDA_", "_HIP_"));
    }
    // FindHIP reads HIP_NVCC_FLAGS only when it builds for NVIDIA.
    set.words_like("CUDA_NVCC_FLAGS_*", |word| word.text.replaced("CUDA_NVCC_", "HIP_HIPCC_"));
    set.rename_all(library::read("hipify/cmake/names.tsv"), "hip", |word, row| switch row.kind {
        "version" => version(word, row.detail),
        "location" => location(word, row.detail),
        "compiler" => compiler(word, row.detail),
        "includes" => includes(word, row.detail),
        "standard" => if word.text.starts_with("CMAKE_") || is_property(word) { standard(word, row.detail) },
        "property" => if is_property(word) { row.detail },
        _ => unsupported(word, row.detail),
    });
    set.words_like("*nvcc", |word| {
        if (word == "nvcc" || word.text.ends_with("/nvcc")) && runs_programs(word) { runs_nvcc(word); }
    });
    set.rewrite("OPTIONS", |m| if m.head().command_name in ["cuda_add_executable", "cuda_add_library"] { "HIPCC_OPTIONS" });

    // The environment's variables and the preprocessor's macros are not CMake's.
    set.rewrite("$ENV{$name}", |m| keep_plain_words(m.name));
    set.rewrite(["target_compile_definitions($all...)", "add_compile_definitions($all...)"], |m| keep_plain_words(m.all));
}

private fn keep_plain_words(span) {
    for word in span.tokens {
        let is_macro = word.text.starts_with("CUDA_") && !word.is_read && word.previous != "$<";
        if is_macro { word.keep(); }
    }
}

private fn unsupported(word, help) {
    if help == "" { help = "it has no effect on HIP code, so remove it"; }
    word.warn("unsupported-name", "HIP has no `" + word.text + "`", help);
}

private fn version(word, hip) {
    let is_tested = word.command_name in ["if", "elseif", "while"] && word.previous != "DEFINED"
        || word.next.text.starts_with("VERSION_") || "COMPARE" in word.command
        || word.enclosing.enclosing.first.next.text.starts_with("VERSION_");
    if is_tested {
        word.caution("version-test", "this tested CUDA's version or compiler, and now sees HIP's", "decide which branch suits HIP");
    }
    hip
}

/// ROCm 7's rocThrust and hipCUB refuse anything before C++17.
private fn standard(word, hip) {
    let value = word.item.next_item.unquoted;
    if !word.is_read && word.command_name.starts_with("set") && value.text in ["98", "03", "11", "14"] { value.replace("17"); }
    hip
}

private fn location(word, hip) {
    if word in word.assigned && word.next_item.mentions("cuda") > 0 {
        word.warn("cuda-path", "`" + hip + "` is now set to CUDA's folder", "give it ROCm's, such as /opt/rocm, or remove this");
    }
    hip
}

private fn compiler(word, hip) {
    if runs_programs(word) {
        // The variable is now empty, and make ignores the failure of a command that starts with `-`.
        if word.is_read { word.enclosing.replace("nvcc"); }
        return runs_nvcc(word);
    }
    if word !in word.assigned && word.command_name != "find_program" { return hip; }
    word.caution("cuda-path", "this chooses CUDA's compiler, and has no effect on HIP code", "to choose HIP's, set `" + hip + "`");
}

private fn runs_programs(word) {
    word.command_name in ["add_custom_command", "add_custom_target", "execute_process", "add_test"]
}

private fn runs_nvcc(word) {
    word.warn(
        "nvcc-command",
        "this command runs nvcc itself, so its flags are left as they are",
        "run HIP's compiler with `-x hip --offload-arch=gfx90a`; `--cuda-device-only` stands for `-fatbin`, `-cubin` and `-ptx`",
    );
}

/// HIP's headers need a macro that names the platform, which only a HIP compiler defines unasked.
private fn includes(word, hip) {
    if word != "CUDAToolkit_INCLUDE_DIRS" { packages::require(word, "hip"); }
    if word.command_name == "target_include_directories" {
        let scope = new_scope(word);
        let target = word.command.first.next.next_item;
        if scope != () { word.insert_below(`target_compile_definitions(${target.text} ${scope} __HIP_PLATFORM_AMD__)`); }
    } else if word.command_name == "include_directories" || !word.assigned.is_empty {
        word.insert_below("add_compile_definitions(__HIP_PLATFORM_AMD__)");
    }
    hip
}

/// The keyword that `word` comes under, or `()` if it is not the first of its name there.
private fn new_scope(word) {
    let earlier = word.previous;
    while earlier.kind != "command" {
        if earlier == word.text { return; }
        switch earlier.text { "PRIVATE" | "PUBLIC" | "INTERFACE" => return earlier.text }
        earlier = earlier.previous;
    }
    "PRIVATE"
}

private fn is_property(word) {
    "propert" in word.command_name && word.is_item && word.item.enclosing.kind == "punct" && word.previous != "("
        || word.enclosing.first.next == "TARGET_PROPERTY"
}
