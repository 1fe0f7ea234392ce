//! The conditions of `#if`s. Each keeps CUDA's test, and gains one that changes its answer only for AMD.
import "hipify/features/conditions" as conditions;
import "hipify/features/levels" as levels;
import "hipify/features/macros" as macros;
import "hipify/features/vendors" as vendors;
import "hipify/syntax" as syntax;

export const KEYWORDS = ["if", "ifdef", "ifndef", "elif", "elifdef", "elifndef"];

// The mark of a file whose project defines the macros of CUDA's compiler itself.
export const POSES_AS_CUDA = "poses-as-cuda";

const AMD = "defined(__HIP_PLATFORM_AMD__)";

// The features whose macros only say that a header has been included. Our headers define those too.
export const SUPPLIED = [levels::FEATURES.bf16, levels::FEATURES.fp8];

// The macros that only one vendor's compiler or headers define.
const NVIDIA_MACROS = macros::COMPILER_MACROS.keys() + macros::COMPILER_VERSIONS.words + levels::NEVER.words
    + levels::FEATURES.gpu.macros.words + levels::FEATURES.cuda.macros.words;
const AMD_MACROS = macros::COMPILER_MACROS.values() + levels::FEATURES.values().map(|feature| feature.sign);

private fn all_as(names, value) {
    let macros = #{};
    for name in names { macros[name] = value; }
    macros
}

const WITHOUT_NVIDIA = all_as(NVIDIA_MACROS, ());
const WITHOUT_AMD = all_as(AMD_MACROS, ());
const TESTS_AMD = source::assume(all_as(AMD_MACROS, true));
const WITH_HIP = source::assume(vendors::HIP_MACROS);
const ON_AMD = source::assume(vendors::HIP_MACROS + all_as(NVIDIA_MACROS + ["__NVPTX__"], false) + #{ HIP_VERSION: syntax::NEWEST.HIP_VERSION });

/// Leaves the conditions alone that provide for AMD already.
fn keep_served(source) {
    for conditional in source.conditionals_on(global::TESTS_AMD) {
        for branch in conditional.alternatives { branch.directive.first.next.to(branch.directive).keep(); }
    }
}

/// Puts conditions for both vendors in place of the `edits` in conditions. Then undoes all that the
/// rules did in the branches that AMD does not take, and returns their bodies.
fn serve_both(source, edits) {
    let groups = #{};
    for edit in edits {
        let key = `${edit.span.directive.offset}`;
        if groups.contains(key) { groups[key].push(edit); } else { groups[key] = [edit]; }
    }
    let changes = [];
    for group in groups.values() { changes += changes_for(group); }
    for edit in edits { source.undo(edit.id); }
    // A choice that the tests make by themselves must be spelt out if a later run would no longer see its reason.
    let is_needed = changes.some(|change| !change.is_natural) || !changes.is_empty() && follows_header(source.file);
    for change in if is_needed { changes } else { [] } { change.span.replace(change.text); }
    let build = if source.has_mark("own-features") || source.has_mark(global::POSES_AS_CUDA) { global::WITH_HIP } else { global::ON_AMD };
    let dead = if edits.is_empty() { source.dead_branches(build) } else { newly_dead(source, build) };
    for branch in dead { branch.body.keep(); }
    dead.map(|branch| branch.body)
}

/// The dead branches, by the conditions as they are with their edits.
private fn newly_dead(source, build) {
    let directives = source.directives.filter(|directive| directive.keyword in global::KEYWORDS + ["else", "endif"]);
    let lines = directives.map(|directive| source::parse("", directive.rewritten()).tokens.map(|token| token.text).join(" "));
    source::parse("", lines.join("\n")).dead_branches(build).map(|branch| directives[branch.directive.line - 1].branch)
}

/// `edits` are those of one directive.
private fn changes_for(edits) {
    let directive = edits[0].span.directive;
    let condition = conditions::parse(directive, []);
    if directive.keyword.ends_with("def") { of_ifdef(condition.span) } else { of_part(condition, edits, ()) }
}

/// Whether a header's tests may have limited the choice in this file.
private fn follows_header(file) {
    let words = levels::words();
    let id = file.id;
    file.project.reached(file).some(|header| header.id != id && header.words.some(|word| word in words))
}

/// Whether the text of `span` says what `converted` does, once our headers are included.
private fn is_supplied(span, converted) {
    for feature in global::SUPPLIED { converted.replace(feature.sign, feature.macros); }
    converted == span.text
}

/// `span` is such as `ifdef NAME`.
private fn of_ifdef(span) {
    let converted = span.rewritten().text;
    if is_supplied(span, converted) { return []; }
    let keyword = span.first.text.split("f")[0] + "f";
    let natural = if global::WITHOUT_NVIDIA.contains(span.last.text) { span.first.text.ends_with("ndef") };
    let joined = join(as_expression(span.text), as_expression(converted), natural);
    [#{ span: span, text: `${keyword} ${joined.text}`, is_natural: false }]
}

private fn as_expression(text) {
    let words = text.words;
    if !words[0].ends_with("def") { return words.extract(1).join(" "); }
    `${if words[0].ends_with("ndef") { "!" } else { "" }}defined(${words[1]})`
}

/// The changes to a part of a condition, which is an operand of `parent`.
private fn of_part(part, edits, parent) {
    let span = part.span;
    let whole = edits.find(|edit| span in edit.span);
    if whole == () && part.contains("operands") {
        let changes = [];
        for operand in part.operands { changes += of_part(operand, edits, part); }
        return changes;
    }
    let converted = (whole?.span ?? span).rewritten().text.trimmed();
    // An operand is removed if it makes no difference.
    if converted == "" { converted = if parent?.operator == "||" { "0" } else { "1" }; }
    if is_supplied(span, converted) { return []; }
    let natural = truth(span, global::WITHOUT_NVIDIA);
    let newest = truth(span, levels::macros_in(levels::newest()));
    let is_natural = natural != () && converted == (if natural { "1" } else { "0" });
    if is_natural && natural == newest { return []; }

    let joined = join(span.text, converted, natural);
    if "?" in span || part.operator == "||" && joined.text != `${span.text} || ${joined.added}` { joined = join(`(${span.text})`, converted, natural); }
    let is_alone = parent == () || parent.operator == "&&" && parent.operands.len() == 1;
    let is_bare = is_alone || parent.operator == joined.operator;
    [#{ span: span, text: if is_bare { joined.text } else { `(${joined.text})` }, is_natural: is_natural }]
}

/// A test that says `original` for NVIDIA and `converted` for AMD, with its loosest `operator` and what that has `added`.
/// `natural` is what `original` says for AMD, if that is known.
private fn join(original, converted, natural) {
    let amd = global::AMD;
    if converted == "1" { return either(original, amd); }
    if converted == "0" { return both(original, "!" + amd); }
    let test = source::parse("", converted).span;
    if "||" in test || "?" in test { converted = `(${converted})`; }
    if natural != () && natural == truth(test, global::WITHOUT_AMD) {
        return if natural { both(original, converted) } else { either(original, converted) };
    }
    either(`(!${amd} && ${original})`, `(${amd} && ${converted})`)
}

private fn either(first, second) {
    #{ text: `${first} || ${second}`, operator: "||", added: second }
}

private fn both(first, second) {
    #{ text: `${first} && ${second}`, operator: "&&", added: second }
}

private fn truth(span, macros) {
    let value = span.value_with(macros);
    if value != () { value != 0 }
}
