//! What rhoc builds, as LLVM's and AMD's own tools see it.

use super::{Object, one_kernel};
use crate::support::Sandbox;

const GPUS: [&str; 13] = [
    "gfx600", "gfx700", "gfx802", "gfx803", "gfx900", "gfx908", "gfx90a", "gfx942", "gfx950",
    "gfx1030", "gfx1100", "gfx1201", "gfx1250",
];

#[test]
#[ignore = "needs llvm-22 and lld-22"]
fn the_descriptor_is_the_one_that_llvm_mc_assembles() {
    let sandbox = Sandbox::new();
    for gpu in GPUS {
        let is_unified = ["gfx90a", "gfx942", "gfx950"].contains(&gpu);
        let has_flat_scratch = ["gfx942", "gfx950", "gfx1100", "gfx1201", "gfx1250"].contains(&gpu);
        let lanes = if ["gfx1030", "gfx1201"].contains(&gpu) { [32, 64] } else { [0, 0] };
        for (vgprs, sgprs, scratch, lanes) in [
            (1usize, 0, 0, lanes[0]),
            (8, 10, 0, lanes[1]),
            (33, 11, 48, lanes[0]),
            (256, 90, 4, lanes[1]),
        ] {
            let mut keys = format!(
                "vgprs: {vgprs}, sgprs: {sgprs}, lds: 1024, scratch: {scratch}, args: [pointer, u32]"
            );
            let mut directives = format!(
                "group_segment_fixed_size 1024,private_segment_fixed_size {scratch},kernarg_size 12,\
                 user_sgpr_kernarg_segment_ptr 1,next_free_sgpr {sgprs},"
            );
            if is_unified {
                keys += ", agprs: 7";
                let first = vgprs.next_multiple_of(4);
                directives += &format!("accum_offset {first},next_free_vgpr {}", first + 7);
            } else {
                directives += &format!("next_free_vgpr {vgprs}");
            }
            if scratch > 0 && has_flat_scratch {
                directives += ",enable_private_segment 1";
            } else if scratch > 0 {
                directives += ",system_sgpr_private_segment_wavefront_offset 1";
            }
            let (cpu, mut features) = (format!("-mcpu={gpu}"), "-mattr=");
            if lanes == 64 {
                keys += ", wavefront: 64";
                features = "-mattr=+wavefrontsize64";
            }
            let directives = directives.replace(',', "\n.amdhsa_");
            sandbox.write(
                "k.s",
                format!(
                    ".text\n.globl k\n.p2align 8\nk: s_endpgm\n.rodata\n.p2align 6\n\
                     .amdhsa_kernel k\n.amdhsa_{directives}\n.end_amdhsa_kernel\n"
                ),
            );
            let triple = "-triple=amdgcn-amd-amdhsa";
            sandbox
                .tool("llvm-mc-22", &[triple, &cpu, features, "-filetype=obj", "k.s", "-o", "k.o"]);
            sandbox.tool("ld.lld-22", &["-shared", "k.o", "-o", "k.hsaco"]);

            let theirs = Object::read(&sandbox, "k.hsaco");
            let ours = Object::build(&sandbox, &one_kernel(gpu, &keys));
            assert_eq!(ours.elf().header.e_flags, theirs.elf().header.e_flags);
            // All but the entry offset, which depends on the layout.
            for range in [0..16, 24..64] {
                let [ours, theirs] = [&ours, &theirs].map(|o| &o.contents("k.kd")[range.clone()]);
                assert_eq!(ours, theirs, "{gpu}: {keys}");
            }
        }
    }
}

#[test]
#[ignore = "needs llvm-22"]
fn llvm_readelf_finds_nothing_invalid() {
    let sandbox = Sandbox::new();
    let keys = "vgprs: 3, sgprs: 4, args: [pointer], hidden: [hostcall_buffer]";
    for version in 2..=6 {
        Object::build(&sandbox, &format!("{}version: {version}", one_kernel("gfx900", keys)));
        let run = sandbox.tool("llvm-readelf-22", &["--all", "--hash-symbols", "built.hsaco"]);
        assert!(run.stderr.is_empty() && !run.stdout.contains("Invalid"), "{run:?}");
        let hashed = run.stdout.split("Symbol table of .gnu.hash").nth(1).unwrap();
        assert!(hashed.lines().any(|line| line.ends_with(" k")));
        assert!(run.stdout.replace('_', "").to_lowercase().contains("hiddenhostcallbuffer"));
    }
}

#[test]
#[ignore = "needs clang-tools-22"]
fn clangs_bundler_unbundles() {
    let sandbox = Sandbox::new();
    let object = Object::build(&sandbox, &one_kernel("gfx90a:xnack-", "vgprs: 1, sgprs: 1"));
    for flag in ["--bundle", "--compress"] {
        sandbox.rhoc(&["build", "object.yaml", flag, "-o", "bundle"]).exits(0);
        let target = "--targets=hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-";
        let arguments =
            ["--unbundle", "--type=o", target, "--input=bundle", "--output=out", "--verbose"];
        let run = sandbox.tool("clang-offload-bundler-22", &arguments);
        assert!(Object::read(&sandbox, "out") == object);
        assert_eq!(run.stderr.contains("Hashes match: Yes"), flag == "--compress", "{run:?}");
    }
}

/// Prints the first kernel's name and VGPRs, and the size of the symbol `k.kd`.
const COMGR_READER: &str = r#"
#include <amd_comgr.h>
#include <stdio.h>
#define OK(call) if (amd_comgr_##call) return puts(#call), 1
int main(void) {
  static char file[1 << 16], text[256];
  size_t size = fread(file, 1, sizeof file, fopen("built.hsaco", "rb"));
  amd_comgr_data_t data; amd_comgr_metadata_node_t root, kernels, kernel, value; amd_comgr_symbol_t symbol;
  OK(create_data(AMD_COMGR_DATA_KIND_EXECUTABLE, &data)); OK(set_data(data, size, file));
  OK(get_data_metadata(data, &root)); OK(metadata_lookup(root, "amdhsa.kernels", &kernels));
  OK(index_list_metadata(kernels, 0, &kernel));
  for (const char **key = (const char *[]){".name", ".vgpr_count", 0}; *key; key++) {
    OK(metadata_lookup(kernel, *key, &value)); OK(get_metadata_string(value, &size, 0));
    OK(get_metadata_string(value, &size, text)); printf("%s ", text);
  }
  OK(symbol_lookup(data, "k.kd", &symbol)); OK(symbol_get_info(symbol, AMD_COMGR_SYMBOL_INFO_SIZE, &size));
  printf("%zu", size);
}
"#;

#[test]
#[ignore = "needs libamd-comgr-dev"]
fn amds_comgr_reads_the_metadata_and_the_symbols() {
    let sandbox = Sandbox::with(&[("reader.c", COMGR_READER)]);
    sandbox.tool("cc", &["reader.c", "-lamd_comgr", "-o", "reader"]);
    for gpu in GPUS {
        Object::build(&sandbox, &one_kernel(gpu, "vgprs: 13, sgprs: 4, args: [u32], hidden: true"));
        assert_eq!(sandbox.tool(sandbox.path("reader"), &[]).stdout, "k 13 64", "{gpu}");
    }
}
