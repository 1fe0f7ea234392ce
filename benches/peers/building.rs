use std::fmt::Write;

use crate::race::{Paths, Race};

/// The instructions of each kernel, and their encoding.
const CODE: [(&str, &[u32]); 7] = [
    ("s_load_dwordx2 s[2:3], s[0:1], 0", &[0xc0060080, 0]),
    ("s_load_dword s4, s[0:1], 16", &[0xc0020100, 16]),
    ("v_lshlrev_b32 v0, 2, v0", &[0x24000082]),
    ("s_waitcnt lgkmcnt(0)", &[0xbf8cc07f]),
    ("v_mov_b32 v1, s4", &[0x7e020204]),
    ("global_store_dword v0, v1, s[2:3]", &[0xdc708000, 0x00020100]),
    ("s_endpgm", &[0xbf810000]),
];

fn description(kernels: usize) -> String {
    let words: Vec<_> = CODE.iter().flat_map(|(_, words)| *words).collect();
    let mut text = String::from("format: 1\ntarget: gfx90a\nkernels:\n");
    for n in 0..kernels {
        let _ = writeln!(
            text,
            "  - name: k{n}\n    vgprs: {}\n    sgprs: 5\n    code: {words:?}\n    args:\n      \
             - {{name: out{n}, type: pointer}}\n      - {{name: in, type: pointer}}\n      \
             - {{name: value, type: u32}}",
            2 + n % 100
        );
    }
    text
}

/// The same object as `description`.
fn assembly(kernels: usize) -> String {
    let code = CODE.map(|(instruction, _)| instruction).join("\n");
    let (mut text, mut metadata) = (String::new(), String::new());
    for n in 0..kernels {
        let vgprs = 2 + n % 100;
        let _ = writeln!(
            text,
            ".text\n.globl k{n}\n.p2align 8\n.type k{n},@function\nk{n}:\n{code}\n.size k{n}, .-k{n}\n\
             .rodata\n.p2align 6\n.amdhsa_kernel k{n}\n.amdhsa_kernarg_size 20\n\
             .amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_next_free_vgpr {vgprs}\n\
             .amdhsa_next_free_sgpr 5\n.amdhsa_accum_offset {}\n.end_amdhsa_kernel",
            vgprs.next_multiple_of(4)
        );
        let pointer = ".size: 8, .value_kind: global_buffer, .address_space: global";
        let _ = writeln!(
            metadata,
            "- {{.name: k{n}, .symbol: k{n}.kd, .vgpr_count: {vgprs}, .sgpr_count: 11, \
             .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .wavefront_size: 64, \
             .kernarg_segment_size: 20, .kernarg_segment_align: 8, .max_flat_workgroup_size: 1024, \
             .args: [{{.name: out{n}, .offset: 0, {pointer}}}, {{.name: in, .offset: 8, {pointer}}}, \
             {{.name: value, .offset: 16, .size: 4, .value_kind: by_value}}]}}"
        );
    }
    format!(
        "{text}.amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels:\n{metadata}\
         .end_amdgpu_metadata\n"
    )
}

/// The paths are those of `binaries::races`.
pub fn races(paths: &Paths) {
    if let Some([llvm]) = paths.get(["llvm-bin"]) {
        let two_commands = format!(
            "'{llvm}/llvm-mc' -triple=amdgcn-amd-amdhsa -mcpu=gfx90a -filetype=obj k.s -o k.o \
             && exec '{llvm}/ld.lld' -shared k.o -o out"
        );
        for (job, kernels) in [("build 1 kernel", 1), ("build 1,000 kernels", 1000)] {
            Race::new(job, &["build", "k.yaml", "-o", "out"])
                .with_file("k.yaml", description(kernels))
                .with_file("k.s", assembly(kernels))
                .against("llvm-mc and ld.lld", &["sh", "-c", &two_commands])
                .run();
        }
    }
}
