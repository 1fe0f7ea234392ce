//! Generate kernels that each store a constant, and bundle them for three GPUs.
//!
//!     rhoc run examples/kernel/generate.rhai -o constants.hipfb
import "rocm/build" as build;

fn cli() {
    command().option("output", "FILE", "The bundle to write").short("o").required().writes()
}

/// A kernel that sets `*out = value`. Its instructions are the same on every gfx9 GPU.
fn storing(value) {
    let code = [
        0xc0060000, 0x00000000,  // s_load_dwordx2 s[0:1], s[0:1], 0
        0x7e000280,              // v_mov_b32 v0, 0
        0x7e0202ff, value,       // v_mov_b32 v1, value
        0xbf8cc07f,              // s_waitcnt lgkmcnt(0)
        0xdc708000, 0x00000100,  // global_store_dword v0, v1, s[0:1]
        0xbf810000,              // s_endpgm
    ];
    #{ name: `store_${value}`, code: code, vgprs: 2, sgprs: 2, args: [#{ name: "out", type: "pointer" }] }
}

fn main(args) {
    let kernels = [100, 200, 300].map(|value| storing(value));
    let objects = ["gfx908", "gfx90a", "gfx942"].map(|gpu| build::object(#{ format: 1, target: gpu, kernels: kernels }));
    fs::write(args.output, build::bundle(objects, true));
}
