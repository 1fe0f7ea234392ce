//! Print Python ctypes bindings for a C header.
//! Example: rhoc run examples/bindings.rhai /usr/include/zlib.h libz.so.1 > z.py
import "trace/header" as header;

const KEYWORDS = "False None True and as assert async await class def del elif except finally from global import in is lambda nonlocal not or pass raise try with yield";
const NAMED_TYPES = #{ "_Bool": "_c.c_bool", "char": "_c.c_char", "float": "_c.c_float", "double": "_c.c_double", "long double": "_c.c_longdouble" };

// ctypes places the fields itself where it agrees with C, since only then can it pass a struct by value.
const SUPPORT = `import ctypes as _c
def _define(cls, size, fields):
    cls._anonymous_, plain = [it[0] for it in fields if it[0].startswith("_anonymous")], [it[:2] for it in fields]
    probe = type("probe", cls.__bases__, {"_fields_": plain})
    if _c.sizeof(probe) != size or any(getattr(probe, name).offset != at for name, _, at in fields):
        cls._pack_, cls._layout_, plain, end = 1, "ms", [], 0
        for name, ctype, at in fields + [("_end", _c.c_ubyte * 0, size)]:
            plain += [("_gap", _c.c_ubyte * (at - end))] * (at > end) + [(name, ctype)]
            end = 0 if issubclass(cls, _c.Union) else at + _c.sizeof(ctype)
    cls._fields_ = plain
def _bits(cls, name, first, width, kind):
    mask, sign, whole = 2**width - 1, (kind == "int") << width - 1, lambda it: int.from_bytes(bytes(it), "little")
    def store(it, value):
        bits = whole(it) & ~(mask << first) | (value & mask) << first
        _c.memmove(_c.byref(it), bits.to_bytes(_c.sizeof(it), "little"), _c.sizeof(it))
    setattr(cls, name, property(lambda it: (whole(it) >> first & mask ^ sign) - sign, store))
def _bind(name, symbol, result, parameters):
    if function := getattr(_library, symbol, None):
        globals()[name], function.restype, function.argtypes = function, result, parameters`;

fn cli() { header::with_options(command().positional("header", "HEADER", "A C header").positional("library", "LIBRARY", "Its library")) }

fn main(args) {
    let declared = header::read(header::locate(fs::path(args.header), args));
    print(global::SUPPORT + `${"\n"}_library = _c.CDLL(${json::compact(args.library)})`);
    for it in declared.tags.reduce(|all, tag| all + tag.constants, []) + declared.macros {
        if it.decimal != () { print(`${python_name(it.name)} = ${it.decimal}`); }
    }
    // For each class that has been printed, a list that holds its type until its fields are printed too. It is `this` below.
    let classes = #{};
    for tag in declared.tags { if tag.size != () { classes.ctype(tag); } }
    for it in declared.typedefs { if it.named.size != () { print(`${python_name(it.name)} = ${classes.ctype(it.named)}`); } }
    for function in declared.functions { if "static" !in function.attributes { classes.bind(function); } }
    while classes.values().some(|list| !list.is_empty) { for list in classes.values() { for type in list { classes.ctype(type); } } }
}

fn bind(function) {
    let types = [];
    for type in [function.type.target.resolved] + function.type.parameters.map(|it| it.type.resolved) {
        let is_pointer = type.kind == "array" || type.name == "__builtin_va_list";
        let ctype = if type.kind == "void" { "None" } else if is_pointer { "_c.c_void_p" } else if type.size != () { this.ctype(type) };
        if ctype == () || ctype.starts_with("(") { return report(note("not-bound", `ctypes cannot pass ${type}`).at(function.name_span)); }
        types.push(ctype);
    }
    print(`_bind("${python_name(function.name)}", ${json::compact(function.symbol)}, ${types[0]}, [${types.extract(1).join(", ")}])`);
}

/// The Python for `type`, which has a size. What ctypes has no type for becomes bytes.
fn ctype(type) {
    let type = type.resolved;
    let target = type.target?.resolved;
    switch type.kind {
        "signed" | "unsigned" | "enum" if type.size <= 8 => `_c.c_${int_kind(type)}${8 * type.size}`,
        "pointer" if target.kind == "char" && "const" in target.qualifiers => "_c.c_char_p",
        "pointer" if (target.size ?? 1) == 1 => "_c.c_void_p",
        "pointer" => `_c.POINTER(${if target.kind in ["struct", "union"] { this.class_of(target) } else { this.ctype(target) }})`,
        "array" => `(${this.ctype(target)} * ${type.count ?? 0})`,
        "struct" | "union" => this.define(this.class_of(type), type),
        _ => global::NAMED_TYPES.get(`${type.unqualified}`) ?? `(_c.c_ubyte * ${type.size})`,
    }
}

fn class_of(type) {
    let name = python_name(`${type.kind}_${type.name ?? type.tag_id}`);
    if this.contains(name) { return name; }
    print(`class ${name}(_c.${if type.kind == "union" { "Union" } else { "Structure" }}): pass`);
    this[name] = [type];
    name
}

fn define(name, type) {
    if this[name].pop() == () { return name; }
    let fields = [];
    for (field, index) in type.fields.filter(|it| it.bits == ()) {
        fields.push(`("${python_name(field.name ?? `_anonymous${index}`)}", ${this.ctype(field.type)}, ${field.offset})`);
    }
    print(`_define(${name}, ${type.size}, [${fields.join(", ")}])`);
    print_bit_fields(name, type, 0);
    name
}

fn print_bit_fields(owner, type, start) {
    for it in type.fields {
        let first = start + it.bit_offset;
        if it.name == () { print_bit_fields(owner, it.type, first); }
        else if it.bits != () { print(`_bits(${owner}, "${python_name(it.name)}", ${first}, ${it.width}, "${int_kind(it.type.resolved)}")`); }
    }
}

fn int_kind(type) { if type.kind in ["signed", "char"] || type.storage?.starts_with("unsigned") == false { "int" } else { "uint" } }
fn python_name(name) { if name in global::KEYWORDS.words { `${name}_` } else { name.replaced("$", "_") } }
