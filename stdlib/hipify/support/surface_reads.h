// The forms of CUDA's reads from a surface that return the value.
#ifndef HIP_SUPPORT_SURFACE_READS_H
#define HIP_SUPPORT_SURFACE_READS_H
#ifdef __HIPCC__

#include <hip/hip_runtime.h>

#define HIP_SUPPORT_READ(name)                                                                                         \
  template <class T, class... Place> __device__ inline T name(hipSurfaceObject_t surface, int x, Place... rest) {      \
    T value;                                                                                                           \
    name(&value, surface, x, rest...);                                                                                 \
    return value;                                                                                                      \
  }
HIP_SUPPORT_READ(surf1Dread)
HIP_SUPPORT_READ(surf2Dread)
HIP_SUPPORT_READ(surf3Dread)
HIP_SUPPORT_READ(surfCubemapread)
#undef HIP_SUPPORT_READ

#endif
#endif
