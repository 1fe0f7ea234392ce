//! Calls whose arguments or overloads differ in HIP: the table in `hipify/calls.tsv`.
import "hipify/features/bodies" as bodies;
import "hipify/language/device_code" as device_code;
import "hipify/syntax" as syntax;
import "hipify/tsv" as tsv;

fn rules(set) {
    let file = "hipify/calls.tsv";
    for row in tsv::rows(file) {
        let cells = row.cells;
        let entry = #{ change: cells[1], number: parse_int(cells[2]), text: cells.get(3) };
        set.written_at(file, row.line).rewrite(cells[0] + "($args...)", |m| adapt(m, entry));
    }
}

/// Makes the change that an `entry` of the table asks for.
private fn adapt(m, entry) {
    let name = m.head();
    if syntax::is_declaration(name) {
        // A project that supplies a missing intrinsic has made the name its own.
        if entry.change in ["extreme", "hinted"] { name.source.keep(name.text); }
        return;
    }
    if name.previous.text in [".", "->"] || syntax::is_qualified(name) || "__VA_ARGS__" in m.args { return; }
    let args = m.args.arguments;
    let number = entry.number;
    switch entry.change {
        "symbol" => wrap_symbol(args.get(number)),
        "address" => take_address(args.get(number)),
        "const" => cast_const(args.get(number), entry.text),
        "cast" => cast(args.get(number), entry.text),
        "callback" => drop_callback(args.get(number)),
        "overload" if args.len() == number => name.replace(entry.text),
        "defaults" if args.len() == number && "..." !in m.args => args[-1].insert_after(", " + entry.text),
        "extreme" if args.len() == number => typed_extreme(name, args, entry.text),
        "hinted" if args.len() == number => plain_access(name, args),
        "builtin" if args.len() == number => entry.text + "()",
    }
}

private fn wrap_symbol(symbol) {
    if symbol == () || symbol.first == "HIP_SYMBOL" { return; }
    if symbol.kind == "string" {
        symbol.warn("symbol-by-name", "HIP cannot find a device variable by a string", "pass the variable itself");
    } else if symbol.has_bare_comma {
        symbol.replace(`HIP_SYMBOL((${symbol}))`);
    } else {
        symbol.replace(`HIP_SYMBOL(${symbol})`);
    }
}

/// Anything but a device variable's own name may be its address already.
private fn take_address(symbol) {
    if symbol == () { return; }
    let declares = |name| name.scope == 0 && device_code::words_before(name).some(|word| word in ["__device__", "__constant__", "__managed__"]);
    let is_variable = device_code::search(symbol.source, |source| if source.uses_of(symbol.text).some(declares) { true }) != ();
    let body = bodies::around(symbol);
    let is_hidden = body != () && body.previous.statement.first.to(symbol).find("* " + symbol.last.text).len() > 0;
    if is_variable && !is_hidden { symbol.insert_before("&"); } else { wrap_symbol(symbol); }
}

private fn cast_const(value, type) {
    if value == () || value.first == "(" && value.first.inside.text.replaced(" ", "") == type.replaced(" ", "") { return; }
    value.replace(if value.len == 1 { `(${type})${value}` } else { `(${type})(${value})` });
}

private fn cast(value, type) {
    if value == () || "void" in value && value.first.text in ["(", "reinterpret_cast"] { return; }
    let may_be_c = value.source.path.extension in ["c", "h"];
    value.replace(if may_be_c { `(${type})(${value})` } else { `reinterpret_cast<${type}>(${value})` });
}

private fn drop_callback(callback) {
    if callback == () { return; }
    if callback.text in ["0", "NULL", "nullptr"] {
        callback.previous.to(callback).replace("");
    } else {
        callback.warn("unsupported-argument", "HIP's function takes no callback here", "pass a fixed size of shared memory, and drop this argument");
    }
}

private fn typed_extreme(name, args, type) {
    if !syntax::is_cuda(name.source) { return; }
    // A local variable may be called `max`.
    name.replace((if name.previous == "::" { "" } else { "::" }) + name.text.sub_string(-3));
    for value in args { value.replace(`static_cast<${type}>(${value})`); }
}

private fn plain_access(name, args) {
    if name.previous == "::" { name.previous.replace(""); }
    if args.len() == 1 { `(*(${args[0]}))` } else { `(*(${args[0]}) = (${args[1]}))` }
}
