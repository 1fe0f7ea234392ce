//! The name table, and `tools/derive-names.rhai` on small stand-ins for the vendors' headers.

use std::collections::HashSet;
use std::fs;

use crate::support::{Run, Sandbox, project};

const HEADER_ROW: &str = "cuda\thip\troc\tnote";

fn derive(sandbox: &Sandbox, library: &str) -> Run {
    let script = project("tools/derive-names.rhai");
    let folders = ["--cuda", "cuda", "--rocm", "rocm", "--out-dir", "out", "--library", library];
    sandbox.rhoc(&[&["run", script.to_str().unwrap()], &folders[..]].concat())
}

/// The rows that mention `word`, with a space between cells and `-` for an empty one.
fn rows(library: &str, word: &str, headers: &[(&str, &str)]) -> Vec<String> {
    let sandbox = Sandbox::with(headers);
    derive(&sandbox, library).exits(0);
    let spaced = |row: &str| {
        let cells = row.split('\t').map(|cell| if cell.is_empty() { "-" } else { cell });
        cells.collect::<Vec<_>>().join(" ")
    };
    let table = sandbox.read(&format!("out/{library}.tsv"));
    table.lines().skip(1).filter(|row| row.to_lowercase().contains(word)).map(spaced).collect()
}

#[test]
fn only_declared_names_get_rows_and_only_declared_counterparts_are_named() {
    let cuda = r#"
        extern "C" {
        /* nvrtcInComment() */
        #define NVRTC_LIMIT 4
        typedef enum { NVRTC_GOOD = NVRTC_LIMIT, NVRTC_BAD } nvrtcMood;
        typedef struct _nvrtcJob { int nvrtcField; } *nvrtcJob;
        typedef void (CALL *nvrtcHook)(int nvrtcParameter);
        #if OLD
        inline int nvrtcStart(nvrtcJob job) {
        #else
        inline int nvrtcStart(nvrtcJob job) {
        #endif
            int nvrtcLocal;
        }
        int nvrtcStop(nvrtcJob job);
        }"#;
    let hip = "enum hiprtcMood { HIPRTC_GOOD }; // HIPRTC_BAD\n\
               int hiprtcStart(void* job, int flags = 0);\n\
               int hiprtcStop(void* job, int flags);";
    let bindings = "cdef extern from \"hip/hiprtc.h\":\n    ctypedef void * hiprtcJob\n";
    let headers =
        [("cuda/nvrtc.h", cuda), ("rocm/hip/hiprtc.h", hip), ("rocm/cyhiprtc.pxd", bindings)];
    assert_eq!(
        rows("rtc", "", &headers),
        [
            "NVRTC_BAD - - -",
            "NVRTC_GOOD HIPRTC_GOOD - -",
            "NVRTC_LIMIT - - -",
            "_nvrtcJob - - -",
            "nvrtcHook - - -",
            "nvrtcJob hiprtcJob - -",
            "nvrtcMood hiprtcMood - -",
            "nvrtcStart hiprtcStart - -",
            "nvrtcStop - - -",
        ]
    );
}

#[test]
fn driver_names_find_runtime_spellings_through_case_and_version_suffixes() {
    let cuda = "#define cuToyOpen WRAP(cuToyOpen_v2)\n\
                typedef enum CUtoyKind_enum { CU_TOY_KIND_BALL } CUtoyKind;\n\
                int cuToyOpen(CUtoyKind kind);";
    let hip = "enum hipToyKind { hipToyKindBall }; int hipToyOpen(hipToyKind kind);";
    assert_eq!(
        rows("driver", "toy", &[("cuda/cuda.h", cuda), ("rocm/hip/api.h", hip)]),
        [
            "CU_TOY_KIND_BALL hipToyKindBall - -",
            "CUtoyKind hipToyKind - -",
            "CUtoyKind_enum hipToyKind - -",
            "cuToyOpen hipToyOpen - -",
            "cuToyOpen_v2 hipToyOpen - -",
        ]
    );
}

#[test]
fn a_shared_name_gets_no_row_and_a_guess_is_marked() {
    let cuda = "int __toy_both(int); int __toy_only(int); int toy(int); struct __nv_fp4_toy {};";
    let headers = [("cuda/cuda_fp4.h", cuda), ("rocm/hip/api.h", "int __toy_both(int);")];
    assert_eq!(
        rows("device", "toy", &headers),
        ["__nv_fp4_toy __hip_fp4_toy - unchecked", "__toy_only - - device"]
    );
}

#[test]
fn missing_headers_leave_the_old_table_alone() {
    let files = [("cuda/nvrtc.h", "int nvrtcGo();"), ("rocm/other.h", ""), ("out/rtc.tsv", "old")];
    let sandbox = Sandbox::with(&files);
    derive(&sandbox, "rtc")
        .exits(2)
        .says("no --rocm folder has a header that matches hip/hiprtc.h");
    assert_eq!(sandbox.read("out/rtc.tsv"), "old");
}

#[test]
fn the_bundled_tables_name_each_identifier_once_and_never_rename_a_result() {
    let (mut names, mut results) = (HashSet::new(), HashSet::new());
    for entry in fs::read_dir(project("stdlib/hipify/names")).unwrap() {
        let table = fs::read_to_string(entry.unwrap().path()).unwrap();
        assert_eq!(table.lines().next(), Some(HEADER_ROW));
        for row in table.lines().skip(1) {
            let cells: Vec<_> = row.split('\t').map(String::from).collect();
            assert_eq!(cells.len(), 4, "{row}");
            assert!(names.insert(cells[0].clone()), "{} has two rows", cells[0]);
            results.extend(cells[1..3].iter().filter(|cell| **cell != cells[0]).cloned());
        }
    }
    assert_eq!(names.intersection(&results).next(), None);
}

#[test]
fn changed_numbers_moved_fields_and_refusals_are_derived() {
    let cuda = "enum cudaDeviceAttr { cudaDevAttrWarpSize = 10, cudaDevAttrMaxPitch };
        enum cudaMemcpyKind { cudaMemcpyHostToHost };
        struct cudaMemsetParams { void *dst; int pitch[2]; };
        struct cudaPos { int x, y; };
        int cudaMemcpy(void *to, void *from);
        int cudaFree(void *memory);
        int cudaGetDevice(unsigned *device);
        int cudaSetDevice(unsigned device);
        int cudaMalloc(void **memory);";
    let hip = "typedef enum { hipDeviceAttributeWarpSize = 87 } hipDeviceAttribute_t;
        enum hipMemcpyKind { hipMemcpyHostToHost };
        struct hipMemsetParams { int pitch[2]; void *dst; };
        struct hipPos { int x, y; };
        /** @returns #hipErrorNotSupported */
        int hipProfilerStop(void);
        /** @returns #hipErrorNotSupported, #hipSuccess */
        int hipDeviceReset(void);
        int hipMemcpy(void *from, void *to);
        int hipFree(void *memory, int flags);
        int hipGetDevice(int *device);
        int hipSetDevice(int id);
        int hipMalloc(void **memory);";
    let sandbox = Sandbox::new();
    let script = project("tools/derive-meanings.rhai");
    let folders = ["--cuda", "cuda", "--rocm", "rocm", "--out-dir", "out"];
    let arguments = [&["run", script.to_str().unwrap()], &folders[..]].concat();
    sandbox.write("cuda/cuda_runtime_api.h", cuda);
    sandbox.write("rocm/hip/hip_runtime_api.h", hip);
    sandbox.rhoc(&arguments).exits(2).says("no --cuda folder has cuda.h");

    for name in "cuda nvrtc cublas_v2 cublasLt cufft curand cusparse cusolverDn".split(' ') {
        sandbox.write(&format!("cuda/{name}.h"), "");
    }
    sandbox.write("rocm/hip/hiprtc.h", "");
    for name in "blas blaslt fft rand sparse solver".split(' ') {
        sandbox.write(&format!("rocm/hip{name}/hip{name}.h"), "");
    }
    sandbox.rhoc(&arguments).exits(0);
    let rows = |table| sandbox.read(table).split_once('\n').unwrap().1.replace('\t', " | ");
    assert_eq!(
        rows("out/enums.tsv"),
        "cudaDeviceAttr | cudaDevAttrWarpSize=10:87 cudaDevAttrMaxPitch=11:\n"
    );
    assert_eq!(rows("out/structs.tsv"), "cudaMemsetParams | dst pitch{} | pitch{} dst\n");
    assert_eq!(
        rows("out/refused.tsv"),
        "cuProfilerStop | hipProfilerStop\ncudaProfilerStop | hipProfilerStop\n"
    );
    assert_eq!(
        rows("out/arguments.tsv"),
        "cudaFree | 1 | void *memory, int flags\ncudaGetDevice | 1 | int *device\n\
         cudaMemcpy | 2 | void *from, void *to\n"
    );
    let newer = sandbox.read("out/newer.tsv");
    assert!(newer.contains(" cudaMemset ") && !newer.contains(" cudaMalloc "));
}
