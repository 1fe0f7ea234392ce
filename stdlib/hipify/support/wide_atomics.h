// CUDA's atomics on vectors of floats and on signed 64-bit integers, which HIP lacks.
// Each is a template only so that a function of the same name, ROCm's or the project's, is chosen before it.
#ifndef HIP_SUPPORT_WIDE_ATOMICS_H
#define HIP_SUPPORT_WIDE_ATOMICS_H
#ifdef __HIPCC__

#include <hip/hip_runtime.h>

// As in CUDA, each element is atomic by itself.
#define HIP_SUPPORT_ADD(name)                                                                                          \
  template <class = void> __device__ inline float2(name)(float2 * address, float2 value) {                             \
    return {(name)(&address->x, value.x), (name)(&address->y, value.y)};                                               \
  }                                                                                                                    \
  template <class = void> __device__ inline float4(name)(float4 * address, float4 value) {                             \
    return {(name)(&address->x, value.x), (name)(&address->y, value.y), (name)(&address->z, value.z),                  \
            (name)(&address->w, value.w)};                                                                             \
  }
HIP_SUPPORT_ADD(atomicAdd)
HIP_SUPPORT_ADD(atomicAdd_system)
#undef HIP_SUPPORT_ADD

#define HIP_SUPPORT_LOGIC(name)                                                                                        \
  template <class = void> __device__ inline long long(name)(long long *address, long long value) {                     \
    return (name)(reinterpret_cast<unsigned long long *>(address), static_cast<unsigned long long>(value));            \
  }
HIP_SUPPORT_LOGIC(atomicAnd)
HIP_SUPPORT_LOGIC(atomicOr)
HIP_SUPPORT_LOGIC(atomicXor)
HIP_SUPPORT_LOGIC(atomicAnd_system)
HIP_SUPPORT_LOGIC(atomicOr_system)
HIP_SUPPORT_LOGIC(atomicXor_system)
#undef HIP_SUPPORT_LOGIC

#endif
#endif
