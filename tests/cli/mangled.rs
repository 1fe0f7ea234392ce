//! Damage to inline PTX, to build files, to sources for both vendors and to a port's record is never a fault in rhoc.

use std::fs;

use serde_json::{Value, json};

use crate::mutate::{damaged_binaries, damaged_texts};
use crate::support::Sandbox;

#[test]
fn damaged_ptx_is_converted_or_flagged() {
    let originals = [
        "{ .reg .pred p; .reg .b32 t<2>; setp.lt.s32 p, %0, -1; @!p mov.b32 %0, t1; }",
        "ld.global.nc.v2.u32 {_, %0}, [%1+8]; atom.acq_rel.sys.add.u32 %0, [%1], 0x10;",
        "shfl.sync.up.b32 %0|p, %2, 1, 0, -1; add.cc.u32 %0, %%laneid, WARP_SZ;",
        "cvt.rzi.sat.s8.f32 %0, %2; fma.rm.ftz.f32 %0, %2, 0f3F800000, 1.5; // done",
    ];
    let words =
        r"% %0 %9 %% @ @! { } {} [ ] [] | , ; . .reg .v2 r<9> _ ! + - $d @0@ 0f é // /* \\n";
    let words: Vec<_> = words.split(' ').collect();
    let sandbox = Sandbox::new();
    let copies = originals.map(|code| damaged_texts(code.as_bytes(), &words, 60));
    for (index, code) in copies.iter().flatten().enumerate() {
        let operands = br#"" : "+r"(a) : "l"(b), "f"(c));"#;
        sandbox.write(&format!("in/{index}.cu"), [b"asm(\"", &code[..], operands].concat());
    }
    let run = sandbox.rhoc(&["hipify", "in", "--diff", "--message-format=short"]).survives();
    assert!(run.says("inline-ptx").stdout.contains("hip_ptx::"));
}

#[test]
fn damaged_build_files_are_converted_or_flagged() {
    let makefile = "CUDA ?= /usr/local/cuda\nNVCC := $(CUDA)/bin/nvcc\nifeq ($(GPU),1)\n\
        FLAGS += -gencode arch=compute_80,code=sm_80 \\\n -Xcompiler \"-Wall\"\nendif\n\
        a: a.cu # main\n\t$(NVCC) $(FLAGS) $< -L$(CUDA)/lib64 -lcublas -o $@\n";
    let script = "#!/bin/sh\nexport CUDA_HOME=/usr/local/cuda\nif which nvcc; then\n\
        \"$CUDA_HOME/bin/nvcc\" -arch=sm_80 a.cu -lcublas\nfi\ng++ -I$CUDA_HOME/include b.c -lcudart\n";
    let autoconf = "AC_PATH_PROG([NVCC], [nvcc])\nAC_CHECK_LIB([cudart], [cudaMalloc])\n";
    let words = "$( ${ ) } \" ' ` \\\n \n\t \n # := : $$ [ ] ; | é \r nvcc -arch= -l -I \
        ifeq( endif\n define\tX\n endef\n <<END\n";
    let words: Vec<_> = words.split(' ').collect();
    let sandbox = Sandbox::with(&[("in/a.cu", "__global__ void k() {}\n")]);
    let mut paths = Vec::new();
    for (name, text) in [("Makefile", makefile), ("build.sh", script), ("configure.ac", autoconf)] {
        for (index, copy) in damaged_texts(text.as_bytes(), &words, 40).into_iter().enumerate() {
            sandbox.write(&format!("in/{index}/{name}"), copy);
            paths.push(format!("{index}/{name}"));
        }
    }
    for (folder, options) in [("one", &[][..]), ("both", &["--both-vendors"])] {
        let command = ["hipify", "in", "--out-dir", folder, "--message-format=short"];
        sandbox.rhoc(&[&command, options].concat()).survives();
        for path in &paths {
            assert!(sandbox.path(&format!("{folder}/{path}")).is_file(), "{folder}/{path}");
        }
    }
}

#[test]
fn damaged_sources_and_cmake_files_get_both_vendors_or_an_error() {
    let source = "#include <cuda_runtime.h>\n#include <cudnn.h>\n#if __CUDA_ARCH__ >= 700 && A\n\
        #define SUM(v) __shfl_down_sync(~0u, v, 1)\n#elif defined(__CUDACC__)\n#endif\n\
        __global__ void __launch_bounds__(64, 8) k(half2 a, half2 b, int d) {\n\
        if (a <= b) asm(\"mov.u32 %0, %%laneid;\" : \"=r\"(d));\n}\n\
        void f(cudaDeviceProp p) {\nCHECK(cudaDeviceSetLimit(cudaLimitPrintfFifoSize,\n\
        p.warpSize));\nif (9 <= p.major) cudaFuncSetCacheConfig(k, cudaFuncCachePreferL1);\n}\n";
    let source_words = "( ) { } [ ] , ; < > \" /* // \\\n \n \r # \n#if\tA\n \n#else\n \n#endif\n \
        \n#define\t defined ! é warpSize half";
    let lists = "cmake_minimum_required(VERSION 3.21)\nproject(p CUDA)\nif(A)\n\
        set(N \"/usr/local/cuda/bin/nvcc\")\nendif()\nadd_executable(a a.cu)\n\
        target_link_libraries(a /opt/cuda/lib64/libcudart.so)\n";
    let list_words = "( ) \" ${ } $< > [[ ]] # \\ ; \n \r é if(USE_HIP)\n else()\n endif()\n";
    let sandbox = Sandbox::new();
    for (name, text, words) in
        [("a.cu", source, source_words), ("CMakeLists.txt", lists, list_words)]
    {
        let words: Vec<_> = words.split(' ').collect();
        for (index, copy) in damaged_texts(text.as_bytes(), &words, 60).into_iter().enumerate() {
            sandbox.write(&format!("in/{index}/{name}"), copy);
        }
    }
    let command = ["hipify", "in", "--both-vendors", "--diff", "--message-format=short"];
    let patch = sandbox.rhoc(&command).survives().stdout;
    assert!(patch.contains("+#ifdef __HIP_PLATFORM_AMD__") && patch.contains("+if(USE_HIP)"));
}

/// Copies of a record whose index is still JSON, with one field or name that is wrong.
fn with_wrong_entries(record: &[u8]) -> Vec<Vec<u8>> {
    let (title, rest) = record.split_at(record.iter().position(|&byte| byte == b'\n').unwrap() + 1);
    let size = str::from_utf8(title).unwrap().split_whitespace().last().unwrap().parse().unwrap();
    let (index, texts) = rest.split_at(size);
    let index: Value = serde_json::from_slice(&zstd::decode_all(index).unwrap()).unwrap();
    let mut indexes = vec![json!([]), json!({"changed.h": 1})];
    for field in ["digest", "origin", "size"] {
        let mut without = index.clone();
        without["removed.h"].as_object_mut().unwrap().remove(field);
        let mut wrong = index.clone();
        wrong["removed.h"][field] = json!(-1);
        indexes.extend([without, wrong]);
    }
    for name in ["", "../in/same.h", "changed.h/x"] {
        let mut renamed = index.clone();
        renamed[name] = renamed.as_object_mut().unwrap().remove("same.h").unwrap();
        indexes.push(renamed);
    }
    let packed = |index: &Value| {
        let index = zstd::bulk::compress(index.to_string().as_bytes(), 0).unwrap();
        [format!("rhoc port record 1 {}\n", index.len()).as_bytes(), &index, texts].concat()
    };
    indexes.iter().map(packed).collect()
}

#[test]
fn a_damaged_record_loses_no_edit_and_no_input() {
    const CONVERT: [&str; 4] = ["hipify", "in", "--out-dir", "out"];
    const TEXT: &str = "cudaFree(0);\n1\n2\n3\n";
    let sandbox =
        Sandbox::with(&[("in/changed.h", TEXT), ("in/removed.h", TEXT), ("in/same.h", TEXT)]);
    sandbox.rhoc(&CONVERT).exits(0);
    let record = fs::read(sandbox.path("out/.rhoc/record")).unwrap();
    let converted = sandbox.read("out/same.h");
    sandbox.write("in/changed.h", TEXT.replace('0', "p"));
    fs::remove_file(sandbox.path("in/removed.h")).unwrap();

    let records = [damaged_binaries(&record, 6), with_wrong_entries(&record)].concat();
    let parts = ["record", "local", "pending"].into_iter().cycle().zip(records.clone());
    let options = ["[]", "null", "{\"a\": 1}", "{"].map(|text| ("options", text.into()));
    for (part, damaged) in records.into_iter().map(|it| ("record", it)).chain(parts).chain(options)
    {
        fs::remove_dir_all(sandbox.path("out")).unwrap();
        let edited = ["out/changed.h", "out/removed.h", "out/own.h"];
        edited.iter().for_each(|path| sandbox.write(path, format!("{converted}mine\n")));
        sandbox.write("out/same.h", &converted);
        sandbox.write("out/.rhoc/record", &record);
        sandbox.write(&format!("out/.rhoc/{part}"), damaged);
        sandbox.rhoc(&CONVERT).survives();
        edited.iter().for_each(|path| assert!(sandbox.read(path).contains("mine"), "{path}"));
        assert_eq!(sandbox.read("in/same.h"), TEXT);
    }
}
