//! The names that a header declares, in every branch of its conditionals.
//!
//! A declaration is `[name, shape]`. The shape is "type", "value", "macro", or "function/N" for a
//! function that can take N arguments. Parameters, fields and local variables are not declarations.

/// The declarations of a C or C++ header, or of a Cython `.pxd` file.
fn read(path) {
    if path.extension == "pxd" { read_cython(path) } else { read_c(path) }
}

private fn read_c(path) {
    let header = source::open(path);
    let found = code_declarations(outline(header));
    for name in header.macros {
        found.push([name.text, "macro"]);
        // `#define cuMemAlloc cuMemAlloc_v2` may be all that a header says of the second name.
        let versioned = name.text + "_v";
        for token in name.directive.tokens {
            if token.text.starts_with(versioned) { found.push([name.text, `alias/${token.text}`]); }
        }
    }
    found
}

/// The tokens of code at namespace scope. An opening bracket has those directly `inside` it.
private fn outline(header) {
    let items = [#{ text: ";" }];
    let depth = 0;
    // Each branch of a conditional may open the same bracket, so each starts at the same depth.
    let branch_depths = [];
    let in_namespace_head = false;

    for token in header.tokens {
        let kind = token.kind;
        if kind == "directive-start" {
            switch token.keyword {
                "if" | "ifdef" | "ifndef" => branch_depths.push(depth),
                "else" | "elif" => depth = branch_depths.get(-1) ?? depth,
                "endif" => branch_depths.pop(),
            }
            continue;
        }
        if token.keyword != "" { continue; }

        let text = token.text;
        if depth > 0 && (text == ")" || text == "}") { depth -= 1; continue; }
        if depth == 0 {
            // The braces of a namespace or of `extern "C"` hide nothing.
            if text == "{" && (in_namespace_head || token.previous.kind == "string") { text = ";"; }
            in_namespace_head = text == "namespace" || (in_namespace_head && text != ";");
            items.push(#{ text: text, is_name: kind == "identifier", inside: [] });
        } else if depth == 1 {
            items[-1].inside.push(text);
        }
        if text == "(" || text == "{" { depth += 1; }
    }
    items.push(#{ text: ";" });
    items
}

private fn code_declarations(items) {
    let found = [];
    let in_typedef = false;
    let in_enum = false;
    for i in 1..items.len - 1 {
        let item = items[i];
        let next = items[i + 1].text;
        switch item.text {
            ";" | "}" => { in_typedef = false; in_enum = false; }
            "typedef" => in_typedef = true,
            "enum" => in_enum = true,
            "{" => if in_enum { found += enumerators(item.inside); in_enum = false; },
            "(" => {
                in_enum = false;
                let is_function_pointer = in_typedef && next == "(" && !item.inside.is_empty;
                if is_function_pointer { found.push([item.inside[-1], "type"]); }
            }
            // These macros declare their first argument, and a typedef of it.
            "DEFINE_HIPRAND_STATE" | "MIOPEN_DECLARE_OBJECT" => {
                let name = items[i + 1].inside[0];
                found += [[name, "type"], [`${name}_t`, "type"]];
            }
            _ => if item.is_name {
                let is_tag = next == "{" || items[i - 1].text in ["struct", "union", "class", "enum", "using"];
                if next == "(" && !in_typedef {
                    found += signatures(item.text, items[i + 1].inside);
                } else if is_tag || (in_typedef && next in [";", ",", "(", "["]) {
                    found.push([item.text, "type"]);
                } else if next in [";", "=", "["] {
                    found.push([item.text, "value"]);
                }
            },
        }
    }
    found
}

private fn enumerators(body) {
    let found = [];
    for (word, i) in body {
        if i == 0 || body[i - 1] == "," { found.push([word, "value"]); }
    }
    found
}

/// One declaration for each number of arguments that a call can have.
private fn signatures(name, parameters) {
    let count = if parameters.is_empty || parameters == ["void"] { 0 } else { 1 };
    let optional = 0;
    for word in parameters {
        switch word {
            "," => count += 1,
            // HIP's C headers give default arguments through a macro.
            "=" | "__dparm" => optional += 1,
        }
    }
    let found = [];
    for arguments in (count - optional)..=count { found.push([name, `function/${arguments}`]); }
    found
}

/// AMD generates its Python bindings from the headers, one declaration to a line.
private fn read_cython(path) {
    let function = text::regex(#"^cdef [^(]*?([A-Za-z0-9_]+)\((.*)\)"#);
    let nested_parameters = text::regex(#"\([^()]*\)"#);
    let others = [
        [#"^    (?:ctypedef|cdef (?:enum|struct|union)) .*?([A-Za-z0-9_]+)(?::|\) ?\(.*|\[[0-9]+\])?$"#, "type"],
        ["^    cdef .*?([A-Za-z0-9_]+)$", "macro"],
        ["^        ([A-Za-z0-9_]+)$", "value"],
    ].map(|form| #{ pattern: text::regex(form[0]), shape: form[1] });

    let found = [];
    for line in fs::read_text(path).lines {
        let parts = function.captures(line);
        if parts != () {
            let count = if parts[2] == "" { 0 } else { parts[2].replaced(nested_parameters, "").split(",").len };
            found.push([parts[1], `function/${count}`]);
            continue;
        }
        for form in others {
            let parts = form.pattern.captures(line);
            if parts != () { found.push([parts[1], form.shape]); break; }
        }
    }
    found
}
