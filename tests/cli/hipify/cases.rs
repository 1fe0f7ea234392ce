//! The inputs in `tests/cases/hipify`, each of which stands for a kind of fault in other converters.

use std::fs;

use super::{RUNTIME, convert, findings};
use crate::support::{Sandbox, project};

const AS_MACRO: &[&str] = &["--hip-kernel-execution-syntax"];
pub const TO_RUNTIME: (&str, &str) = ("<cuda_runtime.h>", "<hip/hip_runtime.h>");

pub fn input(name: &str) -> Vec<u8> {
    fs::read(project(&format!("tests/cases/hipify/{name}.cu"))).unwrap()
}

/// Checks that converting a case makes exactly these replacements and findings.
#[track_caller]
pub fn check(name: &str, options: &[&str], changes: &[(&str, &str)], expected: &[(usize, &str)]) {
    let text = String::from_utf8(input(name)).unwrap();
    let run = convert("case.cu", &text, options);
    let change = |text: String, (old, new): &(&str, &str)| {
        assert!(text.contains(old), "the case has no `{old}`");
        text.replace(old, new)
    };
    assert_eq!(run.stdout, changes.iter().fold(text, change));
    assert_eq!(findings(&run), expected);
}

#[test]
fn includes_with_no_counterpart_are_dropped() {
    let dropped = "#include \"device_launch_parameters.h\"\n#include <texture_fetch_functions.h>\n";
    check("01_empty_include", &[], &[TO_RUNTIME, (dropped, "")], &[]);
}

#[test]
fn one_runtime_include_stays_inside_the_guard() {
    check("02_include_placement", &[], &[("#include <cuda.h>\n", ""), TO_RUNTIME], &[]);
}

#[test]
fn a_missing_runtime_include_is_added() {
    let changes = [("__device__", &*format!("{RUNTIME}__device__")), ("cudaFree", "hipFree")];
    check("03_missing_runtime_include", &[], &changes, &[]);
}

#[test]
fn only_whole_include_paths_are_mapped() {
    check("05_own_header_clobbered", &[], &[], &[]);
}

#[test]
fn comments_stay_and_names_in_strings_convert() {
    let changes = [("\"cudaMalloc()", "\"hipMalloc()"), ("cuMemAlloc_v2", "hipMalloc")];
    check("06_comments_strings", AS_MACRO, &changes, &[(6, "dynamic-symbol")]);
}

#[test]
fn launches_stay_unless_the_macro_is_asked_for() {
    check("07_launch_forms", &[], &[TO_RUNTIME, ("cudaStream_t", "hipStream_t")], &[]);
}

#[test]
fn every_form_of_launch_becomes_the_macro() {
    let launches = [
        ("step<<<(n + 63) / 64, 64>>>(", "step, dim3((n + 63) / 64), dim3(64), 0, 0"),
        (
            "step<<<up(up(n, 2), 8), 64, 0, s.q()>>>(",
            "step, dim3(up(up(n, 2), 8)), dim3(64), 0, s.q()",
        ),
        ("step<<<s.n(), n >> 1>>>(", "step, dim3(s.n()), dim3(n >> 1), 0, 0"),
        ("fill<int, 2><<<1, 1>>>(", "HIP_KERNEL_NAME(fill<int, 2>), dim3(1), dim3(1), 0, 0"),
        ("fill<int, 1><<<1, 1>>>(", "HIP_KERNEL_NAME(fill<int, 1>), dim3(1), dim3(1), 0, 0"),
        ("fill<int, 3><<<2, 2>>>(", "HIP_KERNEL_NAME(fill<int, 3>), dim3(2), dim3(2), 0, 0"),
        ("tab[1]<<<1, 1>>>(", "tab[1], dim3(1), dim3(1), 0, 0"),
        ("step<<<dim3{2, 2}, 1>>>(", "step, dim3(dim3{2, 2}), dim3(1), 0, 0"),
    ]
    .map(|(old, new)| (old, format!("hipLaunchKernelGGL({new}, ")));
    let mut changes = vec![TO_RUNTIME, ("cudaStream_t", "hipStream_t")];
    changes.extend(launches.iter().map(|(old, new)| (*old, new.as_str())));
    check("07_launch_forms", AS_MACRO, &changes, &[]);
}

#[test]
fn launches_in_macros_become_the_macro() {
    let changes = [
        TO_RUNTIME,
        ("k<<<g, 64>>>(", "hipLaunchKernelGGL(k, dim3(g), dim3(64), 0, 0, "),
        ("add_##t<<<1, 64>>>(", "hipLaunchKernelGGL(add_##t, dim3(1), dim3(64), 0, 0, "),
        ("add_f<<<1, 64>>> \\\n  (", "hipLaunchKernelGGL(add_f, dim3(1), dim3(64), 0, 0, "),
    ];
    check("08_launch_in_macro", AS_MACRO, &changes, &[]);
}

#[test]
fn a_launch_that_the_macro_cannot_express_stays() {
    let text = format!(
        "{RUNTIME}#define TWO 1, 1\nvoid f() {{ k<<<TWO, 0>>>(); (void)k<<<1, 1>>>(); k<<<CONFIG>>>(); c ? k<<<1, 1>>>() : k<<<2, 2>>>(); TIME((k<<<1, 1>>>())); \
         operator<< <A<B<C>>>(out, x); }}"
    );
    assert_eq!(convert("a.cu", &text, AS_MACRO).stdout, text);
}

#[test]
fn spaced_chevrons_are_joined_in_both_modes() {
    let spaced = "step << <1, 64 >> > (";
    check("09_spaced_chevrons", &[], &[TO_RUNTIME, (spaced, "step <<<1, 64 >>> (")], &[]);
    let call = "hipLaunchKernelGGL(step, dim3(1), dim3(64), 0, 0, ";
    check("09_spaced_chevrons", AS_MACRO, &[TO_RUNTIME, (spaced, call)], &[]);
}

#[test]
fn the_users_own_names_get_no_finding() {
    let changes = [TO_RUNTIME, ("cudaError_t", "hipError_t"), ("cudaSetDevice", "hipSetDevice")];
    check("19_false_warnings", &[], &changes, &[]);
}

#[test]
fn code_for_both_vendors_is_left_alone() {
    check("20_dual_backend", &[], &[], &[(1, "both-vendors")]);
}

#[test]
fn the_byte_order_mark_latin_1_and_crlf_all_stay() {
    let expected = b"\xEF\xBB\xBF// caf\xE9\r\n#include <hip/hip_runtime.h>\r\n__global__ void k(int *p) { *p = 1; }\r\n";
    assert_eq!(convert("a.cu", input("21_bom_latin1_crlf"), &[]).stdout_bytes, expected);
    let launch = convert("a.cu", b"k<<<1, 1>>>(\"\xE9\", cudaSuccess);", AS_MACRO).stdout_bytes;
    assert!(launch.ends_with(b"0, 0, \"\xE9\", hipSuccess);"));
}

#[test]
fn shared_memory_becomes_the_macro_only_where_nothing_is_lost() {
    let option = &["--hip-dynamic-shared"];
    check("22_extern_shared", &[], &[TO_RUNTIME], &[]);
    check("22_extern_shared", option, &[TO_RUNTIME], &[]);
    let plain = convert("a.cu", "extern __shared__ unsigned int a[];", option).stdout;
    assert_eq!(plain, format!("{RUNTIME}HIP_DYNAMIC_SHARED(unsigned int, a);"));
}

#[test]
fn names_convert_in_inactive_branches_but_not_in_file_names() {
    let text = "#if 0\ncuInit(0); log(\"\\ncuInit\", \"cuInit.txt\", \"a/cuInit\");\n#endif\n";
    let expected =
        "#if 0\nhipInit(0); log(\"\\nhipInit\", \"cuInit.txt\", \"a/cuInit\");\n#endif\n";
    assert_eq!(convert("a.c", text, &[]).stdout, expected);
}

#[test]
fn a_name_or_header_with_no_counterpart_stays_and_gets_a_finding() {
    let run = convert(
        "a.c",
        "#include <nvml.h>\n#include <cuda.h>\nx = cudaEGLStreamConsumerConnect;",
        &[],
    );
    assert_eq!(findings(&run), [(1, "unsupported-header"), (3, "unsupported-name")]);
    assert!(run.stdout.contains("<nvml.h>") && run.stdout.contains("cudaEGLStreamConsumerConnect"));
}

#[test]
#[ignore = "needs hipcc"]
fn converted_cases_compile() {
    let sandbox = Sandbox::new();
    let compiling = [
        "01_empty_include",
        "03_missing_runtime_include",
        "07_launch_forms",
        "08_launch_in_macro",
        "09_spaced_chevrons",
        "10_arg_casts",
        "11_overloads",
        "15_guard_macros",
        "18_token_paste",
        "22_extern_shared",
    ];
    for name in compiling {
        sandbox.write("a.cu", convert("a.cu", input(name), AS_MACRO).stdout);
        sandbox.tool(
            "hipcc",
            &["--offload-arch=gfx90a", "--cuda-device-only", "-fsyntax-only", "a.cu"],
        );
    }
}
