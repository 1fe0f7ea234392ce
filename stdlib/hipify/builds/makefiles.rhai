//! Makefiles, shell scripts and autoconf's input: the compiler, CUDA's paths and its libraries.
//!
//! A `dialect` is "make", "shell" or "autoconf". A converted file starts by reading `hip.mk` or `hip.sh`, which
//! define ROCM_PATH and HIP_NVCC, and put the stand-in for nvcc first on the PATH.
import "hipify/builds/gpus" as gpus;
import "hipify/builds/literal_flags" as literal_flags;
import "hipify/builds/prelude" as prelude;
import "hipify/builds/statements" as statements;
import "hipify/builds/tables" as tables;
import "hipify/support" as support;
import "rewrite/markers" as markers;

const PLATFORM = "-D__HIP_PLATFORM_AMD__";

export const COMPILER = text::regex(`^([@+-]*|\w+:-)((?:[^:]*/)?)nvcc$`);
const COMPILER_VARIABLE = text::regex(`(?i)cc|cxx|cpp|ld|link|cuda`);
const HOST_COMPILER = text::regex(`^@?(\$[({]?(CC|CXX)[)}]?|gcc|g\+\+|cc|c\+\+|clang|clang\+\+|mpicc|mpicxx|mpic\+\+)$`);
export const TOOLKIT = text::regex(`/(?:(?:usr/local|opt|usr/lib)/cuda|opt/nvidia/hpc_sdk/[^:]*/(?:cuda|math_libs))(?:[-/][\d.]*\d|-\$[({]?\w+[)}]?(?:\.\$[({]?\w+[)}]?)*)?(?:/targets/[\w-]+)?(/|:|$)`);
const LIBRARY_FILE = text::regex(`(?:^|/)lib([\w-]+)\.(?:a|so)[.\d]*$`);
const TOOLS = text::regex(`(^|/)(nvidia-smi|__nvcc_device_query|cuobjdump|nvdisasm|ptxas|nvlink|fatbinary|nvprof|nvc\+\+|nvfortran)$`);

/// What `convert` needs for a run. `set` has the rules for sources.
fn rules(set) {
    let flags = literal_flags::rewritable();
    let links = tables::links(set.options.roc);
    // A statement or a word with none of these has nothing to convert.
    let signs = ["(?i:nvcc|nvidia|cuda)", global::PLATFORM, "cuobjdump|ptxas|fatbinary|\\bnv|AC_CHECK_|AC_SEARCH_|_check_header|char cu"];
    frozen::of(#{ set: set, flags: frozen::of(flags), links: frozen::of(links), signs: text::regex(join(signs + flags.keys() + links.keys(), "|")) })
}

/// Converts a `Source` from `source::open_shell`.
fn convert(rules, source, dialect) {
    markers::protect(source);
    let folder = support::way_from(source.path, rules.set.options.tops);
    let file = #{ source: source, dialect: dialect, is_alone: folder == (), nvcc_variables: [] };
    let builds = may_build(source, dialect);
    let advice = gpus::advice(rules.set.options, "with HIP_ARCHITECTURES");
    for statement in source.statements_matching(rules.signs) {
        let words = statements::words(statement);
        if builds { literal_flags::convert(words, rules.flags, advice); }
        for word in meaningful(words, rules.signs) {
            report_tools(word);
            if builds { file.convert_word(word, rules); }
        }
    }
    if source.has_mark("links-hip") && !source.has_mark("defines-platform") && dialect != "autoconf" { define_platform(file); }
    if dialect == "make" && !file.is_alone { share_openmp(source); }
    prelude::add(source, dialect, folder);
    source
}

/// A script that builds nothing may install or remove CUDA, and must not do that to ROCm.
fn may_build(source, dialect) {
    dialect != "shell" || source.lines_with("nvcc").len() + source.lines_with("-lcu").len() > 0 || source.path.name == "configure"
}

/// Those of a statement's `words` that may bear on CUDA and are not just printed, each with the text `before` and `after` it.
fn meaningful(words, signs) {
    let chosen = [];
    for (word, index) in words {
        let kind = word.span.kind;
        // What autoconf looks for can be any of CUDA's names.
        let may_matter = signs.matches(word.text) || kind == "string" || word.command.to_lower().starts_with("ac_");
        if !may_matter || word.is_text || kind == "punct" { continue; }
        word.before = if index > 0 { words[index - 1].text } else { "" };
        word.after = words.get(index + 1)?.text ?? "";
        if word.command in ["ifeq", "ifneq"] { word.variable = words[0].span.to(words[-1].span).text.replaced(word.text, ""); }
        chosen.push(word);
    }
    chosen
}

/// `this` is the file.
private fn convert_word(word, rules) {
    let span = word.span;
    if span.kind == "string" { return rename_probe(word, rules.set); }
    if word.text == global::PLATFORM { return span.mark("defines-platform"); }
    if word.text.ends_with("NVCC@") || word.text.ends_with(")nvcc") { return span.mark("needs-prelude"); }
    if word.text.split(":")[0] == "-DCMAKE_CUDA_ARCHITECTURES" {
        return span.note("architecture", "HIP code ignores NVIDIA's architectures", gpus::advice(rules.set.options, "with `-DCMAKE_HIP_ARCHITECTURES=gfx90a`"));
    }
    if word.text.starts_with("-DCMAKE_CUDA_") {
        return span.caution("build-file", "this sets one of CMake's CUDA variables, which HIP code ignores", "remove it, or set its CMAKE_HIP_* counterpart");
    }
    if global::COMPILER.matches(word.text) { return this.convert_compiler(word); }
    if convert_library(word, rules) || convert_probe(word, rules) { return; }
    let text = this.with_rocm_path(word);
    if text.starts_with("-D__CUDA_NO_") || text.starts_with("-U__CUDA_NO_") { text.replace("__CUDA_", "__HIP_"); }
    if text != word.text { span.replace(text); }
    if names_toolkit(word.text) && word.depth == 0 { this.define_after_include(word); }
}

/// Gives the host's compiler its definition, if the word is a folder of headers.
private fn define_after_include(word) {
    // Quotes hold one argument, unless a script stores a list of them.
    let is_list = word.quote != "" && word.variable != "" && this.dialect != "make";
    let is_quoted = word.quote != "" && !is_list;
    let flag = if is_quoted && word.before == word.quote { word.span.previous.previous.text } else { word.before };
    if !word.text.starts_with("-I") && !word.text.starts_with("-isystem") && flag !in ["-I", "-isystem"] { return; }
    let is_one_word = word.quote == "" && word.variable != "" && this.dialect != "make";
    if is_one_word || is_quoted && word.after != word.quote { return; }
    let end = if is_quoted { word.span.next } else { word.span };
    let ends_argument = end.next.text in ["", "\n", "\r\n", word.quote] || !end.next.gap_before.is_empty;
    if !ends_argument || end.next == global::PLATFORM { return; }
    word.span.causes(|| end.insert_after(" " + global::PLATFORM));
    word.span.mark("defines-platform");
}

private fn convert_compiler(word) {
    let parts = global::COMPILER.captures(word.text);
    let is_bare = parts[2] == "";
    let stays = is_bare && (this.dialect != "make" || is_only_a_name(word));
    word.span.mark("needs-prelude");
    if word.variable != "" { this.nvcc_variables.push(word.variable); }
    if this.is_alone {
        word.span.warn("build-file", "only the flags that this file spells out are converted", "convert its folder, which also gets a stand-in for nvcc");
        if is_program(word) || !is_bare { word.span.replace(parts[1] + "hipcc"); }
    } else if word.quote == "'" && this.dialect != "make" || continues_path(word) {
        if !is_bare { whole_path(word).replace(if word.quote != "" { "nvcc" } else if this.dialect == "make" { "$(HIP_NVCC)" } else { "\"$HIP_NVCC\"" }); }
    } else if !stays {
        word.span.replace(parts[1] + this.reference("HIP_NVCC"));
    }
}

private fn is_program(word) {
    word.command in ["", "which", "command", "type", "hash", "ccache", "sccache", "time"]
}

/// Whether a Makefile only compares or stores this bare `nvcc`. If it runs after all, the PATH has the stand-in.
fn is_only_a_name(word) {
    if word.variable == "" || word.depth > 0 && word.command !in ["ifeq", "ifneq"] {
        !is_program(word) || word.after in ["=", ":", ":=", "?", "+"]
    } else {
        !global::COMPILER_VARIABLE.matches(word.variable)
    }
}

/// Whether the word ends a path that starts in earlier tokens, as in `$(strip $(ROOT))/bin/nvcc`.
fn continues_path(word) {
    word.is_joined && word.before in [")", "}", `"`] && word.text.starts_with("/") && word.quote == ""
}

/// The span of such a path.
fn whole_path(word) {
    let first = word.span;
    let depth = 0;
    while word.quote == "" && !first.previous.is_empty && (depth > 0 || first.gap_before.is_empty && first.previous.text !in ["=", "(", ",", ";", "\n", "\r\n"]) {
        first = first.previous;
        if first.text in [")", "}"] { depth += 1; } else if first.text in ["(", "{"] { depth -= 1; }
    }
    first.to(word.span)
}

private fn reference(name) {
    if this.dialect == "make" { `$(${name})` } else { "${" + name + "}" }
}

/// The word with ROCm's folder for CUDA's, if it is a flag or is stored or tested.
private fn with_rocm_path(word) {
    let text = word.text;
    if !is_setting(word) || word.quote == "'" && this.dialect != "make" { return text; }
    if global::TOOLKIT.matches(text) {
        word.span.mark("needs-prelude");
        let root = if this.is_alone { "/opt/rocm" } else { "$" + this.reference("ROCM_PATH") };
        text = text.replaced(global::TOOLKIT, root + "$1");
    }
    if names_toolkit(word.text) { text.replaced(text::regex(`/lib64\b`), "/lib") } else { text }
}

fn is_setting(word) {
    word.text.starts_with("-") || word.variable != "" || word.depth > 0 || word.before in ["-I", "-L", "-isystem", "-d", "-rpath", ",", "="]
}

fn names_toolkit(text) {
    global::TOOLKIT.matches(text) || text::regex(`(?i)\$[({]?\w*cuda|@cuda`).matches(text)
}

/// The linker's name in `-lNAME`, in the path of one of CUDA's libraries, or in a list of libraries. Otherwise `()`.
fn library_name(word) {
    let is_listed = word.before == "-l" || word.depth == 0 && "LIB" in word.variable && word.text != "cuda"
        || word.command in ["AC_CHECK_LIB", "AC_SEARCH_LIBS"];
    let file = global::LIBRARY_FILE.captures(word.text);
    let is_file = file != () && word.depth == 0 && names_toolkit(word.text) && word.before !in ["-f", "-e", "-r"];
    if word.text.starts_with("-l") { word.text.sub_string(2) } else if is_file { file[1] } else if is_listed { word.text }
}

/// Converts the word if it names one of CUDA's libraries, and returns whether it does.
private fn convert_library(word, rules) {
    let name = library_name(word);
    let link = rules.links.get(name ?? "");
    if link == () { return false; }
    if link == "" {
        if name == word.text { return true; }
        word.span.note("unsupported-name", "ROCm has no counterpart of the library `" + name + "`, so it is not linked", "port the code that calls it, if any is built");
        remove_library(word);
    } else if word.before.starts_with("-l") && rules.links.get(word.before.sub_string(2)) == link && word.depth == 0 {
        remove_library(word);
    } else {
        word.span.replace(if name == word.text { link } else { "-l" + link });
        for label in ["links-hip", "needs-prelude"] { word.span.mark(label); }
        if link == "amdhip64" && name != word.text && word.depth == 0 { word.span.mark("links-runtime"); }
    }
    true
}

/// A flag that only hands the library to the linker goes with it.
private fn remove_library(word) {
    let first = word.span;
    if word.before in [",", "="] && word.depth == 0 && word.is_joined {
        let is_only_value = first.previous.previous.text in ["-Wl", "-Xlinker"] && word.after != ",";
        if is_only_value { first = first.previous.previous; } else if word.before == "," { first = first.previous; }
    } else if word.before == "-Xlinker" {
        first = first.previous;
    }
    (if word.before == "" { first } else { first.gap_before }).to(word.span).replace("");
}

/// Converts the header or function that autoconf looks for. Returns whether the word is one.
private fn convert_probe(word, rules) {
    if !text::regex(`^(AC_CHECK_(HEADERS?|LIB)|AC_SEARCH_LIBS|ac_fn_\w+_check_header\w*)$`).matches(word.command) { return false; }
    let hip = tables::header(word.text, rules.set.options.roc) ?? rules.set.renamed(word.text) ?? "";
    if hip == "" || hip == word.text { return false; }
    word.span.replace(hip);
    word.span.mark("needs-prelude");
    if word.command in ["AC_CHECK_HEADERS", "AC_CHECK_LIB"] {
        word.span.caution("build-file", "the HAVE_ macro that this check defines by default gets HIP's name", "rename it in the sources that test it, if any do");
    }
    true
}

/// A generated `configure` tests for a library with a program that declares one of its functions.
fn declared_by_probe(word) {
    let is_program = word.span.kind == "string" && word.span.source.path.name == "configure";
    if is_program { text::regex(`char (\w+) \((void)?\);`).captures(word.text)?.get(1) }
}

private fn rename_probe(word, set) {
    let name = declared_by_probe(word);
    let hip = set.renamed(name ?? "") ?? "";
    if hip != "" { word.span.replace(word.text.replaced("\r\n", "\n").replaced(name, hip)); }
}

/// If nvcc may be given OpenMP, every link of HIP's runtime gets clang's OpenMP runtime too, in place of gcc's.
private fn share_openmp(source) {
    let is_passed = ["-Xcompiler", "--compiler-options"].some(|flag| !source.lines_with(flag).is_empty());
    if !is_passed || source.lines_with("openmp").is_empty() { return; }
    for library in source.marked("links-runtime") { library.insert_after(" $(HIP_OPENMP)"); }
    if !source.has_mark("links-runtime") { return; }
    for statement in source.statements_matching(text::regex("-lgomp")) {
        for word in statement.tokens { if word == "-lgomp" { word.replace("$(HIP_OPENMP)"); } }
    }
}

/// A file that links HIP and names no folder of headers gives the definition to each host compiler.
private fn define_platform(file) {
    let assigned = file.source.statements_matching(text::regex(`^\w+\s*[:?]?=\s*\S+\s*(#|$)`))
        .filter(|statement| global::HOST_COMPILER.matches(statement.last.text.name))
        .map(|statement| statement.first.text);
    for statement in file.source.statements_matching(text::regex(`\s-c\s|\.(c|cc|cpp|cxx)([\s)}]|$)`)) {
        let first = statement.first;
        let name = first.text.replaced(text::regex(`\W`), "");
        let is_host = global::HOST_COMPILER.matches(first.text) || "$" in first.text && name in assigned;
        let is_nvcc = file.nvcc_variables.some(|variable| variable.replaced(text::regex(`\W`), "") == name);
        if is_host && !is_nvcc && first.next != "=" { first.insert_after(" " + global::PLATFORM); }
    }
}

fn report_tools(word) {
    if !global::TOOLS.matches(word.text) { return; }
    let help = "the build needs no NVIDIA architecture; otherwise, use `amd-smi`, `rocminfo`, `rocprofv3` or `rhoc disassemble`";
    word.span.caution("nvidia-tool", "`" + word.text.name + "` is NVIDIA's, so this finds nothing or fails with ROCm", help);
}
