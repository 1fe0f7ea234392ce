//! CMake for CUDA to CMake for HIP: which rules there are, and what happens to a file once they have run.
//!
//! > let set = convert::rules(false);
//! Public.
import "hipify/builds/prelude" as prelude;
import "hipify/cmake/flags" as flags;
import "hipify/cmake/items" as items;
import "hipify/cmake/language" as language;
import "hipify/cmake/packages" as packages;
import "hipify/cmake/searches" as searches;
import "hipify/cmake/separable" as separable;
import "hipify/cmake/sources" as sources;
import "hipify/cmake/variables" as variables;
import "rewrite/markers" as markers;

/// The bundled rules. With `roc`, they prefer the roc* libraries to the hip* ones.
/// > convert::rules(true).options.roc // => true
fn rules(roc) {
    rules_for(#{ roc: roc })
}

/// The same, for any of the choices `roc`, `gpus` and `tops` of `hipify/convert`.
/// > convert::rules_for(#{ gpus: ["gfx90a"] }).options.roc // => false
fn rules_for(choices) {
    let set = rewrite::cmake_rules(#{ roc: false, gpus: [], tops: [] } + choices);
    set.rewrite("add_library($name $rest...)", |m| mark_library(m.name, m.rest));
    variables::rules(set.named("names"));
    packages::rules(set.named("packages"));
    searches::rules(set.named("searches"));
    language::rules(set.named("language"));
    separable::rules(set.named("separable"));
    flags::rules(set.named("flags"));
    sources::rules(set.named("sources"));
    sources::macro_rules(set.named("macro-host-link"));
    set
}

/// Converts a `Source` with a rule set. Its `rewritten()` and `findings` are then the result.
/// > convert::source(set, source::parse_cmake("a.cmake", "enable_language(CUDA)")).rewritten().text // => "enable_language(HIP)"
fn source(set, source) {
    // A protected `find_package` must not count as converted when later rules look for one.
    markers::protect(source);
    set.apply(source);
    let hip = source.extent("asks-for-hip");
    if hip != () && source.has_mark("asks-for-cuda") {
        keep_shared_file(source, hip.first);
        return source;
    }
    items::remove_dropped(source);
    packages::keep_own_variables(source);
    language::enable_cxx(source);
    if hip == () { sources::compile_as_hip(source); }
    prelude::add_to_cmake(source, commands_that_need_rocm(source), set.options);
    source
}

/// The commands that look for ROCm, but for those that always run after another.
private fn commands_that_need_rocm(source) {
    let needing = [];
    // A file that is installed for other projects has no support folder beside it.
    if source.path.extension == "in" { return needing; }
    for word in source.marked(if source.path.extension == "cmake" { "enables-language" } else { "asks-for-cuda" }) {
        if word.command_name != "find_dependency" && (needing.is_empty() || word !in needing[-1].block) { needing.push(word); }
    }
    needing
}

/// Later rules ask whether a name is one of the file's own libraries, and whether a static one.
private fn mark_library(name, rest) {
    name.mark(`library ${name.text}`);
    if rest.first.text !in ["OBJECT", "SHARED", "MODULE"] { name.mark(`archive ${name.text}`); }
}

private fn keep_shared_file(source, hip) {
    // One token is spared, so that a finding can point at it.
    source.span.first.to(hip.previous).keep();
    hip.next.to(source.span).keep();
    hip.note(
        "both-vendors",
        "this file already serves both vendors, so it is left as it is",
        "build it for AMD as its authors intended",
    );
}
