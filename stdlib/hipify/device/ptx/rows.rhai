//! Finds the row of `instructions.tsv` that fits an instruction, with the help of `modifiers.tsv`.
import "hipify/device/ptx/parse" as parse;

/// The tables, for the other functions here. They stay text, since a statement needs only a few of their rows.
fn tables() {
    let tables = #{ instructions: text_of("extra") + "\n" + text_of("instructions"), modifiers: text_of("modifiers"), types: #{} };
    for cells in starting(tables.modifiers, "type\t") {
        for type in cells[1].words { tables.types[type] = cells[2]; }
    }
    tables
}

/// The `code` and `headers` of a special register, such as `%laneid`, or `()`.
fn special_register(tables, name) {
    for cells in starting(tables.instructions, name + "\t") { return #{ code: cells[1], headers: cells[2].words }; }
}

/// The first row that fits, or `()`. It has its `opcode`, `operands`, `code` and `headers`, the C++ of its `groups`,
/// the register `types` of those that are types, and the last `type`, which operands have unless the row gives one.
fn fitting(tables, instruction) {
    let modifiers = instruction.opcode.split(".");
    let name = modifiers.shift();
    for cells in starting(tables.instructions, name) {
        let words = cells[0].split(" ", 2);
        let parts = words[0].split(".");
        if parts.shift() != name { continue; }
        let operands = parse::operands(words.get(1) ?? "");
        let found = if operands_fit(operands, instruction.operands) { bind(tables, parts, modifiers) };
        if found != () { return found + #{ opcode: words[0], operands: operands, code: cells[1], headers: cells[2].words }; }
    }
}

private fn text_of(name) {
    library::read(`hipify/device/ptx/${name}.tsv`).text
}

/// The cells of each row that starts with `start`, with empty ones to make four.
private fn starting(text, start) {
    let found = [];
    for rest in text.split("\n" + start).extract(1) {
        let cells = (start + rest.split("\n", 2)[0]).trimmed().split("\t");
        cells.pad(4, "");
        found.push(cells);
    }
    found
}

private fn operands_fit(wanted, given) {
    for (operand, at) in wanted {
        let fits = if at < given.len() { parse::shape(operand) == parse::shape(given[at]) } else { operand.ends_with("?") };
        if !fits { return false; }
    }
    given.len() <= wanted.len()
}

/// Gives each of the `modifiers` to a part of a row's opcode. Modifiers come in any order, but types do not.
private fn bind(tables, parts, modifiers) {
    let found = #{ groups: #{}, types: #{}, type: "" };
    for part in parts {
        let name = part.replaced("$", "").replaced("?", "").replaced("*", "");
        let members = members(tables, part, name);
        let pieces = [];
        let left = [];
        let is_past_a_type = false;
        for modifier in modifiers {
            let type = tables.types.get(modifier);
            let is_free = (pieces.is_empty() || part.ends_with("*")) && (type == () || !is_past_a_type);
            is_past_a_type = is_past_a_type || type != ();
            if !is_free || !members.contains(modifier) {
                left.push(modifier);
                continue;
            }
            let member = members[modifier];
            pieces.push(if member.code == "" { type ?? "" } else { member.code });
            if type != () {
                found.type = if member.register == "" { pieces[-1] } else { member.register };
                found.types[name] = found.type;
            }
        }
        if pieces.is_empty() {
            if !part.ends_with("?") && !part.ends_with("*") { return; }
            pieces.push(members.get("none")?.code ?? "");
        }
        found.groups[name] = pieces.filter(|piece| piece != "").join(" | ");
        modifiers = left;
    }
    if modifiers.is_empty() { found }
}

/// The `code` and `register` of each modifier that may stand for a part of a row's opcode.
private fn members(tables, part, name) {
    let members = #{};
    if !part.starts_with("$") {
        members[name] = #{ code: "", register: "" };
        return members;
    }
    // A row that needs a group twice calls the second `$group2`.
    for cells in starting(tables.modifiers, name.replaced("2", "") + "\t") {
        for modifier in cells[1].words { members[modifier] = #{ code: cells[2], register: cells[3] }; }
    }
    members
}
