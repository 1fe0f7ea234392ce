use crate::race::Race;

/// Each command on a tiny input. `./` stands for the top of the source tree.
const COMMANDS: &[&str] = &[
    "hipify ./examples/saxpy/src/main.cu",
    "hipify-cmakefile ./examples/saxpy/CMakeLists.txt",
    "rewrite ./examples/saxpy/src/main.cu -p CHECK($call) --to $call",
    "targets ./tests/fixtures/rocm/got.hsaco",
    "kernels ./tests/fixtures/rocm/got.hsaco",
    "inspect ./tests/fixtures/rocm/got.hsaco",
    "extract ./tests/fixtures/rocm/libmixed.so --out-dir out",
    "diff ./tests/fixtures/rocm/earlier.hsaco ./tests/fixtures/rocm/later.hsaco",
    "verify ./tests/fixtures/rocm/earlier.hsaco",
    "unpack ./tests/fixtures/rocm/got.hsaco --out-dir out",
    "build ./examples/kernel/fill.yaml -o out",
    "wrap ./tests/fixtures/wrap/shapes.h --out-dir out",
    "kfd-wrap out ./tests/fixtures/kfd",
    "spm-layout gfx90a SQ_WAVES",
    "spm-decode gfx90a -f list sample",
    "eval file.kind ./tests/fixtures/rocm/got.hsaco",
    "run empty.rhai",
    "doc fs",
    "eject kernels --to out",
    "completions bash",
    "--help",
];

pub fn races() {
    let top = concat!(env!("CARGO_MANIFEST_DIR"), "/");
    for command in COMMANDS {
        let words: Vec<_> = command.split(' ').map(|word| word.replacen("./", top, 1)).collect();
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        Race::new(&format!("{} on a tiny input", words[0]), &words)
            .with_file("list", "SQ_WAVES")
            .with_file("sample", [1; 576])
            .with_file("empty.rhai", "")
            .against("true", &["/bin/true"])
            .run();
    }
}
