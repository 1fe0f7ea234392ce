//! The examples in the reference.
//!
//! Those of the modules in `FOLDER/` are in `doc/examples/FOLDER.txt`, and those of the native ones
//! in `primitives.txt`. A line is a heading, `# NAME…`, or one statement, which may end in
//! `// => VALUE`. A function's example is the first line that uses it under a heading that names its
//! module or, for a method or a property, its type; with the earlier `let` and `import` lines that it needs.
//! A bundled module that no heading names is an inner part of some tool, and not in the reference.

/// The lines of examples for the module `name`, each with the `topics` of its heading.
fn lines(name) {
    let topics = [];
    let lines = [];
    for line in file_for(name).lines {
        if line.starts_with("# ") { topics = line.words; continue; }
        if line != "" { lines.push(#{ text: line, topics: topics }); }
    }
    lines
}

/// The example of a function of the module `name`, from that module's `lines`; or ().
/// It has its `line`, and the lines of its `setup`.
fn of(lines, name, function) {
    let topic = if function.form in ["qualified", "global"] || "/" in name { name } else { function.owner };
    let usage = text::regex(switch function.form {
        "qualified" => `(?-u:\b|_)${function.owner}::${function.name}\(`,
        "global" | "method" => `(?-u:\b)${function.name}\(`,
        "property" => `\.${function.name}($|[^A-Za-z0-9_(])`,
        "index" => `[a-z)]\[`,
        _ => ` ${function.name.replaced("+", "[+]")} `,
    });
    for index in 0..lines.len {
        if topic in lines[index].topics && usage.matches(lines[index].text) {
            return #{ line: lines[index].text, setup: setup(lines, index) };
        }
    }
}

/// The modules among `names` that are not inner parts of the bundled tools.
fn without_inner(names) {
    let bundled = library::bundled();
    let kept = [];
    for name in names {
        let examples = file_for(name);
        if ` ${name}${"\n"}` in examples || ` ${name} ` in examples || !bundled.contains(`${name}.rhai`) { kept.push(name); }
    }
    kept
}

private fn file_for(name) {
    try {
        return library::read(`doc/examples/${if "/" in name { name.split("/")[0] } else { "primitives" }}.txt`).text;
    } catch {
        // A team's module need not have examples.
        return "";
    }
}

/// The earlier lines that define the names which the line at `index` uses.
private fn setup(lines, index) {
    let needed = names_in(lines[index].text);
    let setup = [];
    for earlier in range(index - 1, -1, -1) {
        let text = lines[earlier].text;
        let words = text.words;
        let name = switch words[0] { "let" => words[1], "import" => words[3] - ";" + "::" };
        if name !in needed { continue; }
        needed.retain(|other| other != name);
        needed += names_in(text);
        setup.insert(0, text);
    }
    setup
}

/// The variables, and the modules with their `::`, that a line may use.
private fn names_in(line) {
    if line.starts_with("import ") { return []; }
    let code = if line.starts_with("let ") { line.sub_string(line.index_of("=")) } else { line };
    text::regex(`"(?:[^"\\]|\\.)*"|(?:\.|::)?[a-z_][a-z0-9_]*(?:::|\(|: )?`).find_all(code)
}
