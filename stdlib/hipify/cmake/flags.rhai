//! nvcc's flags: the table in `hipify/builds/flags.tsv`.
//!
//! Projects gather flags in variables of their own, so a flag is known by its spelling wherever it
//! is stored or passed. One that other programs have too needs CUDA's name nearby.
import "hipify/builds/gpus" as gpus;
import "hipify/builds/tables" as tables;
import "hipify/cmake/commands" as commands;

// The host's flags that would change what a kernel computes, or leave it unoptimised.
const FOR_HOST_ONLY = text::regex(`^-(Ofast|O0|f.*-math(-.*)?|fno-signed-zeros|ffp-.*)$`);

// Those of them that loosen the arithmetic. nvcc forwards them even without `-Xcompiler`.
const LOOSE_MATH = "-ffast-math -ffinite-math-only -funsafe-math-optimizations -fassociative-math -freciprocal-math -fno-signed-zeros";

fn rules(set) {
    let rows = ["nvcc\tvalue\tcommon\thip\thelp\tscript"];
    for row in tables::flags().filter(|row| row.common != "never") {
        for name in row.nvcc { rows.push([name, row.value, row.common, row.hip, row.help, row.script].join("\t")); }
    }
    set.rename_all(bytes::of(rows.join("\n")), [], |word, row| convert(word, row));
    for prefix in ["-D", "-U", ""] { set.words_like(prefix + "__CUDA_NO_*", |word| word.text.replaced("__CUDA_", "__HIP_")); }
    set.rewrite(["-std", "--std"], |m| raise_standard(m.head()));
    set.rewrite(global::LOOSE_MATH.words, |m| keep_on_host(m.head()));

    // A toolchain file's flags say where ROCm is, so they must outlive a project's own.
    set.rewrite(`set(CMAKE_CUDA_FLAGS "$flags...")`, |m| {
        if "CMAKE_CUDA_FLAGS" !in m.flags && !m.flags.is_empty { m.flags.insert_before("${CMAKE_HIP_FLAGS_INIT} "); }
    });
    set.keep("set(CMAKE_CUDA_FLAGS \"${CMAKE_CUDA_FLAGS} $flags...\")");
}

/// CMake has nvcc pass these to the host's compiler alone. `hip.cmake` sees to those among a target's options.
private fn keep_on_host(flag) {
    let is_property = "COMPILE_FLAGS" in flag.command || flag.command_name == "set_source_files_properties";
    if flag.command_name == "add_definitions" || is_property {
        let help = "give it to `target_compile_options`, where the port keeps it on the host, as nvcc does";
        return flag.caution("nvcc-flag", "from here, `" + flag.text + "` would also loosen the arithmetic of kernels", help);
    }
    let is_bare = flag.assigned.text.starts_with("CMAKE_CUDA_FLAGS") && flag.command_name in ["set", "string"] && "REPLACE" !in flag.command;
    if is_bare && flag.is_in_quotes { "-Xarch_host " + flag.text } else if is_bare { `"-Xarch_host ${flag.text}"` }
}

/// ROCm 7's libraries and the support headers need C++17.
private fn raise_standard(flag) {
    let value = if flag.next == "=" { flag.next.next } else { flag.item.next_item };
    let is_old = text::regex(`^(c|gnu)\+\+(98|03|0x|11|1y|14)$`).matches(value.text);
    if is_old && flag.command_name !in ["if", "elseif", "message"] && is_for_nvcc(flag, value) && "REPLACE" !in flag.command {
        value.replace(value.text.sub_string(0, value.text.len - 2) + "17");
    }
}

private fn convert(word, row) {
    // Whether the command takes any number of values, so that one can go without shifting the others.
    let is_list = switch word.command_name {
        "set" => if "CACHE" in word.command && "CACHE" !in word.to(word.command.last) { return; } else { true },
        "list" | "string" => if word.assigned.is_empty { return; } else { true },
        "set_property" | "add_definitions" | "add_compile_options" | "add_link_options" | "target_compile_options"
        | "target_link_options" | "target_link_libraries" | "cuda_add_executable" | "cuda_add_library" => true,
        // These print or compare the flag, or give it to another program.
        "" | "if" | "elseif" | "message" | "option" | "cmake_dependent_option" | "file" | "add_test" | "add_custom_command"
        | "add_custom_target" | "execute_process" | "externalproject_add" | "fetchcontent_declare" => return,
        _ => false,
    };
    if commands::is_for_command(word) { return; }
    let flag = word.item.unquoted;
    let hip = row.hip;
    // What the stand-in for nvcc does for Make, a person has to do here.
    let needs_person = row.script != "";
    if row.value == "" {
        if !word.is_item || row.common != "" && !is_for_nvcc(word, ()) { return; }
    } else {
        let is_joined = flag.len > 1;
        if flag.offset != word.offset || is_joined && word.next != "=" { return; }
        let value = if is_joined { word.next.next_item } else { word.item.next_item };
        if row.common != "" && !is_for_nvcc(word, value) { return; }
        if (value.is_empty || value.text.ends_with("=")) && row.value in ["any", "host"] {
            // In a port, FindCUDA's macros run the stand-in for nvcc, which takes the two as they are.
            if word.source.has_mark("uses-macros") && !word.source.rules.options.tops.is_empty() { return; }
            return word.warn("nvcc-flag", "the value of this flag is elsewhere, so it stays", "convert the two by hand");
        }
        value = through_shell_quotes(value);
        if !is_joined { flag = word.item; }
        flag = flag.to(value);
        if row.value == "host" { return unwrap_host_flags(word, flag, value); }
        hip = tables::for_value(row, value.unquoted.text);
        if hip == () { return; }
        if hip == "" && row.hip != "" && "$" in value.text {
            row.help = `choose by its value, as VALUE:FLAG lists: ${row.hip}`;
            needs_person = true;
        } else if hip == "" && tables::changes_results(value.text) {
            row.help = tables::FOR_RESULTS;
            needs_person = true;
        }
        // The value may look like a flag itself, as in `-Xptxas -G`.
        value.keep();
    }
    if hip != "" {
        flag.replace(hip);
        if row.help == "" { return; }
    } else if is_list {
        flag.mark("dropped");
    } else {
        flag.replace(if flag.enclosing.kind == "open" { "" } else { `""` });
    }
    let message = "nvcc's `" + word.text + if hip == "" { "` is dropped" } else { "` becomes `" + hip + "`" };
    switch row.help {
        "" => word.note("nvcc-flag", message + ", as HIP's compiler does not need it", ""),
        "architecture" => word.note("architecture", message, gpus::advice(word.source.rules.options, "in CMAKE_HIP_ARCHITECTURES")),
        _ => if needs_person { word.caution("nvcc-flag", message, row.help) } else { word.note("nvcc-flag", message, row.help) },
    }
}

/// `value` and, if it opens a quote for the shell, the items up to the one that closes it.
private fn through_shell_quotes(value) {
    let whole = value;
    while whole.mentions("'") % 2 == 1 || whole.mentions(`\"`) % 2 == 1 {
        if whole.next_item.is_empty { return value; }
        whole = whole.to(whole.next_item);
    }
    whole
}

private fn is_for_nvcc(word, value) {
    let variable = word.assigned;
    let context = if variable.is_empty || word.enclosing.first == "$<" { word.command } else { variable };
    if context.mentions("cuda") + context.mentions("nvcc") > 0 { return true; }
    if value == () { return context.mentions("compile_options") > 0; }
    "sm_" in value.text || "compute_" in value.text || word == "-arch" && word.next == "="
}

/// One compiler builds both sides of HIP code, so the flags in the `value` of `-Xcompiler` replace the whole `flag`.
private fn unwrap_host_flags(word, flag, value) {
    // A bracket argument cannot be taken apart, since nothing in it is evaluated.
    if value.first.kind == "string" { return flag.replace(value.text); }
    let separator = if is_command_line(word) { " " } else { ";" };
    // Without `SHELL:`, CMake would drop a second `-Xarch_host` from a target's options.
    let prefix = if separator == ";" && word.command_name.ends_with("compile_options") { `SHELL:-Xarch_host\ ` } else { "-Xarch_host" + separator };
    let parts = split_at_commas(without_shell_quotes(value.unquoted.text));
    let text = parts.map(|part| if global::FOR_HOST_ONLY.matches(part) { prefix + part } else { part }).join(separator);
    let needs_quotes = !flag.is_in_quotes && (" " in text.replaced(`SHELL:-Xarch_host\ `, "") || "[" in text || value.text.starts_with(`"`));
    flag.replace(if needs_quotes { `"${text}"` } else { text });
}

private fn without_shell_quotes(text) {
    for quote in ["'", `\"`] {
        let inside = text.len - 2 * quote.len;
        if inside >= 0 && text.starts_with(quote) && text.ends_with(quote) { return text.sub_string(quote.len, inside); }
    }
    text
}

/// nvcc splits the value at its commas, unless they are escaped, as in `-Wl\\,-z`.
private fn split_at_commas(flags) {
    flags = if `\,` in flags {
        flags.replaced(text::regex(`\\+,`), ",")
    } else {
        flags.replaced(",-", " -").replaced(",/", " /").replaced(",$", " $")
    };
    if `\` !in flags { return flags.words; }
    text::regex(`(?:[^\\ \t\r\n]|\\.)+`).find_all(flags.replaced(text::regex(`\\\r?\n`), ""))
}

/// Whether the flags around `word` are one string with spaces, rather than a list.
private fn is_command_line(word) {
    word.command_name == "string"
        || word.assigned.text.starts_with("CMAKE_")
        || "COMPILE_FLAGS" in word.command
        || word.is_in_quotes && (word.enclosing.mentions(" ") > 0 || "SHELL" in word.enclosing)
}
