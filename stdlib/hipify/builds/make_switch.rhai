//! The switch USE_HIP in Makefiles, shell scripts and autoconf's input.
//!
//! With it on, `use_hip.mk` or `use_hip.sh` lays out ROCm as a CUDA toolkit, and leads every compiler there. Flags
//! and libraries can therefore stay as they are. Only a path that would lead past that toolkit needs an edit.
import "hipify/builds/makefiles" as makefiles;
import "hipify/builds/prelude" as prelude;
import "hipify/builds/statements" as statements;
import "rewrite/markers" as markers;

// The switch sets these to the toolkit's folder.
const HOMES = ["CUDA_HOME", "CUDA_PATH"];
const IN_VARIABLE = text::regex(`^[@+"-]*\$[({]?(\w+)[)}]?"?/bin/nvcc$`);
// A line that an earlier run has edited, or that only gives a default for one of the HOMES.
const SERVED = text::regex(`HIP_NVCC|HIP_TOOLKIT|^\s*(export\s+)?CUDA_(HOME|PATH)\s*\?=`);
const RUNS_OR_INCLUDES = text::regex(`\$[({]shell\s|!=|^[-s]?include\s`);
const NOT_GNU_MAKE = text::regex(`(?i)^(!\s*|\.)(if|include)`);

/// Gives the switch to a `Source` from `source::open_shell`, if it builds CUDA. `rules` are from `makefiles::rules`.
fn convert(rules, source, dialect) {
    markers::protect(source);
    if !makefiles::may_build(source, dialect) { return source; }
    let words = [];
    for statement in source.statements_matching(rules.signs) { words += makefiles::meaningful(statements::words(statement), rules.signs); }
    let cause = words.find(|word| uses_cuda(word, rules))?.span;
    if cause == () || dialect == "make" && !is_for_gnu_make(source, cause) { return source; }
    let folder = prelude::way_for_switch(cause, rules.set.options);
    if folder == () { return source; }

    let file = #{ source: source, dialect: dialect, homes: homes(source, words) };
    for word in words {
        makefiles::report_tools(word);
        let is_literal = word.span.kind == "string" || word.quote == "'" && dialect != "make";
        if is_literal || "nvcc" !in word.text && "/" !in word.text || global::SERVED.matches(word.span.whole_lines.text) { continue; }
        if makefiles::COMPILER.matches(word.text) { file.offer_compiler(word); } else { file.offer_toolkit(word); }
    }
    prelude::add_switch(cause, dialect, folder, probed_functions(words, rules.set));
    source
}

private fn uses_cuda(word, rules) {
    let text = word.text;
    // A variable such as `$(CUDA_ARCH)` says nothing by itself: SYCL and OpenMP builds have those too.
    let is_path = "/" in text || text.starts_with("-I") || text.starts_with("-L");
    makefiles::COMPILER.matches(text) || is_path && makefiles::names_toolkit(text) || text.ends_with("NVCC@") || text.ends_with(")nvcc")
        || "HIP_NVCC" in text || rules.links.contains(makefiles::library_name(word) ?? "")
}

/// The switch would stop Microsoft's or BSD's Make, even when it is off.
private fn is_for_gnu_make(source, cause) {
    let is_for_windows = text::regex(`(?i)[._-](win\w*|nmake|msvc|vc\d*)\b`).matches(source.path.name);
    if !is_for_windows && source.statements_matching(global::NOT_GNU_MAKE).is_empty() { return true; }
    cause.note("build-file", "this Makefile may not be for GNU Make on Linux, so it gets no switch", "");
    false
}

/// The variables that hold the toolkit's folder when the switch is on.
private fn homes(source, words) {
    let stored = words.filter(|word| word.variable != "" && makefiles::TOOLKIT.captures(word.text)?.get(1) == "");
    let names = global::HOMES + stored.map(|word| word.variable);
    names.filter(|name| {
        let keeps = if name in global::HOMES { `:?` } else { `[:?]?` };
        let assignments = source.statements_matching(text::regex(`(^|\s)${name.replaced(text::regex(`\W`), ".")}\s*${keeps}=`));
        assignments.all(|statement| statement.tokens.some(|token| stored.some(|word| word.span.offset == token.offset)))
    })
}

/// `this` is the file. Text that stands for the variable `name` if the switch has set it, and otherwise for `original`.
private fn either(name, original) {
    if this.dialect == "make" { `$(or $(${name}),${original})` } else { "${" + name + ":-" + original + "}" }
}

private fn offer_compiler(word) {
    let parts = makefiles::COMPILER.captures(word.text);
    let is_split = makefiles::continues_path(word);
    let path = if is_split { makefiles::whole_path(word) } else { word.span };
    if parts[2] == "" {
        if this.dialect != "make" || !may_run_early(word) { return; }
    } else if (global::IN_VARIABLE.captures(path.text)?.get(1) ?? "") in this.homes {
        return;
    } else if is_split {
        return path.replace(this.either("HIP_NVCC", path.text));
    } else if makefiles::TOOLKIT.matches(word.text) {
        return this.offer_toolkit(word);
    } else if word.command == "wildcard" || word.is_joined && word.before in [")", "}"] {
        return;
    }
    path.replace(parts[1] + this.either("HIP_NVCC", parts[2] + "nvcc"));
}

/// Whether a bare `nvcc` may run in `$(shell …)`, here or in another file. Before version 4.4, Make
/// does not give that the PATH which a Makefile exports.
private fn may_run_early(word) {
    if word.before == "=" && word.span.previous.previous == "!" { return true; }
    if makefiles::is_only_a_name(word) || word.depth == 0 && word.variable == "" { return false; }
    let source = word.span.source;
    !source.path.name.to_lower().ends_with("makefile") || source.statements_matching(global::RUNS_OR_INCLUDES).some(|line| "use_hip.mk" !in line.text)
}

private fn offer_toolkit(word) {
    let text = word.text;
    let parts = makefiles::TOOLKIT.captures(text);
    if parts == () || global::HOMES.some(|name| text.starts_with(name + ":")) { return; }
    if !makefiles::is_setting(word) && !text.ends_with("nvcc") && makefiles::library_name(word) == () { return; }
    let home = parts[0].sub_string(0, parts[0].len - parts[1].len);
    word.span.replace(text.replaced(parts[0], this.either("HIP_TOOLKIT", home) + parts[1]));
}

/// HIP's name for each function that `configure` links to see whether a library is there.
private fn probed_functions(words, set) {
    let probed = #{};
    for word in words {
        let name = if word.command in ["AC_CHECK_LIB", "AC_SEARCH_LIBS"] { word.text } else { makefiles::declared_by_probe(word) };
        let hip = set.renamed(name ?? "") ?? "";
        if hip != "" && hip != name { probed[name] = hip; }
    }
    probed
}
