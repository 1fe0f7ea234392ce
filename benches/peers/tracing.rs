use std::process::Command;

use tempfile::TempDir;

use crate::race::{Paths, RHOC, Race};

const COUNT_FUNCTIONS: &str = r#"
    import "trace/header" as header;
    fn cli() { header::with_options(command().positional("header", "HEADER", "")) }
    fn main(args) { print(header::read(header::locate(fs::path(args.header), args)).functions.len); }
"#;

/// Prints the least time, in nanoseconds, that one call of an empty function took in any round.
const TIME_CALLS: &str = r#"
    #include <stdio.h>
    #include <time.h>
    int next(int n);
    int main(void) {
        double least = 1e9;
        for (int round = 0; round < 50; round++) {
            clock_t start = clock();
            for (int n = 0; n < 1000000;) n = next(n);
            double each = (clock() - start) * 1e3 / CLOCKS_PER_SEC;
            if (each < least) least = each;
        }
        printf("%f", least);
    }
"#;

pub fn races(paths: &Paths) {
    if let Some([include, python, kfdap]) = paths.get(["kfd-include", "python2", "kfdap"]) {
        // kfdap.py creates no folders, so each tool writes over its own earlier output.
        let race = Race::new("kfd-wrap", &["kfd-wrap", "ours", include]);
        let root = TempDir::new().unwrap();
        for folder in ["inc", "src/kfd"] {
            std::fs::create_dir_all(root.path().join(folder)).unwrap();
        }
        race.against("kfdap.py", &[python, kfdap, root.path().to_str().unwrap(), include]).run();
    }
    if let Some([include, clang]) = paths.get(["hip-include", "clang"]) {
        let header = format!("{include}/hip/hip_runtime_api.h");
        let check =
            [clang, "-xc", "-fsyntax-only", "-D__HIP_PLATFORM_AMD__", "-I", include, &header];
        Race::new("read HIP's header", &["run", "count.rhai", &header])
            .with_file("count.rhai", COUNT_FUNCTIONS)
            .against("clang -fsyntax-only", &check)
            .run();
    }
    if let Some([cc]) = paths.get(["cc"]) {
        filtered_call(cc);
    }
}

fn filtered_call(cc: &str) {
    let folder = TempDir::new().unwrap();
    let run = |command: &mut Command| {
        let output = command.current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{command:?} failed");
        String::from_utf8(output.stdout).unwrap()
    };
    let library = "int next(int n) { return n + 1; }";
    for (name, text) in
        [("next.h", "int next(int n);"), ("next.c", library), ("main.c", TIME_CALLS)]
    {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    run(Command::new(RHOC).args(["wrap", "next.h", "--out-dir", "t"]));
    run(Command::new("make").args(["-C", "t"]).env("CC", cc));
    run(Command::new(cc).args(["-O2", "-shared", "-fPIC", "-o", "libnext.so", "next.c"]));
    run(Command::new(cc).args(["-O2", "-o", "main", "main.c", "./libnext.so"]));
    let [traced, direct] = ["t/libtrace.so", ""].map(|preload| {
        let settings = [("LD_PRELOAD", preload), ("RHOC_TRACE_FILTER", "-*")];
        run(Command::new(folder.path().join("main")).envs(settings)).parse::<f64>().unwrap()
    });
    let ratio = direct / traced;
    println!(
        "| a call that is filtered out | {traced:.1}ns | no tracer | {direct:.1}ns | {ratio:.2} |"
    );
}
