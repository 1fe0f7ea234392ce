//! Changed files under real linkers and the system's loader. A stand-in for the HIP runtime prints
//! the entries of each bundle that is registered with it.

use super::{contents, targets};
use crate::support::{Sandbox, project};

const RUNTIME: &str = r#"
#include <stdio.h>
#include <string.h>
void *__hipRegisterFatBinary(char **wrapper) {
    char *bundle = wrapper[1], *row = bundle + 32;
    if (!memcmp(bundle, "CCOB", 4)) return printf("compressed "), wrapper;
    for (long count = *(long *)(bundle + 24), field[3]; count--; row += 24 + field[2]) {
        memcpy(field, row, 24);
        if (field[1] && !memcmp(bundle + field[0], "\177ELF", 4))
            printf("%.*s%s ", (int)field[2] - 25, row + 49, field[1] > 100000 ? "!" : "");
    }
    return wrapper;
}
void __hipUnregisterFatBinary() {} void __hipRegisterFunction() {} void __hipRegisterVar() {}
void __hipPopCallConfiguration() {} void hipLaunchKernel() {}
void __hipRegisterManagedVar() {} void __hipRegisterSurface() {} void __hipRegisterTexture() {}
"#;
// Unwinding reads the tables that follow the bundles.
const KERNEL: &str = r#"
#include "mini_hip.h"
extern "C" __global__ void KERNEL(int *p) { *p = 7; PADDING }
extern "C" int CALL() { try { throw 7; } catch (int seven) { return seven; } }
"#;
const MAIN: &str = "int one(), two(); int main() { return one() + two() - 14; }";
const OPENER: &str = r#"
#include <dlfcn.h>
int main(int count, char **words) {
    return ((int (*)())dlsym(dlopen(words[1], RTLD_NOW), "two"))() - 7;
}
"#;

fn run(sandbox: &Sandbox, line: &str) -> String {
    let words: Vec<_> = line.split_whitespace().collect();
    let program = if words[0] == "rhoc" { env!("CARGO_BIN_EXE_rhoc") } else { words[0] };
    let run = sandbox.tool(program, &words[1..]);
    assert!(words[0] == "rhoc" || run.stderr.is_empty(), "{line}: {}", run.stderr);
    run.stdout
}

/// Two objects for three GPUs, and `big.hsaco`, which is far larger than what it replaces.
fn compiled() -> Sandbox {
    let files = [("runtime.c", RUNTIME), ("k.hip", KERNEL), ("main.c", MAIN), ("opener.c", OPENER)];
    let sandbox = Sandbox::with(&files);
    sandbox.write(
        "mini_hip.h",
        std::fs::read(project("tests/fixtures/rocm/source/mini_hip.h")).unwrap(),
    );
    sandbox.write("big.h", r#"#define PADDING asm volatile(".fill 50000, 4, 0xbf800000");"#);
    let hip = "clang-22 -x hip -nogpuinc -nogpulib -O2 -fPIC --no-offload-new-driver -c k.hip";
    let gpus = "--offload-arch=gfx1100,gfx90a,gfx942 -DPADDING=";
    run(&sandbox, &format!("{hip} {gpus} -DKERNEL=k1 -DCALL=one -o 1.o"));
    run(&sandbox, &format!("{hip} {gpus} -DKERNEL=k2 -DCALL=two -o 2.o"));
    let big = "--offload-arch=gfx942 --offload-device-only --no-gpu-bundle-output -include big.h";
    run(&sandbox, &format!("{hip} {big} -DKERNEL=k1 -DCALL=one -o big.hsaco"));
    run(&sandbox, "clang-22 -fPIC -c runtime.c main.c opener.c");
    run(&sandbox, "clang-22 opener.o -o opener");
    sandbox
}

/// The commands that make `new` of `old`, and what is then registered.
const CHANGES: [(&str, &str); 4] = [
    ("prune old --keep gfx942", "gfx942 gfx942 "),
    ("replace new.0 big.hsaco", "gfx942! gfx942 "),
    ("prune new.1 --keep gfx942 --compress", "compressed compressed "),
    ("replace old big.hsaco", "gfx1100 gfx90a gfx942! gfx1100 gfx90a gfx942 "),
];

#[test]
#[ignore = "needs clang-22, ld.lld-22 and binutils"]
fn libraries_and_programs_load_link_and_survive_strip() {
    let sandbox = compiled();
    let linkers = ["-fuse-ld=bfd", "--ld-path=/usr/bin/ld.lld-22"];
    let kinds = [
        "-shared",
        "-shared -Wl,-z,pack-relative-relocs,-z,noseparate-code,--hash-style=both",
        "main.o -pie -Wl,--emit-relocs",
        "main.o -no-pie -rdynamic",
    ];
    for (linker, kind) in linkers.iter().flat_map(|linker| kinds.map(|kind| (linker, kind))) {
        run(&sandbox, &format!("clang-22 {linker} {kind} 1.o 2.o runtime.o -lstdc++ -o old"));
        let start = if kind.contains("-shared") { "./opener " } else { "env " };
        for (index, (change, registered)) in CHANGES.iter().enumerate() {
            let new = format!("new.{index}");
            run(&sandbox, &format!("rhoc {change} -o {new}"));
            run(&sandbox, &format!("readelf -aW {new}"));
            run(&sandbox, &format!("strip {new} -o gnu"));
            run(&sandbox, &format!("llvm-strip-22 {new} -o llvm"));
            for file in [&new, "gnu", "llvm"] {
                let found = run(&sandbox, &format!("{start} ./{file}"));
                assert_eq!(found, *registered, "{linker} {kind}, {change}, {file}");
            }
            for linker in linkers.iter().filter(|_| kind == "-shared") {
                run(&sandbox, &format!("clang-22 {linker} main.o ./{new} -o program"));
                assert_eq!(run(&sandbox, "env ./program"), *registered);
            }
        }
        assert!(contents(&sandbox, "new.0").len() + 16_000 < contents(&sandbox, "old").len());
    }
}

#[test]
#[ignore = "needs clang-22, ld.lld-22 and binutils"]
fn objects_and_archives_link() {
    let sandbox = compiled();
    for make in ["ar rcs old 1.o 2.o", "ld -r 1.o 2.o -o old"] {
        run(&sandbox, make);
        for (index, (change, registered)) in CHANGES.iter().enumerate() {
            run(&sandbox, &format!("rhoc {change} -o new.{index}"));
            run(&sandbox, &format!("readelf -aW new.{index}"));
            for linker in ["-fuse-ld=bfd", "--ld-path=/usr/bin/ld.lld-22"] {
                run(&sandbox, &format!("clang-22 {linker} main.o new.{index} runtime.o -lstdc++"));
                assert_eq!(run(&sandbox, "env ./a.out"), *registered, "{make}, {change}");
            }
        }
    }
}

#[test]
#[ignore = "needs clang-22, ld.lld-22 and binutils"]
fn objects_with_relocatable_device_code_link_under_both_drivers() {
    let sandbox = compiled();
    for driver in ["--no-offload-new-driver", "--offload-new-driver"] {
        let hip = format!("clang-22 -w -nogpulib -fgpu-rdc {driver}");
        let source = "-x hip -nogpuinc -O2 -DPADDING= -DKERNEL=k1 -DCALL=two -fPIC -c k.hip";
        run(&sandbox, &format!("{hip} --offload-arch=gfx1100,gfx942 {source} -o old.o"));
        run(&sandbox, "rhoc prune old.o --keep gfx942 -o new.o");
        run(&sandbox, "readelf -aW new.o");
        let link = "--hip-link -no-hip-rt --offload-arch=gfx942 -shared new.o runtime.o -lstdc++";
        run(&sandbox, &format!("{hip} {link} -o lib.so"));
        assert_eq!(targets(&sandbox, "lib.so"), "gfx942");
        run(&sandbox, "env ./opener ./lib.so");
    }
}

#[test]
#[ignore = "needs clang-22"]
fn a_bundle_that_code_reaches_directly_is_not_moved() {
    let source = r#"__asm__(".section .hip_fatbin, \"a\"\nblob: .incbin \"blob\"\n.text\n");
        extern const char blob[] __attribute__((visibility("hidden")));
        const char *get() { return blob; }"#;
    let sandbox = Sandbox::with(&[("direct.c", source)]);
    sandbox.write("blob", super::bundle_for(&["gfx90a", "gfx942"]));
    run(&sandbox, "clang-22 -shared -fPIC direct.c -o lib.so");
    sandbox
        .rhoc(&["prune", "lib.so", "--keep", "gfx942", "-o", "out"])
        .exits(2)
        .says("cannot tell how");
    assert!(!sandbox.path("out").exists());
}
