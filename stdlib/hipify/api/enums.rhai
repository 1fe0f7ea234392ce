//! Numbers that stand for the constants of an enum whose numbers differ in HIP: the table `enums.tsv`.
import "hipify/api/usages" as usages;
import "hipify/syntax" as syntax;
import "hipify/tsv" as tsv;

// Programs pass a status through integers and back all the time, which keeps its meaning.
export const STATUSES = "cudaError cudaError_t";

// Queries that other rules adapt or report, which they can do only where the source names them.
export const OTHER_ANSWERS = `cudaDevAttrWarpSize CU_DEVICE_ATTRIBUTE_WARP_SIZE
    cudaDevAttrComputeCapabilityMajor CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR`;

// What stands before a whole operand of a comparison, and after one.
const STARTS = ["(", ",", "=", "&&", "||", "?", ":", "return"];
const ENDS = [")", ";", ",", "&&", "||", "?", ":"];

const ARITHMETIC = ["<", "<=", ">", ">=", "+", "-", "*", "&", "^"];

fn rules(set) {
    let file = "hipify/api/enums.tsv";
    let listed_for = #{};
    for row in tsv::rows(file) {
        let listed = row.cells[1];
        // Most headers name a status, which is next to never compared with a number that has moved.
        for type in row.cells[0].words { if !is_status(type) { listed_for[type] = listed; } }
        set.written_at(file, row.line).rewrite(row.cells[0].words, |m| check_type(m.span(), listed));
    }
    usages::in_includers(set, "holds-enum", listed_for.keys(), |type, found| check_places(found, type, listed_for[type]));
    let definitions = ["enum { $body... }", "enum $name { $body... }", "enum class $name { $body... }"];
    set.rewrite(definitions, |m| check_own_enum(m.body));
}

private fn is_status(type) {
    type in global::STATUSES.words || "status" in type.to_lower()
}

/// Looks at one mention of a type, whose constants are `listed` as in the table.
private fn check_type(type, listed) {
    let mentions = [type] + (usages::alias_uses(type) ?? []);
    for mention in mentions {
        let operand = cast_operand(mention);
        if operand != () { check_cast(type, operand, listed); }
    }
    check_places(usages::of(type), type.text, listed);
}

private fn check_places(found, type, listed) {
    for value in found.values {
        // C++ never takes a number for an enum, so there it is meant for another overload.
        let is_argument = value.previous.text in ["(", ","] && value.source.path.extension != "c";
        if value.len == 1 && value.kind == "number" && !is_argument { name_number(value, listed); }
    }
    for object in found.objects {
        if !syntax::is_first_visit(object, "enum") { continue; }
        check_comparisons(object, listed);
        if !is_status(type) { check_as_number(object, listed); }
    }
}

/// What is cast to `type` here, or `()`.
private fn cast_operand(type) {
    let open = usages::start_of(type).previous;
    let before = open.previous;
    if type.next == ">" && before == "static_cast" { return type.next.next.inside; }
    if type.next == "(" && syntax::closing(type.next).next != "(" { return type.next.inside; }
    if open != "(" || type.next != ")" || before.kind == "identifier" && before.text !in ["return", "case"] { return; }
    open.find("($type...) $operand").get(0)?.operand
}

private fn check_cast(type, operand, listed) {
    if operand.is_empty { return; }
    if operand.value != () && !may_be_overridden(operand) { return name_number(operand, listed); }
    let constants = constants(listed, type.source);
    if is_status(type.text) || !constants.some(|constant| constant.has_moved) || is_made_of(operand, constants) { return; }
    let choices = [1, 0].map(|number| constants.find(|constant| constant.number == number)?.new_name ?? "");
    if is_bool(operand) && "" !in choices {
        operand.insert_before("(");
        return operand.insert_after(` ? ${choices[0]} : ${choices[1]})`);
    }
    let example = constants.find(|constant| constant.has_moved);
    operand.caution("enum-number", "this is right only if it came from a constant: " + difference(example), "choose between the named constants");
}

/// A macro under `#ifndef` is only a default, which the build can change with `-D`.
private fn may_be_overridden(operand) {
    operand.tokens.some(|token| token.kind == "identifier" && token.definitions.some(|found| found.kind == "macro" && found.is_conditional))
}

/// Whether an expression names one of `constants`, or is a variable that was set to one.
private fn is_made_of(operand, constants) {
    let names_one = |span| constants.some(|constant| constant.name in span);
    if operand.len != 1 { return names_one.call(operand); }
    let is_set_to_one = || operand.source.uses_of(operand.text).some(|name| name.next == "=" && names_one.call(name.statement));
    names_one.call(operand) || syntax::once(operand, `${operand.text} holds ${constants[0].name}`, is_set_to_one)
}

private fn is_bool(operand) {
    if operand.len != 1 { return false; }
    for m in operand.source.find("bool " + operand.text) {
        for place in usages::uses(m.span().last) { if place.offset == operand.offset { return true; } }
    }
    false
}

/// Names the numbers that an object of the type is compared with or switched on.
private fn check_comparisons(object, listed) {
    let after = object.next.next;
    let before = object.previous.previous;
    if object.next.text in ["==", "!="] && after.kind == "number" && after.next.text in global::ENDS {
        name_number(after, listed);
    } else if object.previous.text in ["==", "!="] && before.kind == "number" && before.previous.text in global::STARTS {
        name_number(before, listed);
    } else if before == "switch" && after == "{" {
        for m in after.inside.find("case $label :") {
            if m.label.kind == "number" && m.label.enclosing.offset == after.offset { name_number(m.label, listed); }
        }
    }
}

/// Mends a test of whether an object is 0, and flags any other use of its number.
private fn check_as_number(object, listed) {
    let before = object.previous;
    let after = object.next;
    let is_operand = before.text in global::STARTS && after.text in global::ENDS;
    let is_tested = is_operand && (after.text in ["?", "&&", "||"] || before.text in ["&&", "||"] || before.previous.text in ["if", "while"]);
    let is_negated = before == "!" && after.text in global::ENDS;
    let is_index = before == "[" && after == "]" && before.previous.kind == "identifier";
    let is_counted = after.text in global::ARITHMETIC && after.next.kind == "number" || before.text in global::ARITHMETIC && before.previous.kind == "number";
    if !is_tested && !is_negated && !is_index && !is_counted { return; }

    let constants = constants(listed, object.source);
    let zero = constants.find(|constant| constant.number == 0);
    if is_index || is_counted {
        let example = constants.find(|constant| constant.has_moved);
        if example != () { object.caution("enum-number", "this counts on CUDA's numbers: " + difference(example), "choose between the named constants"); }
    } else if zero?.has_moved == true && is_tested {
        object.insert_after(" != " + zero.new_name);
    } else if zero?.has_moved == true {
        let is_whole = before.previous.text in global::STARTS;
        before.replace(if is_whole { "" } else { "(" });
        object.insert_after(" == " + zero.new_name + if is_whole { "" } else { ")" });
    }
}

private fn difference(constant) {
    `${constant.name} is ${constant.number} in CUDA, and another number in HIP`
}

/// Replaces a number by the constant that it is in CUDA, if HIP gives that another one.
private fn name_number(number, listed) {
    let value = number.value;
    // This is by far the commonest: success, which is 0 everywhere.
    if value == 0 && listed.split(" ", 2)[0].to_lower().ends_with("success=0:0") { return; }
    let constant = constants(listed, number.source).find(|constant| constant.number == value);
    if constant == () { return; }
    if constant.new_name == "" {
        number.caution("enum-number", `this number is ${constant.name}, which has no HIP counterpart`, "write this part another way");
    } else if constant.has_moved {
        number.replace(constant.new_name);
        if constant.name in global::OTHER_ANSWERS.words {
            number.caution("enum-number", `this number is ${constant.name}, whose answer differs on AMD GPUs`, "name it in the CUDA source, and convert again");
        }
    }
}

/// The `listed` constants, as they convert in `source`. The table does not know the roc* libraries' numbers.
private fn constants(listed, source) {
    let found = [];
    for cell in listed.words {
        let parts = cell.replaced(":", "=").split("=");
        let new_name = source.rules.renamed(parts[0]) ?? parts[0];
        let has_moved = new_name != "" && (parts[1] != parts[2] || new_name.starts_with("roc") || new_name.starts_with("ROC"));
        found.push(#{ name: parts[0], number: parse_int(parts[1]), new_name: new_name, has_moved: has_moved });
    }
    found
}

/// Flags a project's own copy of CUDA's constants, as a loader of the driver has: only their names convert.
private fn check_own_enum(body) {
    if body.mentions("cu") == 0 { return; }
    for item in body.arguments {
        let name = item.first;
        if name.source.rules.renamed(name.text) in [(), ""] { continue; }
        let pattern = text::regex(`\s${name.text}=(-?[0-9]+):(\S+)`);
        let numbers = pattern.captures(library::read("hipify/api/enums.tsv").text);
        if numbers == () || numbers[1] == numbers[2] { continue; }
        if name.next == "=" && name.next.next.to(item.last).value != parse_int(numbers[1]) { continue; }
        return name.caution(
            "enum-number",
            `this enum gets HIP's names and keeps CUDA's numbers: this one is ${numbers[1]} in CUDA, and ${numbers[2]} in HIP`,
            "include HIP's header in place of this copy",
        );
    }
}
