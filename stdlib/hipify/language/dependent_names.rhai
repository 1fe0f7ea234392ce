//! A member template of a type that depends on a template's parameter. C++ wants the keyword `template`
//! before its name, and nvcc does without.
import "hipify/language/device_code" as device_code;

// A member's name with template arguments and a call. With `&&`, `||` or `?`, it is more likely two comparisons.
const MEMBER_CALL = text::regex(`(?-u)(::|\.|->)\s*[A-Za-z_]\w*<[\w\s,:.*+/<>-]*>\s*\(`);
const WORD = text::regex(`(?-u)\w+`);

fn rules(set) {
    set.mark("template <", "has-template");
    set.finish("has-template", |source| add_keywords(source));
}

private fn add_keywords(source) {
    let names = #{};
    for found in global::MEMBER_CALL.find_all(source.span.text) { names[global::WORD.captures(found)[0]] = true; }
    if names.is_empty() || !device_code::is_for_gpu_compiler(source) { return; }
    for text in names.keys() {
        let lacking = source.uses_of(text).filter(|name| name.next == "<" && name.previous.text in ["::", ".", "->"] && is_dependent(name));
        if lacking.is_empty() || !sees_template(source, text) { continue; }
        for name in lacking { name.insert_before("template "); }
    }
}

/// Whether the type before the member `name` has a parameter of a template around it.
private fn is_dependent(name) {
    let owner = name.previous.previous;
    let words = if name.previous == "::" { type_words(owner) } else { declared_with(owner) };
    if words.is_empty() { return false; }
    let parameters = parameters_around(name);
    words.some(|word| word in parameters)
}

/// The words of the type that ends at `last`: `T`, or `Pair<T, 2>`.
private fn type_words(last) {
    let words = [last.text];
    let depth = 0;
    while last.text !in [";", "{", "}", ""] {
        depth += switch last.text { ">" => 1, ">>" => 2, "<" => -1, _ => 0 };
        if depth <= 0 { break; }
        last = last.previous;
        words.push(last.text);
    }
    words
}

/// The words of the type with which the variable `name` was last declared.
private fn declared_with(name) {
    if name.kind != "identifier" || name.previous.text in [".", "->", "::"] { return []; }
    let words = [];
    for other in name.source.uses_of(name.text) {
        if other.offset >= name.offset { break; }
        let type = other.previous;
        while type.text in ["&", "&&", "*", "const", "__restrict__"] { type = type.previous; }
        if type.text in [">", ">>"] || type.kind == "identifier" && type != "return" { words = type_words(type); }
    }
    words
}

/// The parameters of the templates whose bodies hold `token`.
private fn parameters_around(token) {
    let parameters = [];
    let brackets = token.enclosing;
    while !brackets.is_empty {
        let words = if brackets.first == "{" { device_code::words_before(brackets.first) } else { [] };
        // The words are last first. A member may have two lists of parameters, and a parameter its own.
        let depth = 0;
        for index in range(words.len() - 2, 0, -1) {
            if depth <= 0 && words[index + 1] != "template" { continue; }
            depth += switch words[index] { "<" => 1, ">" => -1, ">>" => -2, _ => 0 };
            if depth == 1 && words[index - 1] in [",", ">", "="] && words[index + 1] != "=" { parameters.push(words[index]); }
        }
        brackets = brackets.first.previous.enclosing;
    }
    parameters
}

/// A header of definitions may rely on what the files that include it have declared.
private fn sees_template(source, name) {
    let project = source.file.project;
    device_code::search(source, |file| if declares_template(file, name) { true }) != ()
        || project.reached(project.reaching([source.file])).some(|file| declares_template(file.open(), name))
}

private fn declares_template(source, name) {
    source.uses_of(name).some(|other| other.next == "(" && "template" in device_code::words_before(other))
}
