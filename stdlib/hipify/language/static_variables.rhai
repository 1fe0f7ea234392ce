//! Device variables that only their own file sees. With separable compilation, clang 21 loses one that a kernel
//! uses before the host does, and the program does not link. Marking it as used prevents that.
import "hipify/language/device_code" as device_code;
import "hipify/syntax" as syntax;

// The calls by which the host reaches such a variable.
export const ACCESSES = "cudaMemcpyToSymbol cudaMemcpyToSymbolAsync cudaMemcpyFromSymbol cudaMemcpyFromSymbolAsync cudaGetSymbolAddress cudaGetSymbolSize";

fn rules(set) {
    if set.options.is_separable { set.rewrite(global::ACCESSES.words.map(|name| name + "($args...)"), |m| keep_variables(m.args)); }
}

private fn keep_variables(args) {
    for value in args.arguments.extract(0, 2) {
        let name = value.last;
        if name.kind != "identifier" || name.source.has_mark("kept " + name.text) { continue; }
        name.mark("kept " + name.text);
        for other in name.source.uses_of(name.text) { if declares_local(other) { mark_used(other.statement.first); } }
    }
}

private fn declares_local(name) {
    let words = device_code::words_before(name);
    let is_local = "static" in words || name.enclosing.previous == "namespace";
    is_local && ("__device__" in words || "__constant__" in words) && name.enclosing.first != "(" && "__attribute__" !in words
}

private fn mark_used(start) {
    if syntax::is_first_visit(start, "used") { start.replace(`__attribute__((used)) ${start}`); }
}
