//! Variables, properties and macros: the table in `names.tsv`.
import "hipify/builds/gpus" as gpus;
import "hipify/cmake/commands" as commands;
import "hipify/cmake/packages" as packages;
import "hipify/syntax" as syntax;

const COMPARISON = text::regex(`^((VERSION_|STR)?(LESS|GREATER|EQUAL|LESS_EQUAL|GREATER_EQUAL)|MATCHES)$`);

fn rules(set) {
    set.words_like("CMAKE_CUDA_*", |word| needless(word));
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
        "identity" => identity(word, row.detail),
        "architectures" => architectures(word),
        "needless" => needless(word),
        "property" => if is_property(word) { row.detail },
        _ => unsupported(word, row.detail),
    });
    set.words_like("*nvcc", |word| {
        if (word == "nvcc" || word.text.ends_with("/nvcc")) && commands::runs_programs(word) { commands::convert_nvcc(word); }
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

/// CMake refuses a command that it does not know. A variable that it does not know is only empty.
private fn unsupported(word, help) {
    let message = "HIP has no `" + word.text + "`";
    if word.kind == "command" || is_property(word) { word.warn("unsupported-name", message, help); } else { word.caution("unsupported-name", message, help); }
}

/// A setting or a command that only nvcc needs.
private fn needless(word) {
    let help = "it has no effect on HIP code, so remove it";
    let is_used = word.is_read && word.command_name != "message";
    if is_used || word.source.rules.options.get("warns_of_needless") == true { return unsupported(word, help); }
    word.note("unsupported-name", "HIP does not need `" + word.text + "`", if word.kind == "command" { "" } else { help });
    if word.kind == "command" { word.command.remove(); }
}

/// The macro that turns NVIDIA's architectures into flags now gives none.
private fn architectures(word) {
    if word.kind != "command" { return; }
    word.note("architecture", "NVIDIA's architectures are dropped", gpus::advice(word.source.rules.options, "in CMAKE_HIP_ARCHITECTURES"));
    word.command.replace(`set(${word.next.next_item.text} "")`);
}

/// HIP's version is lower than any CUDA that a project still accepts. So a comparison gets the version that a port stands for.
private fn version(word, hip) {
    let operand = if word.is_read { word.item } else { word };
    let is_compared = word.command_name in ["if", "elseif", "while"]
            && [operand.previous, operand.next_item].some(|beside| global::COMPARISON.matches(beside.text))
        || word.is_read && ("COMPARE" in word.command || word.enclosing.enclosing.first.next.text.starts_with("VERSION_"));
    if !is_compared { return hip; }
    let newest = syntax::NEWEST.CUDA_VERSION;
    let parts = #{ MAJOR: `${newest / 1000}`, MINOR: `${newest % 1000 / 10}`, PATCH: "0" };
    let whole = parts.MAJOR + "." + parts.MINOR;
    word.note("version-test", `the port stands for CUDA ${whole}, which takes the place of this variable`, "");
    replace_reference(word, parts.get(word.text.split("_")[-1]) ?? whole);
}

private fn replace_reference(word, text) {
    (if word.is_read { word.enclosing } else { word }).replace(text);
}

private fn identity(word, hip) {
    if word.command_name in ["if", "elseif", "while"] && word.previous != "DEFINED" || "COMPARE" in word.command {
        word.caution("version-test", "this tested which compiler builds CUDA, and now sees HIP's", "decide which branch suits HIP");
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
    if commands::runs_programs(word) { return commands::convert_nvcc(word); }
    if word !in word.assigned && word.command_name != "find_program" { return hip; }
    word.caution("cuda-path", "this chooses CUDA's compiler, and has no effect on HIP code", "to choose HIP's, set `" + hip + "`");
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
