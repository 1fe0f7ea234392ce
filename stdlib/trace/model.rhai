//! Which functions of a header can be wrapped, and what a wrapper needs to know of each.
//! > import "trace/header" as header;
//! > let located = header::locate("tests/fixtures/wrap/shapes.h", #{});
//! > let declared = header::read(located);
//! Public.

// Functions that stop working once another function stands between them and their caller.
const UNWRAPPABLE = #{
    "returns twice": "setjmp _setjmp sigsetjmp __sigsetjmp getcontext vfork",
    "looks at who calls it": "dlopen dlmopen dlsym dlvsym alloca",
    "is one that a wrapper cannot do without": "__errno_location __tls_get_addr pthread_atfork",
};

/// The functions of `header`, read from `path`, that can be wrapped. Each is a map of:
///
/// - `name`, `symbol`, `type`, `attributes`, `span` and `name_span`, as in `header.functions`
/// - `result`: the return type, and `has_result`
/// - `parameters`: maps of `name`, `type`, `span`, `is_unnamed`, `type_text` and `declaration`
/// - `declarations` and `arguments`: the parameters as C, with their types and without
/// - `through`: only for a variadic function, the one that takes its arguments as a `va_list`
///
/// Those left alone get a note. Variadic ones are left alone unless `forwards_variadics` is set.
/// > model::functions(declared, located.path, true)[0].arguments // => "box, with, twice"
fn functions(header, path, forwards_variadics) {
    let reasons = #{};
    for reason in global::UNWRAPPABLE.keys() {
        for name in global::UNWRAPPABLE[reason].words { reasons[name] = reason; }
    }
    let functions = [];
    let variadics = [];
    let symbols = #{};
    for function in header.functions {
        // A static function has no symbol, and two names for one symbol need one wrapper.
        if "static" in function.attributes || function.symbol in symbols { continue; }
        symbols[function.symbol] = true;
        let reason = reasons.get(function.name) ?? function.describe();
        if reason != () {
            leave_alone(function, reason);
        } else if function.type.is_variadic {
            variadics.push(function);
        } else {
            functions.push(function);
        }
    }
    functions += forwarded(variadics, if forwards_variadics { twins(functions) } else { #{} });
    if functions.is_empty { throw nothing_to_wrap(header, path); }
    functions
}

/// Whether `type` is `va_list`.
/// > model::is_va_list(declared.functions.find(|function| function.name == "vadd_all").type.parameters[1].type) // => true
fn is_va_list(type) {
    type.resolved.name == "__builtin_va_list"
}

/// Completes the function `this` for wrapping. Returns why it cannot be wrapped, if it cannot.
private fn describe() {
    if "returns_twice" in this.attributes { return "returns twice"; }
    if "unavailable" in this.attributes || "error" in this.attributes { return "must not be called"; }
    if "ms_abi" in this.attributes { return "has another calling convention"; }
    if "retyped_parameter" in this.attributes { return "has a parameter whose type an attribute changes"; }
    if this.has_body && defines_symbol(this) { return "is defined in the header"; }
    if this.symbol != this.name && !text::regex("^[A-Za-z0-9_.$]+$").matches(this.symbol) {
        return "has a symbol that the linker cannot be asked for";
    }
    let type = this.type;
    this.result = type.target;
    this.has_result = this.result.resolved.kind != "void";
    this.parameters = named(type.parameters);
    this.declarations = this.parameters.fill("@declaration@", ", ");
    this.arguments = this.parameters.fill("@name@", ", ");
    let text = `${type}`;
    if text.contains("{ ... }") { return "uses a type that has no name outside its declaration"; }
    if text.contains("[*]") { return "has an array of unsaid length, `[*]`, which a definition cannot have"; }
    if this.parameters.some(|parameter| parameter.name.starts_with("rhoc_")) {
        return "has a parameter with the wrappers' own prefix, `rhoc_`";
    }
    if type.is_variadic && this.parameters.is_empty { return "has no parameter before `...`"; }
    let unusable_types = type.unusable_types;
    if !unusable_types.is_empty && !this.parameters.is_empty && this.parameters.all(|parameter| is_bare_name(parameter)) {
        return "lists its parameters' names without types, or types that are never declared";
    }
    for unusable in unusable_types {
        if unusable.is_incomplete { return `passes the incomplete type ${unusable}`; }
        report(warning("undeclared-type", `the type ``${unusable.name}`` is never declared`).at(this.name_span)
            .help("name the header that declares it with --include"));
    }
}

/// `parameters`, ready to be written as C. One that has no name is called "arg" and its number.
private fn named(parameters) {
    let taken = #{};
    for parameter in parameters { taken[parameter.name ?? ""] = true; }
    let named = [];
    for (parameter, index) in parameters {
        parameter.is_unnamed = parameter.name == ();
        if parameter.is_unnamed {
            parameter.name = `arg${index + 1}`;
            while parameter.name in taken { parameter.name += "_"; }
        }
        parameter.type_text = parameter.type.to_string();
        parameter.declaration = parameter.type.declare(parameter.name);
        named.push(parameter);
    }
    named
}

/// Whether the body of `function` makes a symbol, as its wrapper would too.
private fn defines_symbol(function) {
    if "inline" !in function.attributes { return true; }
    let is_extern = "extern" in function.span.text.split("(")[0].words;
    is_extern && "gnu_inline" !in function.attributes
}

/// Whether `parameter` reads like one of `int f(a, b)`, in the style of before C89.
private fn is_bare_name(parameter) {
    parameter.is_unnamed && parameter.type.kind == "undeclared"
}

/// The `functions` that end in a `va_list`, by the name and types of each variadic one
/// that they could be the twin of, as `vprintf` is of `printf`.
private fn twins(functions) {
    let twins = #{};
    for function in functions {
        if function.parameters.is_empty || !is_va_list(function.parameters[-1].type) { continue; }
        let key = types_of(function.result, function.parameters.extract(0, function.parameters.len - 1));
        for name in names_without_v(function.name) { twins[`${name} ${key}`] = function.name; }
    }
    twins
}

/// Those of `variadics` that have one of the `twins`.
private fn forwarded(variadics, twins) {
    let forwarded = [];
    for function in variadics {
        function.through = twins.get(`${function.name} ${types_of(function.result, function.parameters)}`);
        if function.through == () {
            leave_alone(function, "is variadic, with no twin that takes a va_list");
        } else {
            forwarded.push(function);
        }
    }
    forwarded
}

private fn types_of(result, parameters) {
    `${result}(${parameters.map(|parameter| parameter.type.unqualified).join(",")})`
}

/// The names that `name` could be the `va_list` twin of. Only its first few `v` are tried.
private fn names_without_v(name) {
    let names = [];
    for (letter, index) in name {
        if letter == 'v' || letter == 'V' { names.push(name.sub_string(0, index) + name.sub_string(index + 1)); }
        if names.len == 8 { break; }
    }
    for suffix in ["_v", "_va", "_valist", "_va_list"] {
        if name.ends_with(suffix) { names.push(name.sub_string(0, name.len - suffix.len)); }
    }
    names
}

/// Reports that `function` gets no wrapper. The `reason` continues "it".
/// > model::leave_alone(declared.functions[0], "is not wanted")
fn leave_alone(function, reason) {
    report(note("not-wrapped", ```${function.name}`` is left alone: it ${reason}`).at(function.name_span));
}

private fn nothing_to_wrap(header, path) {
    let problem = error("no-functions", "this header declares no function that can be wrapped").at(path);
    let others = header.files_with_functions;
    if others.is_empty || !header.functions.is_empty { return problem; }
    problem.help(`files that it includes do, such as ${others[-1]}: name them, or their folder, with --part`)
}
