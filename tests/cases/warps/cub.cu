// CUB's algorithms, functions and macros that depend on the size of a warp.
#include "check.h"
#include <cub/cub.cuh>
#define TID threadIdx.x
typedef cub::BlockExchange<unsigned, 128, 3> Exchange;

__global__ void warp_total(unsigned *out) {
  using Reduce = cub::WarpReduce<unsigned>;
  __shared__ Reduce::TempStorage space[128 / CUB_PTX_WARP_THREADS];
  const unsigned total = Reduce(space[TID >> CUB_PTX_LOG_WARP_THREADS]).Sum(TID);
  out[TID] = cub::LaneId() == 0 ? total : 0;
}

__global__ void lanes(unsigned *out) { out[TID] = cub::LaneMaskLt() ^ cub::LaneMaskGe() >> 1; }

__global__ void load_by_one_warp(unsigned *out) {
  using Load = cub::BlockLoad<unsigned, 32, 2, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  __shared__ Load::TempStorage space;
  unsigned items[2];
  Load(space).Load(cub::CountingInputIterator<unsigned>(0), items);
  out[TID] = items[0] * 1000 + items[1];
}

__global__ void warp_load(unsigned *out) {
  using Load = cub::WarpLoad<unsigned, 2>;
  __shared__ Load::TempStorage space[4];
  unsigned items[2];
  Load(space[TID / 32]).Load(cub::CountingInputIterator<unsigned>(0), items);
  out[TID] = items[1];
}

__global__ void striped(unsigned *out) {
  __shared__ Exchange::TempStorage space;
  unsigned items[3];
  cub::LoadDirectWarpStriped(TID, cub::CountingInputIterator<unsigned>(0), items);
  out[TID] = items[1];
  Exchange(space).WarpStripedToBlocked(items, items);
  out[TID] = out[TID] * 1000 + items[2];
  __syncthreads();
  Exchange(space).BlockedToWarpStriped(items, items);
  out[TID] = out[TID] * 1000 + items[2];
}

int main() {
  CHECK(warp_total, 128, t % 32 ? 0 : SUM(FIRST, END, u));
  CHECK(lanes, 128, BITS(FIRST, END, u < t) ^ BITS(FIRST, END, u >= t) >> 1);
  CHECK(load_by_one_warp, 32, 2 * t * 1000 + 2 * t + 1);
  CHECK(warp_load, 128, t % 32 * 2 + 1);
  CHECK(striped, 128, ((FIRST * 3 + 32 + t % 32) * 1000 + t * 3 + 2) * 1000 + FIRST * 3 + 64 + t % 32);
  return verdict();
}
