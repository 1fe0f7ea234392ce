//! `rhoc doc CODE`, and the pages in `stdlib/doc/findings/` that it prints.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use rayon::prelude::*;
use regex::Regex;

use crate::support::{Run, Sandbox, project};

/// The ways to raise a finding. The group is its code.
const FINDINGS: [&str; 6] = [
    r#"\b(?:warn|caution|note|warning|problem)\(\s*"([a-z0-9-]+)",\s*(?:[^"\s]|"[^"])"#,
    r#"\b(?:report_failures|warn_of_all)\(.*?, "([a-z0-9-]+)", [|"]"#,
    r#"\bcode: "([a-z0-9-]+)""#,
    // A rule of `verify`, and a problem in a C header.
    r#"(?m)^    \["([a-z]+-[a-z-]+)", "[^"]* [^"]*""#,
    r#"Self::(?:Declaration|Preprocessor|MissingInclude) => "([a-z-]+)""#,
    r#"Diagnostic::new\(Severity::(?:Note|Warning),\s*"([a-z-]+)""#,
];

const ERRORS: [&str; 3] = [
    r#"\b(?:error|refuse)\(\s*"([a-z0-9-]+)","#,
    r#"primitives::[\w:]+ => "([a-z-]+)","#,
    r#"Self::(?:ErrorDirective|Limit) => "([a-z-]+)""#,
];

/// The codes that the `patterns` find in the scripts and in `src/`, outside comments and tests.
fn raised(patterns: &[&str]) -> BTreeSet<String> {
    let patterns: Vec<_> = patterns.iter().map(|pattern| Regex::new(pattern).unwrap()).collect();
    let mut codes = BTreeSet::new();
    let entries = ["scripts", "stdlib", "src"].map(|folder| ignore::Walk::new(project(folder)));
    for path in entries.into_iter().flatten().map(|entry| entry.unwrap().into_path()) {
        let is_code = path.extension().is_some_and(|it| it == "rhai" || it == "rs");
        if !is_code || path.ends_with("tests.rs") || path.parent().unwrap().ends_with("tests") {
            continue;
        }
        let text = fs::read_to_string(path).unwrap();
        let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        let code: Vec<_> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
        let code = code.join("\n");
        let found = patterns.iter().flat_map(|pattern| pattern.captures_iter(&code));
        codes.extend(found.map(|captures| captures[1].to_owned()));
    }
    codes
}

/// Each section of each page: the page's name, the code and the text.
fn sections() -> Vec<(String, String, String)> {
    let mut sections = Vec::new();
    for entry in fs::read_dir(project("stdlib/doc/findings")).unwrap() {
        let path = entry.unwrap().path();
        let page = path.file_stem().unwrap().to_str().unwrap();
        for section in fs::read_to_string(&path).unwrap().split("\n## ").skip(1) {
            let (code, text) = section.split_once('\n').unwrap();
            sections.push((page.to_owned(), code.to_owned(), text.to_owned()));
        }
    }
    sections
}

#[test]
fn every_finding_has_one_section_with_an_example_and_every_section_a_finding() {
    let (mut unexplained, errors) = (raised(&FINDINGS), raised(&ERRORS));
    let list = Sandbox::new().rhoc(&["doc", "findings"]).exits(0).stdout;
    // The key `code` of a description may have any type.
    unexplained.remove("any");
    for (page, code, text) in sections() {
        assert!(list.contains(&format!("\n  {code} ")), "`{code}` is not listed");
        if page == "errors" {
            assert!(errors.contains(&code), "nothing raises the error `{code}`");
        } else {
            assert!(unexplained.remove(&code), "`{code}` is not raised, or is explained twice");
            assert!(text.contains("\nBefore") && text.contains("\nAfter"), "`{code}`: no example");
        }
    }
    assert!(unexplained.is_empty(), "add these to stdlib/doc/findings/: {unexplained:?}");
}

#[test]
fn every_error_has_an_answer() {
    let script =
        r#"import "doc/explanations" as explanations; print(explanations::topics().join(" "));"#;
    let sandbox = Sandbox::new();
    let known = sandbox.script(script, &[]).exits(0).stdout;
    let mut unknown = raised(&ERRORS);
    unknown.retain(|code| !known.split_whitespace().any(|it| it == code));
    assert!(unknown.is_empty(), "add these to NATIVE_ERRORS: {unknown:?}");
    for code in ["bad-option", "error[unreadable]"] {
        assert!(sandbox.rhoc(&["doc", code]).exits(0).stdout.contains("the code of an error"));
    }
}

#[test]
fn a_code_is_found_however_it_is_written() {
    let sandbox = Sandbox::new();
    let page = sandbox.rhoc(&["doc", "warp-mask"]).exits(0).stdout;
    assert!(page.starts_with("warp-mask\n    A lane mask") && !page.contains("```"), "{page}");
    assert!(page.contains("    After:\n\n        __device__ float sum(float v) {\n"), "{page}");
    for name in ["warning[warp-mask]", "warning[warp-mask]:", "[warp-mask]"] {
        assert_eq!(sandbox.rhoc(&["doc", name]).exits(0).stdout, page);
    }
    for name in ["warp_mask", "warning[wrap-mask]"] {
        sandbox.rhoc(&["doc", name]).exits(2).says("did you mean `warp-mask`?");
    }
    let both = sandbox.rhoc(&["doc", "renamed"]).exits(0).stdout;
    assert!(both.contains("Upstream has renamed") && both.contains(".renamed("), "{both}");
}

#[test]
fn a_team_explains_its_own_codes() {
    let page = "\u{feff}## acme-pool\r\n\r\nUse our pool.\r\n\r\n```c\r\npool();\r\n```\r\n\r\n\
        ## warp-mask\r\nAsk \x1b[2J us.\r\n## empty";
    let sandbox = Sandbox::with(&[("team/doc/findings/extra.md", page)]);
    let doc = |name| sandbox.rhoc(&["--lib", "team", "doc", name]).exits(0).stdout;
    assert_eq!(doc("acme-pool"), "acme-pool\n    Use our pool.\n\n        pool();\n");
    assert!(doc("findings").contains("Your team's findings\n  acme-pool "));
    let both = doc("warp-mask");
    assert!(both.contains("A lane mask") && both.ends_with("Ask \\u{1b}[2J us.\n"), "{both}");
}

/// The examples that cannot be run: they need a compiler or a decoder of another age, or a GPU.
const NOT_RUN: [&str; 3] = ["abi-version", "data-loss", "old-decoder"];

/// An example with one of these needs LLVM or ROCm.
const TOOLS: [&str; 5] = ["hipcc", "llc", "llvm-", "disassemble", "--code"];

/// The files that the examples' commands take for granted, and their fixtures.
const GIVEN: [(&str, &str); 14] = [
    ("libfoo.so", "rocm/libmixed.so"),
    ("libfoo-rdc.a", "rocm/libbitcode.a"),
    ("libslow.so", "rocm/libslow.so"),
    ("libapp.so", "rocm/libmiddle.so"),
    ("vendor/libmixed.so", "rocm/libmixed.so"),
    ("kernel.hsaco", "rocm/earlier.hsaco"),
    ("old.hsaco", "rocm/earlier.hsaco"),
    ("new.hsaco", "rocm/later.hsaco"),
    ("old-kernel.hsaco", "rocm/v2-gfx900.hsaco"),
    ("demo.tar.gz", "rocm/demo.tar.gz"),
    ("gfx908.hsaco", "rocm/v3-gfx908.hsaco"),
    ("table.bin", "spm/samples.bin"),
    ("samples.bin", "spm/samples.bin"),
    ("counters.txt", "spm/counters.txt"),
];

/// What a Before or an After shows. An After goes on in the folder that its Before has left, and
/// repeats the commands unless it has its own.
#[derive(Default)]
struct Step {
    files: BTreeMap<String, String>,
    commands: String,
}

impl Step {
    /// A block of `sh` is commands. Any other is a file, named by the line above it or by its language.
    fn parse(text: &str, block: &Regex) -> Self {
        let mut step = Self::default();
        for captures in block.captures_iter(text) {
            let (_, [label, language, contents]) = captures.extract();
            let (name, contents) = match (label.strip_suffix("`:"), language) {
                (_, "sh") => {
                    step.commands += contents;
                    continue;
                }
                (Some(start), _) => (start.rsplit('`').next().unwrap(), contents.into()),
                (_, "cuda") => ("kernel.cu", contents.into()),
                (_, "cmake") => ("CMakeLists.txt", contents.into()),
                (_, "make") => ("Makefile", contents.into()),
                (_, "yaml") => ("object.yaml", description(label, contents)),
                _ => panic!("which file is this?\n{contents}"),
            };
            step.files.insert(name.into(), contents);
        }
        step
    }

    fn write(&self, sandbox: &Sandbox, folder: &str) {
        self.files.iter().for_each(|(name, text)| sandbox.write(&format!("{folder}/{name}"), text));
    }
}

/// The description at the top of `verify.md`, with the `keys` in its kernel or at its top.
fn description(label: &str, keys: &str) -> String {
    let parse = |text| yaml_serde::from_str::<yaml_serde::Mapping>(text).unwrap();
    let page = fs::read_to_string(project("stdlib/doc/findings/verify.md")).unwrap();
    let mut whole = parse(page.split("```").nth(1).unwrap().strip_prefix("yaml").unwrap());
    if label.contains("kernel") {
        whole["kernels"][0].as_mapping_mut().unwrap().extend(parse(keys));
    } else {
        whole.extend(parse(keys));
    }
    yaml_serde::to_string(&whole).unwrap()
}

struct Example {
    code: String,
    steps: [Step; 2],
}

impl Example {
    fn all() -> Vec<Self> {
        let block = Regex::new(r"([^\n]*)\n\n```(\w+)\n((?s:.*?)\n)``").unwrap();
        let parse = |(_, code, text): (String, String, String)| {
            let (before, after) = text.split_at(text.find("\nAfter")?);
            let [mut before, mut after] = [before, after].map(|it| Step::parse(it, &block));
            if before.commands.is_empty() && before.files.contains_key("object.yaml") {
                before.commands = "rhoc build object.yaml -o kernel.hsaco".into();
            }
            if after.commands.is_empty() {
                after.commands.clone_from(&before.commands);
            }
            Some(Self { code, steps: [before, after] })
        };
        let runnable = |(_, code, _): &(_, String, _)| !NOT_RUN.contains(&code.as_str());
        sections().into_iter().filter(runnable).filter_map(parse).collect()
    }

    fn needs_tools(&self) -> bool {
        TOOLS.iter().any(|tool| self.steps[0].commands.contains(tool))
    }

    /// What is wrong with the `messages` of the two steps, if anything. An After must be clean.
    fn fault(&self, messages: [&str; 2]) -> Option<String> {
        let ([before, after], sign) = (messages, format!("[{}]", self.code));
        let complaints = [sign.as_str(), "warning[", "error", "Usage:", "not found"];
        if !before.contains(&sign) {
            Some(format!("the Before of {sign} gives only:\n{before}"))
        } else {
            let is_clean = !complaints.iter().any(|it| after.contains(it));
            (!is_clean).then(|| format!("the After of {sign} gives:\n{after}"))
        }
    }

    #[cfg(unix)]
    fn run(&self) -> Option<String> {
        let sandbox = Sandbox::new();
        let commands = format!("{} {}", self.steps[0].commands, self.steps[1].commands);
        let fixture = |name| fs::read(project("tests/fixtures").join(name)).unwrap();
        for (name, source) in GIVEN {
            if commands.contains(name.split('/').next().unwrap()) {
                sandbox.write(name, fixture(source));
            }
        }
        // A KFD header: its version, the size of the samples, and zeros.
        let samples = fixture("spm/samples.bin");
        let header = [0x0100_0000, samples.len() as u32, 0, 0, 0, 0, 0, 0].map(u32::to_le_bytes);
        sandbox.write("buffer.bin", [header.as_flattened(), &samples].concat());
        sandbox.write("rocm-7.0/.info/version", "7.0.0\n");

        let setup = r#"rhoc() { "$RHOC" "$@"; }
            hipcc() { "$IN_ROCM" hipcc "$@"; }
            ld.lld() { ld.lld-22 "$@"; }"#;
        let [before, after] = self.steps.each_ref().map(|step| {
            step.write(&sandbox, ".");
            let mut shell =
                sandbox.program("bash", &["-c", &format!("{setup}\n{}", step.commands)]);
            shell.env("RHOC", env!("CARGO_BIN_EXE_rhoc")).env("IN_ROCM", project("tools/in-rocm"));
            Run::of(shell.env_remove("ROCM_PATH"), b"").stderr
        });
        self.fault([&before, &after])
    }
}

#[track_caller]
fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_file_of_a_project_gets_its_finding_before_and_none_after() {
    let mut examples = Example::all();
    examples.retain(|example| example.steps[0].commands.is_empty());
    assert!(examples.len() > 30);
    // Each example is a folder of one project, so that two runs serve for all.
    let sandbox = Sandbox::new();
    let runs = [0, 1].map(|step| {
        examples.iter().for_each(|it| it.steps[step].write(&sandbox, &format!("all/{}", it.code)));
        sandbox.rhoc(&["hipify", "all", "--no-output", "--message-format", "short"]).exits(0).stderr
    });
    let faults = examples.iter().filter_map(|example| {
        let folder = format!("all/{}/", example.code);
        let is_own = |line: &&str| line.starts_with(&folder);
        let [before, after] =
            runs.each_ref().map(|run| run.lines().filter(is_own).collect::<String>());
        example.fault([&before, &after])
    });
    assert_none(&faults.collect::<Vec<_>>());
}

#[cfg(unix)]
fn run_commands(with_tools: bool) {
    let mut examples = Example::all();
    examples.retain(|it| !it.steps[0].commands.is_empty() && it.needs_tools() == with_tools);
    assert!(examples.len() > 10);
    assert_none(&examples.par_iter().filter_map(Example::run).collect::<Vec<_>>());
}

#[test]
#[cfg(unix)]
fn a_command_gives_its_finding_before_and_none_after() {
    run_commands(false);
}

#[test]
#[cfg(unix)]
#[ignore = "needs LLVM's tools and ROCm"]
fn an_example_with_a_compiler_gives_its_finding_before_and_none_after() {
    run_commands(true);
}
