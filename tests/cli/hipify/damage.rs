//! Sources and rules that are damaged, oddly saved or extreme.

use crate::mutate::damaged_texts;
use crate::support::Sandbox;

const SOURCE_WORDS: &[&str] = &[
    "(",
    ")",
    "{",
    "}",
    "<<<",
    ">>>",
    "<< <",
    ",",
    ";",
    "\"",
    "'",
    "R\"(",
    "/*",
    "\\\n",
    "\r",
    "##",
    "\n#if ",
    "\n#else\n",
    "\n#endif\n",
    "\n#define ",
    "\n#include ",
    "<cuda.h>",
    "<thrust/>",
    "\n#ifdef __HIPCC__\n",
    "__CUDA_ARCH__",
    "CUDART_VERSION",
    "cuda##x",
    "cudaMemcpyToSymbol(",
    "cudaStreamWaitEvent()",
    "__ldca(",
    "umin(a,b)",
    "__shfl_sync(",
    "__ballot(",
    "& 31",
    "asm",
    "register",
    "CUresult",
    "cudaError",
    "extern __shared__ ",
    "[]",
    "assert",
    "dlsym",
    "cudaDeviceProp p; p.major >",
    "cudaRuntimeGetVersion(&v)",
    "WARP_SIZE =",
    "] |= __ballot(",
    "::",
    "cub",
    "operator*(float2 a, float2 b) {}",
    "// rhoc: keep",
    "/* rhoc: off */",
    "/* rhoc: */",
];

/// The input of each case that is not CMake, under a name of its own.
fn cases() -> Vec<(String, String)> {
    let sources = super::cases::inputs().into_iter().filter(|(name, _)| name != "CMakeLists.txt");
    sources.enumerate().map(|(index, (name, text))| (format!("-{index}{name}"), text)).collect()
}

#[test]
fn no_damage_to_a_source_is_a_fault_in_the_rules() {
    let sandbox = Sandbox::new();
    for (name, text) in cases() {
        for (index, copy) in damaged_texts(text.as_bytes(), SOURCE_WORDS, 25).iter().enumerate() {
            sandbox.write(&format!("in/{index}{name}{}", ["", ".h", ".c"][index % 3]), copy);
        }
    }
    let macros = ["--hip-kernel-execution-syntax", "--hip-dynamic-shared", "--roc", "--explain"];
    for options in [&["--print-stats", "--report", "report.html"][..], &macros] {
        let run = sandbox
            .rhoc(&[&["hipify", "in", "--diff", "--message-format=short"], options].concat());
        assert!(run.survives().exits(0).stdout.contains("+#include <hip/hip_runtime.h>"));
    }
}

#[test]
fn no_damage_to_a_list_of_rules_is_a_fault() {
    let list = "old\tnew\nf($a, $rest...)\tg($rest..., $a)\n$a + $b\tadd($a, $b)\nx.h\ty.h\nk\tK\n";
    let words = ["$", "$a", "...", "(", ")", "\t", ",", "\"", "\n", "<", "#", "{", "$$", "/"];
    let sandbox = Sandbox::with(&[("a.cu", "#include <x.h>\nint k = f(1 + 2, f<3>(4), {5});")]);
    let mut accepted = 0;
    for copy in damaged_texts(list.as_bytes(), &words, 40) {
        sandbox.write("rules.tsv", copy);
        accepted += usize::from(
            sandbox.rhoc(&["rewrite", "a.cu", "--rules", "rules.tsv"]).survives().status == 0,
        );
    }
    assert!(accepted > 0);
}

#[test]
fn the_ends_of_lines_change_neither_the_result_nor_the_findings() {
    let convert = |end: &str| {
        let sandbox = Sandbox::new();
        let cases = cases();
        for (name, text) in &cases {
            sandbox.write(&format!("in/{name}"), text.replace('\n', end));
        }
        let findings = sandbox.rhoc(&["hipify", "in", "--out-dir", "out"]).exits(0).stderr;
        let results = cases.iter().map(|(name, _)| sandbox.read(&format!("out/{name}")));
        (results.collect::<String>(), findings)
    };
    let (text, findings) = convert("\n");
    for end in ["\r\n", "\r"] {
        assert_eq!(convert(end), (text.replace('\n', end), findings.clone()));
    }
}

#[test]
fn utf_16_without_a_mark_fails_a_check() {
    let sandbox = Sandbox::new();
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        sandbox.write("a.cu", "cudaFree(0);".encode_utf16().flat_map(order).collect::<Vec<_>>());
        sandbox.rhoc(&["hipify", "a.cu", "--check"]).exits(2).says("UTF-16");
    }
}

#[test]
fn calls_nested_past_the_limit_are_refused() {
    let nested =
        |depth| format!("{}x{};", "cudaMemcpyToSymbol(".repeat(depth), ", y)".repeat(depth));
    let sandbox = Sandbox::with(&[("deep.cu", &nested(100)), ("endless.cu", &nested(100_000))]);
    assert_eq!(
        sandbox.rhoc(&["hipify", "deep.cu"]).exits(0).stdout.matches("HIP_SYMBOL").count(),
        100
    );
    sandbox.rhoc(&["hipify", "endless.cu"]).exits(2).says("endless.cu:1:").says("256");
}

#[test]
fn each_marker_in_one_call_protects_up_to_its_own_line() {
    let kept =
        "cudaFree(f(\ncudaSuccess, // rhoc: keep\ncudaSuccess, g(\ncudaSuccess, // rhoc: keep\n";
    let sandbox = Sandbox::with(&[("a.cu", &format!("{kept}cudaSuccess)));"))]);
    assert!(sandbox.rhoc(&["hipify", "a.cu"]).stdout.ends_with(&format!("{kept}hipSuccess)));")));
}

#[test]
fn a_name_that_a_line_splice_interrupts_is_judged_whole() {
    let text = "void f(CUre\\\nsult r);\nvoid f(cudaError_t e);\n";
    let sandbox = Sandbox::with(&[("a.cu", text)]);
    sandbox.rhoc(&["hipify", "a.cu"]).exits(0).says("`CUresult` and `cudaError_t` are one type");
}
