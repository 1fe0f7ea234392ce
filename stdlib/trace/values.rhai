//! How a tracer shows a value of each type. Of all pointers, only `const char *` is followed.
//!
//! The way to show a type is a function or a macro of `trace.h`, and the `rest` of its arguments.

import "trace/model" as model;

// A struct is shown field by field unless it has more than this, or lies deeper in others.
const MAX_FIELDS = 12;
const MAX_DEPTH = 2;

// Names of a parameter that give the length of the string before it, which may then lack a NUL.
const LENGTH_NAMES = "(?i-u)^_*([a-z]?n|\\w*(len|length|size|sz|count|bytes?|chars?)|(len|length|size)_\\w*)$";

/// The C that shows the values of `functions`, whose results are in a variable called `rhoc_result`:
///
/// - `arguments` and `results`: the statements for each call
/// - `helpers`: the tables of enums and the macros for structs that those refer to
/// - `names`: the names in all of that, as the keys of a map
fn code(functions) {
    let printer = #{ tags: #{}, helpers: writer::indenting("  "), names: #{}, length_names: text::regex(global::LENGTH_NAMES) };
    let arguments = [];
    let results = [];
    for function in functions {
        arguments.push(printer.show_parameters(function.parameters));
        results.push(if function.has_result {
            statement(printer.way_to_pass(function.result), `" = "`, "rhoc_result")
        });
    }
    #{ arguments: arguments, results: results, helpers: printer.helpers.text, names: printer.names }
}

private fn statement(way, label, value) {
    `${way.printer}(&rhoc_call, ${label}, ${value}${way.rest});`
}

private fn show_parameters(parameters) {
    let statements = [];
    for (parameter, index) in parameters {
        let name = parameter.name;
        let way = this.way_to_pass(parameter.type);
        let next = parameters.get(index + 1);
        if way.printer == "rhoc_string" && next != () && this.is_length(next) { way.rest = `, ${next.name}`; }
        this.names[name] = true;
        statements.push(statement(way, `"${if index > 0 { ", " }}${name}="`, name));
    }
    statements.join("\n")
}

/// The way to show a parameter or a result of `type`.
private fn way_to_pass(type) {
    if is_string(type) { return #{ printer: "rhoc_string", rest: ", -1" }; }
    if type.resolved.kind == "array" { #{ printer: "RHOC_POINTER", rest: "" } } else { this.way(type.resolved, 0) }
}

/// The way to show a value of the resolved `type`, without following any pointer.
private fn way(type, depth) {
    let way = #{ printer: "RHOC_BYTES", rest: "" };
    switch type.kind {
        "bool" | "char" | "signed" | "unsigned" if type.bits <= 64 => way.printer = `rhoc_${type.kind}`,
        "float" => way = #{ printer: "rhoc_float", rest: if type.bits > 32 { ", 15" } else { ", 7" } },
        "pointer" => way.printer = "RHOC_POINTER",
        "enum" => way = #{ printer: "rhoc_enum", rest: `, ${this.enum_table(type)}` },
        "struct" if depth < global::MAX_DEPTH => way.printer = this.struct_macro(type, depth) ?? way.printer,
        "opaque" if model::is_va_list(type) => way.printer = "RHOC_ELLIPSIS",
    }
    way
}

/// The name of the table of an enum's constants, which is written on first use.
private fn enum_table(type) {
    let table = `rhoc_enum_${type.tag_id}`;
    if this.tags.contains(table) { return table; }
    this.tags[table] = table;
    let constants = type.constants;
    for constant in constants { this.names[constant.name] = true; }
    this.helpers.open("\n" + `static const struct rhoc_constant ${table}[] = {`);
    this.helpers.line(constants.fill(`{@name@, "@name@"},` + "\n") + "{0, 0},");
    this.helpers.close("};");
    table
}

/// The name of the macro that shows a struct's fields, which is written on first use. `()` if they
/// cannot be shown. A function would have to name the struct, and not every one has a name.
private fn struct_macro(type, depth) {
    let name = `RHOC_STRUCT_${type.tag_id}_${depth}`;
    if this.tags.contains(name) { return this.tags[name]; }
    this.tags[name] = ();
    let fields = type.fields;
    if fields.len !in 1..=global::MAX_FIELDS || !fields.all(|field| is_plain(field)) { return; }
    let statements = [];
    for (field, index) in fields {
        this.names[field.name] = true;
        let label = if index == 0 { `rhoc_label "{${field.name}="` } else { `", ${field.name}="` };
        statements.push(statement(this.way(field.type.resolved, depth + 1), label, `rhoc_value.${field.name}`));
    }
    this.helpers.open("\n" + `#define ${name}(rhoc_line, rhoc_label, rhoc_value) ` + "\\");
    for statement in statements { this.helpers.line(statement.replaced("(&rhoc_call,", "(rhoc_line,") + " \\"); }
    this.helpers.close(`  rhoc_text(rhoc_line, "}")`);
    this.tags[name] = name;
    name
}

/// Whether `parameter` may be the length of a string. With no name to tell by, it may.
private fn is_length(parameter) {
    let kind = parameter.type.resolved.kind;
    if kind != "signed" && kind != "unsigned" || parameter.type_text.contains("off") { return false; }
    parameter.is_unnamed || this.length_names.matches(parameter.name)
}

private fn is_string(type) {
    let pointer = type.resolved;
    pointer.kind == "pointer" && pointer.target.resolved.kind == "char" && pointer.target.resolved.qualifiers == ["const"]
}

private fn is_plain(field) {
    field.name != () && !field.name.starts_with("rhoc_") && field.type.length != "" && !field.type.is_incomplete
        && (field.bits == () || (field.type.resolved.bits ?? 0) <= 64 && field.type.resolved.kind != "undeclared")
}
