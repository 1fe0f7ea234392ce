//! One operand of an instruction, as C++. The statement's own operand number N is written `@N@` until the end.
import "hipify/device/ptx/rows" as rows;

// PTX's registers are only bits. These read the bits of a C++ float, and make one from bits.
const TO_BITS = #{ float: "__float_as_uint", double: "__double_as_longlong" };
const FROM_BITS = #{ float: "__uint_as_float", double: "__longlong_as_double" };

/// What an operand is: its `code` and its C++ `type`, and any `headers` that it needs. `scope` has the `tables`,
/// and the value of each of the statement's `names`.
fn named(scope, operand) {
    if scope.names.contains(operand) { return scope.names[operand]; }
    if operand.starts_with("!") { return of("!" + named(scope, operand.sub_string(1)).code, "bool"); }
    if operand == "WARP_SZ" { return of("32", "small"); }
    let special = rows::special_register(scope.tables, operand);
    if special != () { return special + #{ type: "integer" }; }
    literal(operand) ?? throw "rhoc does not know `" + operand + "`"
}

fn of(code, type) {
    #{ code: code, type: type, headers: [] }
}

/// The code that reads a value as `type`. With `converts`, what it is passed to converts integers by itself.
fn read(value, type, converts) {
    if value.type == type { return value.code; }
    if value.type == "bool" { throw "rhoc cannot translate this use of a predicate"; }
    if value.type == "double" && type == "float" { return `float(${value.code})`; }
    let is_float = global::FROM_BITS.contains(type);
    if is_float && value.type !in ["small", "decimal"] { return `${global::FROM_BITS[type]}(${value.code})`; }
    if global::TO_BITS.contains(value.type) { return `${global::TO_BITS[value.type]}(${value.code})`; }
    let is_safe = converts && value.type != "address" || value.type == "small" && type in ["int", "unsigned"];
    if is_safe || type == "integer" { value.code } else { `${type}(${value.code})` }
}

/// The statement that gives `result`, which has `type`, to a value.
fn write(value, result, type) {
    if global::FROM_BITS.contains(value.type) && value.type != type {
        `${value.code} = ${global::FROM_BITS[value.type]}(${result})`
    } else if global::TO_BITS.contains(type) && value.type != type {
        `${value.code} = ${global::TO_BITS[type]}(${result})`
    } else {
        `${value.code} = ${result}`
    }
}

private fn literal(operand) {
    let fits = |pattern| text::regex(`^(?:${pattern})$`).matches(operand);
    if fits.call("[0-9]{1,4}|0[xX][[:xdigit:]]{1,3}") {
        of(operand, "small")
    } else if fits.call("-(0[xX][[:xdigit:]]{8}|0[bB]?[0-7]{11,}|(0[xX])?[[:xdigit:]]+U)") {
        // PTX negates in 64 bits, where C++ would take the number for an `unsigned`.
        of(operand.replaced("U", "") + "ll", "number")
    } else if fits.call("-?([0-9]+|0[xX][[:xdigit:]]+|0[bB][01]+)U?") {
        of(operand, "number")
    } else if fits.call("[0-9]{1,4}([-+*][0-9]{1,4})+") {
        of(`(${operand})`, "number")
    } else if fits.call("0[fF][[:xdigit:]]{8}") {
        of("0x" + operand.sub_string(2), "number")
    } else if fits.call("0[dD][[:xdigit:]]{16}") {
        of(`${global::FROM_BITS.double}(0x${operand.sub_string(2)})`, "double")
    } else if fits.call("-?[0-9]+[.][0-9]*([eE][-+]?[0-9]+)?") {
        of(operand, "decimal")
    }
}
