//! The reference in the forms that other programs read.
import "doc/examples" as examples;

// What definition files call the types whose names differ from ours.
const TYPES = #{ "": "?", any: "?", string: "String", array: "Array", map: "Map", blob: "Blob", "Fn": "FnPtr" };

const INTRODUCTION = `# Reference

The primitives and the bundled modules. ``rhoc doc NAME`` shows one function, and ``rhoc doc --markdown`` prints this page.
The examples work at [the prompt](prompt.md), in the top folder of the source tree, and the tests run each of them.
Modules that are not here are the inner parts of a tool, and may change in any release.
`;

/// One Markdown page, with a table for each module.
fn markdown(modules) {
    let links = modules.map(|unit| `[${unit.name}](#${unit.name.replaced("/", "")})`);
    let page = [global::INTRODUCTION, links.join(" · ")];
    for unit in modules {
        let lines = examples::lines(unit.name);
        let setup = [];
        let rows = ["| Function | Meaning | Example |", "|---|---|---|"];
        for function in unit.functions {
            let example = examples::of(lines, unit.name, function);
            if example != () { setup += example.setup.filter(|line| line !in setup); }
            let cells = [code(function.signature), function.doc.words.join(" "), code(example?.line ?? "")];
            rows.push(`| ${cells.map(|cell| cell.replaced("|", "\\|")).join(" | ")} |`);
        }
        page += ["", `## ${unit.name}`, "", unit.doc, ""];
        if !setup.is_empty { page += ["```rhai"] + setup + ["```", ""]; }
        page += rows;
    }
    page.join("\n") + "\n"
}

private fn code(text) {
    if text == "" { "" } else if "`" in text { "`` " + text + " ``" } else { "`" + text + "`" }
}

/// The text of each `.d.rhai` file, by its name. What needs no `module::` is in `__static__.d.rhai`.
fn definitions(modules) {
    let files = #{};
    let statics = ["module static;"];
    for unit in modules {
        let header = unit.doc.lines.map(|line| `//! ${line}`.trimmed());
        let own = [(header + [if "/" in unit.name { `module "${unit.name}";` } else { `module ${unit.name};` }]).join("\n")];
        for function in unit.functions {
            let is_static = function.form != "qualified" && "/" !in unit.name;
            if is_static { statics.push(definition(function)); } else { own.push(definition(function)); }
        }
        if own.len > 1 { files[`${unit.name}.d.rhai`] = own.join("\n\n") + "\n"; }
    }
    files["__static__.d.rhai"] = statics.join("\n\n") + "\n";
    files
}

private fn definition(function) {
    let is_operator = function.form == "operator";
    let parameters = function.parameters.map(|parameter| {
        let type = global::TYPES.get(parameter.type) ?? parameter.type;
        if is_operator { type } else { `${parameter.name}: ${type}` }
    });
    let start = switch function.form {
        "property" => `fn get ${function.name}`,
        "index" => "fn index$get$",
        "operator" => `op ${function.name}`,
        _ => `fn ${function.name}`,
    };
    let result = global::TYPES.get(function.result) ?? function.result;
    let comment = function.doc.lines.map(|line| `/// ${line}`.trimmed());
    (comment + [`${start}(${parameters.join(", ")}) -> ${result};`]).join("\n")
}
