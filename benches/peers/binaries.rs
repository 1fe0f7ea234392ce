use crate::race::{Paths, Race};

const SIX_COLUMNS: &str = "target,name,vgprs,sgprs,lds,scratch";

/// `rocm-library` must hold plain bundles, since no peer reads compressed ones. `comgr-list` is
/// `comgr_list.c`, compiled, and `llvm-bin` the folder of LLVM's tools. `rocm-wheel` is any
/// wheel with ROCm libraries in it.
pub fn races(paths: &Paths) {
    if let Some([library, comgr, llvm]) = paths.get(["rocm-library", "comgr-list", "llvm-bin"]) {
        // llvm-objdump writes each code object beside the file that it is given.
        let two_commands = format!(
            "mkdir out && cd out && ln -s '{library}' lib && '{llvm}/llvm-objdump' --offloading lib \
             && '{llvm}/llvm-readelf' --notes lib.*amdgcn*"
        );
        Race::new(
            "kernels, six columns",
            &["kernels", library, "--format", "tsv", "--columns", SIX_COLUMNS],
        )
        .against("comgr_list.c", &[comgr, library])
        .against("llvm-objdump and llvm-readelf", &["sh", "-c", &two_commands])
        .run();
        Race::new("kernels, default columns", &["kernels", library, "--format", "tsv"])
            .against("comgr_list.c", &[comgr, library])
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
