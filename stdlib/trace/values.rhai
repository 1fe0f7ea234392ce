//! How a tracer shows a value of each type. Of all pointers, only `const char *` is followed.

import "trace/model" as model;

// The function of `trace.h` for each kind of type that needs no more than its value.
const PRINTERS = #{ bool: "rhoc_bool", char: "rhoc_char", signed: "rhoc_signed", unsigned: "rhoc_unsigned" };

// A struct is shown field by field unless it has more than this, or lies deeper in others.
const MAX_FIELDS = 12;
const MAX_DEPTH = 2;

// Names of a parameter that give the length of the string before it, which may then lack a NUL.
const LENGTH_NAMES = "(?i-u)^_*([a-z]?n|\\w*(len|length|size|sz|count|bytes?|chars?)|(len|length|size)_\\w*)$";

/// The C that shows the values of `functions`, whose results are in a variable called `rhoc_result`:
///
/// - `arguments` and `results`: the statements for each call
/// - `tables`: the tables of enums that those refer to
/// - `names`: the names in all of that, as the keys of a map
fn code(functions) {
    let printer = #{ enums: #{}, names: #{}, length_names: text::regex(global::LENGTH_NAMES) };
    let code = #{ arguments: [], results: [] };
    for function in functions {
        let arguments = writer::indenting("  ");
        let result = writer::indenting("  ");
        printer.show_parameters(arguments, function.parameters);
        if function.has_result { printer.show_result(result, "rhoc_result", function.result); }
        code.arguments.push(arguments.text);
        code.results.push(result.text);
    }
    let tables = writer::indenting("  ");
    printer.enum_tables(tables);
    code + #{ tables: tables.text, names: printer.names }
}

/// Writes the statements that show `parameters`.
private fn show_parameters(out, parameters) {
    for (parameter, index) in parameters {
        let label = `${if index > 0 { ", " } else { "" }}${parameter.name}=`;
        this.names[parameter.name] = true;
        if is_string(parameter.type) {
            let next = parameters.get(index + 1);
            let size = if next != () && this.is_length(next) { next.name } else { -1 };
            out.line(`rhoc_string(&rhoc_call, "${label}", ${parameter.name}, ${size});`);
        } else if parameter.type.resolved.kind == "array" {
            out.line(`rhoc_pointer(&rhoc_call, "${label}", (unsigned long)${parameter.name});`);
        } else {
            this.show(out, label, parameter.name, parameter.type, 0);
        }
    }
}

/// Writes the statement that shows a call's result, which is in the variable `value`.
private fn show_result(out, value, type) {
    if is_string(type) {
        out.line(`rhoc_string(&rhoc_call, " = ", ${value}, -1);`);
    } else {
        this.show(out, " = ", value, type, 0);
    }
}

/// Writes the tables that name the values of enums.
private fn enum_tables(out) {
    for table in this.enums.keys() {
        out.open(`static const struct rhoc_constant ${table}[] = {`);
        for constant in this.enums[table].constants {
            this.names[constant.name] = true;
            out.line(`{${constant.name}, "${constant.name}"},`);
        }
        out.line("{0, 0},");
        out.close("};");
    }
}

/// Writes the statements that show the expression `value`, without following any pointer.
private fn show(out, label, value, type, depth) {
    let resolved = type.resolved;
    let kind = resolved.kind;
    let start = `(&rhoc_call, "${label}"`;
    if kind in global::PRINTERS && resolved.bits <= 64 {
        out.line(`${global::PRINTERS[kind]}${start}, ${value});`);
    } else if kind == "float" {
        out.line(`rhoc_float${start}, ${value}, ${if resolved.bits > 32 { 15 } else { 7 }});`);
    } else if kind == "pointer" {
        out.line(`rhoc_pointer${start}, (unsigned long)${value});`);
    } else if kind == "enum" {
        let table = `rhoc_enum_${resolved.tag_id}`;
        this.enums[table] = resolved;
        out.line(`rhoc_enum${start}, ${value}, ${table});`);
    } else if model::is_va_list(type) {
        out.line(`rhoc_text(&rhoc_call, "${label}...");`);
    } else if kind == "struct" && depth < global::MAX_DEPTH && has_plain_fields(resolved) {
        for (field, index) in resolved.fields {
            this.names[field.name] = true;
            let before = if index == 0 { label + "{" } else { ", " };
            this.show(out, `${before}${field.name}=`, `${value}.${field.name}`, field.type, depth + 1);
        }
        out.line(`rhoc_text(&rhoc_call, "}");`);
    } else {
        out.line(`rhoc_bytes${start}, (const void *)&${value}, sizeof ${value});`);
    }
}

/// Whether `parameter` may be the length of a string. With no name to tell by, it may.
private fn is_length(parameter) {
    let type = parameter.type;
    type.resolved.kind in ["signed", "unsigned"]
        && !`${type}`.contains("off")
        && (parameter.is_unnamed || this.length_names.matches(parameter.name))
}

private fn is_string(type) {
    let pointer = type.resolved;
    pointer.kind == "pointer" && pointer.target.resolved.kind == "char" && pointer.target.resolved.qualifiers == ["const"]
}

private fn has_plain_fields(type) {
    let fields = type.fields;
    let is_plain = |field| field.name != () && field.type.length != "" && !field.type.is_incomplete
        && (field.bits == () || (field.type.resolved.bits ?? 0) <= 64 && field.type.resolved.kind != "undeclared");
    fields.len in 1..=global::MAX_FIELDS && fields.all(is_plain)
}
