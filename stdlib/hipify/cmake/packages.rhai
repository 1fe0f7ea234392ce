//! `find_package`, and the libraries that it provides: the table in `hipify/builds/libraries.tsv`.
import "hipify/builds/prelude" as prelude;
import "hipify/builds/tables" as tables;
import "hipify/syntax" as syntax;
import "rewrite/additions" as additions;

fn rules(set) {
    let roc = set.options.roc;
    let toolkit = [
        "find_package(CUDAToolkit $rest...)", `find_package("CUDAToolkit" $rest...)`, "find_dependency(CUDAToolkit $rest...)",
    ];
    set.rewrite(toolkit, |m| {
        let name = m.head().next.next_item;
        name.mark(`hip found in ${name.block.offset}`);
        name.replace("hip CONFIG");
        keep_only_mode(name, m.rest);
    });
    set.rewrite(["cuda", "Cuda"], |m| {
        if !is_linked(m.head()) { return find_module(m.head()); }
        let message = "`cuda` may be NVIDIA's driver or a target of this project, so it is left as it is";
        m.head().warn("unsupported-name", message, "for the driver, link `hip::host`");
    });
    // A port that is converted again still needs the module.
    set.rewrite("find_package(HIP $rest...)", |m| {
        if m.head().source.bytes.find("hip_support/hip.cmake", 0) != () { add_find_module(m.head()); }
    });
    set.rewrite("cuda_add_cublas_to_target($target)", |m| link(m, if roc { "rocblas" } else { "hipblas" }, "roc"));
    set.rewrite("cuda_add_cufft_to_target($target)", |m| link(m, "hipfft", "hip"));
    set.words_like("CUDA::*", |word| unsupported(word));
    set.words_like("CUDA_npp*", |word| unsupported(word));
    let rows = ["cuda\thip"];
    for row in tables::libraries(roc) {
        let names = row.cuda.words.filter(|name| name != "cuda") + row.cuda.words.map(|name| "-l" + name) + row.cmake_names.words;
        for name in names { rows.push(name + "\t" + row.cmake); }
    }
    set.rename_all(bytes::of(rows.join("\n")), [], |word, row| convert(word, row.hip));
}

/// Converts `find_package(CUDA)`, if `word` is its first argument.
fn find_module(word) {
    let name = word.item;
    if word.command_name !in ["find_package", "find_dependency"] || name.previous != "(" || !word.is_item { return; }
    word.mark("uses-macros");
    keep_only_mode(word, name.next.to(word.command.last));
    if !word.source.rules.options.tops.is_empty() {
        add_find_module(word);
        if word.source.path.extension == "cmake" && knows_own_folder(word) { prelude::add_to_cmake(word.source, [word], word.source.rules.options); }
        return "HIP";
    }
    word.note(
        "find-hip",
        "`hip_add_executable` and its siblings come from ROCm's FindHIP module, which is not part of CMake",
        "configure with `-DCMAKE_MODULE_PATH=/opt/rocm/lib/cmake/hip`",
    );
    "HIP"
}

/// Whether `word` can reach the support folder through CMAKE_CURRENT_LIST_DIR. A package's file is installed
/// without that folder, and in a function the variable is the caller's.
fn knows_own_folder(word) {
    let path = word.source.path;
    if path.extension == "in" || text::regex(`^Find|(?i:config)$`).matches(path.stem) { return false; }
    let opening = word.block.previous;
    while !opening.is_empty {
        if opening.command_name in ["function", "macro"] { return false; }
        opening = opening.block.previous;
    }
    true
}

/// Gives a port the module that `hip.cmake` has CMake find.
private fn add_find_module(word) {
    for name in ["FindHIP.cmake", "nvcc", "hip.sh"] { additions::need(word, name); }
}

/// Makes sure that the package `name` has been found by the time that the command around `span` runs.
fn require(span, name) {
    let source = span.source;
    let block = span.block;
    while !block.is_empty {
        let found = source.extent(`${name} found in ${block.offset}`);
        if found != () && found.offset <= span.offset { return; }
        block = block.previous.block;
    }
    switch span.command_name {
        "if" => span.insert_above(`find_package(${name} CONFIG QUIET)`),
        "" | "elseif" | "message" => (),
        _ => {
            span.insert_above(`find_package(${name} CONFIG REQUIRED)`);
            span.mark(`${name} found in ${span.block.offset}`);
        }
    }
}

/// A file that assigns one of FindCUDA's library variables may keep anything in it, so that name stays.
fn keep_own_variables(source) {
    for name in source.marked("own-variable") {
        let message = "this file changes `" + name.text + "` itself, so it stays, and HIP's target is linked beside it";
        name.note("own-variable", message, "another file that reads the variable gets only that target");
    }
}

/// Drops the version, components and paths from the `rest` of a `find_package`, as they are CUDA's.
private fn keep_only_mode(name, rest) {
    name.mark("asks-for-cuda");
    for argument in rest.arguments {
        if argument == "REQUIRED" || argument == "GLOBAL" { continue; }
        let text = argument.text.to_upper();
        if "VERSION" in text || "REQUIRED" !in text && "QUIET" !in text { argument.mark("dropped"); }
    }
}

/// `counterpart` is a package and its target, or nothing.
private fn convert(word, counterpart) {
    let name = word.text;
    let is_target = name.starts_with("CUDA::");
    let is_variable = !is_target && name.starts_with("CUDA_");
    if !is_target && !is_variable && !is_linked(word) { return; }
    if counterpart == "" { return unsupported(word); }

    let parts = counterpart.words;
    let target = parts[1];
    if is_variable {
        if is_assigned(word) { return word.mark("own-variable"); }
        if syntax::once(word, `assigns ${name}`, || word.source.find(name).some(|m| is_assigned(m.head()))) {
            return link_beside(word, parts[0], target);
        }
        // Here it stands for a file, which a target's name does not.
        if !word.is_read || word.command_name in ["if", "elseif", "file", "install", "get_filename_component", "cmake_path"] {
            return word.warn("unsupported-name", "HIP has no `" + name + "`", "use the target `" + target + "`");
        }
    }
    // Whatever found the toolkit for a `CUDA::` target now finds `hip`.
    if parts[0] != "-" && (!is_target || parts[0] != "hip") { require(word, parts[0]); }
    if is_variable { word.enclosing.replace(target); } else { target }
}

private fn is_assigned(word) {
    !word.is_read && word.command_name in ["set", "list", "find_library"] && word in word.command_arguments[if word.command_name == "list" { 1 } else { 0 }]
}

/// Adds the `target` that FindCUDA would have put in the project's own variable, where `word` passes that on.
private fn link_beside(word, provider, target) {
    let is_passed = word.command_name in ["link_libraries", "target_link_libraries", "set", "list"] && word.assigned != word.text;
    if !word.is_read || !is_passed || word.item.unquoted.len != word.enclosing.len || word.item.next_item == target { return; }
    if provider != "-" { require(word, provider); }
    word.item.insert_after(" " + target);
}

private fn is_linked(word) {
    let command = word.command_name;
    let is_library = command == "link_libraries" || command == "target_link_libraries" && word.previous != "(";
    is_library && word.is_item && !word.source.has_mark(`library ${word.text}`)
}

private fn link(m, name, namespace) {
    require(m.head(), name);
    m.target.insert_after(` ${namespace}::${name}`);
    m.head().replace("target_link_libraries");
}

private fn unsupported(word) {
    word.warn(
        "unsupported-name",
        "`" + word.text + "` has no counterpart among HIP's targets",
        "link a library of your choice, or map the name to one with `--rules`",
    );
}
