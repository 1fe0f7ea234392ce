//! Having `.cu` files compiled as HIP, and the C and C++ files beside them find HIP's headers.
//!
//! A target that lists a few files gets a line or two. Where only CMake can know the files, as with
//! globs, variables and subdirectories, it is given the function in `adopt.cmake`.
import "hipify/cmake/outer" as outer;
import "hipify/cmake/packages" as packages;

// A copy of a longer list is hard to read, and clashes with edits whenever upstream adds a file.
const MOST_REPEATED = 4;

// A file that has the first two gets `adopt.cmake`, unless it has the third.
const ENABLES_CUDA = text::regex(`(?m)^((?i:project)\s*\(\s*[^\s)]+\s|(?i:enable_language)\s*\()([^)#"]*\s)?CUDA[\s)]`);
const ADDS_FOLDER = text::regex(`(?im)^\s*add_subdirectory\s*\(`);
const MAY_STAY = text::regex(`(?i)\bhip\b|rhoc:`);

fn rules(set) {
    set.words_like("*.cu", |word| word.mark("device-source"));
    set.mark(["add_executable($all...)", "add_library($all...)", "target_sources($all...)"], "target");
    set.mark(["add_subdirectory", "subdirs", "include", "function", "macro", "aux_source_directory"], "adds-unseen");
    set.mark("LANGUAGE", "sets-language");
}

/// FindCUDA's macros gave every target the runtime and its headers. FindHIP's do not.
fn macro_rules(set) {
    set.rewrite(["cuda_add_executable($name $rest...)", "cuda_add_library($name $rest...)"], |m| {
        if m.rest.arguments.some(|file| is_host_source(file.unquoted.text) || "${" in file) { link_host(m.head(), m.name); }
    });
}

/// Adds what the file needs for its `.cu` files to build.
fn compile_as_hip(source) {
    let targets = source.marked("target");
    let enabling = enabling_commands(source);
    let sets_language = source.has_mark("sets-language");
    if !enabling.is_empty && (sets_language || !lists_few_files(source, targets)) {
        let helper = library::read("hipify/cmake/adopt.cmake").text;
        let done = ();
        for command in enabling {
            if done != () && command in done.block { continue; }
            command.insert_below(helper);
            done = command;
        }
    } else if !sets_language && (!enabling.is_empty || !source.has_mark("uses-macros")) {
        if enabling.is_empty && source.has_mark("device-source") && is_adopted(source) { return; }
        for target in targets { mark_files(target); }
    }
}

/// Whether a file above this one has the function that sees to its targets. That file may or may not be converted by now.
private fn is_adopted(source) {
    // A project of its own may also be built alone.
    if source.path.name != "CMakeLists.txt" || !source.find("project($all...)").is_empty() { return false; }
    outer::lists(source.path, source.rules.options.tops).some(|text| {
        "\ncmake_language(DEFER CALL hip_adopt_cu_files" in text
            || global::ENABLES_CUDA.matches(text) && global::ADDS_FOLDER.matches(text) && !global::MAY_STAY.matches(text)
    })
}

private fn enabling_commands(source) {
    let commands = source.marked("enables-language");
    if commands.is_empty && source.has_mark("lists-language") {
        let calls = source.find("project($name $rest...)") + source.find("enable_language($rest...)");
        commands = calls.filter(|m| "${" in m.rest).map(|m| m.head());
    }
    commands
}

/// Whether all the `.cu` files are in plain sight, in lists that are short enough to repeat.
private fn lists_few_files(source, targets) {
    for command in source.marked("adds-unseen") {
        if command.kind == "command" && !includes_standard_module(command) { return false; }
    }
    for word in source.marked("device-source") {
        if word.is_in_quotes && ";" in word.enclosing { return false; }
        switch word.command_name {
            "add_executable" | "add_library" | "target_sources" | "add_custom_command" => (),
            _ => return false,
        }
    }
    for target in targets {
        if target.command_arguments.filter(|file| file.unquoted.text.ends_with(".cu")).len() > global::MOST_REPEATED { return false; }
        if "$" !in target.text { continue; }
        for file in target.command_arguments.extract(1) {
            if "$<" in file || file.unquoted.last == "}" { return false; }
        }
    }
    true
}

/// CMake's own modules, such as `CTest`, add no device code.
private fn includes_standard_module(command) {
    command.command_name == "include" && command.next.next_item.text.is_identifier && "CMAKE_MODULE_PATH" !in command.source.span
}

private fn mark_files(target) {
    let arguments = target.command_arguments;
    let files = [];
    let adds_sources = target.command_name == "target_sources";
    let has_host_source = adds_sources;
    for file in arguments {
        let name = file.unquoted.text;
        if name.ends_with(".cu") { files.push(file); } else if !has_host_source { has_host_source = is_host_source(name); }
    }
    if files.is_empty { return; }
    // A file's properties belong to a directory, which for `target_sources` may not be this one.
    let scope = if adds_sources { ` TARGET_DIRECTORY ${arguments[0]}` } else { "" };
    target.insert_below(`set_source_files_properties(${files.join(" ")}${scope} PROPERTIES LANGUAGE HIP)`);
    if has_host_source && "INTERFACE" !in target { link_host(target.first, arguments[0]); }
}

private fn is_host_source(name) {
    name.extension in ["cpp", "cc", "cxx", "c", "c++"]
}

/// `target_link_libraries` would fail unless it had the same signature as the project's own calls.
private fn link_host(command, name) {
    packages::require(command, "hip");
    command.insert_below(`set_property(TARGET ${name} APPEND PROPERTY LINK_LIBRARIES hip::host)`);
}
