//! Numbers that stand for the constants of an enum whose numbers differ in HIP: the table `enums.tsv`.
import "hipify/api/usages" as usages;
import "hipify/syntax" as syntax;

// Programs pass a status through integers and back all the time, which keeps its meaning.
export const STATUSES = "cudaError cudaError_t";

// Queries that other rules adapt or report, which they can do only where the source names them.
export const OTHER_ANSWERS = `cudaDevAttrWarpSize CU_DEVICE_ATTRIBUTE_WARP_SIZE
    cudaDevAttrComputeCapabilityMajor CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR`;

const ENDS = [")", ";", ",", "&&", "||", "?", ":"];

fn rules(set) {
    let file = "hipify/api/enums.tsv";
    for row in csv::parse(library::read(file).text, '\t').extract(1) {
        let listed = row.cells[1];
        set.written_at(file, row.line).rewrite(row.cells[0].words, |m| check_type(m.span(), listed));
    }
    let definitions = ["enum { $body... }", "enum $name { $body... }", "enum class $name { $body... }"];
    set.rewrite(definitions, |m| check_own_enum(m.body));
}

/// Looks at one mention of a type, whose constants are `listed` as in the table.
private fn check_type(type, listed) {
    let operand = cast_operand(type);
    if operand != () { return check_cast(type, operand, listed); }
    let aliases = usages::alias_uses(type);
    if aliases != () {
        for alias in aliases { check_type(alias, listed); }
        return;
    }
    for name in usages::declared(type) {
        if name.next == "(" { continue; }
        for place in usages::uses(name) { check_variable(place, listed); }
    }
}

/// What is cast to `type` here, or `()`.
private fn cast_operand(type) {
    let open = usages::start_of(type).previous;
    let before = open.previous;
    if type.next == ">" && before == "static_cast" { return type.next.next.inside; }
    if type.next == "(" && usages::closing(type.next).next != "(" { return type.next.inside; }
    if open != "(" || type.next != ")" || before.kind == "identifier" && before.text !in ["return", "case"] { return; }
    open.find("($type...) $operand").get(0)?.operand
}

private fn check_cast(type, operand, listed) {
    if operand.is_empty { return; }
    if operand.value != () { return name_number(operand, listed); }
    let constants = constants(listed, type.source);
    let is_status = type.text in global::STATUSES.words || type.mentions("status") > 0;
    if is_status || !constants.some(|constant| constant.has_moved) || is_made_of(operand, constants) { return; }
    let choices = [1, 0].map(|number| constants.find(|constant| constant.number == number)?.new_name ?? "");
    if is_bool(operand) && "" !in choices {
        operand.insert_before("(");
        return operand.insert_after(` ? ${choices[0]} : ${choices[1]})`);
    }
    let example = constants.find(|constant| constant.has_moved);
    operand.caution(
        "enum-number",
        `this is right only if it came from a constant: ${example.name} is ${example.number} in CUDA, and another number in HIP`,
        "choose between the named constants",
    );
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

/// Names the number that a variable of the type is set to, compared with or switched on.
private fn check_variable(name, listed) {
    let after = name.next.next;
    let before = name.previous.previous;
    if name.next.text in ["=", "==", "!="] && after.kind == "number" && after.next.text in global::ENDS {
        name_number(after, listed);
    } else if name.previous.text in ["==", "!="] && before.kind == "number" && before.previous.text in ["(", "&&", "||"] {
        name_number(before, listed);
    } else if before == "switch" && after == "{" {
        for m in after.inside.find("case $label :") {
            if m.label.kind == "number" && m.label.enclosing.offset == after.offset { name_number(m.label, listed); }
        }
    }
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
