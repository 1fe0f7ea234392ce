//! The words that the rules look for, besides those in the tables.

// The name tables, with what findings call each.
export const LIBRARIES = #{
    runtime: "the CUDA runtime", driver: "the CUDA driver", device: "CUDA's device library", complex: "cuComplex",
    rtc: "NVRTC", blas: "cuBLAS", fft: "cuFFT", rand: "cuRAND", solver: "cuSOLVER", sparse: "cuSPARSE",
    tensor: "cuTENSOR", dnn: "cuDNN", cub: "CUB", nccl: "NCCL", nvtx: "NVTX",
};

// Types that people also name variables after.
export const ALSO_VARIABLES = "cudaError cudaDataType cublasStatus cufftResult curandStatus";

// Words of CUDA that the name table lacks, each with what to do instead.
export const UNLISTED = #{
    __cluster_dims__: "AMD GPUs have no clusters: exchange the data through global memory",
    __maxnreg__: "use `__attribute__((amdgpu_num_vgpr(N)))`",
    __ldcg: "HIP has it only for half types: use a volatile or an atomic load",
    __ldcv: "HIP has it only for half types: use a volatile or an atomic load",
};

// Driver types, each with the runtime type that becomes the same HIP type.
export const MERGED_TYPES = #{
    CUresult: ["cudaError_t", "cudaError"],
    CUarray: ["cudaArray_t"],
    CUdevice_attribute: ["cudaDeviceAttr"],
    CUfunc_cache: ["cudaFuncCache"],
    CUlimit: ["cudaLimit"],
    CUstreamCaptureMode: ["cudaStreamCaptureMode"],
    CUstreamCaptureStatus: ["cudaStreamCaptureStatus"],
};

// Functions that look a symbol up by its name.
export const LOADERS = "dlsym dlvsym GetProcAddress cuGetProcAddress cudaGetDriverEntryPoint cudaGetDriverEntryPointByVersion";

// A string with one of these may name a file of NVIDIA's to load.
export const LIBRARY_SIGNS = ["libcu", "libnv", "libnccl", "libnpp", "nvcuda", "64_", ".dll", ".DLL"];

// Words that need the whole runtime header, and that keep their spelling in HIP.
export const DEVICE = `
    <<< __global__ __device__ __host__ __shared__ __constant__ __managed__ __forceinline__
    __launch_bounds__ __align__ threadIdx blockIdx blockDim gridDim __syncthreads
`;

// Other code has types of these names too, so they count only in a CUDA file.
export const VECTOR_TYPES = "float2 float3 float4 double2 int2 int3 int4 uint2 uint3 uint4 uchar4";

// The C headers that nvcc includes unasked and HIP's does not, with the words that need each.
export const IMPLICIT = #{
    assert: "assert",
    string: "memcmp memcpy memmove memset strcat strchr strcmp strcpy strlen strncmp strncpy strrchr strstr strtok",
};

// What CUDA's compiler defines, and the guards by which code learns that a header is included.
export const COMPILER_MACROS = #{
    __CUDACC__: "__HIPCC__",
    __NVCC__: "__HIPCC__",
    __CUDACC_RTC__: "__HIPCC_RTC__",
    __CUDACC_RDC__: "__CLANG_RDC__",
    __CUDA__: "__HIP__",
    __cuda_cuda_h__: "HIP_INCLUDE_HIP_HIP_RUNTIME_H",
    __CUDA_RUNTIME_H__: "HIP_INCLUDE_HIP_HIP_RUNTIME_H",
    __CUDA_RUNTIME_API_H__: "HIP_INCLUDE_HIP_HIP_RUNTIME_API_H",
    __DRIVER_TYPES_H__: "HIP_INCLUDE_HIP_DRIVER_TYPES_H",
    __VECTOR_TYPES_H__: "HIP_INCLUDE_HIP_HIP_VECTOR_TYPES_H",
    __CUDA_FP16_H__: "HIP_INCLUDE_HIP_HIP_FP16_H",
    CUBLAS_API_H_: "HIPBLAS_H",
    _CUFFT_H_: "HIPFFT_H_",
    CURAND_H_: "HIPRAND_H_",
    CUSOLVER_COMMON_H_: "HIPSOLVER_H",
    CUSPARSE_H_: "HIPSPARSE_H",
};
export const COMPILER_VERSIONS = "__CUDACC_VER_MAJOR__ __CUDACC_VER_MINOR__ __CUDACC_VER_BUILD__ __CUDACC_VER__ __CUDA_ARCH_LIST__";

// How a running program asks which GPU and which CUDA it has.
export const CAPABILITIES = "cudaDevAttrComputeCapabilityMajor CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR";
export const VERSION_QUERIES = "cudaRuntimeGetVersion cudaDriverGetVersion cuDriverGetVersion";

// Calling conventions that matter only on 32-bit Windows, and a hint that only spares a copy.
export const NEEDLESS = "CUDART_CB CUDA_CB CUDARTAPI CUDAAPI __grid_constant__";

// Warp functions, with a lane mask and without.
export const MASKED = `
    __shfl_sync __shfl_up_sync __shfl_down_sync __shfl_xor_sync __ballot_sync __all_sync __any_sync
    __match_any_sync __match_all_sync __syncwarp __reduce_add_sync __reduce_min_sync
    __reduce_max_sync __reduce_and_sync __reduce_or_sync __reduce_xor_sync
`;
export const UNMASKED = "__shfl __shfl_up __shfl_down __shfl_xor __all __any";

// Functions whose result has a bit for each lane.
export const BALLOTS = "__ballot __ballot_sync __activemask __match_any_sync __match_all_sync";

// Signs that code counts on 32 lanes.
export const LANE_ARITHMETIC = [
    "& 31", "& 31u", "& 0x1f", "& 0x1F", "& 0x1fu", "& (32 - 1)", "% 32", "% 32u", "/ 32", "/ 32u", ">> 5", ">> 5u",
];
export const WARP_SIZES = "WARP_SIZE WARPSIZE WarpSize warp_size kWarpSize THREADS_PER_WARP";
