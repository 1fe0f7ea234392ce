//! Inline assembly that is PTX.

// Text that marks assembly as PTX rather than the host's or AMD's.
export const PTX_SIGNS = `
    .u32 .s32 .b32 .f32 .u64 .s64 .b64 .f64 .u16 .b16 .f16 .bf16 .b8 .u8 .pred .sync .shared .async
    .cta membar. fence. trap; exit; brkpt; griddepcontrol. prefetch. %clock %laneid %smid %warpid
`;

fn rules(set) {
    set.rewrite(["asm", "__asm", "__asm__"], |m| check_assembly(m.span()));
}

private fn check_assembly(keyword) {
    let open = if keyword.next == "(" { keyword.next } else { keyword.next.next };
    let code = "";
    for token in open.inside.tokens {
        if token == ":" || token == "::" { break; }
        code += token.text;
    }
    if global::PTX_SIGNS.words.some(|sign| sign in code) {
        let help = "write it in C++, or with a HIP intrinsic or a `__builtin_amdgcn_*` function";
        keyword.warn("inline-ptx", "this is PTX assembly, which AMD GPUs cannot run", help);
    }
}
