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
    let all = everything();
    let shown = 0;
    for unit in all {
        let is_whole = name != "" && (unit.name == name || unit.name.ends_with(`/${name}`));
        let members = unit.functions.filter(|function| is_whole || function.owner == name && name != name.to_lower());
        if members.is_empty { continue; }
        if shown > 0 { say(""); }
        say(if is_whole { `${import_line(unit.name) ?? unit.name}` + "\n" + unit.doc } else { `${name}, of ${home(unit)}` });
        for function in members { say("\n" + function.signature + "\n" + indented(first_sentence(function.doc))); }
        shown += 1;
    }
    // `file.kernels` means the method, whatever the variable is called.
    for spelling in [name, name.split(".")[-1]] {
        for unit in all.filter(|unit| unit.name != "") + all.filter(|unit| unit.name == "") {
            let path = unit.name;
            let same = unit.functions.filter(|it| spelling in [it.name, full_name(it), `${path}::${it.name}`]);
            // Rhai has some functions once for each of a dozen types of number.
            for function in same.extract(0, if unit.name == "" { 4 } else { same.len }) {
                if shown > 0 { say(""); }
                entry(unit, function);
                shown += 1;
            }
        }
        if shown > 0 { return; }
    }
    let near = text::nearest(name, topics());
    throw error("unknown-name", `nothing is called ``${name}```)
        .help(if near != () { `did you mean ``${near}``?` } else { "`rhoc doc` lists the modules and their functions" });
}

private fn entry(unit, function) {
    say(`${function.signature}    // ${home(unit)}`);
    if function.doc != "" { say(indented(function.doc)); }
    if unit.name == "" { return; }
    let example = examples::of(examples::lines(unit.name), unit.name, function);
    let code = if example != () { (example.setup + [example.line]).join("\n") } else { examples::caller(unit.name, function) };
    if code != () { say("\n" + indented(indented(code))); }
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
