// __ldg for the types that HIP's lacks. On an AMD GPU it is a plain load.
// Each is a template only so that a function of the same name, ROCm's or the project's, is chosen before it.
#ifndef HIP_SUPPORT_READ_ONLY_H
#define HIP_SUPPORT_READ_ONLY_H
#ifdef __HIPCC__

#include <hip/hip_runtime.h>

// It is left to the program to include their header.
struct __hip_bfloat16;
struct __hip_bfloat162;

#define HIP_SUPPORT_LOAD(T)                                                                                            \
  template <class Complete = T> __device__ inline Complete(__ldg)(const T *address) {                                  \
    return *static_cast<const Complete *>(address);                                                                    \
  }
HIP_SUPPORT_LOAD(ushort4)
HIP_SUPPORT_LOAD(__hip_bfloat16)
HIP_SUPPORT_LOAD(__hip_bfloat162)
#undef HIP_SUPPORT_LOAD

#endif
#endif
