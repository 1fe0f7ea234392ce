//! The `.cases` files beside the topics, and what such a file cannot hold.

use std::fs;

use super::{RUNTIME, convert};
use crate::support::{Sandbox, project};

const AS_MACRO: &[&str] = &["--hip-kernel-execution-syntax"];

/// The file name and the input of each bundled case.
pub fn inputs() -> Vec<(String, String)> {
    let folders = fs::read_dir(project("stdlib/hipify")).unwrap().flatten();
    let files = folders.filter_map(|folder| folder.path().read_dir().ok()).flatten().flatten();
    let mut files: Vec<_> = files.map(|file| file.path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "cases"));
    files.sort();
    let mut inputs: Vec<(String, String)> = Vec::new();
    for file in files {
        for line in fs::read_to_string(file).unwrap().lines() {
            if let Some(heading) = line.strip_prefix("== ") {
                inputs.push((heading.split([' ', ':']).next().unwrap().into(), String::new()));
            } else if let Some(code) = line.strip_prefix([' ', '-']) {
                inputs.last_mut().unwrap().1.extend([code.split("  <==").next().unwrap(), "\n"]);
            }
        }
    }
    inputs
}

#[test]
fn the_ejected_cases_pass_until_a_rule_changes() {
    let sandbox = Sandbox::new();
    sandbox.rhoc(&["eject", "hipify", "--to", "mine"]).exits(0);
    let run = sandbox.rhoc(&["--lib", "mine", "test", "mine"]).exits(0);
    assert!(run.stdout.ends_with(&format!("\n{} passed, 0 failed\n", inputs().len())));

    let topic = "mine/hipify/device/ptx.rhai";
    sandbox.write(topic, sandbox.read(topic).replace("inline-ptx", "other"));
    let run = sandbox.rhoc(&["--lib", "mine", "test", "mine", "--filter", "PTX"]).exits(1);
    run.says("this line also gets the finding `other`").says("ptx.cases:2");
}

#[test]
fn a_case_that_is_wrong_or_malformed_fails_at_its_line() {
    for (text, fault) in [
        ("\n== a.c: t\n-cuInit\n+cuInit\n", "a.cases:2:1: error[assert]: the rules give another"),
        ("== a.c: t\n x  <== warp-mask\n", "a.cases:2:1: error[assert]: this line does not get"),
        ("== a.c: t\n#include <x>\n", "a.cases:2:1: error[bad-case]"),
        ("== a.c: t\n+x  <== warp-mask\n", "a.cases:2:1: error[bad-case]"),
        ("== a.c rock: t\n", "a.cases:1:1: error[bad-case]"),
        ("==\n", "a.cases:1:1: error[bad-case]"),
        (" x\n", "a.cases:1:1: error[bad-case]"),
    ] {
        let (place, cause) = fault.split_once(":1: ").unwrap();
        Sandbox::with(&[("a.cases", text)]).rhoc(&["test"]).exits(1).says(place).says(cause);
    }
    let saved_on_windows = "\u{feff}== a.h: t\r\n-cublasSgemm\r\n+hipblasSgemm\r\n";
    Sandbox::with(&[("a.cases", saved_on_windows)]).rhoc(&["test"]).exits(0);
}

#[test]
fn one_small_file_adds_a_name_a_header_and_a_finding() {
    let extra = r#"fn rules(set) {
        set.rename("cudaNew", "hipNew");
        set.include("cuda_new.h", "hip/hip_new.h");
        set.rewrite("cudaOld", |m| if m.span().source.rules.options.roc { m.span().caution("old", "slow", "") });
    }"#;
    let text = "#include <cuda_new.h>\ncudaNew(cudaOld);\n";
    let sandbox = Sandbox::with(&[("lib/hipify/extra.rhai", extra), ("in/a.c", text)]);
    let run = sandbox.rhoc(&["--lib", "lib", "hipify", "in", "--out-dir", "out", "--roc"]);
    run.exits(0).says("May compute the wrong thing:\n     1  old");
    assert_eq!(sandbox.read("out/a.c"), "#include <hip/hip_new.h>\nhipNew(cudaOld);\n");
}

#[test]
fn library_headers_get_todays_paths() {
    let cuda =
        "cuda_bf16.h cublas_v2.h cublasLt.h cusparse.h cusolverDn.h nccl.h nvtx3/nvToolsExt.h";
    let hip = "hip/hip_bf16.h hipblas/hipblas.h hipblaslt/hipblaslt.h hipsparse/hipsparse.h \
               hipsolver/hipsolver.h rccl/rccl.h roctracer/roctx.h";
    let including = |paths: &str| format!("#include <{}>\n", paths.replace(' ', ">\n#include <"));
    assert_eq!(convert("a.cu", including(cuda), &[]).stdout, including(hip));
}

#[test]
fn the_side_of_any_compiler_for_nvidia_stays() {
    for name in ["__NVCOMPILER_CUDA__", "_NVHPC_CUDA", "__CUDACC_RTC__", "__CUDA__", "__NVPTX__"] {
        let dual = format!(
            "#if defined(__NVCC__) || defined({name})\ncudaFree(p);\n#elif defined(__HIP__)\n#endif\n"
        );
        assert_eq!(convert("a.cpp", &dual, &[]).stdout, dual);
    }
}

#[test]
fn the_byte_order_mark_latin_1_and_crlf_all_stay() {
    let (banner, code) = (b"\xEF\xBB\xBF// caf\xE9\r\n".as_slice(), b"dim3 d;\r\n".as_slice());
    let expected = [banner, RUNTIME.replace('\n', "\r\n").as_bytes(), code].concat();
    assert_eq!(convert("a.cu", [banner, code].concat(), &[]).stdout_bytes, expected);
    let launch = convert("a.cu", b"k<<<1, 1>>>(\"\xE9\", cudaSuccess);", AS_MACRO).stdout_bytes;
    assert!(launch.ends_with(b"0, 0, \"\xE9\", hipSuccess);"));
}

#[test]
#[ignore = "needs ROCm"]
fn converted_cases_compile() {
    let sandbox = Sandbox::new();
    for (_, text) in inputs().into_iter().filter(|(name, _)| name == "compiles.cu") {
        for options in [&[], &[AS_MACRO[0], "--hip-dynamic-shared"][..]] {
            sandbox.write("a.cu", convert("a.cu", &text, options).stdout);
            let flags = ["--offload-arch=gfx90a", "--cuda-device-only", "-fsyntax-only", "a.cu"];
            sandbox.rocm("hipcc", &flags);
            sandbox.check_with_hip7(&flags[1..]);
        }
    }
}
