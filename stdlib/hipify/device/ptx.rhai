//! Inline PTX becomes C++, by the table in `ptx/instructions.tsv`. What has no row there gets a finding.
import "hipify/support" as support;

// Text that marks assembly as PTX rather than the host's or AMD's.
export const PTX_SIGNS = `
    .u32 .s32 .b32 .f32 .u64 .s64 .b64 .f64 .u16 .s16 .b16 .f16 .bf16 .b8 .u8 .s8 .pred .sync .shared .async .global
    .cta membar. fence. trap; exit; brkpt; griddepcontrol. prefetch. prefetchu. bar.arrive barrier.
    %clock %laneid %smid %warpid
`;

// Instructions that no row could stand for, each with what to do instead.
export const NO_COUNTERPART = #{
    "mma.": "use rocWMMA or a `__builtin_amdgcn_mfma_*` function, whose lanes hold other parts of a matrix",
    "matrix.": "load the fragments with rocWMMA, whose lanes hold other parts of a matrix",
    "mbarrier.": "make the copies plain ones, and wait with `__syncthreads`",
};

const SUPPORT_CALL = text::regex(`(?-u)hip_\w+::\w+\(`);

fn rules(set) {
    let keywords = ["asm", "__asm", "__asm__"];
    // Only a file with a watched word is told the choice of warps.
    set.watch(keywords);
    set.rewrite(keywords, |m| convert_assembly(m.span()));
}

private fn convert_assembly(keyword) {
    let inside = (if keyword.next == "(" { keyword.next } else { keyword.next.next }).inside;
    let code = code_of(inside);
    if !is_ptx(code) { return; }
    for sign in global::NO_COUNTERPART.keys() {
        if sign in code { return flag(keyword, "AMD GPUs have no such instruction", global::NO_COUNTERPART[sign]); }
    }
    // Few sources get this far, so the others do not wait for these modules to compile.
    import "hipify/device/ptx/block" as block;
    let translated = ();
    try {
        translated = block::of(inside, code);
    } catch (reason) {
        if type_of(reason) != "string" { throw; }
        return flag(keyword, reason, "write it in C++, or add a row to `hipify/device/ptx/extra.tsv`");
    }
    if keyword.source.has_mark("native-warps") && translated.statements.some(|code| "warp32::" in code || "::shfl<" in code) {
        return flag(keyword, "it counts on 32 lanes, and this program's warps are native", "use HIP's warp functions");
    }
    for header in translated.headers { support::need(keyword, header); }
    replace_statement(keyword.to(inside.next), translated.statements.map(|code| shielded(code, keyword.source.file.project)));
}

/// Projects name their macros after instructions too. In brackets, a function's name is safe from those.
private fn shielded(code, project) {
    for start in global::SUPPORT_CALL.find_all(code) {
        let function = start.sub_string(0, start.len - 1);
        let is_macro = project.definitions(function.split("::")[1]).some(|definition| definition.kind == "macro");
        if is_macro { code = code.replaced(start, `(${function})(`); }
    }
    code
}

private fn flag(keyword, reason, help) {
    keyword.warn("inline-ptx", "this PTX is not converted: " + reason, help);
}

/// The text of the strings that the statement's brackets start with. Macros between them are left out.
private fn code_of(inside) {
    let code = "";
    for token in inside.tokens {
        if token == ":" || token == "::" { break; }
        if token.kind != "string" { continue; }
        let literal = token.text;
        // A raw string ends with the delimiter that it starts with.
        let start = if literal.starts_with("R") { literal.index_of("(") + 1 } else { 1 };
        code += literal.sub_string(start, literal.len - start - max(start - 1, 1));
    }
    code.replaced("\\n", "\n").replaced("\\r", " ").replaced("\\t", " ")
}

private fn is_ptx(code) {
    for sign in global::PTX_SIGNS.words {
        if sign in code { return true; }
    }
    false
}

/// Whatever takes the asm's place is one statement too, so an `else` after it keeps its `if`.
private fn replace_statement(whole, statements) {
    if statements.len() == 1 && !statements[0].starts_with("auto ") && !statements[0].starts_with("if ") {
        whole.replace(statements[0]);
    } else if whole.next == ";" && whole.keyword == "" {
        let line = whole.first.whole_lines.text;
        let indent = "\n" + line.sub_string(0, line.index_of(line.trimmed()));
        let inner = indent + if "\t" in indent { "\t" } else { "  " };
        whole.to(whole.next).replace("{" + inner + statements.join(";" + inner) + ";" + indent + "}");
    } else {
        whole.replace("do { " + statements.join("; ") + "; } while (0)");
    }
}
