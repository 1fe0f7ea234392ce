//! Code that only NVIDIA's compiler or GPUs accept as it stands.

// Text that marks assembly as PTX rather than the host's or AMD's.
const PTX_SIGNS = `
    .u32 .s32 .b32 .f32 .u64 .s64 .b64 .f64 .u16 .b16 .f16 .bf16 .b8 .u8 .pred .sync .shared .async
    .cta membar. fence. trap; exit; brkpt; griddepcontrol. prefetch. %clock %laneid %smid %warpid
`;

// Words of CUDA that the name table lacks, each with what to do instead.
const WORDS = #{
    __cluster_dims__: "AMD GPUs have no clusters: exchange the data through global memory",
    __maxnreg__: "use `__attribute__((amdgpu_num_vgpr(N)))`",
    __ldcg: "HIP has it only for half types: use a volatile or an atomic load",
    __ldcv: "HIP has it only for half types: use a volatile or an atomic load",
};

// Driver types, each with the runtime type that becomes the same HIP type.
const MERGED_TYPES = #{
    CUresult: ["cudaError_t", "cudaError"],
    CUarray: ["cudaArray_t"],
    CUdevice_attribute: ["cudaDeviceAttr"],
    CUfunc_cache: ["cudaFuncCache"],
    CUlimit: ["cudaLimit"],
    CUstreamCaptureMode: ["cudaStreamCaptureMode"],
    CUstreamCaptureStatus: ["cudaStreamCaptureStatus"],
};

fn rules(set) {
    set.named("ptx").rewrite(["asm", "__asm", "__asm__"], |m| check_assembly(m.span()));
    set.named("names").rewrite(global::WORDS.keys(), |m| {
        let word = m.span();
        word.warn("unsupported-name", "`" + word.text + "` has no HIP counterpart", global::WORDS[word.text]);
    });
    set.named("register").rewrite("register", |m| drop_register(m.span()));
    set.named("vector-operators").rewrite("operator $sign($left, $right) { $body... }", |m| {
        import "hipify/vectors" as vectors;
        vectors::check_operator(m);
    });
    set.named("merged-types").mark(global::MERGED_TYPES.keys(), "driver-type");
}

/// C++17 removed this hint. nvcc still accepts it, and clang does so only where it names a register.
private fn drop_register(keyword) {
    let statement = keyword.statement;
    let names_one = "asm" in statement || "__asm__" in statement;
    if keyword.source.path.extension in ["cu", "cuh"] && keyword.next.kind == "identifier" && !names_one { keyword.remove_word(); }
}

private fn check_assembly(keyword) {
    let open = if keyword.next == "(" { keyword.next } else { keyword.next.next };
    let code = "";
    for token in open.inside.tokens {
        if token == ":" || token == "::" { break; }
        code += token.text;
    }
    for sign in global::PTX_SIGNS.words {
        if sign in code {
            return keyword.warn(
                "inline-ptx",
                "this is PTX assembly, which AMD GPUs cannot run",
                "write it in C++, or with a HIP intrinsic or a `__builtin_amdgcn_*` function",
            );
        }
    }
}

/// Flags overloads and specialisations that differ only in types that HIP has merged.
fn flag_merged_types(source) {
    let twins = #{};
    for type in source.marked("driver-type") {
        let owner = owner(type);
        if owner == () { continue; }
        if type.text !in twins { twins[type.text] = owners(source, global::MERGED_TYPES[type.text]); }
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
        for m in source.find(type) {
            let owner = owner(m.span());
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
