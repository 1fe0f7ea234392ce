use crate::race::{Paths, RHOC, Race};

const SMALL_FILE: &str = include_str!("../../examples/saxpy/src/main.cu");

/// What any script must do for a tree, before it has a single rule.
const LEX_ONLY: &str = r#"
    fn cli() { command().positional("tree", "DIR", "").positional("out", "DIR", "").writes() }
    fn main(args) {
        let out = fs::path(args.out);
        fs::walk(args.tree).par_map(|entry| {
            if entry.kind == "file" { fs::write(out.join(entry.relative), source::open(entry.path).bytes); }
        });
    }
"#;

pub fn races(paths: &Paths) {
    if let Some([tree, perl, torch]) = paths.get(["cuda-tree", "hipify-perl", "hipify-torch"]) {
        // hipify-perl converts only in place, so its time includes a copy.
        let in_place = format!(
            "cp -r '{tree}' out && find out -name '*.cu' -o -name '*.cuh' -o -name '*.h' \
             | xargs perl '{perl}' -quiet-warnings -inplace"
        );
        Race::new("hipify a tree", &["hipify", tree, "--out-dir", "out"])
            .with_file("lex.rhai", LEX_ONLY)
            .against("cp -r", &["cp", "-r", tree, "out"])
            .against("a script that only lexes", &[RHOC, "run", "lex.rhai", tree, "out"])
            .against(
                "hipify_torch",
                &["python3", torch, "--project-directory", tree, "--output-directory", "out"],
            )
            .against("hipify-perl", &["sh", "-c", &in_place])
            .run();
    }
    if let Some([tree]) = paths.get(["large-tree"]) {
        let port = ["hipify", tree, "--out-dir", "out", "--gpu", "gfx90a"];
        Race::new("hipify a large tree", &port)
            .against("cp -r", &["cp", "-r", tree, "out"])
            .against("--both-vendors", &[&[RHOC], &port[..], &["--both-vendors"]].concat())
            .run();
    }
    if let Some([perl]) = paths.get(["hipify-perl"]) {
        Race::new("hipify a small file", &["hipify", "main.cu"])
            .with_file("main.cu", SMALL_FILE)
            .against("hipify-perl", &["perl", perl, "-quiet-warnings", "main.cu"])
            .run();
    }
    if let Some([tree]) = paths.get(["cuda-tree"]) {
        let rules = ["--rules", "names.tsv", "--rules", "calls.rhai"];
        let plain = [RHOC, "hipify", tree, "--out-dir", "out"];
        let names: String =
            (0..1000).map(|n| format!("acme_name_{n}\tacme_hip_name_{n}\n")).collect();
        let call =
            |n| format!("set.rewrite(\"acme_{n}($a, $rest...)\", \"hip_{n}($rest..., $a)\");\n");
        Race::new("hipify with 1,000 renames and 50 patterns", &[&plain[1..], &rules].concat())
            .with_file("names.tsv", names)
            .with_file(
                "calls.rhai",
                format!("fn rules(set) {{ {} }}", (0..50).map(call).collect::<String>()),
            )
            .against("rhoc without them", &plain)
            .run();
    }
    if let Some([tree, ast_grep]) = paths.get(["samples-tree", "ast-grep"]) {
        let config = "ruleDirs: []\nlanguageGlobs: { cpp: ['*.cu', '*.cuh', '*.h', '*.c'] }\n";
        let ours =
            ["rewrite", tree, "-p", "cudaMalloc($a, $b)", "--to", "acme_alloc($b, $a)", "--diff"];
        let theirs = [
            ast_grep,
            "run",
            "-l",
            "cpp",
            "-p",
            "cudaMalloc($A, $B)",
            "-r",
            "acme_alloc($B, $A)",
            tree,
        ];
        Race::new("rewrite a call in a tree", &ours)
            .with_file("sgconfig.yml", config)
            .against("ast-grep", &theirs)
            .run();
    }
}
