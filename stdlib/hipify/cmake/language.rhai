//! `CUDA` as a language, and the targets' settings for it.
import "hipify/builds/gpus" as gpus;
import "hipify/cmake/items" as items;
import "hipify/cmake/packages" as packages;

fn rules(set) {
    set.rewrite("CUDA", |m| convert(m.head()));
    set.rewrite(["HIP", "hip"], |m| {
        let word = m.head();
        if !word.is_item { return; }
        switch word.command_name {
            "enable_language" | "find_package" | "find_dependency" => word.mark("asks-for-hip"),
            "project" if is_project_language(word) => word.mark("asks-for-hip"),
        }
    });
    set.rewrite("$<CUDA_COMPILER_ID:NVIDIA>", "$<HIP_COMPILER_ID:Clang>");
    set.rewrite(["CMAKE_CUDA_ARCHITECTURES", "CUDA_ARCHITECTURES"], |m| architectures(m.head()));
    set.rewrite(["CUDA_RESOLVE_DEVICE_SYMBOLS", "CUDA_RUNTIME_LIBRARY"], |m| {
        let name = m.head();
        if items::drop_property(name) { name.note("unsupported-name", "HIP does not need this property, so it is dropped", ""); }
    });
    set.mark(["project($name C)", "project($name LANGUAGES C)", "project($name VERSION $version LANGUAGES C)"], "only-c");
}

/// HIP's package asks about the C++ compiler, even in a C project.
fn enable_cxx(source) {
    if !source.has_mark("asks-for-cuda") { return; }
    for project in source.marked("only-c") { project.insert_below("enable_language(CXX)"); }
}

private fn convert(word) {
    switch word.enclosing.first.next.text {
        "COMPILE_LANGUAGE" | "LINK_LANGUAGE" => return "HIP",
        "COMPILE_LANG_AND_ID" | "LINK_LANG_AND_ID" if word.previous == ":" => {
            for id in word.enclosing.find("NVIDIA") { id.head().replace("Clang"); }
            return "HIP";
        }
    }
    if !word.is_item { return; }
    let item = word.item;
    let is_language = switch word.command_name {
        "project" if is_project_language(word) => {
            enables(word);
            return if "CXX" in word.command || item.len > 1 { "HIP" } else { "CXX HIP" };
        }
        "enable_language" => { enables(word); true }
        "find_package" | "find_dependency" => return packages::find_module(word),
        "check_language" | "check_compiler_flag" | "check_linker_flag" | "check_source_compiles" | "check_source_runs"
            => item.previous == "(",
        // Elsewhere `CUDA` is more often an option or a label, unless the command speaks of languages.
        "set" | "list" | "foreach" | "if" | "elseif" if word.command.mentions("lang") > word.command.mentions("clang") => {
            word.mark("lists-language");
            word.enclosing.kind == "punct" || item.len > 1 && item.previous.previous != "CACHE"
        }
        _ => item.previous.text in ["LANGUAGE", "LINKER_LANGUAGE"],
    };
    if is_language { "HIP" }
}

private fn is_project_language(word) {
    let item = word.item;
    word.command_name == "project" && item.previous != "(" && item.previous != "DESCRIPTION" && item.enclosing.kind == "punct"
}

private fn enables(word) {
    word.mark("asks-for-cuda");
    word.mark("enables-language");
}

/// Whatever stores architectures goes, since their numbers mean nothing to HIP's compiler.
private fn architectures(word) {
    let is_variable = word != "CUDA_ARCHITECTURES";
    let help = gpus::advice(word.source.rules.options, "with `-DCMAKE_HIP_ARCHITECTURES=gfx90a`");
    if is_variable && word in word.assigned {
        remove(word.command);
    } else if is_variable && (word.is_read || word.command_name in ["if", "elseif", "list", "message", "unset"]) {
        return "CMAKE_HIP_ARCHITECTURES";
    } else if is_variable {
        return word.caution("architecture", "this may store NVIDIA's architectures, so it stays, and has no effect", help);
    } else if !items::drop_property(word) {
        return if word.command_name in ["get_target_property", "get_property"] && word.previous != "(" { "HIP_ARCHITECTURES" };
    }
    word.note("architecture", "NVIDIA's architectures are dropped", help);
}
