//! Overloads and specialisations that differ only in types that HIP has merged.

// Driver types, each with the runtime type that becomes the same HIP type.
export const MERGED_TYPES = #{
    CUresult: ["cudaError_t", "cudaError"],
    CUarray: ["cudaArray_t"],
    CUdevice_attribute: ["cudaDeviceAttr"],
    CUfunc_cache: ["cudaFuncCache"],
    CUlimit: ["cudaLimit"],
    CUstreamCaptureMode: ["cudaStreamCaptureMode"],
    CUstreamCaptureStatus: ["cudaStreamCaptureStatus"],
};

fn rules(set) {
    set.mark(global::MERGED_TYPES.keys(), "driver-type");
    set.finish("driver-type", |source| flag_twins(source));
}

private fn flag_twins(source) {
    let twins = #{};
    for type in source.marked("driver-type") {
        let owner = owner(type);
        if owner == () { continue; }
        if !twins.contains(type.text) { twins[type.text] = owners(source, global::MERGED_TYPES[type.text]); }
        let twin = twins[type.text].get(owner);
        if twin != () {
            type.warn(
                "merged-types",
                "`" + type.text + "` and `" + twin + "` are one type in HIP, so this is defined twice",
                "keep one of the two definitions, or give them different names",
            );
        }
    }
}

/// For each function or template that starts with one of `types`, that type.
private fn owners(source, types) {
    let owners = #{};
    for type in types {
        for name in source.uses_of(type) {
            let owner = owner(name);
            if owner != () { owners[owner] = type; }
        }
    }
    owners
}

/// The name of the function or template whose first parameter has this type, or `()`.
private fn owner(type) {
    let open = if type.previous == "const" { type.previous.previous } else { type.previous };
    let name = open.previous;
    let returns = name.previous;
    let is_declared = returns.kind == "identifier" && returns != "return" || returns.text in ["*", "&", ">"];
    if open.text in ["(", "<"] && name.kind == "identifier" && is_declared { name.text }
}
