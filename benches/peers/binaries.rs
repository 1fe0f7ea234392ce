use crate::comgr;
use crate::race::{Paths, Race};

const SIX_COLUMNS: &str = "target,name,vgprs,sgprs,lds,scratch";

/// `rocm-library` must hold plain bundles, since no peer reads compressed ones. `llvm-bin` is
/// the folder of LLVM's tools, `rocm-folder` that of an install's libraries, and `rocm-wheel` any
/// wheel with ROCm libraries in it.
pub fn races(paths: &Paths) {
    if let Some([library, llvm]) = paths.get(["rocm-library", "llvm-bin"])
        && let Some(comgr) = comgr::listing(library)
    {
        let comgr: Vec<_> = comgr.iter().map(String::as_str).collect();
        // llvm-objdump writes each code object beside the file that it is given.
        let two_commands = format!(
            "mkdir out && cd out && ln -s '{library}' lib && '{llvm}/llvm-objdump' --offloading lib \
             && '{llvm}/llvm-readelf' --notes lib.*amdgcn*"
        );
        Race::new(
            "kernels, six columns",
            &["kernels", library, "--format", "tsv", "--columns", SIX_COLUMNS],
        )
        .against("comgr_list.c", &comgr)
        .against("llvm-objdump and llvm-readelf", &["sh", "-c", &two_commands])
        .run();
        Race::new("kernels, default columns", &["kernels", library, "--format", "tsv"])
            .against("comgr_list.c", &comgr)
            .run();
        Race::new("verify a library", &["verify", library])
            .against("comgr_list.c, which only lists", &comgr)
            .run();
    }
    if let Some([folder]) = paths.get(["rocm-folder"]) {
        let cat = ["find", folder, "-type", "f", "-exec", "cat", "{}", "+"];
        Race::new("kernels of an install", &["kernels", folder, "--format", "tsv"])
            .against("cat", &cat)
            .run();
        // A finding would fail the race, and some of hipBLASLt's kernels have this one.
        Race::new("verify an install", &["verify", folder, "--allow", "lds-mismatch"])
            .against("cat", &cat)
            .run();
    }
    if let Some([wheel]) = paths.get(["rocm-wheel"]) {
        Race::new("targets of a wheel", &["targets", wheel])
            .against("unzip alone", &["unzip", "-qo", wheel, "-d", "out"])
            .run();
    }
    if let Some([library, roc_obj_ls]) = paths.get(["rocm-library", "roc-obj-ls"]) {
        Race::new("targets", &["targets", library])
            .against("roc-obj-ls", &[roc_obj_ls, library])
            .run();
    }
}
