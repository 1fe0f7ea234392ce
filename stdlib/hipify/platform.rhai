//! The macros and headers that set a HIP compiler apart from nvcc.

export const HEADER = "hip/hip_runtime.h";
export const INCLUDE = "#include <hip/hip_runtime.h>";

// What a HIP compiler for AMD GPUs defines.
const HIP_MACROS = #{
    __HIP__: true, __HIPCC__: true, __HIP_PLATFORM_AMD__: true, __HIP_PLATFORM_HCC__: true,
    __HIP_PLATFORM_NVIDIA__: false, __HIP_PLATFORM_NVCC__: false,
};

// What only compilers for NVIDIA's GPUs define: nvcc, NVRTC, nvc++ and clang.
const CUDA_MACROS = #{
    "*CUDACC*": false, "*NVCC*": false, "*NVCOMPILER*": false, "*NVHPC*": false,
    __CUDA__: false, __CUDA_ARCH__: false, __NVPTX__: false,
};

export const TESTS_HIP = source::assume(HIP_MACROS);
// In a conditional that knows of HIP, CUDA's macros keep their meaning, and so are not set.
export const ON_AMD = source::assume(HIP_MACROS + CUDA_MACROS);

// A project's own switches, such as `USE_ROCM`. Its build may not set them, so the branches that
// they turn off are still converted. They are not worth findings, though.
export const PROJECT_SWITCHES = source::assume(#{ "*HIP*": true, "*ROCM*": true });
