//! Taking items out of argument lists, and the commands that this leaves with nothing to do.

/// If `word` is a property that its command sets, drops it with its value and returns true.
fn drop_property(word) {
    if !word.is_item { return false; }
    let name = word.item;
    switch word.command_name {
        "set_target_properties" if name.enclosing.kind == "punct" => mark(name.to(name.next_item), "dropped"),
        "set_property" if name.previous == "PROPERTY" => remove(word.command),
        _ => return false,
    }
    true
}

/// Removes the items that are marked "dropped".
fn remove_dropped(source) {
    for run in source.marked_items("dropped") {
        let command = run.command;
        // Counting tokens is exact where the command can have only one shape.
        let others = command.len - run.len;
        let is_spent = switch run.command_name {
            "set" => others == 9 && run.enclosing == "\"${" + run.assigned.text + "} " + run.text + `"`,
            // One that held architectures stays, as the place for AMD's.
            "list" => others == 5 && "-gencode" !in run || others == 6 && "INSERT" in command,
            "string" => others == 5 && "CONCAT" !in command,
            "add_definitions" | "add_compile_options" | "add_link_options" => others == 3,
            "set_target_properties" => run.previous == "PROPERTIES" && run.next == ")",
            "target_compile_options" | "target_link_options"
                => others == 5 || run.next == ")" && run.command_arguments.get(2)?.offset == run.offset,
            _ => false,
        };
        if is_spent { command.remove(); } else { run.remove_word(); }
    }
}
