// Lanes as CUDA numbers them.
//
// A CUDA warp has 32 lanes, and an AMD wavefront has 32 or 64. Threads fill both in the same order,
// so a wavefront of 64 is two whole warps, whatever the shape of the block.
#ifndef HIP_SUPPORT_WARP_LANES_H
#define HIP_SUPPORT_WARP_LANES_H
#ifdef __HIPCC__
#include <hip/hip_runtime.h>

namespace warp32 {

// Where this thread's warp starts in its wavefront: at lane 0 or 32.
__device__ inline unsigned first_lane() {
  return __builtin_amdgcn_wavefrontsize() == 32 ? 0 : __lane_id() & 32;
}

// This thread's place in its warp, and its warp's place in the block.
__device__ inline unsigned lane_id() { return __lane_id() ^ first_lane(); }
__device__ inline unsigned warp_id() {
  return ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) / 32;
}

// The lanes of the warp whose number is equal to this thread's, less than it, and so on.
__device__ inline unsigned lanemask_eq() { return 1u << lane_id(); }
__device__ inline unsigned lanemask_lt() { return lanemask_eq() - 1; }
__device__ inline unsigned lanemask_le() { return lanemask_eq() * 2 - 1; }
__device__ inline unsigned lanemask_gt() { return ~lanemask_le(); }
__device__ inline unsigned lanemask_ge() { return ~lanemask_lt(); }

} // namespace warp32

#endif
#endif
