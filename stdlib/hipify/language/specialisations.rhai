//! A function template's specialisation, which clang wants for the same sides as the template. nvcc does not.
import "hipify/language/device_code" as device_code;
import "hipify/syntax" as syntax;

export const SIDES = ["__host__", "__device__"];

fn rules(set) {
    set.rewrite("template < >", |m| match_sides(m.span().last));
}

private fn match_sides(close) {
    let name = close.next;
    while name.text !in [";", "{", "(", "struct", "class", ""] && name.next.text !in ["(", "<"] { name = name.next; }
    if name.kind != "identifier" || name.text in ["struct", "class"] || name.previous == "::" { return; }
    let words = expanded(name, device_code::words_before(name));
    let own = sides(words);
    if own == () { return; }
    let wanted = template_sides(name, own);
    if wanted == () { return; }
    // Where the host's compiler may read the file, only the project's macros can name the sides.
    let may_spell = syntax::is_cuda(name.source) || global::SIDES.some(|side| name.source.uses_of(side).some(|word| word.keyword == ""));
    if own.len() > wanted.len() || own.len() == wanted.len() && own[0] in words || !may_spell {
        name.warn("specialisation-sides", "clang needs this to be `" + wanted.join(" ") + "`, as its template is", "give both the same attributes");
        return;
    }
    let added = wanted.filter(|side| side !in words);
    // An inline function is compiled only for a side that calls it, so its body need not suit the other.
    if wanted.len() == 2 && !words.some(|word| word in ["inline", "__forceinline__", "__inline__", "constexpr"]) { added.push("inline"); }
    close.insert_after(" " + added.join(" "));
}

/// The `words` of the declaration of `name`, with those of every definition of the macros among them.
private fn expanded(name, words) {
    let index = 0;
    while index < words.len() {
        for found in name.source.file.project.definitions(words[index]) {
            if found.kind == "macro" { words += found.value.words.filter(|word| word !in words); }
        }
        index += 1;
    }
    words
}

/// The sides that the `words` of a declaration ask for, or `()` if it is a kernel or they may be hidden.
private fn sides(words) {
    let found = global::SIDES.filter(|side| side in words);
    let may_be_hidden = found.len() < 2 && words.some(|word| device_code::is_attribute_macro(word));
    if may_be_hidden || "__global__" in words || "constexpr" in words { return; }
    if found.is_empty() { ["__host__"] } else { found }
}

/// The sides of the first template of this name in the file, or `()` if it may be the same as `own`.
private fn template_sides(name, own) {
    for other in name.source.uses_of(name.text) {
        if other.offset >= name.offset { return; }
        if other.next != "(" { continue; }
        let words = device_code::words_before(other);
        let start = words.index_of("template");
        if start < 2 || words[start - 2] == ">" { continue; }
        let found = sides(expanded(other, words));
        // Overloads could be for other sides, so a name with several templates is left alone.
        return if found != own && !is_overloaded(other, name) { found };
    }
}

private fn is_overloaded(first, name) {
    let others = first.source.uses_of(name.text);
    others.some(|other| {
        if other.offset <= first.offset || other.offset >= name.offset || other.next != "(" { return false; }
        let words = device_code::words_before(other);
        let start = words.index_of("template");
        start >= 2 && words[start - 2] != ">"
    })
}
