//! The switch USE_HIP in CMake files.
//!
//! With it on, `use_hip.cmake` gives CMake a toolkit that is made of ROCm, so CUDA's language, packages and targets
//! stay as they are. What a rule does change goes into `if(USE_HIP)`, with the old command under `else()`.
import "hipify/builds/makefiles" as makefiles;
import "hipify/builds/prelude" as prelude;
import "hipify/cmake/outer" as outer;
import "rewrite/markers" as markers;

const NAMES_CUDA = text::regex(`(?im)^[^#\n]*(cuda|nvcc|\.cu\b)`);
const OWN_SWITCH = text::regex(`(?m)^[^#\n]*\bUSE_HIP\b`);
const BLOCK_COMMANDS = ["if", "elseif", "else", "endif", "foreach", "endforeach", "while", "endwhile", "function", "endfunction", "macro", "endmacro", "block", "endblock"];

// Elsewhere, as in `include_directories` and `find_library`, the toolkit comes before any folder that is named.
const USES_PATH = ["set", "list", "target_link_libraries", "link_libraries", "add_custom_command", "add_custom_target", "execute_process"];

/// The bundled rules, which a team's can join.
fn rules_for(options) {
    let set = rewrite::cmake_rules(options);
    set.named("toolkit").words_like("/*", |word| lead_to_toolkit(word));
    set
}

/// Converts a `Source` with such a set.
fn source(set, source) {
    markers::protect(source);
    let outer = outer::lists(source.path, set.options.tops);
    if outer.some(|text| global::OWN_SWITCH.matches(text) && "/use_hip.cmake" !in text) { return source; }
    let hip = source.find("enable_language(HIP)").get(0);
    if hip != () {
        hip.head().note("both-vendors", "this file already serves both vendors, so it is left as it is", "build it for AMD as its authors intended");
        return source;
    }
    let start = place_for_switch(source, !outer.is_empty);
    if start != () {
        let folder = prelude::way_for_switch(start, set.options);
        if folder == () { return source; }
        prelude::add_switch_to_cmake(start, folder);
        start.mark("switch");
    }
    for earlier in source.find("if(USE_HIP)") { through_endif(earlier.head()).keep(); }
    let pending = source.edits;
    set.apply(source);
    put_under_switch(source, source.edits.filter(|edit| !pending.some(|own| own.after == edit.after)));
    source
}

/// The command that the switch goes above, or `()` if this file starts no build that may use CUDA.
private fn place_for_switch(source, is_inner) {
    if source.path.name != "CMakeLists.txt" { return; }
    let commands = [];
    let next = source.span.first;
    while next.kind == "command" {
        commands.push(next);
        next = next.command.after;
    }
    let project = commands.find(|command| command.command_name == "project");
    let search = commands.find(|command| looks_for_cuda(command));
    let is_needed = if is_inner { project != () && search != () } else { search != () || project != () && names_cuda(source) };
    if !is_needed { return; }
    let first = if project == () || search != () && search.offset < project.offset { search } else { project };
    if first.block.offset == commands[0].block.offset { return first; }
    commands.find(|command| command.command_name != "cmake_minimum_required")
}

/// Whether the file, or a CMake file in or below its folder, names CUDA.
private fn names_cuda(source) {
    global::NAMES_CUDA.matches(source.bytes.text) || fs::walk(source.path.parent).some(|entry| {
        let is_cmake = entry.path.name == "CMakeLists.txt" || entry.path.extension == "cmake" && entry.path.parent.name != "hip_support";
        entry.kind == "file" && is_cmake && global::NAMES_CUDA.matches(fs::read_text(entry.path))
    })
}

private fn looks_for_cuda(command) {
    command.command_name in ["project", "enable_language", "check_language", "find_package", "find_program", "execute_process"]
        && global::NAMES_CUDA.matches(command.command.text)
}

private fn through_endif(first) {
    let last = first;
    while !last.next.is_empty && last.command_name != "endif" { last = last.command.last.next; }
    first.to(last)
}

private fn lead_to_toolkit(word) {
    // What comes before the switch cannot know the toolkit, and the switch overrides CMake's own variables.
    let start = word.source.extent("switch");
    if word.command_name !in global::USES_PATH || word.item.unquoted.offset != word.offset || start != () && word.offset < start.offset { return; }
    if word.text.ends_with("/nvcc") { return "${HIP_TOOLKIT}/bin/nvcc"; }
    let parts = makefiles::TOOLKIT.captures(word.text);
    if parts != () && word.text.starts_with(parts[0]) { "${HIP_TOOLKIT}" + word.text.sub_string(parts[0].len - parts[1].len) }
}

private fn put_under_switch(source, edits) {
    let done = -1;
    for edit in edits {
        let command = edit.span.command;
        let is_inside = edit.span.offset >= command.offset && edit.span.last_line <= command.last_line && edit.before in command.text;
        if command.is_empty || command.command_name in global::BLOCK_COMMANDS || !is_inside {
            throw error("both-vendors", "the rule `" + edit.rule + "` makes a change here that cannot go into `if(USE_HIP)`").at(edit.span)
                .help("let it change only what is inside a command that starts or ends no block, or write this change by hand");
        }
        if command.offset == done { continue; }
        done = command.offset;
        let indent = text::regex(`^[ \t]*`).captures(command.first.whole_lines.text)[0];
        command.insert_before(`if(USE_HIP)${"\n"}${indent}  `);
        command.insert_after(["", "else()", "  " + command.text.replaced("\r\n", "\n"), "endif()"].join("\n" + indent));
    }
}
