//! The libraries that may be loaded. Loading one runs its code, so a script cannot name just any.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

/// The variable in which a user names a library.
pub const VARIABLE: &str = "RHOC_DECODER";

/// The library that the user has named.
pub fn named() -> Option<PathBuf> {
    std::path::absolute(env::var_os(VARIABLE)?).ok()
}

/// The files in ROCm's and the system's folders whose names start with one of `prefixes`.
pub fn starting_with(prefixes: &[String]) -> Vec<PathBuf> {
    let within = |folder: &PathBuf| entries(folder, prefixes);
    folders().iter().flat_map(within).filter(|path| path.is_file()).collect()
}

/// Whether `path` is the library that the user has named, or is in one of those folders.
pub fn is_trusted(path: &Path) -> bool {
    named().is_some_and(|named| named == path)
        || folders().iter().any(|folder| Some(folder.as_path()) == path.parent())
}

fn folders() -> Vec<PathBuf> {
    // A relative path would depend on the current folder.
    let chosen = env::var_os("ROCM_PATH").map(PathBuf::from).filter(|path| path.is_absolute());
    let roots = (chosen.into_iter())
        .chain(entries("/opt".as_ref(), &["rocm"]))
        .chain(["/usr", "/usr/local"].map(PathBuf::from))
        .chain(entries("/usr/lib".as_ref(), &["llvm"]))
        .chain(entries("/usr/lib64".as_ref(), &["llvm"]));
    let multiarch = format!("lib/{}-linux-gnu", env::consts::ARCH);
    roots
        .flat_map(|root| [&multiarch, "lib64", "lib", "llvm/lib"].map(|it| root.join(it)))
        .collect()
}

fn entries(folder: &Path, prefixes: &[impl AsRef<str>]) -> Vec<PathBuf> {
    let is_wanted = |entry: &fs::DirEntry| {
        let name = entry.file_name();
        prefixes.iter().any(|it| name.as_encoded_bytes().starts_with(it.as_ref().as_bytes()))
    };
    let all = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = all.filter(is_wanted).map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
