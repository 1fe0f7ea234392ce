// CUB's votes, and its warp-striped arrangement, in which item `i` of a lane lies 32 * i places after
// its first. hipCUB's are as wide as the wavefront.
#ifndef HIP_SUPPORT_WARP_CUB_H
#define HIP_SUPPORT_WARP_CUB_H
#include "warp_vote.h"
#ifdef __HIPCC__
#include <climits>
#include <hipcub/block/block_exchange.hpp>

namespace warp32 {
namespace detail {

// Where one of a thread's `items` lies among those of the block.
__device__ inline int striped_place(int thread, int item, int items) {
  return thread / 32 * 32 * items + item * 32 + thread % 32;
}

} // namespace detail

__device__ inline int WARP_BALLOT(int predicate, unsigned mask) { return ballot_sync(mask, predicate); }
__device__ inline int WARP_ANY(int predicate, unsigned mask) { return any_sync(mask, predicate); }
__device__ inline int WARP_ALL(int predicate, unsigned mask) { return all_sync(mask, predicate); }

template <class Input, class Value, int Items>
__device__ inline void LoadDirectWarpStriped(int thread, Input input, Value (&items)[Items], int valid = INT_MAX) {
  for (int i = 0; i < Items; i++) {
    const int place = detail::striped_place(thread, i, Items);
    if (place < valid) items[i] = input[place];
  }
}

template <class Input, class Value, int Items, class Filler>
__device__ inline void LoadDirectWarpStriped(int thread, Input input, Value (&items)[Items], int valid, Filler filler) {
  for (Value &item : items) item = filler;
  warp32::LoadDirectWarpStriped(thread, input, items, valid);
}

template <class Output, class Value, int Items>
__device__ inline void StoreDirectWarpStriped(int thread, Output output, Value (&items)[Items], int valid = INT_MAX) {
  for (int i = 0; i < Items; i++) {
    const int place = detail::striped_place(thread, i, Items);
    if (place < valid) output[place] = items[i];
  }
}

// hipCUB's class, but for the two exchanges that depend on the size of a warp.
template <class Value, int DimX, int Items, bool TimeSlicing = false, int DimY = 1, int DimZ = 1>
class BlockExchange : public hipcub::BlockExchange<Value, DimX, Items, TimeSlicing, DimY, DimZ> {
  using Base = hipcub::BlockExchange<Value, DimX, Items, TimeSlicing, DimY, DimZ>;

public:
  using Base::Base;

  template <class Result> __device__ void WarpStripedToBlocked(Value (&input)[Items], Result (&output)[Items]) {
    int places[Items];
    for (int i = 0; i < Items; i++) places[i] = detail::striped_place(warp_id() * 32 + lane_id(), i, Items);
    Base::ScatterToBlocked(input, output, places);
  }

  template <class Result> __device__ void BlockedToWarpStriped(Value (&input)[Items], Result (&output)[Items]) {
    int places[Items];
    for (int i = 0; i < Items; i++) {
      const int in_warp = lane_id() * Items + i;
      places[i] = (warp_id() * 32 + in_warp % 32) * Items + in_warp / 32;
    }
    Base::ScatterToBlocked(input, output, places);
  }

  __device__ void WarpStripedToBlocked(Value (&items)[Items]) { WarpStripedToBlocked(items, items); }
  __device__ void BlockedToWarpStriped(Value (&items)[Items]) { BlockedToWarpStriped(items, items); }
};

} // namespace warp32

#endif
#endif
