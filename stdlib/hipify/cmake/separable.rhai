//! Separable compilation. CMake ignores `HIP_SEPARABLE_COMPILATION`, so the compiler's flags stand in for it.
import "hipify/cmake/items" as items;

fn rules(set) {
    set.rewrite("CMAKE_CUDA_SEPARABLE_COMPILATION", |m| for_directory(m.head()));
    set.rewrite("CUDA_SEPARABLE_COMPILATION", |m| for_targets(m.head()));
}

/// The two commands that add the flags, given how each starts.
private fn options(compile, link) {
    compile + "$<$<COMPILE_LANGUAGE:HIP>:-fgpu-rdc>)\n" + link + `"$<$<LINK_LANGUAGE:HIP>:-fgpu-rdc;--hip-link>")`
}

private fn for_directory(word) {
    if word !in word.assigned { return unsupported(word); }
    word.command.remove();
    add_if_on(word, options("add_compile_options(", "add_link_options("));
}

private fn for_targets(word) {
    if !items::drop_property(word) { return for_macros(word); }
    let targets = word.command.first.next.next_item;
    if targets == "TARGET" { targets = targets.next_item; }
    let is_one = targets.len == 1 || !may_be_list(targets.text);
    loop {
        let next = targets.next_item;
        switch next.text { "PROPERTIES" | "PROPERTY" | "APPEND" | "" => break }
        targets = targets.to(next);
        is_one = false;
    }
    let target = if is_one { targets.text } else { "${hip_target}" };
    // Whatever links a static library must link its device code too.
    let lines = options(`target_compile_options(${target} PRIVATE `, `target_link_options(${target} PUBLIC `);
    if !is_one { lines = block(`foreach(hip_target ${targets.text})`, lines, "endforeach()"); }
    for name in targets.text.words {
        if word.source.has_mark(`archive ${name}`) { lines += "\n" + link_objects(name); }
    }
    add_if_on(word, lines);
}

/// As a variable, it is FindCUDA's. A port's `FindHIP.cmake` reads the new name.
private fn for_macros(word) {
    if word.source.rules.options.tops.is_empty() { unsupported(word) } else { "HIP_SEPARABLE_COMPILATION" }
}

private fn may_be_list(argument) {
    ";" in argument || "${" in argument && ["S}", "LIST", "${ARG"].some(|sign| sign in argument.to_upper())
}

private fn link_objects(name) {
    block(
        "if(CMAKE_HIP_COMPILER_VERSION VERSION_LESS 17) # It does not link the device code in a static library.",
        `set_property(TARGET ${name} APPEND PROPERTY INTERFACE_LINK_LIBRARIES "$<BUILD_INTERFACE:$<TARGET_OBJECTS:${name}>>")`,
        "endif()",
    )
}

/// Adds `lines`, on the condition that is the value after `word`.
private fn add_if_on(word, lines) {
    let value = word.item.next_item.unquoted;
    switch to_upper(value.text) {
        "OFF" | "NO" | "FALSE" | "N" | "0" | "" => return,
        "ON" | "YES" | "TRUE" | "Y" | "1" => (),
        _ => lines = block(`if(${value})`, lines, "endif()"),
    }
    word.insert_below(lines);
}

private fn block(opening, lines, closing) {
    opening + "\n  " + lines.replaced("\n", "\n  ") + "\n" + closing
}

private fn unsupported(word) {
    let help = "compile with `-fgpu-rdc`, and link with `-fgpu-rdc --hip-link`";
    word.warn("unsupported-name", "HIP has no `" + word.text + "`", help);
}
