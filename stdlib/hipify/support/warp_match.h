// CUDA's __match_any_sync and __match_all_sync, among 32 lanes.
#ifndef HIP_SUPPORT_WARP_MATCH_H
#define HIP_SUPPORT_WARP_MATCH_H
#include "warp_shuffle.h"
#include "warp_vote.h"
#ifdef __HIPCC__

namespace warp32 {
namespace detail {

// Those of `lanes` that hold what the first of them holds. CUDA compares bits, so a NaN matches
// itself and 0.0 does not match -0.0.
template <class Value> __device__ inline unsigned like_first(unsigned lanes, Value value) {
  static_assert(sizeof(Value) <= 8, "a match takes a value of at most 64 bits");
  typename std::conditional<sizeof(Value) <= 4, unsigned, unsigned long long>::type bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(Value));
  return ballot_sync(lanes, bits == shfl_sync(lanes, bits, __builtin_ctz(lanes)));
}

} // namespace detail

// This takes one round for each distinct value.
template <class Value> __device__ inline unsigned match_any_sync(unsigned mask, Value value) {
  unsigned peers = 0;
  for (unsigned left = mask & activemask(); left != 0;) {
    const unsigned alike = detail::like_first(left, value);
    if (alike & lanemask_eq()) peers = alike;
    left &= ~alike;
  }
  return peers;
}

template <class Value> __device__ inline unsigned match_all_sync(unsigned mask, Value value, int *all_match) {
  const unsigned lanes = mask & activemask();
  *all_match = detail::like_first(lanes, value) == lanes;
  return *all_match ? lanes : 0;
}

} // namespace warp32

#endif
#endif
