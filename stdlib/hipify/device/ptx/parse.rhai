//! PTX's syntax.

/// The `registers` that the text declares, each with its PTX type, and its `instructions`. Each of those has
/// an `opcode`, `operands` and a `guard`, such as "!p" or "". Throws if the text is not whole statements.
fn program(code) {
    let code = code.replaced(text::regex("//.*|(?s:/[*].*?[*]/)"), " ").replaced("%%", "%");
    if code.split("{").len() != code.split("}").len() {
        throw "it opens or closes a block that another statement shares";
    }
    let form = text::regex("^[[:space:]{}]*(?:@ *([^[:space:]]+))?[[:space:]]*([^[:space:]{}%\\[]*)((?s:.*))");
    let program = #{ registers: #{}, instructions: [] };
    for statement in code.split(";") {
        let parts = form.captures(statement);
        if parts[2].starts_with(".reg") {
            program.registers.declare(parts[2] + parts[3]);
        } else if parts[2] + parts[3] != "" {
            program.instructions.push(#{ guard: parts[1] ?? "", opcode: parts[2], operands: operands(parts[3]) });
        }
    }
    program
}

/// Splits a list of operands. A vector keeps its braces, an address its brackets, and the `p` of `d|p` its bar.
fn operands(list) {
    let operands = [];
    let is_in_vector = false;
    // A vector of one is a plain operand.
    let list = list.words.join("").replaced(text::regex("[{](%[0-9]+)[}]"), "$1");
    for piece in list.replaced("|", ",|").split(",") {
        if is_in_vector { operands[-1] += "," + piece; } else if piece != "" { operands.push(piece); }
        is_in_vector = (is_in_vector || piece.starts_with("{")) && !piece.ends_with("}");
    }
    operands
}

/// The bracket or bar that an operand starts with, or "".
fn shape(operand) {
    if operand[0] in "{[|" { operand.sub_string(0, 1) } else { "" }
}

/// An operand without that, and without a closing bracket.
fn bare(operand) {
    switch shape(operand) { "" => operand, "|" => operand.sub_string(1), _ => operand.sub_string(1, operand.len - 2) }
}

/// Adds the registers of a declaration such as `.reg .b32 low, high, r<4>` to this map.
private fn declare(declaration) {
    let parts = text::regex("^[.]reg[[:space:]]*[.]([a-z0-9]+)[[:space:]]*((?s:[^.]+))$").captures(declaration);
    if parts == () { throw "rhoc cannot translate `" + declaration.words.join(" ") + "`"; }
    for item in operands(parts[2]) {
        let form = text::regex("^(%?[A-Za-z0-9_]+)(?:<([0-9]{1,3})>)?$").captures(item);
        if form == () { throw "rhoc cannot translate the register `" + item + "`"; }
        let names = if form[2] == () { [item] } else { [] };
        for number in 0..parse_int(form[2] ?? "0") { names.push(form[1] + number); }
        for name in names {
            if this.contains(name) { throw "it declares `" + name + "` twice"; }
            this[name] = parts[1];
        }
    }
}
