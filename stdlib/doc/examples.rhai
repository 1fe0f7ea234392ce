//! The examples in doc comments.
//!
//! An example is a line `> CODE`, which may end in `// => VALUE`. In a module's own comment, such
//! lines are set-up for all its examples. A function that has no example borrows the first one of
//! its module that uses it.

/// A doc comment without its examples, and without the mark of a public module.
fn prose(doc) {
    doc.lines.filter(|line| !line.starts_with("> ") && line != "Public.").join("\n").trimmed()
}

/// The examples in a doc comment.
fn written_in(doc) {
    doc.lines.filter(|line| line.starts_with("> ")).map(|line| line.sub_string(2))
}

/// The examples of one of a module's functions.
fn of(unit, function) {
    let own = written_in(function.doc);
    if !own.is_empty { return own; }
    let usage = text::regex(switch function.form {
        "qualified" => `${function.owner}::${function.name}\(`,
        "global" | "method" => `(?-u:\b)${function.name}\(`,
        "property" => `\.${function.name}($|[^A-Za-z0-9_(])`,
        "index" => `[a-z)]\[`,
        _ => ` ${function.name.replaced("+", "[+]")} `,
    });
    // Several types have a `line`, so the function's own type comes first.
    let related = unit.functions.filter(|other| other.owner == function.owner);
    let docs = (related + [unit] + unit.functions).map(|other| other.doc);
    written_in(docs.join("\n")).filter(|line| usage.matches(line)).extract(0, 1)
}

/// The lines of a module's set-up that these examples need.
fn setup(unit, lines) {
    let offered = written_in(unit.doc);
    if "/" in unit.name { offered.insert(0, import_line(unit.name)); }
    let name = text::regex(`"(?:[^"\\]|\\.)*"|(?:\.|::)?[a-z_][a-z0-9_]*(?:::|\(|: )?`);
    let used = name.find_all(lines.join(" "));
    let needed = [];
    offered.reverse();
    for line in offered {
        let words = line.words;
        let defined = switch words[0] { "let" => words[1], "import" => words[3] - ";" + "::" };
        if line in lines || line in needed || defined != () && defined !in used { continue; }
        used += name.find_all(line);
        needed.insert(0, line);
    }
    needed
}

/// The statement that imports a module of the library.
fn import_line(path) {
    `import "${path}" as ${path.name};`
}
