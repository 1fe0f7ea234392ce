//! The header that gives CUDA's names their meaning on AMD, and the headers that lead to it.
import "hipify/api/renames" as renames;
import "hipify/both/directives" as directives;
import "hipify/includes/runtime_header" as runtime_header;
import "hipify/libraries/hipblas" as hipblas;
import "hipify/support" as support;

export const NAME = "cuda_to_hip.h";
const TITLE = "// CUDA's names for AMD GPUs.";

// ROCm's own headers are read between these two.
const SUSPEND = "suspend_macros.h";
const RESUME = "resume_macros.h";

// This follows each of them.
const TYPES = "types_exist.h";

// Names that ROCm's headers have no use for.
const CUDA_ONLY = text::regex(`^(_*(cu|Cu|CU|nv|NV)|make_cu)`);

// The groups of the macros that are in no library's table, by rule. Host compilers may read
// a project's own function or variable under the names of the first three.
const DEVICE_GROUPS = #{ warps: "Warps of 32 lanes", intrinsics: "Intrinsics", numbers: "Intrinsics" };
const OTHER_GROUPS = #{ groups: "Cooperative groups", scopes: "CUB", team: "The team's rules" };

fn is_cuda_only(name) {
    global::CUDA_ONLY.matches(name) && name != "cub"
}

/// The text of the header that an earlier run wrote for the project in `folder`, or "".
fn existing(folder) {
    let path = folder.join(support::FOLDER).join(global::NAME);
    let text = if fs::status(path)?.kind == "file" { fs::read_text(path) } else { "" };
    if text.starts_with(global::TITLE) { text } else { "" }
}

/// The part of a file's `needs` that the project in `folder` has already.
fn supplied_part(needs, folder) {
    let text = existing(folder);
    let added = folder.join(support::FOLDER);
    needs.macros.retain(|macro| (line_of(macro) + "\n") in text || `typedef ${macro.to} ${macro.name};` in text);
    needs.includes.retain(|include| fs::exists(added.join("include").join(include.path)));
    needs.supports.retain(|name| fs::exists(added.join(name)));
    needs
}

/// The texts of the header and of all that goes with it, by name. `needs` has those of each of the
/// project's `files`, the `aliases`, and whether it `tests_types`. `command` makes them again.
fn texts(needs, command) {
    let macros = #{};
    let includes = #{ "cuda_runtime.h": #{ path: "cuda_runtime.h", target: "hip/hip_runtime.h", before: "" } };
    let supports = #{};
    for file in needs.files {
        for macro in file.macros { if !macros.contains(macro.name) { macros[macro.name] = macro; } }
        for include in file.includes { includes.add(include); }
        for name in file.supports { supports[name] = true; }
    }
    let texts = support::read_all(supports.keys());
    let suspended = macros.keys().filter(|name| !is_cuda_only(name));
    let general = support::outermost(texts, supports.keys());
    for include in includes.values() {
        // Only a macro that ROCm's headers could trip on is a reason to come between them and the project.
        if include.target == include.path && (suspended.is_empty() || is_runtime(include.target)) { continue; }
        let own = supports.keys().filter(|name| needs_library(texts[name], include.target));
        general.retain(|name| name !in own);
        texts["include/" + include.path] = forwarding(include, own, !suspended.is_empty(), needs.tests_types);
    }
    if texts.values().some(|text| global::SUSPEND in text) {
        texts[global::SUSPEND] = pragmas("ROCm's headers have their own meaning for these names.", suspended, |name| `#pragma push_macro("${name}")${'\n'}#undef ${name}`);
        texts[global::RESUME] = pragmas(`This undoes ${global::SUSPEND}.`, suspended, |name| `#pragma pop_macro("${name}")`);
    }
    if needs.tests_types {
        texts[global::TYPES] = type_macros();
        general.push(global::TYPES);
    }
    texts[global::NAME] = main_header(macros.values(), general, needs.aliases, command);
    texts
}

/// Adds an include to those in `this`, which are by path.
private fn add(include) {
    let known = this.get(include.path);
    if known == () { this[include.path] = include; return; }
    if known.target != include.target && include.path != "cuda_runtime.h" {
        throw error("one-vendor", `the rules turn ${include.path} into ${include.target} here and into ${known.target} elsewhere, but one header must stand for it`)
            .at(include.get("place") ?? known.place).help("give it one counterpart in the whole project");
    }
    this[include.path].target = include.target;
    if include.before.len > known.before.len { this[include.path].before = include.before; }
}

private fn is_runtime(target) {
    target in ["", "hip/hip_runtime.h", "hip/hip_runtime_api.h"]
}

/// Whether a support header includes the library of `target`, which a program that does not use it may lack.
private fn needs_library(text, target) {
    let folder = target.split("/")[0];
    "/" in target && folder != "hip" && `#include <${folder}/` in text
}

private fn forwarding(include, supports, suspends, tests_types) {
    let up = include.path.split("/").map(|part| "../").join("");
    let is_same = include.target == include.path;
    let lines = [`// What <${include.path}> means in a build for AMD GPUs.`];
    if is_same { lines.push("#pragma GCC system_header"); }
    lines.push(`#include "${up}${global::NAME}"`);
    if !is_runtime(include.target) {
        if include.target.starts_with("hipblas") { lines += hipblas::MACROS.keys().map(|name| `#define ${name} 1`); }
        for line in include.before.lines { if line !in lines { lines.push(line); } }
        if suspends { lines.push(`#include "${up}${global::SUSPEND}"`); }
        lines.push(`#include${if is_same { "_next" } else { "" }} <${include.target}>`);
        lines += supports.map(|name| `#include "${up}${name}"`);
        if suspends { lines.push(`#include "${up}${global::RESUME}"`); }
        if tests_types { lines.push(`#include "${up}${global::TYPES}"`); }
    }
    lines.join("\n") + "\n"
}

private fn type_macros() {
    let lines = ["// CUDA's macros that tell which types have been declared so far."];
    for feature in directives::SUPPLIED { lines += ["#ifdef " + feature.sign, "#define " + feature.macros, "#endif"]; }
    lines.join("\n") + "\n"
}

private fn pragmas(comment, names, line) {
    `// ${comment}${'\n'}${names.map(line).join("\n")}${'\n'}`
}

private fn main_header(macros, supports, aliases, command) {
    let lines = [
        global::TITLE + " Only a build with USE_HIP reads this file.",
        "//",
        "// It has just the names that the project uses. When the project starts to use another, run this in",
        "// the folder above. With --check in place of --inplace, it tells whether that is due.",
        "//   " + command,
        "#ifndef HIP_SUPPORT_CUDA_TO_HIP_H",
        "#define HIP_SUPPORT_CUDA_TO_HIP_H",
        "",
        "#include <hip/hip_runtime.h>",
        "#ifdef __HIPCC__ // nvcc includes these unasked",
    ];
    lines += (runtime_header::IMPLICIT.keys() + ["math"]).map(|name| `#include <${name}.h>`) + ["#endif"];
    if !supports.is_empty() { lines += ["", "// What CUDA has and HIP lacks"] + supports.map(|name| `#include "${name}"`); }

    let groups = #{};
    for macro in macros {
        let title = group_of(macro);
        if !groups.contains(title) { groups[title] = []; }
        groups[title].push(if macro.name in aliases { `typedef ${macro.to} ${macro.name};` } else { line_of(macro) });
    }
    let titles = renames::LIBRARIES.values().filter(|title| groups.contains(title));
    titles.sort(|a, b| if a.starts_with("the") == b.starts_with("the") { 0 } else if a.starts_with("the") { -1 } else { 1 });
    for title in titles + groups.keys().filter(|title| title !in titles) {
        let is_for_device = title in global::DEVICE_GROUPS.values();
        lines += ["", "// " + title.replaced("the ", "The ")] + if is_for_device { ["#ifdef __HIPCC__"] + groups[title] + ["#endif"] } else { groups[title] };
    }
    lines.join("\n") + "\n\n#endif\n"
}

private fn line_of(macro) {
    `#define ${macro.name}${macro.parameters} ${macro.to}`.trimmed()
}

private fn group_of(macro) {
    let libraries = renames::LIBRARIES;
    if macro.rule == "names" && libraries.contains(macro.file.stem) { return libraries[macro.file.stem]; }
    if macro.rule.starts_with("team") { return global::OTHER_GROUPS.team; }
    let is_api = is_cuda_only(macro.name) || macro.name.starts_with("hip");
    if !is_api && global::DEVICE_GROUPS.contains(macro.rule) { return global::DEVICE_GROUPS[macro.rule]; }
    if !is_api && macro.rule == "calls" { return global::DEVICE_GROUPS.intrinsics; }
    let table = libraries.keys().find(|table| library::read(`hipify/names/${table}.tsv`).find("\n" + macro.name + "\t", 0) != ());
    global::OTHER_GROUPS.get(macro.rule) ?? libraries.get(table ?? "") ?? "Other names"
}
