//! Print Python ctypes bindings for a C header.
//! Example: rhoc run examples/bindings.rhai /usr/include/zlib.h libz.so.1 > z.py
import "trace/abi" as abi;
import "trace/header" as header;

const KEYWORDS = `False None True and as assert async await class def del elif except finally from
    global import in is lambda nonlocal not or pass raise try with yield`.words;
const BASIC = #{ "_Bool": "bool", char: "char", float: "float", double: "double", "long double": "longdouble" };
const SUPPORT = `import ctypes as _c

def _define(cls, size, fields):
    cls._anonymous_ = [name for name, _, _ in fields if name.startswith("_anonymous")]
    members = [(name, ctype) for name, ctype, _ in fields]
    trial = type("trial", cls.__bases__, {"_fields_": members})
    # Padding by hand is the last resort, since ctypes may then pass the struct wrongly by value.
    if _c.sizeof(trial) != size or any(getattr(trial, name).offset != at for name, _, at in fields):
        cls._pack_, cls._layout_, members, end = 1, "ms", [], 0
        for name, ctype, at in fields + [("_end", _c.c_ubyte * 0, size)]:
            members += [("_gap", _c.c_ubyte * (at - end)), (name, ctype)]
            end = 0 if issubclass(cls, _c.Union) else at + _c.sizeof(ctype)
    cls._fields_ = members

def _bit_field(first, width, is_signed):
    mask, sign = 2**width - 1, is_signed << (width - 1)
    def load(record):
        return ((int.from_bytes(record, "little") >> first & mask) ^ sign) - sign
    def store(record, value):
        bits = int.from_bytes(record, "little") & ~(mask << first) | (value & mask) << first
        _c.memmove(_c.byref(record), bits.to_bytes(_c.sizeof(record), "little"), _c.sizeof(record))
    return property(load, store)

def _function(symbol, result, *parameters):
    try: return _c.CFUNCTYPE(result, *parameters)((symbol, _library))
    except AttributeError: return None
`;

fn cli() {
    header::with_options(command().positional("header", "HEADER", "A C header").positional("library", "LIB", "Its library"))
}

fn main(args) {
    let declared = header::read(header::locate(fs::path(args.header), args));
    let records = abi::records(declared);
    print(global::SUPPORT);
    print(`_library = _c.CDLL(${json::compact(args.library)})`);
    // Structs can point to each other, so all get their names before any gets its fields.
    for record in records {
        print(`class ${ctype(record)}(_c.${if record.kind == "union" { "Union" } else { "Structure" }}): pass`);
    }
    for record in records { define(record); }
    for function in declared.functions.filter(|it| "static" !in it.attributes) { bind(function); }
    for it in declared.typedefs.filter(|it| it.named.size != ()) { assign(it.name, ctype(it.named)); }
    for it in abi::constants(declared) { assign(it.name, it.decimal); }
}

fn define(record) {
    let fields = record.fields.filter(|field| field.bits == ()).map(|field, index| {
        let name = python_name(field.name ?? `_anonymous${index}`);
        `("${name}", ${ctype(field.type)}, ${field.offset})`
    });
    print(`_define(${ctype(record)}, ${record.size}, [${fields.join(", ")}])`);
    for it in abi::bit_fields(record) {
        let is_signed = if abi::is_signed(it.type) { "True" } else { "False" };
        print(`${ctype(record)}.${python_name(it.name)} = _bit_field(${it.bit_offset}, ${it.width}, ${is_signed})`);
    }
}

fn bind(function) {
    let types = [];
    for type in [function.type.target.resolved] + function.type.parameters.map(|it| it.type.resolved) {
        if type.kind == "void" { types.push("None"); }
        else if type.kind == "array" || type.name == "__builtin_va_list" { types.push("_c.c_void_p"); }
        else if type.size != () && !ctype(type).starts_with("(") { types.push(ctype(type)); }
        else { return report(note("not-bound", `ctypes cannot pass ${type}`).at(function.name_span)); }
    }
    assign(function.name, `_function(${json::compact(function.symbol)}, ${types.join(", ")})`);
}

/// The Python for a type that has a size. What ctypes has no type for becomes an array of bytes.
fn ctype(written) {
    let type = written.resolved.unqualified;
    let target = type.target?.resolved;
    switch type.kind {
        "signed" | "unsigned" | "enum" if type.size <= 8 =>
            `_c.c_${if abi::is_signed(type) { "int" } else { "uint" }}${8 * type.size}`,
        "pointer" if target.kind == "char" && "const" in target.qualifiers => "_c.c_char_p",
        "pointer" if target.size in [(), 1] || target.kind == "array" => "_c.c_void_p",
        "pointer" => `_c.POINTER(${ctype(target)})`,
        "array" => `(${ctype(target)} * ${type.count ?? 0})`,
        "struct" | "union" => python_name(`${type.kind}_${type.name ?? type.tag_id}`),
        _ => if `${type}` in global::BASIC { "_c.c_" + global::BASIC[`${type}`] } else { `(_c.c_ubyte * ${type.size})` },
    }
}

fn assign(name, value) { print(`${python_name(name)} = ${value}`); }

fn python_name(name) { if name in global::KEYWORDS { `${name}_` } else { name.replaced("$", "_") } }
