use crate::race::{Paths, Race};

/// `rocm-library` is rocSPARSE, and `llvm-bin` the folder of LLVM's tools. `objects` is the folder
/// that `rhoc extract LIBRARY --target gfx90a:xnack-` wrote.
pub fn races(paths: &Paths) {
    const TARGET: &str = "gfx90a:xnack-";
    if let Some([library, objects, llvm]) = paths.get(["rocm-library", "objects", "llvm-bin"]) {
        let objdump = format!("'{llvm}/llvm-objdump' -d '{objects}'/*");
        Race::new("disassemble one target", &["disassemble", library, "--target", TARGET])
            .against("llvm-objdump -d", &["sh", "-c", &objdump])
            .run();
    }
    if let Some([library, llvm]) = paths.get(["rocm-library", "llvm-bin"]) {
        const KERNEL: &str = "_ZL39csr2bsr_nnz_block_dim_equals_one_kernelILj256EEvi21rocsparse_index_base_PKiS0_PiS3_";
        let tools = format!(
            "mkdir out && cd out && ln -s '{library}' lib && '{llvm}/llvm-objdump' --offloading lib \
             && '{llvm}/llvm-objdump' --disassemble-symbols={KERNEL} lib.*{TARGET}"
        );
        let arguments = ["disassemble", library, "--target", TARGET, "--kernel", KERNEL];
        Race::new("disassemble one kernel", &arguments)
            .against("llvm-objdump, twice", &["sh", "-c", &tools])
            .run();
    }
}
