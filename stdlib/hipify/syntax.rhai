//! Questions about C++ that several rules ask.
import "rewrite/extensions" as extensions;

// The CUDA and the GPU that a port stands for where it can. What a project supplies for older ones, or for an editor, is dead.
export const NEWEST = #{
    __CUDA_ARCH__: 1210, CUDA_VERSION: 12090, CUDART_VERSION: 12090, HIP_VERSION: 12090, __CUDACC_VER_MAJOR__: 12, __INTELLISENSE__: false,
};
export const OUTDATED = source::assume(NEWEST);

/// Whether a name is being declared: it follows a type, or `#define`. An intrinsic that a dead branch
/// supplies is kept as it is there, and does not count.
fn is_declaration(name) {
    let is_declared = if name.previous.text in ["*", "&", "&&", ">"] { has_parameters(name) } else { follows_name(name) };
    if !is_declared || !name.is_dead(global::OUTDATED) { return is_declared; }
    if name.keyword == "" && name.text.starts_with("__") { name.keep(); false } else { true }
}

/// Whether a name calls a function of the global namespace.
fn is_call(name) {
    name.next == "(" && name.previous.text !in [".", "->"] && !is_qualified(name) && !is_declaration(name)
}

/// Whether a name is in a namespace or a class.
fn is_qualified(name) {
    name.previous == "::" && follows_name(name.previous)
}

/// Whether the word before `token` goes with it, rather than starting a statement or naming a macro.
private fn follows_name(token) {
    let before = token.previous;
    before.kind == "identifier" && before.text !in ["return", "else", "do", "case", "throw", "and", "or", "not", "xor"] && before.previous != "define"
}

/// Whether a body follows the brackets after `name`, or they start with two words, as `int n` does.
private fn has_parameters(name) {
    let list = name.next.inside;
    list.first.kind == "identifier" && list.first.next.kind == "identifier" || list.next.next.text in ["{", "const", "noexcept"]
}

/// The partner of an opening bracket.
fn closing(open) {
    if open.inside.is_empty { open.next } else { open.inside.next }
}

/// The braces or the expression that start at `first`.
fn value_at(first) {
    if first == "{" { return first.to(closing(first)); }
    let last = first;
    let token = first;
    while token.text !in [";", ",", ")", "}", ""] && token.keyword == first.keyword {
        last = if token.text in ["(", "[", "{"] { closing(token) } else { token };
        token = last.next;
    }
    first.to(last)
}

/// The brackets that end at `close`, with what they hold.
fn brackets_ending(close) {
    let last = close.previous;
    if last.text in ["(", "[", "{"] { last.to(close) } else { last.enclosing }
}

/// Whether only a GPU compiler reads the file. Standard input, which has no extension, counts as such.
fn is_cuda(source) {
    extensions::of_language(source.path) in ["cu", "cuh", "hip", ""]
}

/// Whether the file of `span` already reaches HIP's runtime header.
fn is_built_with_hip(span) {
    let file = span.source.file;
    once(span, "is built with HIP", || file.project.reached([file]).some(|seen| seen.includes.some(|path| path.name == "hip/hip_runtime.h")))
}

/// The places of the findings so far that stop the build.
fn build_stoppers(source) {
    let places = [];
    for warning in source.warnings {
        if !warning.finding.is_caution { places.push(warning.span); }
    }
    places
}

/// What `test` says, found out only once for each `question` about the file of `span`. Without
/// this, a search of the file at every match would take time by the square of its size.
fn once(span, question, test) {
    let source = span.source;
    if source.has_mark("yes: " + question) { return true; }
    if source.has_mark("no: " + question) { return false; }
    let answer = test.call();
    span.mark((if answer { "yes: " } else { "no: " }) + question);
    answer
}

/// A place can be found in several ways, and must be changed only once for each `topic`.
fn is_first_visit(place, topic) {
    let label = `${topic} at ${place.offset} ${place.len}`;
    if place.source.has_mark(label) { return false; }
    place.mark(label);
    true
}
