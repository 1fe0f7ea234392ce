// CUDA's functions that make a pair of bfloat16 from floats.
// Each is a template only so that a function of the same name, ROCm's or the project's, is chosen before it.
#ifndef HIP_SUPPORT_BF16_PAIRS_H
#define HIP_SUPPORT_BF16_PAIRS_H
#ifdef __HIPCC__

#include <hip/hip_runtime.h>
#include <hip/hip_bf16.h>

template <class = void> __host__ __device__ inline __hip_bfloat162(__floats2bfloat162_rn)(float low, float high) {
  return __hip_bfloat162(__float2bfloat16(low), __float2bfloat16(high));
}

template <class = void> __host__ __device__ inline __hip_bfloat162(__float2bfloat162_rn)(float both) {
  return __hip_bfloat162(__float2bfloat16(both), __float2bfloat16(both));
}

#endif
#endif
