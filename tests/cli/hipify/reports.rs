//! What a run on a tree tells people and programs.

use serde_json::{Value, json};

use crate::support::Sandbox;

fn tree() -> Sandbox {
    let ptx = "asm(\"exit;\"); // <script>\nasm(\"exit;\");\n";
    Sandbox::with(&[("in/a <b>.cu", ptx), ("in/c.cu", "cudaFree(p);\n"), ("in/d.h", "")])
}

#[test]
fn repeats_are_grouped_and_a_tree_ends_with_a_summary() {
    let run = tree().rhoc(&["hipify", "in", "--out-dir", "out"]).exits(0).says("also at 2:1");
    assert_eq!(run.stderr.matches("warning[inline-ptx]").count(), 1);
    let summary = "1 of 3 files changed. A person is needed at 2 places in 1 file.\n\
                   Stops the build:\n     2  inline-ptx: exit\n\
                   Start with in/a <b>.cu, which has 2.\n\
                   `rhoc doc CODE` explains a finding, with an example.\n";
    assert!(run.stderr.ends_with(summary), "{}", run.stderr);
    let allowed = tree().rhoc(&["hipify", "in", "--check", "--allow", "inline-ptx"]).exits(1);
    assert_eq!(
        allowed.stderr,
        "This leaves out 2 findings that you have silenced with --allow.\n\
         1 of 3 files would change, and nothing was found that needs a person.\n"
    );
}

#[test]
fn machine_formats_leave_nothing_else_on_standard_error() {
    let messages = |format| -> Value {
        let run =
            tree().rhoc(&["hipify", "in", "--no-output", "--message-format", format]).exits(0);
        serde_json::from_str(&run.stderr).unwrap()
    };
    assert_eq!(
        messages("json")["places"][1],
        json!({ "path": "in/a <b>.cu", "line": 2, "column": 1 })
    );
    let location = json!({
        "artifactLocation": { "uri": "in/a%20%3Cb%3E.cu" },
        "region": { "startLine": 2, "startColumn": 1, "endLine": 2, "endColumn": 4 },
    });
    assert_eq!(
        messages("sarif")["runs"][0]["results"][1]["locations"][0]["physicalLocation"],
        location
    );
}

#[test]
fn the_report_has_findings_and_diffs_and_keeps_code_as_text() {
    let tree = tree();
    tree.rhoc(&["hipify", "in", "--report", "report.html"]).exits(0);
    let page = tree.read("report.html");
    assert!(page.contains("<ins>+hipFree(p);</ins>") && page.contains("<code>inline-ptx</code>"));
    assert!(page.contains(">a &lt;b&gt;.cu<") && !page.contains("<script"));
}

/// One finding that stops the build, two that may go wrong, and a note, in three folders.
fn ranked_tree() -> Sandbox {
    Sandbox::with(&[
        ("in/host/a.c", "f(\"nvidia-smi\");\nf(\"nvidia-smi\");\n"),
        ("in/kernels/b.cu", "#include <nvFatbin.h>\n"),
        ("in/text/c.c", "f(\"__global__ void k() {}\");\n"),
    ])
}

#[test]
fn the_summary_leads_with_what_stops_the_build_and_counts_no_notes() {
    let run = ranked_tree().rhoc(&["hipify", "in", "--out-dir", "out"]).exits(0);
    let summary = [
        "A person is needed at 3 places in 2 files.",
        "Stops the build:",
        "     1  unsupported-header: nvFatbin.h",
        "May compute the wrong thing:",
        "     2  nvidia-tool",
        "By folder:",
        "     1  in/kernels (1 stops the build)",
        "     2  in/host",
        "Start with in/kernels/b.cu, which has 1.",
        "`rhoc doc CODE` explains a finding, with an example.\n",
    ];
    assert!(run.stderr.ends_with(&summary.join("\n")), "{}", run.stderr);
}

#[test]
fn the_report_orders_the_kinds_and_filters_by_kind_and_folder() {
    let tree = ranked_tree();
    tree.rhoc(&["hipify", "in", "--report", "report.html"]).exits(0);
    let page = tree.read("report.html");
    let in_order = [
        "id=\"show-caution\" checked> May compute the wrong thing (2)",
        "<option class=\"in-0\">kernels</option>",
        "<td>kernels</td><td>1</td><td>0</td><td>0</td>",
        "<h2>Stops the build",
        "<h2>May compute the wrong thing",
        "<section class=\"filtered caution in-1\">",
        "<h2>For information",
        "<summary>kernels/b.cu",
    ];
    assert!(in_order.map(|part| page.find(part).expect(part)).is_sorted());
}

#[test]
fn other_languages_that_name_cuda_get_findings_and_stay_as_they_are() {
    let python = "import ctypes\r\n\r\nlib = ctypes.CDLL('libcudart.so')\r\n# lib.cudaFree(p)\r\n\
                  lib.cudaMalloc(p)\r\nos.system('nvidia-smi')\r\n";
    let tree = Sandbox::with(&[
        ("in/a.py", python),
        (
            "in/b.F90",
            "function f() BIND(C, NAME='cudaHostAlloc')\nsubroutine g() bind(c, name='cudaOwn')\n",
        ),
        ("in/c.ptx", ".version 7.0\n.target sm_75\n"),
        ("in/d.py", "x = torch.zeros(1, device='cuda')\ntorch.cuda.cudart().cudaProfilerStart()\n"),
    ]);
    let run = tree.rhoc(&["hipify", "in", "--out-dir", "out", "--message-format", "short"]);
    run.exits(0)
        .says("a.py:3:1: warning[dynamic-library]")
        .says("a.py:5:1: warning[foreign-binding]")
        .says("a.py:6:1: warning[nvidia-tool]")
        .says("b.F90:1:1: warning[foreign-binding]")
        .says("c.ptx:2:1: warning[nvidia-code]");
    tree.rhoc(&["hipify", "in", "--no-output"]).says("needed at 5 places in 3 files");
    assert_eq!(tree.read("out/a.py"), python);
}

#[test]
fn a_pytorch_setup_file_is_flagged_only_for_flags_that_hipcc_refuses() {
    let run = |flags: &str| {
        let setup = format!(
            "from torch.utils.cpp_extension import CUDAExtension\n\
             CUDAExtension('m', ['m.cu'], extra_compile_args={{'nvcc': [{flags}]}})\n"
        );
        Sandbox::with(&[("in/setup.py", &setup)]).rhoc(&["hipify", "in", "--no-output"]).exits(0)
    };
    run("'-O3'").says("nothing was found");
    run("'--use_fast_math'").says("1  nvcc-flag");
    run("'-O3' if torch.version.hip else '--use_fast_math'").says("nothing was found");
}
