//! What a generator of bindings needs of a header, whichever language it writes.
//! > import "trace/header" as header;
//! > let declared = header::read(header::locate("tests/fixtures/wrap/shapes.h", #{}));
//! > let box = declared.tags.find(|tag| tag.name == "box");
//! Public.

/// The constants of the header's enums, and its integer macros. Each has a `name` and a `decimal`.
/// > abi::constants(declared)[0].decimal // => "0"
fn constants(declared) {
    let all = [];
    for tag in declared.tags { all += tag.constants; }
    (all + declared.macros).filter(|constant| constant.decimal != ())
}

/// The structs and unions with a known layout that the header declares or uses, from any file.
/// Each comes after those that it holds. It may come before one that it only points to.
/// > abi::records(declared).some(|record| record.name == "box") // => true
fn records(declared) {
    let search = #{ waiting: declared.tags, seen: #{}, records: [] };
    search.waiting += declared.typedefs.map(|typedef| typedef.named);
    search.waiting += declared.functions.map(|function| function.type);
    search.waiting.reverse();
    while !search.waiting.is_empty { search.visit(search.waiting.pop()); }
    search.records
}

private fn visit(written) {
    let type = written.resolved;
    switch type.kind {
        "array" => this.visit(type.target),
        "pointer" => this.waiting.push(type.target),
        "function" => this.waiting += [type.target] + type.parameters.map(|parameter| parameter.type),
        "struct" | "union" if type.size != () && !this.seen.contains(`${type.tag_id}`) => {
            this.seen[`${type.tag_id}`] = true;
            for field in type.fields { this.visit(field.type); }
            this.records.push(type.unqualified);
        }
    }
}

/// The named bit-fields of a struct or union with a known layout, including those of its anonymous
/// members. Each `bit_offset` counts from the start of `record`.
/// > abi::bit_fields(box).map(|field| [field.name, field.bit_offset]) // => [["filled", 64]]
fn bit_fields(record) {
    let found = [];
    for field in record.fields {
        if field.name != () && field.bits != () { found.push(field); }
        if field.name != () { continue; }
        for inner in bit_fields(field.type) {
            let bit_offset = field.bit_offset + inner.bit_offset;
            found.push(inner + #{ bit_offset: bit_offset, offset: bit_offset / 8 });
        }
    }
    found
}

/// Whether an integer type or an enum can be negative. A plain `char` cannot on AArch64.
/// > abi::is_signed(box.fields[1].type) // => false
fn is_signed(type) {
    switch type.resolved.kind {
        "signed" => true,
        "char" => declarations::processor() != "aarch64",
        "enum" => type.resolved.storage?.starts_with("unsigned") == false,
        _ => false,
    }
}
