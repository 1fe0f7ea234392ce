use ignore::WalkBuilder;

use crate::race::{Paths, Race};

const SMALL_FILE: &str = include_str!("../../examples/saxpy/CMakeLists.txt");

pub fn races(paths: &Paths) {
    let Some([script]) = paths.get(["hipify-cmakefile"]) else { return };
    Race::new("convert one CMake file", &["hipify-cmakefile", "CMakeLists.txt"])
        .with_file("CMakeLists.txt", SMALL_FILE)
        .against("hipify-cmakefile", &["perl", script, "CMakeLists.txt"])
        .run();

    let Some([tree]) = paths.get(["cmake-tree"]) else { return };
    let entries = WalkBuilder::new(tree).standard_filters(false).build();
    let all: Vec<_> = entries.map(|entry| entry.unwrap().path().display().to_string()).collect();
    let is_cmake = |path: &&str| path.ends_with("/CMakeLists.txt") || path.ends_with(".cmake");
    let files: Vec<_> = all.iter().map(String::as_str).filter(is_cmake).collect();
    let job = format!("convert {} CMake files", files.len());
    Race::new(&job, &[&["hipify-cmakefile"], &files[..]].concat())
        .against("hipify-cmakefile", &[&["perl", script], &files[..]].concat())
        .run();
}
