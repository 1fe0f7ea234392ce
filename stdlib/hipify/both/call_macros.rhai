//! The edits of a call as a function-like macro, which expands to the same code.
import "hipify/syntax" as syntax;

// The rules whose calls are functions, and mean the same wherever they stand.
export const RULES = ["calls", "libraries", "numbers", "refused-calls", "releases", "team", "extra"];

// The arguments that a rule's pattern may spell out. A team's pattern may have any word or number.
const CUDA_CONSTANT = text::regex(`^(cuda|CU)\w+$`);
const ANY_CONSTANT = text::regex(`^\w+$`);

/// The macro for the `edits` that one name has caused, or `()` if they do more than a macro can.
/// It is as `sorting` describes it, and also has the call as `site`, its `edits`, the name as it is `renamed`,
/// and whether the edits `are_harmless` to NVIDIA's build.
fn of(edits, are_harmless) {
    if edits[0].rule !in global::RULES { return; }
    let name = edits[0].cause;
    if name.len != 1 || name.kind != "identifier" || name.next != "(" || name.keyword !in ["", "define"] { return; }
    if name.previous.text in [".", "->", "::", "##", "define"] || syntax::is_declaration(name) { return; }
    let list = name.next.inside;
    let site = name.to(if list.is_empty { name.next.next } else { list.next });
    let arguments = if list.is_empty { [] } else { list.arguments };
    if site.last != ")" || "#" in site || "__VA_ARGS__" in site || arguments.some(|argument| argument.is_empty || argument.has_bare_comma) { return; }

    let parts = if edits.len() == 1 && site in edits[0].span && edits[0].span in site { edits[0].parts } else { by_argument(name, arguments, edits) };
    let body = if parts != () { expansion(parts, name, arguments) };
    // In the expansion, the name would be neither converted nor expanded.
    if body == () || !are_harmless && name.text in source::parse("", body).span { return; }
    body = with_guards(body, name, arguments, edits[0].rule);
    let parameters = arguments.map(|argument, index| parameter(index)).join(", ");
    #{
        name: name.text, parameters: `(${parameters})`, to: body, rule: edits[0].rule, file: edits[0].file, count: 1, is_local: false,
        site: site, edits: edits.map(|edit| edit.id), renamed: renamed(name), are_harmless: are_harmless,
    }
}

/// A rule that suits only one constant drops it, and a plain macro would do the same to any other that upstream
/// passes later. So the `body` pastes that argument into a name, which a further line defines for this constant alone.
private fn with_guards(body, name, arguments, rule) {
    let code = source::parse("", body).span;
    let constant = if rule in ["team", "extra"] { global::ANY_CONSTANT } else { global::CUDA_CONSTANT };
    let guards = [];
    let lines = [];
    for (argument, index) in arguments {
        if !constant.matches(argument.text) || parameter(index) in code { continue; }
        let stem = `${name.text}_${parameter(index)}_is_`;
        guards.push(`${stem}##${parameter(index)}`);
        lines.push(`#define ${stem}${argument.text} (void)0`);
    }
    if guards.is_empty() { body } else { join([`(${guards.join(", ")}, ${body})`] + lines, "\n") }
}

/// The name's new text, without a cast that an edit puts before it.
private fn renamed(name) {
    name.rewritten().text.split_rev(")", 2)[0]
}

private fn parameter(index) {
    `a${index + 1}`
}

/// The parts of the new call, if each edit only wraps an argument or adds to it.
private fn by_argument(name, arguments, edits) {
    let parts = [];
    for edit in edits.drain(|edit| edit.span.is_empty && edit.span.offset == name.offset) { parts += edit.parts; }
    parts += [renamed(name), "("];
    for (argument, index) in arguments {
        let end = argument.offset + argument.text.to_blob().len();
        let own = edits.drain(|edit| edit.span.offset in argument.offset..=end);
        let before = own.drain(|edit| edit.span.is_empty && edit.span.offset == argument.offset);
        let after = own.drain(|edit| edit.span.is_empty && edit.span.offset == end);
        // A value that takes an argument's place suits this call alone.
        let is_wrapped = own.len() == 1 && argument in own[0].span && own[0].parts.some(|part| type_of(part) != "string");
        if !own.is_empty() && !is_wrapped { return; }
        if index > 0 { parts.push(", "); }
        for edit in before { parts += edit.parts; }
        parts += if is_wrapped { own[0].parts } else { [argument] };
        for edit in after { parts += edit.parts; }
    }
    if edits.is_empty() { parts + [")"] }
}

/// The text of the `parts`, with a parameter for each argument. `()` if they quote anything else.
private fn expansion(parts, name, arguments) {
    let text = "";
    for (part, position) in parts {
        if type_of(part) == "string" { text += part; continue; }
        if part in name { text += renamed(name); continue; }
        let index = arguments.index_of(|argument| part in argument && argument in part);
        if index < 0 { return; }
        let next = parts.get(position + 1) ?? "";
        let is_delimited = text.trimmed().sub_string(-1) in ["(", ","] && type_of(next) == "string" && next.trimmed().sub_string(0, 1) in [")", ","];
        text += if is_delimited { parameter(index) } else { `(${parameter(index)})` };
    }
    // A comment may name this call's argument, and a value needs no cast to be ignored.
    let code = source::parse("", text).span;
    if code.is_empty || code.statement.len != code.len || "#" in code { return; }
    if code.len == 4 && code.text.starts_with("(void)") { code = code.last; }
    let start = if code.first == "(" { code.first } else { code.first.next };
    let is_one_term = code.len == 1 || start == "(" && start.inside.next.offset == code.last.offset;
    let line = code.text.lines.map(|line| line.trimmed()).join(" ");
    if "//" in line { return; }
    if is_one_term { line } else { `(${line})` }
}
