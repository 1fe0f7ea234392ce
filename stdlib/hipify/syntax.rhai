//! Questions about C++ that several rules ask.

/// Whether a name is being declared: it follows a type, or `#define`.
fn is_declaration(name) {
    if name.previous.text in ["*", "&", "&&", ">"] { has_parameters(name) } else { follows_name(name) }
}

/// Whether a name is in a namespace or a class.
fn is_qualified(name) {
    name.previous == "::" && follows_name(name.previous)
}

/// Whether the word before `token` goes with it, rather than starting a statement or naming a macro.
private fn follows_name(token) {
    let before = token.previous;
    before.kind == "identifier" && before.text !in ["return", "else", "do"] && before.previous != "define"
}

/// Whether a body follows the brackets after `name`, or they start with two words, as `int n` does.
private fn has_parameters(name) {
    let list = name.next.inside;
    list.first.kind == "identifier" && list.first.next.kind == "identifier" || list.next.next.text in ["{", "const", "noexcept"]
}

/// Whether only a GPU compiler reads the file. Standard input, which has no extension, counts as such.
fn is_cuda(source) {
    source.path.extension in ["cu", "cuh", "hip", ""]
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
