//! `warpSize`, in a kernel and from the host's queries: it says 32.
import "hipify/support" as support;
import "hipify/syntax" as syntax;
import "hipify/warps/programs" as programs;

const ATTRIBUTES = ["cudaDevAttrWarpSize", "CU_DEVICE_ATTRIBUTE_WARP_SIZE", "hipDeviceAttributeWarpSize"];
const QUERIES = ["cudaDeviceGetAttribute", "cuDeviceGetAttribute", "hipDeviceGetAttribute"];
const PROPERTIES = ["cudaDeviceProp", "hipDeviceProp_t"];
export const WORDS = ["warpSize"] + ATTRIBUTES;

fn rules(set) {
    set.rewrite(["warpSize", "::warpSize"], |m| convert_variable(m.span()));
    set.rewrite(["$object.warpSize", "$object->warpSize"], |m| convert_member(m.object, m.span().last));
    // PyTorch's way to ask.
    set.rewrite("at::cuda::warp_size()", |m| if !m.span().source.has_mark("native-warps") { "32" });
    set.rewrite(global::QUERIES, |m| convert_query(m.span()));
    set.watch(global::WORDS + global::QUERIES);
    set.survey(|project| mark_queries(project));
}

/// Whether a source asks for the size of a warp, rather than having a `warpSize` of its own.
fn is_used(source) {
    let uses = source.uses_of("warpSize");
    let has_own = uses.some(|name| is_declared(name));
    uses.some(|name| !has_own || name.previous.text in [".", "->"] && is_of_device(name.previous.previous))
        || global::ATTRIBUTES.some(|word| !source.uses_of(word).is_empty())
}

private fn convert_variable(span) {
    let name = span.last;
    if name.source.has_mark("native-warps") || name.previous.text in [".", "->"] || name.keyword in ["ifdef", "ifndef", "undef"] { return; }
    if "defined" in [name.previous.text, name.previous.previous.text] || name.previous == "define" { return; }
    if is_own(span) { return name.mark(support::ANY_NAME); }
    if !name.source.rules.options.both_vendors { return "32"; }
    // The rule for the plain word has its turn next.
    if span != "warpSize" { return; }
    support::need(name, "warp_size.h");
    "warp32_size"
}

private fn is_own(span) {
    let name = span.last;
    if is_declared(name) || is_written(name) || syntax::is_qualified(name) { return true; }
    if span == "warpSize" && name.previous != "::" && name.definitions.some(|found| !found.is_conditional || found.kind != "macro") { return true; }
    // A method's body can use a member that its class declares elsewhere.
    !syntax::once(name, "has kernels", || !name.source.uses_of("__global__").is_empty() || !name.source.uses_of("__device__").is_empty())
        && name.keyword != "define" && has_namesake(name)
}

/// The project's own structs can have such a member too.
private fn convert_member(object, name) {
    if name.source.has_mark("native-warps") { return; }
    if !is_of_device(object.last) && has_namesake(name) { return name.mark(support::ANY_NAME); }
    if is_written(name) || name.next == "(" || object.first.previous == "&" && !ends_operand(object.first.previous.previous) { return; }
    "32"
}

private fn ends_operand(token) {
    token.kind in ["identifier", "number"] || token.text in [")", "]"]
}

private fn is_declared(name) {
    let before = if name.previous.text in ["&", "*"] && name.previous.previous == "int" { name.previous.previous } else { name.previous };
    before.kind == "identifier" && before.text !in ["return", "else", "do", "case", "unroll", "and", "or", "not", "xor", "throw"] && before.previous != "define"
}

private fn is_written(name) {
    name.next == "="
}

/// Whether the variable that ends with `last`, such as `devices[i]`, is declared as a device's properties.
private fn is_of_device(last) {
    let variable = if last == "]" { last.previous.enclosing.previous } else { last };
    if variable == ")" { return "Properties" in variable.text_before(60); }
    let types = global::PROPERTIES;
    syntax::once(variable, "is a device " + variable.text, || variable.source.uses_of(variable.text).some(|other| {
        let before = if other.previous.text in ["&", "*"] { other.previous.previous } else { other.previous };
        before.text in types
    }))
}

/// Whether the file or one of its headers declares a `warpSize`.
private fn has_namesake(name) {
    let file = name.source.file;
    syntax::once(name, "declares warpSize", || file.project.reached([file]).some(|other| {
        "warpSize" in other.words && other.open().uses_of("warpSize").some(|each| is_declared(each))
    }))
}

/// The attribute may reach the query through a helper in another file.
private fn mark_queries(project) {
    programs::mark(project.reached(project.reaching(project.using(global::ATTRIBUTES))), "asks-warp-size");
}

private fn convert_query(name) {
    let source = name.source;
    if !source.has_mark("asks-warp-size") || source.has_mark("native-warps") || syntax::is_declaration(name) { return; }
    let attribute = name.next.inside.arguments.get(1)?.text ?? "";
    let is_another = source.rules.renamed(attribute) != () || attribute.starts_with("hipDeviceAttribute");
    // With one macro for the function, every call must get ours.
    if is_another && attribute !in global::ATTRIBUTES && !source.rules.options.both_vendors { return; }
    support::need(name, "warp_query.h");
    "warp32_device_get_attribute"
}
