// Tiles of cooperative groups: within a warp, cut again, sized at run time, and of several warps.
#include "check.h"
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;
#define TID threadIdx.x
#define TILE(size) cg::tiled_partition<size>(cg::this_thread_block())

struct Pair { short count; double sum; };

__global__ void votes(unsigned *out) {
  const auto tile = TILE(8);
  out[TID] = tile.ballot(TID % 3 == 0) | !!tile.any(TID == 43) << 8 | !!tile.all(TID != 99) << 9 | tile.match_any(TID % 5) << 16;
}

__global__ void cut_again(unsigned *out) {
  cg::thread_block_tile<4> four = cg::tiled_partition<4>(TILE(32));
  out[TID] = four.shfl(TID, 2) + 1000 * four.meta_group_rank() + 100000 * four.meta_group_size();
}

__global__ void extremes(unsigned *out) {
  out[TID] = cg::reduce(TILE(16), TID, cg::greater<unsigned>()) * 1000 + cg::reduce(TILE(32), TID, cg::less<unsigned>());
}

__global__ void own_operator(unsigned *out) {
  const Pair total = cg::reduce(TILE(32), Pair{1, TID * 0.5}, [](Pair a, Pair b) { return Pair{short(a.count + b.count), a.sum + b.sum}; });
  out[TID] = total.count + unsigned(total.sum * 2);
}

__global__ void exclusive(unsigned *out) { out[TID] = cg::exclusive_scan(TILE(16), TID); }
__global__ void once(unsigned *out) { out[TID] = cg::invoke_one_broadcast(TILE(8), [](unsigned t) { return t / 8; }, TID); }

__device__ unsigned neighbour(cg::thread_group group, unsigned *staged) {
  staged[group.thread_rank()] = TID;
  group.sync();
  const unsigned next = staged[(group.thread_rank() + 1) % group.size()];
  cg::sync(group);
  return next;
}

__global__ void any_group(unsigned *out) {
  __shared__ unsigned staged[128];
  cg::thread_block block = cg::this_thread_block();
  out[TID] = neighbour(block, staged) * 1000;
  out[TID] += neighbour(cg::tiled_partition(block, 16), staged + TID / 16 * 16);
}

__global__ void wide(unsigned *out) {
  __shared__ cg::block_tile_memory<256> memory;
  auto tile = cg::tiled_partition<128>(cg::this_thread_block(memory));
  // One tile does more than the other, which a barrier for the whole block would not allow.
  for (unsigned round = 0; round <= tile.meta_group_rank(); round++) out[TID] += cg::reduce(tile, TID, cg::plus<unsigned>());
  out[TID] += tile.shfl(TID, 70) + !!tile.any(TID == 200);
}

__global__ void wide_scans(unsigned *out) {
  const unsigned inclusive = cg::inclusive_scan(TILE(64), TID);
  out[TID] = inclusive + 3 * cg::exclusive_scan(TILE(128), TID);
}

__global__ void copy(unsigned *out) {
  __shared__ unsigned staged[128];
  const cg::thread_block block = cg::this_thread_block();
  out[128 + TID] = TID * TID;
  block.sync();
  cg::memcpy_async(block, staged, out + 128, sizeof staged);
  cg::wait(block);
  out[TID] = staged[block.num_threads() - 1 - TID];
}

int main() {
  CHECK(votes, 128, BITS(t & ~7, (t | 7) + 1, u % 3 == 0) | (t / 8 == 5) << 8 | (t / 8 != 12) << 9 | BITS(t & ~7, (t | 7) + 1, u % 5 == t % 5) << 16);
  CHECK(cut_again, 128, t / 4 * 4 + 2 + 1000 * (t % 32 / 4) + 800000);
  CHECK(extremes, 128, (t | 15) * 1000 + FIRST);
  CHECK(own_operator, 128, 32 + SUM(FIRST, END, u));
  CHECK(exclusive, 128, SUM(t & ~15, t, u));
  CHECK(once, 128, t / 8);
  CHECK(any_group, 128, (t + 1) % 128 * 1000 + (t & ~15) + (t + 1) % 16);
  CHECK(wide, 256, (t / 128 + 1) * SUM(t & ~127, (t | 127) + 1, u) + (t & ~127) + 70 + t / 128);
  CHECK(wide_scans, 256, SUM(t & ~63, t + 1, u) + 3 * SUM(t & ~127, t, u));
  CHECK(copy, 128, (127 - t) * (127 - t));
  return verdict();
}
