//! The edits that stay in a source. Their lines are written twice: converted for AMD, and as they were for NVIDIA.
import "hipify/both/sorting" as sorting;
import "hipify/support" as support;

// NVIDIA's side shows a later run no more what AMD's needs, so this comment does.
const USES = "// uses hip_support/";

/// Takes an entry of `sorting`, and leaves in its source only the edits that the header cannot make.
fn write(entry) {
    let source = entry.source;
    let places = entry.forks;
    let calls = [];
    for macro in entry.macros {
        if macro.parameters != "" {
            if !macro.is_local { calls.push(macro); } else if macro.site != () { places.push(macro.site); }
        } else if macro.is_local {
            places += source.renamed_at(macro.name, macro.to);
        }
    }
    let needs = if places.is_empty() || source.has_mark(support::INCLUDED) { [] } else { needs_from_end(source) };
    for lines in merged(places) {
        let needed = #{};
        while !needs.is_empty() && needs[-1].place.line <= lines.last_line {
            let need = needs.pop();
            if need.place in lines { needed[need.name] = true; }
        }
        fork(lines, needed.keys());
    }
    for macro in calls { for id in macro.edits { source.undo(id); } }

    let harmless = [];
    for rename in source.renames {
        if sorting::is_harmless(rename.rule, rename.to) { harmless += source.renamed_at(rename.name, rename.to); }
    }
    source.undo_renames();
    // Each of those drops a word.
    for word in harmless { word.remove_word(); }
}

/// The support headers that the AMD sides of an earlier run need.
fn supports(source) {
    let names = [];
    for comment in source.comments_with(global::USES) { names += comment.text.split(global::USES)[1].replaced(",", " ").words; }
    names.filter(|name| name.extension == "h" && "/" !in name && support::is_in_library(name))
}

/// Each `place` that needs a support header, with that one's `name`. The last comes first.
private fn needs_from_end(source) {
    let needs = [];
    for name in support::needed(source) {
        for place in source.marked(support::label(name)) { needs.push(#{ place: place, name: name }); }
    }
    needs.sort(|a, b| b.place.offset - a.place.offset);
    needs
}

/// The lines of the `places`, in order. Those that overlap or touch are one span.
private fn merged(places) {
    let all = places.map(|place| lines_of(place));
    all.sort(|a, b| a.offset - b.offset);
    let joined = [];
    for lines in all {
        if joined.is_empty() || lines.line > joined[-1].last_line + 1 { joined.push(lines); } else { joined[-1] = joined[-1].to(lines); }
    }
    joined
}

/// Whole lines, and the whole of each call in them that may be a macro's, since no directive may stand among its arguments.
private fn lines_of(place) {
    let lines = place.logical_lines;
    loop {
        let wider = lines;
        for end in [lines.first, lines.last] {
            let group = if end == "(" { end.inside.enclosing } else if end == ")" { end.previous.enclosing } else { end.enclosing };
            if end == ")" && group in lines { group = end.enclosing; }
            if group.first != "(" || !may_be_macro(group.previous) { continue; }
            wider = (if group.offset < wider.offset { group.to(wider) } else { wider.to(group) }).logical_lines;
        }
        if wider in lines || !is_balanced(wider.source, wider.text) { return lines; }
        lines = wider;
    }
}

private fn may_be_macro(name) {
    let text = name.text;
    name.kind == "identifier" && (text == text.to_upper() || text.starts_with("__") || text == "assert"
        || name.source.rules.renamed(text) != () || name.definitions.some(|definition| definition.kind == "macro"))
}

/// Whether each conditional in the text has both its ends there.
private fn is_balanced(source, text) {
    let depth = 0;
    for directive in source::parse(source.path, text).directives {
        let keyword = directive.keyword;
        if keyword.starts_with("if") { depth += 1; } else if depth == 0 && (keyword.starts_with("el") || keyword == "endif") { return false; }
        if keyword == "endif" { depth -= 1; }
    }
    depth == 0
}

/// `needed` has the support headers that AMD's side needs.
private fn fork(lines, needed) {
    let source = lines.source;
    let converted = lines.rewritten().text;
    if converted == lines.text { return; }
    if !is_balanced(source, lines.text) || !is_balanced(source, converted) { refuse(lines); }
    let comment = if needed.is_empty() { "" } else { ` ${global::USES}${needed.join(", ")}` };
    let ending = |text| if text == "" || text.ends_with("\n") || text.ends_with("\r") { "" } else { "\n" };
    let last = ending.call(lines.text) + "#endif\n";
    if source::parse(source.path, converted).span.is_empty && converted.trimmed().lines.len() <= 1 {
        // AMD's side has at most a comment, which then explains the test.
        lines.fork(support::GUARD.replaced("ifdef", "ifndef") + "\n", ending.call(converted), last);
    } else {
        lines.fork(support::GUARD + comment + "\n", ending.call(converted) + "#else\n", last);
    }
}

private fn refuse(lines) {
    let edits = lines.source.edits;
    let edit = edits.find(|edit| edit.span in lines);
    throw error("one-vendor", `the rule at ${edit.file}:${edit.line} changes only part of a conditional, which cannot be done for AMD alone`)
        .at(edit.span).help("have it change only the condition or whole conditionals, or protect these lines with `// rhoc: keep`");
}
