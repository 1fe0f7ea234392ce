//! The reference, from the doc comments of the primitives and of the library's modules.
import "doc/examples" as examples;
import "doc/explanations" as explanations;

/// The primitives, and the library's modules other than the inner parts of the bundled tools.
fn modules() {
    described(library::primitives(), without_inner(library::modules()))
}

/// The `primitives` and the modules `names`, as `library::describe` gives them.
fn described(primitives, names) {
    let units = [];
    for unit in primitives + names.par_map(|name| library::describe(name)) {
        // Every value can be printed, so these would only be clutter.
        unit?.functions.retain(|function| function.name !in ["to_string", "to_debug"]);
        if unit != () && !unit.functions.is_empty { units.push(unit); }
    }
    units
}

/// A bundled module is public if its header says so. A team's own always is.
private fn without_inner(names) {
    let bundled = library::bundled();
    let kept = [];
    for name in names {
        let contents = bundled.get(`${name}.rhai`);
        if contents == () || contents.find("\n//! Public.\n", 0) != () { kept.push(name); }
    }
    kept
}

/// Prints each module, with its purpose and the names of its functions.
fn list() {
    for unit in modules() {
        say(`${unit.name}: ${first_sentence(unit.doc)}`);
        say(indented(distinct(unit.functions.map(|function| function.name)).join(" ")));
    }
    say("\n`rhoc doc NAME` explains a module or a function. For Rhai itself, see https://rhai.rs/book/.");
    say("`rhoc doc findings` lists the codes of warnings and notes, and `rhoc doc CODE` explains one.");
}

/// Every name that `explain` knows.
fn topics() {
    let names = explanations::topics();
    for unit in modules() {
        names.push(unit.name);
        for function in unit.functions { names += [function.owner, function.name, full_name(function)]; }
    }
    distinct(names).filter(|name| name != "")
}

/// Prints all that is called `name`: functions or else a module or a type, and a finding.
fn explain(name) {
    let name = name.trimmed() - "()";
    let code = explanations::code_in(name);
    let pages = if code == name { pages_about(name) } else { [] };
    pages += explanations::about(name);
    if !pages.is_empty { return say(pages.join("\n\n")); }
    let near = text::nearest(code, if code == name { topics() } else { explanations::topics() });
    let lists = "`rhoc doc` lists the modules and their functions, and `rhoc doc findings` the codes";
    throw error("unknown-name", `nothing is called ``${code}```).help(if near != () { `did you mean ``${near}``?` } else { lists });
}

private fn pages_about(name) {
    let word = name.split(".")[-1].split("::")[-1];
    let primitives = library::primitives_about(word);
    // Rhai's own come last. It has some once for each of a dozen types of number.
    if primitives.get(0)?.name == "" {
        primitives[0].functions.truncate(4);
        primitives.push(primitives.shift());
    }
    let all = described(primitives, candidates(name, word));
    let pages = summaries(all, name) + entries(all, name);
    // `file.kernels` means the method, whatever the variable is called.
    if pages.is_empty { entries(all, name.split(".")[-1]) } else { pages }
}

/// The modules that are worth compiling: the one that `name` starts with, even if it is an inner
/// one, and those that define `word`.
private fn candidates(name, word) {
    let start = name.split("::")[0];
    let named = [];
    let defining = [];
    for path in library::modules() {
        if path.ends_with(start) && is_called(path, start) {
            named.push(path);
        } else if start == name {
            let text = library::read(path + ".rhai");
            if text.find(`fn ${word}(`, 0) != () || text.find(`".${word}(`, 0) != () { defining.push(path); }
        }
    }
    named + without_inner(defining)
}

private fn is_called(path, name) {
    name != "" && (path == name || path.ends_with(`/${name}`))
}

/// A page for each module called `name`, and for each module's share of the type of that name.
private fn summaries(all, name) {
    let pages = [];
    let is_type = name != name.to_lower();
    for unit in all {
        let is_whole = is_called(unit.name, name);
        if !is_whole && !is_type { continue; }
        let members = [];
        for function in unit.functions {
            if is_whole || function.owner == name { members.push(function.signature + "\n" + indented(first_sentence(function.doc))); }
        }
        if members.is_empty { continue; }
        pages.push(if is_whole { (if "/" in unit.name { examples::import_line(unit.name) } else { name }) + "\n" + examples::prose(unit.doc) } else { `${name}, of ${home(unit.name)}` });
        pages += members;
    }
    pages
}

private fn entries(all, name) {
    let pages = [];
    for unit in all {
        for function in unit.functions {
            if name.ends_with(function.name) && name in [function.name, full_name(function), `${unit.name}::${function.name}`] {
                pages.push(entry(unit, function));
            }
        }
    }
    pages
}

private fn entry(unit, function) {
    let lines = [`${function.signature}    // ${home(unit.name)}`];
    for line in examples::prose(function.doc).lines { lines.push(if line == "" { "" } else { `    ${line}` }); }
    if unit.name == "" { return lines.join("\n"); }
    // An example may be borrowed from any function of the module, and not only those that were asked for.
    if "/" !in unit.name && examples::written_in(function.doc).is_empty {
        unit = library::primitives_about(unit.name).find(|whole| whole.name == unit.name) ?? unit;
    }
    let shown = examples::of(unit, function);
    if !shown.is_empty { lines += [""] + (examples::setup(unit, shown) + shown).map(|line| `        ${line}`); }
    lines.join("\n")
}

private fn home(path) {
    if path == "" { "Rhai" } else { path }
}

private fn full_name(function) {
    switch function.form {
        "global" | "index" | "operator" => function.name,
        "qualified" => `${function.owner}::${function.name}`,
        _ => `${function.owner}.${function.name}`,
    }
}

private fn first_sentence(doc) {
    let paragraph = examples::prose(doc).split("\n\n")[0].words.join(" ");
    let end = paragraph.index_of(". ");
    if end < 0 { paragraph } else { paragraph.sub_string(0, end + 1) }
}

private fn distinct(names) {
    names.sort();
    names.dedup();
    names
}

private fn indented(paragraph) {
    if paragraph == "" { "" } else { "    " + paragraph.wrapped(96).join("\n    ") }
}

private fn say(text) {
    console::write(text + "\n");
}
