//! What compiles for most of AMD's GPUs, and not for some.
import "hipify/language/device_code" as device_code;
import "hipify/syntax" as syntax;

export const FETCHES = `
    tex1D tex1Dfetch tex2D tex3D tex1DLod tex2DLod tex3DLod tex1DGrad tex2DGrad tex3DGrad tex1DLayered tex2DLayered
    tex1DLayeredLod tex2DLayeredLod tex2Dgather texCubemap texCubemapLod texCubemapLayered
    surf1Dread surf1Dwrite surf2Dread surf2Dwrite surf3Dread surf3Dwrite surf2DLayeredread surf2DLayeredwrite
`;
export const WITHOUT_TEXTURES = ["gfx942", "gfx950"];

export const EIGHT_BITS = "__nv_fp8_e4m3 __nv_fp8_e5m2 __nv_fp8x2_e4m3 __nv_fp8x2_e5m2 __nv_fp8x4_e4m3 __nv_fp8x4_e5m2";
export const WITHOUT_EIGHT_BITS = ["gfx942"];

fn rules(set) {
    if concerned(set, global::WITHOUT_TEXTURES) != "" { set.rewrite(global::FETCHES.words, |m| flag_fetch(m.span())); }
    if concerned(set, global::WITHOUT_EIGHT_BITS) != "" { set.rewrite(global::EIGHT_BITS.words, |m| flag_eight_bits(m.span())); }
}

/// Those of the `gpus` that the port is for, as text. With no GPU chosen, it is for all.
private fn concerned(set, gpus) {
    let chosen = set.options.gpus.map(|name| name.split(":")[0]);
    gpus.filter(|name| chosen.is_empty() || name in chosen).join(" and ")
}

/// One finding for each file is enough, since one decision settles them all.
private fn is_first(name, label) {
    if name.source.has_mark(label) || name.is_dead(syntax::OUTDATED) { return false; }
    name.mark(label);
    true
}

private fn flag_fetch(name) {
    if name.next.text !in ["(", "<"] || name.previous.text in [".", "->"] || syntax::is_declaration(name) || !is_first(name, "fetches") { return; }
    let gpus = concerned(name.source.rules, global::WITHOUT_TEXTURES);
    name.warn("gpu-lacks", `this file's textures or surfaces do not compile for ${gpus}`, "read the memory through a pointer, or choose other GPUs with `--gpu`");
}

private fn flag_eight_bits(name) {
    if name.source.has_mark("eight-bits") || !device_code::is_inside(name) || !is_first(name, "eight-bits") { return; }
    let gpus = concerned(name.source.rules, global::WITHOUT_EIGHT_BITS);
    name.warn(
        "gpu-lacks",
        `for ${gpus}, ROCm 6.4 has these 8-bit floats only on the host`,
        "use the `_fnuz` types there, whose bits and range differ, or choose other GPUs with `--gpu`",
    );
}
