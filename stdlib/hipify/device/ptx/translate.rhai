//! One instruction, as a C++ statement: the code of its row, with its modifiers and operands filled in.
import "hipify/device/ptx/parse" as parse;
import "hipify/device/ptx/rows" as rows;
import "hipify/device/ptx/registers" as registers;

/// The statement's `code`, which is "" if there is nothing to do, the code of the values that it `writes`,
/// and the `headers` that it needs. Throws if no row fits.
fn statement(scope, instruction) {
    let row = rows::fitting(scope.tables, instruction);
    if row == () { throw "rhoc has no C++ for this form of `" + instruction.opcode + "`"; }
    let operands = named_operands(scope.tables, row, instruction.operands);
    let statement = #{ code: "", writes: [], headers: row.headers };
    let assigns = row.code.starts_with("$d = ");
    let pieces = text::regex("[$][a-z0-9]+|[^$]+").find_all(row.code.sub_string(if assigns { 5 } else { 0 }));
    for (piece, at) in pieces {
        let name = piece.sub_string(1);
        if !piece.starts_with("$") {
            statement.code += piece;
        } else if operands.contains(name) {
            let converts = !row.headers.is_empty() && is_whole_argument(statement.code, pieces.get(at + 1) ?? "");
            statement.add_operand(scope, operands[name], converts);
        } else if row.groups.contains(name) {
            statement.add_group(row.groups[name]);
        } else {
            throw "the row for `" + row.opcode + "` uses `" + piece + "`, which it does not define";
        }
    }
    if assigns && operands.d.text != "_" {
        let destination = registers::named(scope, operands.d.text);
        statement.writes.push(destination.code);
        statement.code = registers::write(destination, statement.code, operands.d.type);
    }
    if instruction.guard != "" && statement.code != "" {
        statement.code = `if (${registers::named(scope, instruction.guard).code}) ${statement.code}`;
    }
    statement
}

/// The instruction's operands, by the names that the row gives them.
private fn named_operands(tables, row, given) {
    let operands = #{};
    for (operand, at) in given {
        let parts = parse::bare(row.operands[at]).split(":");
        let type = if parts.len() == 1 {
            row.type
        } else if parts[1].starts_with("$") {
            row.types[parts[1].sub_string(1)]
        } else {
            tables.types.get(parts[1]) ?? parts[1]
        };
        let shape = parse::shape(operand);
        operands[parts[0]] = #{ text: parse::bare(operand), shape: shape, type: type, is_written: parts[0] == "d" || shape == "|" };
    }
    operands
}

private fn is_whole_argument(before, after) {
    let opens = before.ends_with("(") || before.ends_with(", ") || before.ends_with("<");
    opens && (after.starts_with(")") || after.starts_with(",") || after.starts_with(">"))
}

/// A group with no C++ takes the comma or the bar before it along.
private fn add_group(code) {
    for separator in [", ", " | "] {
        if code == "" && this.code.ends_with(separator) { this.code.truncate(this.code.len - separator.len); }
    }
    this.code += code;
}

/// A vector becomes a list of its parts, and an address a list of its base and any offset.
private fn add_operand(scope, operand, converts) {
    let parts = [];
    for part in operand.text.split(if operand.shape == "[" { "+" } else { "," }) {
        let value = if part == "_" { registers::of("hip_ptx::Sink()", "") } else { registers::named(scope, part) };
        this.headers += value.headers;
        if operand.is_written { this.writes.push(value.code); }
        parts.push(if operand.is_written || operand.shape == "[" { value.code } else { registers::read(value, operand.type, converts) });
    }
    this.code += parts.join(", ");
}
