//! A whole `asm` statement, as C++ statements.
import "hipify/device/ptx/asm" as asm;
import "hipify/device/ptx/parse" as parse;
import "hipify/device/ptx/rows" as rows;
import "hipify/device/ptx/translate" as translate;
import "hipify/device/ptx/registers" as registers;

/// The `statements` for what is `inside` an asm's brackets, whose strings hold `code`, and the support `headers`
/// that they need. Throws a string that says why, if it cannot be translated.
fn of(inside, code) {
    let operands = asm::operands(inside);
    let program = parse::program(code);
    if program.instructions.is_empty() { throw "it declares registers for other statements"; }

    let scope = #{ tables: rows::tables(), names: #{} };
    let lines = [];
    for (operand, number) in operands { scope.names["%" + number] = registers::of(`@${number}@`, operand.type); }
    for name in program.registers.keys() {
        let type = scope.tables.types.get(program.registers[name]);
        if type == () { throw "rhoc has no C++ for registers of the type `." + program.registers[name] + "`"; }
        scope.names[name] = registers::of("ptx_" + name.replaced("%", ""), type);
        lines.push(`${type} ${scope.names[name].code} = ${if type == "bool" { "false" } else { "0" }}`);
    }

    let statements = [];
    let headers = [];
    for instruction in program.instructions {
        let statement = translate::statement(scope, instruction);
        headers += statement.headers;
        if statement.code != "" { statements.push(statement); }
    }
    for statement in statements { lines.push(statement.code); }

    let copies = [];
    for (operand, number) in operands {
        let mark = `@${number}@`;
        if !needs_own_name(operand, mark, statements) { continue; }
        copies.push((if operand.is_output { "auto &" } else { "auto " }) + `ptx_${number} = ${mark}`);
        for at in 0..lines.len() { lines[at].replace(mark, `ptx_${number}`); }
    }
    if lines.is_empty() { lines.push(`(void)0 /* ${program.instructions[0].opcode} */`); }
    #{ statements: with_operands(copies + lines, operands), headers: headers }
}

/// An asm works each operand out once, before it starts, and changes only its own copy of an input.
private fn needs_own_name(operand, mark, statements) {
    let uses = 0;
    let may_have_changed = false;
    for statement in statements {
        uses += statement.code.split(mark).len() - 1;
        let is_stale = may_have_changed && mark in statement.code && !operand.is_constant;
        if !operand.is_output && (is_stale || mark in statement.writes) { return true; }
        // An input may be read from memory, which atomics write, as does any statement that writes no register.
        may_have_changed = may_have_changed || statement.writes.is_empty() || "@" in statement.writes.join("") || "::atom_" in statement.code;
    }
    let runs_once = uses == 1 && !statements.some(|statement| mark in statement.code && may_skip(statement.code));
    !operand.is_constant && !runs_once && asm::may_have_effects(operand.span)
}

private fn may_skip(code) {
    code.starts_with("if ") || " ? " in code || " && " in code || " || " in code
}

/// Each use quotes the operand's span anew, so that other rules still convert what is in it.
private fn with_operands(lines, operands) {
    let filled = [];
    for line in lines {
        let code = "";
        for (piece, at) in line.split("@") { code += if at % 2 == 0 { piece } else { `${operands[parse_int(piece)].span}` }; }
        filled.push(code);
    }
    filled
}
