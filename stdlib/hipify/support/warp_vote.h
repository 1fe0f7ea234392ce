// CUDA's ballots and votes, among 32 lanes. HIP's ask the whole wavefront, which can be two warps.
#ifndef HIP_SUPPORT_WARP_VOTE_H
#define HIP_SUPPORT_WARP_VOTE_H
#include "warp_lanes.h"
#ifdef __HIPCC__

namespace warp32 {

__device__ inline unsigned ballot(int predicate) {
  return static_cast<unsigned>(__ballot(predicate) >> first_lane());
}
__device__ inline unsigned ballot_sync(unsigned mask, int predicate) { return ballot(predicate) & mask; }
__device__ inline unsigned activemask() { return ballot(1); }

__device__ inline int any_sync(unsigned mask, int predicate) { return ballot_sync(mask, predicate) != 0; }
__device__ inline int any(int predicate) { return any_sync(~0u, predicate); }

// A mask may name lanes that have exited. They have no vote, so this looks for a vote against.
__device__ inline int all_sync(unsigned mask, int predicate) { return !any_sync(mask, !predicate); }
__device__ inline int all(int predicate) { return all_sync(~0u, predicate); }

__device__ inline int uni_sync(unsigned mask, int predicate) {
  return all_sync(mask, predicate) | all_sync(mask, !predicate);
}

} // namespace warp32

#endif
#endif
