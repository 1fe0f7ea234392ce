//! The peer that reads metadata with AMD's libamd_comgr.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

/// Builds `comgr_list.c` on the comgr of the tests' ROCm, and gives the command that runs it on
/// `library`. If there is no such ROCm, says so.
pub fn listing(library: &str) -> Option<Vec<String>> {
    let command = build().map(|words| [words, vec![library.into()]].concat());
    if command.is_none() {
        eprintln!("not timed, for lack of the ROCm of tools/install-rocm or RHOC_TEST_ROCM");
    }
    command
}

fn build() -> Option<Vec<String>> {
    let folder = format!("{PROJECT}/target/peers");
    let (source, program) =
        (format!("{PROJECT}/benches/peers/comgr_list.c"), format!("{folder}/comgr_list"));
    fs::create_dir_all(&folder).ok()?;
    let mut compiler = Command::new(format!("{PROJECT}/tools/in-rocm"));
    compiler.current_dir(&folder).args(["cc", "-O2", &source, "-lamd_comgr", "-o", &program]);
    let words = if let Ok(rocm) = env::var("RHOC_TEST_ROCM") {
        compiler.args([format!("-I{rocm}/include"), format!("-Wl,-L{rocm}/lib,-rpath,{rocm}/lib")]);
        vec![program]
    } else {
        // With the root's own loader and libraries, the program runs outside it, where the inputs are.
        let data = env::var_os("RHOC_DATA").map(PathBuf::from);
        let data = data.or_else(|| Some(env::home_dir()?.join(".cache/rhoc-data")))?;
        let libraries = data.join("rocm/usr/lib/x86_64-linux-gnu").canonicalize().ok()?;
        let libraries = libraries.display().to_string();
        vec![
            format!("{libraries}/ld-linux-x86-64.so.2"),
            "--library-path".into(),
            libraries,
            program,
        ]
    };
    compiler.status().ok()?.success().then_some(words)
}
