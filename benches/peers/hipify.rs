use crate::race::{Paths, Race};

const SMALL_FILE: &str = include_str!("../../examples/saxpy/src/main.cu");

pub fn races(paths: &Paths) {
    if let Some([tree, perl, torch]) = paths.get(["cuda-tree", "hipify-perl", "hipify-torch"]) {
        // hipify-perl converts only in place, so its time includes a copy.
        let in_place = format!(
            "cp -r '{tree}' out && find out -name '*.cu' -o -name '*.cuh' -o -name '*.h' \
             | xargs perl '{perl}' -quiet-warnings -inplace"
        );
        Race::new("hipify a tree", &["hipify", tree, "--out-dir", "out"])
            .against("cp -r", &["cp", "-r", tree, "out"])
            .against(
                "hipify_torch",
                &["python3", torch, "--project-directory", tree, "--output-directory", "out"],
            )
            .against("hipify-perl", &["sh", "-c", &in_place])
            .run();
    }
    if let Some([perl]) = paths.get(["hipify-perl"]) {
        Race::new("hipify a small file", &["hipify", "main.cu"])
            .with_file("main.cu", SMALL_FILE)
            .against("hipify-perl", &["perl", perl, "-quiet-warnings", "main.cu"])
            .against("true", &["/bin/true"])
            .run();
    }
}
