// CUDA's __reduce_*_sync, among 32 lanes. ROCm 6 has none, and ROCm 7's take masks of 64 bits.
#ifndef HIP_SUPPORT_WARP_REDUCE_H
#define HIP_SUPPORT_WARP_REDUCE_H
#include "warp_shuffle.h"
#include "warp_vote.h"
#ifdef __HIPCC__

namespace warp32 {
namespace detail {

// The value of lane `lane_id() ^ Distance`, with no address to compute: a swizzle works on each 32 lanes.
template <int Distance> __device__ inline int across(int value) {
  return __builtin_amdgcn_ds_swizzle(value, Distance << 10 | 31);
}

template <class Value, class Combine>
__device__ inline Value reduce(unsigned mask, Value value, Value start, Combine combine) {
  unsigned lanes = mask & activemask();
  // Both warps of a wavefront take the same way, which makes the branch a cheap one.
  if (__ballot(lanes != ~0u) == 0) {
    value = combine(value, across<16>(value));
    value = combine(value, across<8>(value));
    value = combine(value, across<4>(value));
    value = combine(value, across<2>(value));
    return combine(value, across<1>(value));
  }
  // A lane that is absent passes nothing on, so a warp with gaps is read lane by lane.
  Value total = start;
  do {
    total = combine(total, read_lane(value, first_lane() | __builtin_ctz(lanes)));
  } while (lanes &= lanes - 1);
  return total;
}

} // namespace detail

__device__ inline unsigned reduce_add_sync(unsigned mask, unsigned value) {
  return detail::reduce(mask, value, 0u, [](unsigned a, unsigned b) { return a + b; });
}
__device__ inline unsigned reduce_min_sync(unsigned mask, unsigned value) {
  return detail::reduce(mask, value, value, [](unsigned a, unsigned b) { return a < b ? a : b; });
}
__device__ inline unsigned reduce_max_sync(unsigned mask, unsigned value) {
  return detail::reduce(mask, value, value, [](unsigned a, unsigned b) { return a > b ? a : b; });
}
__device__ inline unsigned reduce_and_sync(unsigned mask, unsigned value) {
  return detail::reduce(mask, value, ~0u, [](unsigned a, unsigned b) { return a & b; });
}
__device__ inline unsigned reduce_or_sync(unsigned mask, unsigned value) {
  return detail::reduce(mask, value, 0u, [](unsigned a, unsigned b) { return a | b; });
}
__device__ inline unsigned reduce_xor_sync(unsigned mask, unsigned value) {
  return detail::reduce(mask, value, 0u, [](unsigned a, unsigned b) { return a ^ b; });
}

// The sum wraps around, as CUDA's does.
__device__ inline int reduce_add_sync(unsigned mask, int value) {
  return static_cast<int>(reduce_add_sync(mask, static_cast<unsigned>(value)));
}
__device__ inline int reduce_min_sync(unsigned mask, int value) {
  return detail::reduce(mask, value, value, [](int a, int b) { return a < b ? a : b; });
}
__device__ inline int reduce_max_sync(unsigned mask, int value) {
  return detail::reduce(mask, value, value, [](int a, int b) { return a > b ? a : b; });
}

} // namespace warp32

#endif
#endif
