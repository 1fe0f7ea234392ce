//! Initialisers of the structs whose fields HIP has in another order: the table `structs.tsv`.
//! They get the fields' names, in HIP's order, which C, g++ and clang all accept.
import "hipify/api/usages" as usages;
import "hipify/syntax" as syntax;
import "hipify/tsv" as tsv;

const ZEROS = ["0", "NULL", "nullptr", "{}", "{0}"];

fn rules(set) {
    let file = "hipify/api/structs.tsv";
    let fields_of = #{};
    for row in tsv::rows(file) {
        let fields = #{ cuda: row.cells[1], hip: row.cells[2] };
        for type in row.cells[0].words { fields_of[type] = fields; }
        set.written_at(file, row.line).rewrite(row.cells[0].words, |m| check(usages::of(m.span()), fields));
    }
    usages::in_includers(set, "holds-struct", fields_of.keys(), |type, found| check(found, fields_of[type]));
}

private fn check(found, fields) {
    for value in found.values { reorder(value.first, fields); }
    for braces in found.doubts { if !is_zero(braces.inside) { flag(braces.first); } }
}

/// Rewrites the initialiser that starts at `open`, unless it means the same in HIP as it is.
private fn reorder(open, fields) {
    if open != "{" || !syntax::is_first_visit(open, "field order") { return; }
    let values = open.inside.arguments.filter(|value| !value.is_empty);
    if values.all(|value| is_zero(value)) { return; }
    let given = by_field(values, fields.cuda.words);
    if given == () || "#" in open.inside { return flag(open); }

    let order = fields.hip.words;
    let places = given.map(|entry| order.index_of(entry.field));
    if given.some(|entry, i| places[i] < 0 && !is_zero(entry.value)) { return flag(open); }
    let is_in_order = |entry, i| if entry.is_named { i == 0 || places[i - 1] < places[i] } else { places[i] == i };
    if given.all(is_in_order) { return; }

    // Comments must stay by their values, and clang takes named fields in any order.
    if open.inside.mentions("//") + open.inside.mentions("/*") > 0 && syntax::is_cuda(open.source) {
        for entry in given { if !entry.is_named { entry.value.insert_before(designator(entry.field)); } }
        return;
    }
    let parts = [];
    for field in order {
        let entry = given.find(|entry| entry.field == field);
        if entry != () { parts.push(designator(field) + `${entry.value}`); }
    }
    values[0].to(values[-1]).replace(parts.join(separator(values)));
}

/// Each value with the field that it sets, or `()` if only a compiler can tell.
private fn by_field(values, fields) {
    let given = [];
    let next = 0;
    for value in values {
        let is_named = value.first == ".";
        if is_named {
            let name = value.first.next;
            if name.next != "=" { return; }
            next = fields.index_of(|field| field.replaced("{}", "") == name.text);
            value = name.next.next.to(value.last);
        }
        if next !in 0..fields.len { return; }
        // Without braces, a number may be the first of several that fill one field. `dim3` takes just one.
        let may_spread = fields[next].ends_with("{}") && !fields[next].ends_with("Dim{}") && value.kind == "number";
        if may_spread { return; }
        given.push(#{ field: fields[next], value: value, is_named: is_named });
        next += 1;
    }
    given
}

private fn designator(field) {
    "." + field.replaced("{}", "") + " = "
}

/// A list with a value on each line keeps that form.
private fn separator(values) {
    if values.len < 2 || values[1].line == values[0].last_line { return ", "; }
    let line = values[1].first.whole_lines.text;
    (if line.ends_with("\r\n") { ",\r\n" } else { ",\n" }) + text::regex(#"^[ \t]*"#).captures(line)[0]
}

private fn is_zero(value) {
    value.is_empty || value.text in global::ZEROS
}

private fn flag(open) {
    open.caution("field-order", "HIP has this struct's fields in another order, or has other fields", "set each field by its name");
}
