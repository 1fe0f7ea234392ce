//! Functions that HIP has, but for fewer types than CUDA or only on the GPU.
import "hipify/features/bodies" as bodies;
import "hipify/language/device_code" as device_code;
import "hipify/support" as support;
import "hipify/syntax" as syntax;

// HIP's take a double, so a float is widened and the result is a double.
export const FOR_DOUBLES = `
    rsqrt rcbrt sinpi cospi sincos sincospi erfcx erfinv erfcinv normcdf normcdfinv
    exp10 j0 j1 jn y0 y1 yn cyl_bessel_i0 cyl_bessel_i1
`;

// In CUDA, the host can call these too.
export const FOR_THE_GPU = "rsqrtf rcbrtf sinpif cospif sincospif erfcxf erfinvf erfcinvf normcdff normcdfinvf";

// Each header has the `functions` for pointers to the `types`.
export const FOR_POINTERS = [
    #{ header: "wide_atomics.h", functions: "atomicAdd atomicAdd_block atomicAdd_system", types: "float2 float4" },
    #{
        header: "wide_atomics.h", types: "long",
        functions: "atomicAnd atomicOr atomicXor atomicAnd_block atomicOr_block atomicXor_block atomicAnd_system atomicOr_system atomicXor_system",
    },
    #{ header: "read_only.h", functions: "__ldg", types: "ushort4" },
];

fn rules(set) {
    set.mark(global::FOR_DOUBLES.words + global::FOR_THE_GPU.words, "maths");
    set.finish("maths", |source| supply_maths(source));
    for entry in global::FOR_POINTERS {
        let row = entry;
        set.mark(row.functions.words, "points to " + row.types);
        set.finish("points to " + row.types, |source| supply_for_pointers(source, row));
    }
    // Templates hide where a bfloat16 goes, so any load in a file that can see one may need this.
    set.rewrite("__ldg", |m| if m.span().source.has_mark("sees-bfloats") { support::need(m.span(), "read_only.h") });
}

private fn supply_maths(source) {
    if !device_code::is_for_gpu_compiler(source) { return; }
    for name in source.marked("maths") {
        if !syntax::is_call(name) { continue; }
        // Outside a function, `y0(top)` is a member that a constructor sets.
        if bodies::around(name) == () && name.keyword != "define" { continue; }
        if name.text !in global::FOR_THE_GPU.words || !bodies::is_in_device_code(name) { return support::need(name, "math_overloads.h"); }
    }
}

private fn supply_for_pointers(source, row) {
    let signs = #{};
    for type in row.types.words {
        for mention in source.uses_of(type) {
            if mention.previous == "unsigned" || mention.previous.previous == "unsigned" { continue; }
            signs[type] = true;
            let name = mention.next;
            while name.text in ["const", "volatile", "*", "&", "__restrict__", "int"] { name = name.next; }
            if name.kind == "identifier" { signs[name.text] = true; }
        }
    }
    for name in if signs.is_empty() { [] } else { source.marked("points to " + row.types) } {
        let pointer = if syntax::is_call(name) { name.next.inside.arguments.get(0) };
        if pointer == () || pointer.last.text in ["x", "y", "z", "w"] || "unsigned" in pointer { continue; }
        if pointer.tokens.some(|token| token.text in signs) { return support::need(name, row.header); }
    }
}
