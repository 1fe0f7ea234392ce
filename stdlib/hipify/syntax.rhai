//! Questions about C++ that several rules ask.

/// Whether a name is being declared: it follows a type, or `#define`.
fn is_declaration(name) {
    let before = name.previous;
    before.kind == "identifier" && before.text !in ["return", "else", "do"] && before.previous != "define"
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
