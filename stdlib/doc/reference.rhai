//! The reference, from the doc comments of the primitives and of the library's modules.
import "doc/examples" as examples;

/// The modules of rhoc and of the library, as `library::reference` gives them.
fn modules() {
    everything().filter(|unit| unit.name != "")
}

/// Every value can be printed, so those functions would only be clutter.
private fn everything() {
    let all = library::reference();
    for index in 0..all.len {
        all[index].functions.retain(|function| function.name !in ["to_string", "to_debug"]);
    }
    all.filter(|unit| !unit.functions.is_empty)
}

/// Prints each module, with its purpose and the names of its functions.
fn list() {
    for unit in modules() {
        say(`${unit.name}: ${first_sentence(unit.doc)}`);
        say(indented(distinct(unit.functions.map(|function| function.name)).join(" ").wrapped(96).join("\n")));
    }
    say("\n`rhoc doc NAME` explains a module or a function. For Rhai itself, see https://rhai.rs/book/.");
}

/// Every name that `explain` knows, other than those of Rhai's own functions.
fn topics() {
    let names = [];
    for unit in modules() {
        names.push(unit.name);
        for function in unit.functions { names += [function.owner, function.name, full_name(function)]; }
    }
    distinct(names).filter(|name| name != "")
}

/// Prints the entry of each function called `name`, or else the summary of that module or type.
fn explain(name) {
    let name = name.trimmed() - "()";
    // Rhai's own functions come last.
    let all = everything();
    all.push(all.shift());
    let pages = summaries(all, name) + entries(all, name);
    // `file.kernels` means the method, whatever the variable is called.
    if pages.is_empty { pages = entries(all, name.split(".")[-1]); }
    if !pages.is_empty { return say(pages.join("\n\n")); }
    let near = text::nearest(name, topics());
    throw error("unknown-name", `nothing is called ``${name}```)
        .help(if near != () { `did you mean ``${near}``?` } else { "`rhoc doc` lists the modules and their functions" });
}

/// A page for each module called `name`, and for each module's share of the type of that name.
private fn summaries(all, name) {
    let pages = [];
    for unit in all {
        let is_whole = name != "" && (unit.name == name || unit.name.ends_with(`/${name}`));
        let is_type = name != name.to_lower();
        let members = unit.functions.filter(|function| is_whole || is_type && function.owner == name);
        if members.is_empty { continue; }
        pages.push(if is_whole { (import_line(unit.name) ?? name) + "\n" + unit.doc } else { `${name}, of ${home(unit)}` });
        pages += members.map(|function| function.signature + "\n" + indented(first_sentence(function.doc).wrapped(96).join("\n")));
    }
    pages
}

private fn entries(all, name) {
    let pages = [];
    for unit in all {
        let path = unit.name;
        let same = unit.functions.filter(|it| name in [it.name, full_name(it), `${path}::${it.name}`]);
        // Rhai has some functions once for each of a dozen types of number.
        if path == "" { same.truncate(4); }
        pages += same.map(|function| entry(unit, function));
    }
    pages
}

private fn entry(unit, function) {
    let page = `${function.signature}    // ${home(unit)}` + "\n" + indented(function.doc);
    if unit.name == "" { return page; }
    let example = examples::of(examples::lines(unit.name), unit.name, function);
    let code = if example != () { (example.setup + [example.line]).join("\n") };
    code = code ?? examples::caller(unit.name, function);
    if code == () { page } else { page.trimmed() + "\n\n" + indented(indented(code)) }
}

private fn home(unit) {
    if unit.name == "" { "Rhai" } else { unit.name }
}

private fn full_name(function) {
    switch function.form {
        "global" | "index" | "operator" => function.name,
        "qualified" => `${function.owner}::${function.name}`,
        _ => `${function.owner}.${function.name}`,
    }
}

/// The statement that imports a module of the library; () for a native one, which needs none.
fn import_line(name) {
    if "/" in name { `import "${name}" as ${name.split("/")[-1]};` }
}

private fn first_sentence(doc) {
    let paragraph = doc.split("\n\n")[0].words.join(" ");
    let end = paragraph.index_of(". ");
    if end < 0 { paragraph } else { paragraph.sub_string(0, end + 1) }
}

private fn distinct(names) {
    names.sort();
    names.dedup();
    names
}

private fn indented(text) {
    text.lines.map(|line| if line == "" { line } else { `    ${line}` }).join("\n")
}

private fn say(text) {
    for line in text.split("\n") { print(line.printable()); }
}
