//! The support headers in `hipify/support/`, which supply what CUDA has and HIP lacks.
//!
//! A port gets those that it uses in one folder, and a file that is converted alone gets their text.
//! > let code = source::parse("a.cu", "acme_sum(x);");
//! Public.
import "hipify/includes/runtime_header" as runtime_header;
import "rewrite/additions" as additions;

export const FOLDER = "hip_support";

// With `--both-vendors`, the line that opens AMD's side, and that with the start of an include of ours.
export const GUARD = "#ifdef __HIP_PLATFORM_AMD__";
export const GUARDED = GUARD + "\n#include \"";

// There, the mark of a file that must include its support headers itself, and that of a use
// of a name which a macro may or may not rename.
export const INCLUDED = "includes-support";
export const ANY_NAME = "any-name";

// What stands before pasted text, so that no later run converts it or pastes it again.
const PASTED = "// rhoc: off. A copy of hip_support/";

/// Says that the source of `span` needs the header `hipify/support/NAME`, unless that span is kept.
/// > support::need(code.span.first, "acme.h"); code.has_mark(support::label("acme.h")) // => true
fn need(span, name) {
    span.mark(label(name));
}

/// The mark that says the same, for `set.marking`.
fn label(name) {
    "support " + name
}

/// The headers that a source needs.
/// > support::needed(code) // => []
fn needed(source) {
    source.labels(label(""))
}

/// Has the file `hipify/support/NAME` added to the port of `span`, and returns the way to it from the
/// folder of that span's file. `()` if the file is converted alone. This is for what is no header.
/// > support::add(code.span, "acme.sh") // => ()
fn add(span, name) {
    let folder = way_to_folder(span.source);
    if folder == () { return; }
    additions::need(span, name);
    folder + name
}

/// Whether an `Entry` of a walk lies in a folder of support files, at any depth.
/// > support::holds(fs::entry("a/hip_support/b/c.h", "file", "hip_support/b/c.h")) // => true
fn holds(entry) {
    entry.path.parent.name == global::FOLDER || `/${global::FOLDER}/` in "/" + entry.relative.escaped
}

/// Adds the step that includes or pastes the headers. It must follow every step that needs one.
/// > support::rules(rewrite::rules(#{ tops: [] }))
fn rules(set) {
    set.finish(|source| supply(source));
}

/// The text of each of the `names`, and of the siblings that it includes, by name.
/// > support::read_all([]) // => #{}
fn read_all(names) {
    let texts = #{};
    while !names.is_empty() {
        let name = names.pop();
        if texts.contains(name) { continue; }
        texts[name] = library::read("hipify/support/" + name).text.replaced("\r\n", "\n");
        if !texts[name].ends_with("\n") { texts[name] += "\n"; }
        names += siblings(texts[name]);
    }
    texts
}

private fn siblings(text) {
    let names = [];
    for rest in ("\n" + text).split("\n#include \"").extract(1) { names.push(rest.split(`"`, 2)[0]); }
    names
}

private fn supply(source) {
    if source.path.parent.name == global::FOLDER { return source.span.keep(); }
    let is_for_both = source.rules.options.get("both_vendors") == true;
    if is_for_both && !source.has_mark(global::INCLUDED) { return; }
    let names = needed(source);
    let has_some = source.bytes.find(global::FOLDER, 0) != ();
    if names.is_empty() && !has_some { return; }
    let folder = way_to_folder(source);
    let earlier = if has_some { included(source, folder) } else { [] };
    if names.is_empty() { return; }

    let pasted = source.comments_with(global::PASTED);
    let present = read_all(earlier).keys() + pasted.map(|comment| comment.text.words[-1].name);
    let wanted = names.filter(|name| name !in present);
    if wanted.is_empty() { return; }
    let first = source.extent(wanted.map(|name| label(name))).first;
    let texts = read_all(wanted);
    let text = if folder == () {
        in_order(texts, wanted, present).map(|name| copy(name, texts[name])).join("\n")
    } else {
        for name in wanted { additions::need(first, name); }
        outermost(texts, wanted).map(|name| `#include "${folder}${name}"`).join("\n")
    };
    if is_for_both { text = [global::GUARD, text, "#endif"].join("\n"); }
    // A new header may use one that is there already.
    let end = if !pasted.is_empty() { source.comments_with("// rhoc: on").find(|comment| comment.offset > pasted[-1].offset) };
    if end == () { runtime_header::add_after(first, text); } else { first.causes(|| end.insert_after("\n" + text)); }
}

/// The library's headers that an earlier run has made the source include. They are still in use.
private fn included(source, folder) {
    let names = [];
    for path in source.includes {
        let name = path.text.name;
        if path.text.parent.name != global::FOLDER || !is_in_library(name) { continue; }
        if folder != () && path == folder + name { additions::need(path, name); }
        names.push(name);
    }
    names
}

/// Whether there is a support file of this name.
/// > support::is_in_library("acme.h") // => false
fn is_in_library(name) {
    try { library::read("hipify/support/" + name); } catch { return false; }
    true
}

/// The relative path of the folder, with a `/` at its end, or `()` if the source is converted alone.
private fn way_to_folder(source) {
    way_from(source.path, source.rules?.options?.get("tops") ?? [])
}

/// The same for the file at `path`, given the folders that can get support files.
/// > support::way_from(fs::path("a/b.sh"), [fs::resolve(".")]) // => "../hip_support/"
fn way_from(path, tops) {
    let top = additions::top_of(tops, path);
    if top == () { return; }
    let way = global::FOLDER + "/";
    let folder = fs::resolve(path.parent);
    while folder != top {
        way = "../" + way;
        folder = folder.parent;
    }
    way
}

/// Those of the `names` that no other includes. `texts` are from `read_all`.
/// > support::outermost(#{}, []) // => []
fn outermost(texts, names) {
    if names.len() == 1 { return names; }
    let inner = [];
    for text in texts.values() { inner += siblings(text); }
    let outer = names.filter(|name| name !in inner);
    // Headers that include each other are all inner ones.
    if read_all(outer).len() == texts.len() { outer } else { names }
}

/// The `names` and their siblings, each after those that it includes, and without those that are `done`.
private fn in_order(texts, names, done) {
    let order = [];
    for name in names {
        if name in done + order { continue; }
        order += in_order(texts, siblings(texts[name]), done + order + [name]) + [name];
    }
    order
}

private fn copy(name, text) {
    let lines = text.lines.filter(|line| !line.starts_with(`#include "`));
    [global::PASTED + name, lines.join("\n"), "// rhoc: on"].join("\n")
}
