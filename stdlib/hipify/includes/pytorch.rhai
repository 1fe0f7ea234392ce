//! PyTorch's headers, which its ROCm build installs under other paths.
//!
//! This follows version 2 of `torch.utils.hipify`, which leaves names such as `at::cuda::CUDAGuard` as they are.

// The headers that move: `cuda`, `CUDA` and `THC` in their paths become `hip`, `HIP` and `THH`.
export const MOVED = text::regex(
    `^(ATen/(native/((nested|quantized|sparse|transformers)/)?)?cuda/|c10/cuda/(CUDA|PeerToPeer|impl/)|THC/`
    + `|gloo/cuda(_allreduce_(halving_doubling(_pipelined)?|ring(_chunked)?)|_broadcast_one_to_all)?\.h$)`
);

// What changes in a file that includes one of PyTorch's headers. Elsewhere, these may be the project's own.
export const NAMES = #{
    USE_CUDA: "USE_ROCM",
    magma_queue_create_from_cuda: "magma_queue_create_from_hip",
    CudaAllreduceHalvingDoublingPipelined: "HipAllreduceHalvingDoublingPipelined",
    CudaAllreduceRingChunked: "HipAllreduceRingChunked",
    CudaBroadcastOneToAll: "HipBroadcastOneToAll",
    CudaDeviceWorkspace: "HipDeviceWorkspace",
    CudaHostWorkspace: "HipHostWorkspace",
};

export const FOLDERS = ["ATen", "c10", "gloo", "THC", "torch"];

// The headers of CUDA's that both versions of PyTorch's hipify convert.
export const KNOWN_HEADERS = `
    cuda.h cuda_runtime.h cuda_runtime_api.h cuda_profiler_api.h cuda_fp16.h cuComplex.h cooperative_groups.h vector_types.h
    driver_types.h library_types.h cublas.h cublas_v2.h curand.h curand_kernel.h cusparse.h cufft.h cufftXt.h nvrtc.h cub/cub.cuh
`;

fn rules(set) {
    set.include_all("folder\n" + global::FOLDERS.join("/\n") + "/\n", |path, row| convert(path));
    set.finish("uses-pytorch", |source| rename(source));
}

/// Whether the file has PyTorch build extensions, which it does with hipcc by itself.
fn is_setup(path) {
    path.name == "setup.py" && "cpp_extension" in fs::read_text(path)
}

/// Whether PyTorch converts an include of `path` while it builds an extension.
fn converts(path) {
    global::MOVED.matches(path) || path in global::KNOWN_HEADERS.words
}

/// What replaces the path of an include.
private fn convert(path) {
    path.mark("uses-pytorch");
    let is_own = path.text_before(1) == `"` && fs::exists(path.source.path.parent.join(path.text));
    if is_own || !global::MOVED.matches(path.text) { return; }
    path.text.replaced("cuda", "hip").replaced("CUDA", "HIP").replaced("THC", "THH")
}

private fn rename(source) {
    for old in global::NAMES.keys() {
        let places = source.uses_of(old);
        // A file that defines the name, or that tells it from the new one, means something by it.
        if places.is_empty() || places.some(|name| name.previous == "define") || !source.uses_of(global::NAMES[old]).is_empty() { continue; }
        for name in places { name.replace(global::NAMES[old]); }
    }
}
