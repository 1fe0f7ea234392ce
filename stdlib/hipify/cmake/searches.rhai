//! Searches for CUDA's headers and libraries, which become searches for ROCm's.
import "hipify/builds/tables" as tables;

const HEADER_SEARCHES = ["find_path", "find_file", "check_include_file", "check_include_file_cxx", "check_include_files"];

fn rules(set) {
    for command in global::HEADER_SEARCHES + ["find_library"] {
        set.rewrite(command + "($all...)", |m| convert(m.head()));
    }
    set.rewrite("cuda_find_library_local_first($variable $name $doc)", |m| {
        let hip = tables::links(m.head().source.rules.options.roc).get(m.name.unquoted.text) ?? "";
        m.head().replace("find_library");
        if hip != "" { m.name.replace(hip); }
        m.doc.insert_before("DOC ");
    });
}

private fn convert(command) {
    let roc = command.source.rules.options.roc;
    let links = if command.command_name == "find_library" { tables::links(roc) };
    let arguments = command.command_arguments;
    // `find_*` has its variable first, and `check_*` its header.
    let names = if command.command_name.starts_with("find_") { arguments.extract(1) } else { arguments.extract(0, 1) };
    let is_changed = false;
    for argument in names {
        let name = argument.unquoted;
        if name.text in ["HINTS", "PATHS", "PATH_SUFFIXES", "DOC"] { break; }
        let hip = if links == () { tables::header(name.text, roc) } else { links.get(name.text.replaced(text::regex(`^lib(.*)\.(a|so)$`), "$1")) };
        if hip == () || hip == "" { continue; }
        name.replace(hip);
        is_changed = true;
    }
    if !is_changed { return; }
    // The folders that the search lists are CUDA's, and ROCm is among the default ones.
    for argument in arguments { if argument == "NO_DEFAULT_PATH" { argument.mark("dropped"); } }
}
