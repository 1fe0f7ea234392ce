// CUDA's __syncwarp. ROCm 6 has none, and ROCm 7's refuses a mask of 32 bits.
#ifndef HIP_SUPPORT_WARP_SYNC_H
#define HIP_SUPPORT_WARP_SYNC_H
#ifdef __HIPCC__
#include <hip/hip_runtime.h>

namespace warp32 {

// The lanes of a wavefront run in step, so there is nobody to wait for and the mask does not matter.
// What is left is to keep the compiler from moving loads and stores past this point.
__device__ inline void syncwarp(unsigned /* mask */ = ~0u) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

} // namespace warp32

#endif
#endif
