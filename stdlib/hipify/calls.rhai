//! Calls whose arguments or overloads differ in HIP.

// The position of the argument that is a device variable.
const SYMBOL_AT = #{
    cudaMemcpyToSymbol: 0, cudaMemcpyToSymbolAsync: 0,
    cudaMemcpyFromSymbol: 1, cudaMemcpyFromSymbolAsync: 1,
    cudaGetSymbolAddress: 1, cudaGetSymbolSize: 1, cudaGetTextureReference: 1,
    cudaGraphMemcpyNodeSetParamsToSymbol: 1, cudaGraphMemcpyNodeSetParamsFromSymbol: 2,
    cudaGraphExecMemcpyNodeSetParamsToSymbol: 2, cudaGraphExecMemcpyNodeSetParamsFromSymbol: 3,
    cudaGraphAddMemcpyNodeToSymbol: 4, cudaGraphAddMemcpyNodeFromSymbol: 5,
};

// The position of the argument that is a kernel. CUDA has templates for these, and HIP does not.
const KERNEL_AT = #{
    cudaFuncSetAttribute: 0, cudaFuncSetCacheConfig: 0, cudaFuncSetSharedMemConfig: 0,
    cudaLaunchKernel: 0, cudaLaunchCooperativeKernel: 0, cudaFuncGetAttributes: 1,
};

// The position of a pointer to any pointer, which HIP takes only as `void **`.
const POINTER_AT = #{ cudaHostGetDevicePointer: 0 };

// Overloads that have a name of their own in HIP, and their number of arguments.
const OVERLOADS = #{
    cudaEventCreate: [2, "hipEventCreateWithFlags"],
    cudaGraphInstantiate: [3, "hipGraphInstantiateWithFlags"],
    cuGraphInstantiate: [3, "hipGraphInstantiateWithFlags"],
};

// Arguments that CUDA lets a call leave out, and that not every HIP does. `count` is how many
// are given then.
const DEFAULTS = #{
    cudaMalloc3DArray: #{ count: 3, rest: ", 0" },
    cudaMallocMipmappedArray: #{ count: 4, rest: ", 0" },
    cudaStreamWaitEvent: #{ count: 2, rest: ", 0" },
    cudaGraphInstantiate: #{ count: 2, rest: ", nullptr, nullptr, 0" },
};

// The position of a callback that HIP's function does not take.
const CALLBACK_AT = #{ cuOccupancyMaxPotentialBlockSize: 3, cuOccupancyMaxPotentialBlockSizeWithFlags: 3 };

// The type that each of CUDA's typed `min` and `max` functions converts its arguments to.
const EXTREMES = #{
    umin: "unsigned int", umax: "unsigned int",
    llmin: "long long", llmax: "long long",
    ullmin: "unsigned long long", ullmax: "unsigned long long",
};

// Loads and stores with a hint for the cache, which changes no result. Those that pass a cache by,
// such as `__ldcg`, are also used to see other blocks' writes, so they are not listed.
const HINTED = #{ __ldca: 1, __ldcs: 1, __ldlu: 1, __stcs: 2, __stwb: 2 };

fn rules(set) {
    on_calls(set, global::SYMBOL_AT, |name, args| wrap_symbol(args.get(global::SYMBOL_AT[name.text])));
    on_calls(set, global::KERNEL_AT, |name, args| cast(args.get(global::KERNEL_AT[name.text]), "const void*"));
    on_calls(set, global::POINTER_AT, |name, args| cast(args.get(global::POINTER_AT[name.text]), "void**"));
    on_calls(set, global::OVERLOADS, |name, args| {
        let overload = global::OVERLOADS[name.text];
        if args.len() == overload[0] { name.replace(overload[1]); }
    });
    on_calls(set, global::DEFAULTS, |name, args| {
        let omitted = global::DEFAULTS[name.text];
        if args.len() == omitted.count { args[-1].insert_after(omitted.rest); }
    });
    on_calls(set, global::CALLBACK_AT, |name, args| drop_callback(args.get(global::CALLBACK_AT[name.text])));
    on_calls(set, global::EXTREMES, |name, args| typed_extreme(name, args));
    set.rewrite(global::HINTED.keys().map(|name| name + "($args...)"), |m| plain_access(m.head(), m.args.arguments));
    set.rewrite("__trap()", |m| if !is_declaration(m.head()) { "__builtin_trap()" });
}

/// Calls `change` with the name and the arguments of each call of a function in `table`.
private fn on_calls(set, table, change) {
    set.rewrite(table.keys().map(|name| name + "($args...)"), |m| {
        let name = m.head();
        if is_declaration(name) {
            if name.text in global::EXTREMES { name.source.keep(name.text); }
        } else if name.previous.text !in [".", "->"] && "__VA_ARGS__" !in m.args {
            change.call(name, m.args.arguments);
        }
    });
}

/// A name after a type, or after `#define`, is being declared.
fn is_declaration(name) {
    let before = name.previous;
    before.kind == "identifier" && before.text !in ["return", "else", "do"] && before.previous != "define"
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

private fn typed_extreme(name, args) {
    if args.len() != 2 || name.source.path.extension !in ["cu", "cuh"] { return; }
    let type = global::EXTREMES[name.text];
    // A local variable may be called `max`.
    name.replace((if name.previous == "::" { "" } else { "::" }) + name.text.sub_string(-3));
    for value in args { value.replace(`static_cast<${type}>(${value})`); }
}

private fn plain_access(name, args) {
    if is_declaration(name) { return name.source.keep(name.text); }
    if args.len() != global::HINTED[name.text] { return; }
    if args.len() == 1 { `(*(${args[0]}))` } else { `(*(${args[0]}) = (${args[1]}))` }
}
