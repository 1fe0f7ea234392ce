//! What each of a source's edits can become: a part of the header, an edit for both vendors, or one for AMD alone.
//!
//! The result is an entry, with the `source` and these:
//!   `macros`:   the definitions that would spare edits. Each has a `name`, `parameters` or "", the text that it
//!               expands `to`, the `rule` and `file` of its edits, and their `count`. If it `is_local`, they stay in the source;
//!   `includes`: each header's `path`, the `target` that stands for it or "", and lines that must come `before` that;
//!   `forks`:    the spans whose edits only AMD may see;
//!   `dead`:     the bodies of the branches that AMD does not take.
import "hipify/both/call_macros" as call_macros;
import "hipify/both/directives" as directives;
import "hipify/both/surveys" as surveys;
import "hipify/features/macros" as macros;
import "hipify/includes/pytorch" as pytorch;
import "hipify/support" as support;

// The rules whose edits nvcc accepts and compiles to the same code, each with the form of those edits.
export const HARMLESS = #{
    "c-library": text::regex(`^$`),
    calls: text::regex(`^(, 0|(reinterpret_cast<const void\*>|\(const void\*\))\(\.\.\.\))$`),
    "dependent-names": text::regex(`^template $`),
    inherited: text::regex(`^this->$`),
    launches: text::regex(`^(<<<|>>>)$`),
    numbers: text::regex(`^\((int|unsigned)\)$`),
    register: text::regex(`^$`),
    specialisations: text::regex(`^(\s|__host__|__device__)*$`),
    "vector-operators": text::regex(`#ifndef __HIP_PLATFORM_AMD__|#endif`),
    "vector-values": text::regex(`^([ ,0{}]*|half2|\{.*\.z\})$`),
    warps: text::regex(`^, 32$`),
};

// The rules whose renames PyTorch's own hipify makes while it builds an extension.
export const PYTORCH_RULES = ["names", "scopes"];

// What would end a `#define` early, or mean something else in one.
const NO_MACRO_BODY = text::regex(`[\r\n#]|//|\\\s*$`);

// A path that can name a file below the forwarding headers' folder.
const PLAIN_PATH = text::regex(`^[\w+-]+([./][\w+-]+)*$`);

/// Sorts the edits, and undoes those that a build for both vendors has no use for.
fn sort(source) {
    let entry = #{ source: source, macros: [], includes: [], forks: [] };
    let edits = source.other_edits;
    let in_conditions = [];
    for edit in edits {
        if is_needless(edit) { source.undo(edit.id); } else if is_in_condition(edit) { in_conditions.push(edit); }
    }
    // A macro is expanded in a condition too, unless that asks whether it is defined.
    let values = in_conditions.drain(|edit| edit.rule == "names" && edit.span.keyword in ["if", "elif"] && "defined" !in edit.span.directive);
    for edit in values { source.undo(edit.id); }
    entry.dead = directives::serve_both(source, in_conditions);
    for edit in values {
        if entry.dead.some(|body| edit.span in body) { continue; }
        entry.macros.push(#{ name: edit.span.text, parameters: "", to: form(edit), rule: edit.rule, file: edit.file, count: 1, is_local: false });
    }

    let causes = #{};
    let preludes = #{};
    for edit in if edits.is_empty() { [] } else { source.other_edits } {
        // Code elsewhere can cause an edit there.
        if entry.dead.some(|body| edit.span in body) { source.undo(edit.id); continue; }
        if is_in_condition(edit) { continue; }
        // An include can also be why an extension includes its support headers, which must stay.
        if edit.cause.kind == "header" && support::GUARDED !in form(edit) && entry.forward(edit) { continue; }
        if is_prelude(edit) {
            preludes[`${edit.span.line}`] = (preludes.get(`${edit.span.line}`) ?? "") + form(edit);
            source.undo(edit.id);
            continue;
        }
        let key = `${edit.cause.offset}`;
        if causes.contains(key) { causes[key].push(edit); } else { causes[key] = [edit]; }
    }
    if !preludes.is_empty() { entry.includes.for_each(|| this.before = preludes.get(`${this.line}`) ?? ""); }
    for path in source.marked(surveys::ROCM_INCLUDE) {
        let name = path_of(path.first);
        if global::PLAIN_PATH.matches(name) && entry.includes.all(|include| include.line != path.line) {
            entry.includes.push(#{ path: name, target: name, before: "", line: path.line });
        }
    }

    let is_extension = source.has_mark(support::INCLUDED);
    let called = #{};
    for group in causes.values() {
        let harmful = group.filter(|edit| !is_harmless(topic_of(edit), form(edit)));
        let macro = if !is_extension { call_macros::of(group, harmful.is_empty()) };
        if macro == () { entry.forks += harmful.map(|edit| edit.span); continue; }
        entry.macros.push(macro);
        called[macro.name] = (called.get(macro.name) ?? 0) + 1;
    }
    for rename in source.renames {
        if is_harmless(rename.rule, rename.to) { continue; }
        // A call's macro takes in the new name.
        if called.contains(rename.name) {
            rename.count = source.renamed_at(rename.name, rename.to).filter(|name| entry.macros.all(|macro| macro.get("site")?.offset != name.offset)).len();
            if rename.count == 0 { continue; }
        }
        rename.parameters = "";
        rename.is_local = is_extension && rename.rule !in global::PYTORCH_RULES || is_tested_by_others(rename) || global::NO_MACRO_BODY.matches(rename.to);
        entry.macros.push(rename);
    }
    entry
}

/// Whether an edit that `rule` made, and that writes `text`, can be made for both vendors.
fn is_harmless(rule, text) {
    global::HARMLESS.get(rule)?.matches(text) ?? text.trimmed().starts_with(support::GUARDED)
}

/// The edit's rule. A step that finishes a source has none, and goes by its file.
private fn topic_of(edit) {
    if edit.rule == "" && "hipify/" in edit.file { edit.file.stem.replaced("_", "-") } else { edit.rule }
}

/// What an edit writes, with `...` for what it quotes.
private fn form(edit) {
    edit.parts.map(|part| if type_of(part) == "string" { part } else { "..." }).join("")
}

private fn is_needless(edit) {
    let text = form(edit);
    // The header includes the runtime, and the C headers that nvcc does.
    if edit.file.ends_with("runtime_header.rhai") { return support::GUARDED !in text; }
    // A message may go on using CUDA's word, as the code does.
    if edit.rule == "strings" { return !edit.span.source.has_mark("loads-symbols"); }
    // The first does nothing on AMD, and the condition that the second would record stays.
    text.starts_with("HIP_SYMBOL(") && edit.rule == "calls" || text.starts_with(" /* was: ")
        || edit.file.ends_with("pytorch.rhai") && edit.cause.kind != "header"
        || edit.span.keyword in ["error", "warning"]
        || edit.span.keyword == "undef" && edit.span.branch?.directive?.text == support::GUARD
}

/// Whether the edit adds lines that a library's header needs before it.
private fn is_prelude(edit) {
    edit.span.is_empty && edit.span.text_after(1) == "#" && "hipify/libraries/" in edit.file
}

private fn is_in_condition(edit) {
    let span = edit.span;
    span.keyword in directives::KEYWORDS && edit.cause.kind != "header" && span.first != "#" && span in span.directive
}

/// Other projects' headers take these macros to mean CUDA, so they must not be defined.
private fn is_tested_by_others(rename) {
    rename.rule == "compiler-macros" && rename.name !in macros::NEEDLESS.words || rename.file.ends_with("branches.rhai")
}

private fn path_of(header) {
    header.text.sub_string(1, header.text.len - 2)
}

/// Has a header of the same name stand in for an edit of an include, if one can. `this` is the entry.
private fn forward(edit) {
    let header = edit.cause.first;
    let path = path_of(header);
    let line = header.line;
    // The compiler would find the project's own file first.
    let is_own = edit.rule.starts_with("team") && header.source.file.includes.some(|include| include.line == line && include.file != ());
    if is_own || !global::PLAIN_PATH.matches(path) { return false; }
    if header.source.has_mark(support::INCLUDED) && !pytorch::converts(path) { return false; }
    if this.includes.get(-1)?.line != line {
        let converted = header.rewritten().text;
        let target = converted.sub_string(1, converted.len - 2);
        this.includes.push(#{ path: path, target: if target == path { "" } else { target }, before: "", line: line, place: header });
    }
    header.source.undo(edit.id);
    true
}
