//! How a tracer shows a value of each type. A `const char *` is followed before the call, and a
//! pointer through which the call can give back one value is followed after it.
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
/// - `before` and `after`: for each function, the statements on either side of the real call
/// - `helpers`: the tables of enums and the macros for structs that those refer to
/// - `names`: the names in all of that, as the keys of a map
fn code(functions) {
    let printer = #{ tags: #{}, helpers: writer::indenting("  "), names: #{}, length_names: text::regex(global::LENGTH_NAMES) };
    let before = [];
    let after = [];
    for function in functions {
        let shown = printer.show_call(function);
        before.push(shown.before.join("\n"));
        after.push(shown.after.join("\n"));
    }
    #{ before: before, after: after, helpers: printer.helpers.text, names: printer.names }
}

private fn statement(way, label, value) {
    `${way.printer}(&rhoc_call, ${label}, ${value}${way.rest});`
}

private fn show_call(function) {
    let before = [];
    let after = [];
    let parameters = function.parameters;
    for (parameter, index) in parameters {
        let name = parameter.name;
        let way = this.way_to_pass(parameter.type);
        let next = parameters.get(index + 1);
        if way.printer == "rhoc_string" && next != () && this.is_length(next) { way.rest = `, ${next.name}`; }
        this.names[name] = true;
        before.push(statement(way, `"${if index > 0 { ", " }}${name}="`, name));
        if is_output(parameter.type.resolved) && "noreturn" !in function.attributes {
            before.push("rhoc_keep_place(&rhoc_call);");
            after.push(this.show_output(name, parameter.type.resolved.target.resolved));
        }
    }
    if function.has_result { after.push(statement(this.way_to_pass(function.result), `" = "`, "rhoc_result")); }
    #{ before: before, after: after }
}

/// The statement that shows what the parameter `name` points to, which has the resolved `type`.
private fn show_output(name, type) {
    let copy = if type.kind == "pointer" { "void *" } else { `__typeof__(*${name})` };
    `RHOC_OUTPUT(&rhoc_call, ${name}, ${copy}, ${statement(this.way(type, 0), `""`, "rhoc_output")})`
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

/// Whether the resolved `type` points to one value that a call can write. A pointer to bytes is
/// taken for a buffer, and one to something `volatile` may be a device's register.
private fn is_output(type) {
    if type.kind != "pointer" { return false; }
    let target = type.target.resolved;
    if target.size == () || target.qualifiers.some(|word| word != "__restrict") { return false; }
    switch target.kind {
        "bool" | "enum" | "float" | "pointer" => true,
        "signed" | "unsigned" => target.size > 1,
        "struct" => is_handle(target),
        _ => false,
    }
}

/// Whether a struct only wraps a number or a pointer, as `hsa_agent_t` does.
private fn is_handle(type) {
    let fields = type.fields;
    fields.len == 1 && fields[0].type.resolved.kind in ["signed", "unsigned", "pointer"]
}

private fn is_plain(field) {
    field.name != () && !field.name.starts_with("rhoc_") && field.type.length != "" && !field.type.is_incomplete
        && (field.bits == () || (field.type.resolved.bits ?? 0) <= 64 && field.type.resolved.kind != "undeclared")
}
