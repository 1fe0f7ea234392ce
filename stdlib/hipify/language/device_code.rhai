//! Which side a function is for, and where a name is defined: questions that several topics ask.
import "hipify/syntax" as syntax;

/// The words before `token` in its declaration, last first, without what is in round or square brackets.
fn words_before(token) {
    token.texts_before([";", "{", "}"], 200)
}

/// Whether `token` is in the parameters or the body of a function that says it is for the GPU.
fn is_inside(token) {
    let brackets = token.enclosing;
    while !brackets.is_empty {
        if words_before(brackets.first).some(|word| word == "__global__" || word == "__device__" || is_attribute_macro(word)) { return true; }
        brackets = brackets.first.previous.enclosing;
    }
    false
}

/// Whether a word looks like a project's macro for `__device__`, such as `HOST_DEVICE`.
fn is_attribute_macro(word) {
    word == word.to_upper() && ("DEVICE" in word || "INLINE" in word || word == "HD" || word.ends_with("_HD"))
}

/// The first answer other than `()` that `ask` gives for this source, or else for a header that it reaches.
fn search(source, ask) {
    let answer = ask.call(source);
    if answer != () { return answer; }
    for file in source.file.project.reached([source.file]) {
        if file != source.file { answer = ask.call(file.open()); }
        if answer != () { return answer; }
    }
}

/// Whether a GPU compiler reads the source: it is a CUDA file, or a header that one reaches.
fn is_for_gpu_compiler(source) {
    syntax::is_cuda(source) || source.file.project.reaching([source.file]).some(|reader| syntax::is_cuda(reader))
}
