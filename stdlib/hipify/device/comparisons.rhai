//! Comparisons of 16-bit floating-point values, some of which HIP's operators answer otherwise than CUDA's.
import "hipify/api/usages" as usages;
import "hipify/language/device_code" as device_code;
import "hipify/support" as support;
import "hipify/syntax" as syntax;

// The names of each type, and its operators that differ, each with the function that CUDA's calls.
export const TYPES = [
    #{ names: "half __half nv_half __nv_half", functions: #{ "<=": "hle", ">=": "hge" } },
    #{ names: "half2 __half2 nv_half2 __nv_half2", functions: #{ "!=": "hbneu2", "<=": "hble2", ">=": "hbge2" } },
    #{ names: "nv_bfloat162 __nv_bfloat162", functions: #{ "!=": "hbneu2", "<": "hblt2", "<=": "hble2", ">": "hbgt2", ">=": "hbge2" } },
];

// What can stand before and after a whole comparison.
const BEFORE = ["(", ",", "=", "+=", "|=", "&=", "return", "&&", "||", "?", ":", ";", "{"];
const AFTER = [")", ",", ";", "&&", "||", "?", ":", "}", ""];

// A name before one of the operators, with any subscripts, and a name or member after one.
const COMPARED = [`(?-u)\b(NAMES)\s*(\[[ -:<-~]*?\]\s*)?(SIGNS)`, `(?-u)(SIGNS)[\s*]*([\w\[\]]+(\.|->))*(NAMES)\b`];
const WORD = text::regex(`(?-u)\w+`);

fn rules(set) {
    for row in global::TYPES {
        let type = row;
        set.mark(type.names.words, "type " + type.names);
        set.finish("type " + type.names, |source| mend(source, type));
    }
}

private fn mend(source, type) {
    // Operands by the offset of their operator.
    let lefts = #{};
    let rights = #{};
    for mention in worth_following(source, type) {
        for object in usages::of(mention).objects {
            if object.next.text in type.functions && object.previous.text in global::BEFORE { lefts[`${object.next.offset}`] = object; }
            if object.previous.text in type.functions && object.next.text in global::AFTER { rights[`${object.previous.offset}`] = object; }
        }
    }
    if lefts.is_empty() && rights.is_empty() || !device_code::is_for_gpu_compiler(source) { return; }
    for place in (lefts + rights).keys() {
        let left = lefts.get(place);
        let right = rights.get(place);
        let sign = left?.next ?? right.previous;
        let function = type.functions[sign.text];
        if left != () && right != () && syntax::is_cuda(source) {
            support::need(sign, "half_tests.h");
            let middle = sign.gap_before.to(sign);
            sign.causes(|| {
                left.insert_before(`hip_support::${function}(`);
                middle.replace(",");
                right.insert_after(")");
            });
        } else {
            let message = "HIP's `" + sign.text + "` on this 16-bit type can answer otherwise than CUDA's";
            sign.caution("half-comparison", message, "write `__" + function + "(a, b)`");
        }
    }
}

/// The mentions of the type that make an alias, or declare something that may be compared. Following each would be slow.
private fn worth_following(source, type) {
    let chosen = [];
    let by_name = #{};
    for mention in source.marked("type " + type.names) {
        let name = mention.next;
        if name.kind == "punct" && name.text !in ["&", "*", ">", ";"] { continue; }
        if mention.previous.text in ["typedef", "="] { chosen.push(mention); continue; }
        while name.text in ["const", "&", "*", ">", "__restrict__"] { name = name.next; }
        if name.kind != "identifier" { continue; }
        // Further variables may follow, as in `half a, b;`.
        if name.next.text in [",", "=", "["] && mention.enclosing.first != "(" && syntax::value_at(name).next == "," { chosen.push(mention); continue; }
        if name.text in by_name { by_name[name.text].push(mention); } else { by_name[name.text] = [mention]; }
    }
    let names = by_name.keys().join("|").replaced("$", "[$]");
    for pattern in if names == "" { [] } else { global::COMPARED } {
        let compared = text::regex(pattern.replaced("SIGNS", type.functions.keys().join("|")).replaced("NAMES", names));
        for found in compared.find_all(source.span.text) {
            for word in global::WORD.find_all(found) { chosen += by_name.remove(word) ?? []; }
        }
    }
    // Other libraries have a `half` too.
    chosen.filter(|mention| !syntax::is_qualified(mention) && mention.definitions.is_empty())
}
