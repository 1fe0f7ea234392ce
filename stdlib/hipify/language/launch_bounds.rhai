//! `__launch_bounds__`. Its second value counts blocks per SM in CUDA, and wavefronts per SIMD in HIP,
//! where the same number would leave a small block's threads too few registers.
import "hipify/syntax" as syntax;

// The threads that a compute unit runs for each wavefront per SIMD: four SIMDs of 64 lanes.
export const THREADS_PER_WAVE = 256;

// This comment tells a reader, and a second run, that the value is HIP's.
const MARK = "/* waves per SIMD */";

fn rules(set) {
    set.rewrite("__launch_bounds__($threads, $rest...)", |m| adapt(m.threads, m.rest.arguments));
}

private fn adapt(threads, rest) {
    if rest.is_empty || "__VA_ARGS__" in rest[0] { return; }
    let blocks = rest[0];
    // The third value limits a cluster's size, and HIP's macro takes only two.
    if rest.len > 1 { blocks.next.to(rest[-1]).replace(""); }
    if blocks.integer in [0, 1] || blocks.text_after(global::MARK.len + 1).ends_with(global::MARK) { return; }
    // Its authors chose the value with HIP in mind.
    if syntax::is_built_with_hip(blocks) { return; }

    let size = global::THREADS_PER_WAVE;
    let waves = if threads.integer != () && blocks.integer != () {
        `${(threads.integer * blocks.integer + size - 1) / size}`
    } else {
        `(${operand(threads)} * ${operand(blocks)} + ${size - 1}) / ${size}`
    };
    blocks.replace(waves + " " + global::MARK);
}

/// Even one name needs brackets, since it may be a macro for a sum. They also hide a template's commas from HIP's macro.
private fn operand(value) {
    if value.integer != () { `${value}` } else { `(${value})` }
}
