//! Code that only NVIDIA's compiler or GPUs accept as it stands.
import "hipify/syntax" as syntax;
import "hipify/words" as words;

// Text that marks assembly as PTX rather than the host's or AMD's.
const PTX_SIGNS = `
    .u32 .s32 .b32 .f32 .u64 .s64 .b64 .f64 .u16 .b16 .f16 .bf16 .b8 .u8 .pred .sync .shared .async
    .cta membar. fence. trap; exit; brkpt; griddepcontrol. prefetch. %clock %laneid %smid %warpid
`;

/// C++17 removed this hint. nvcc still accepts it, and clang does so only where it names a register.
fn drop_register(m) {
    let keyword = m.span();
    let statement = keyword.statement;
    let names_one = "asm" in statement || "__asm__" in statement;
    if syntax::is_cuda(keyword.source) && keyword.next.kind == "identifier" && !names_one { keyword.remove_word(); }
}

/// Reports inline assembly that is PTX.
fn check_assembly(m) {
    let keyword = m.span();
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
        if !twins.contains(type.text) { twins[type.text] = owners(source, words::MERGED_TYPES[type.text]); }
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
