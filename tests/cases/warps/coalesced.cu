// Coalesced groups hold lanes of one warp only, and so do their partitions.
#include "check.h"
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
using namespace cooperative_groups;
#define TID threadIdx.x
// Two threads in three go on, as `group`.
#define GROUP if (TID % 3 == 0) return; const coalesced_group group = coalesced_threads()
#define CHECK_MEMBERS(kernel, ...) CHECK(kernel, 128, t % 3 == 0 ? 0 : __VA_ARGS__)

unsigned rank(unsigned t) { return SUM(FIRST, t, u % 3 != 0); }
unsigned size(unsigned t) { return SUM(FIRST, END, u % 3 != 0); }
unsigned member(unsigned t, unsigned wanted) { return SUM(FIRST, END, u % 3 != 0 && rank(u) == wanted ? u : 0); }

__global__ void ranks(unsigned *out) { GROUP; out[TID] = group.size() * 100 + group.thread_rank(); }
__global__ void by_rank(unsigned *out) { GROUP; out[TID] = group.shfl(TID, 0) * 1000 + group.shfl(TID, 17); }
__global__ void up(unsigned *out) { GROUP; out[TID] = group.shfl_up(TID, 2); }
__global__ void down(unsigned *out) { GROUP; out[TID] = group.shfl_down(TID, 5); }
__global__ void ballot(unsigned *out) { GROUP; out[TID] = group.ballot(TID % 4 == 1); }
__global__ void total(unsigned *out) { GROUP; out[TID] = reduce(group, TID, plus<unsigned>()); }
__global__ void prefix(unsigned *out) { GROUP; out[TID] = exclusive_scan(group, TID); }
__global__ void fours(unsigned *out) { GROUP; out[TID] = tiled_partition(group, 4).shfl(TID, 0); }

__global__ void labeled(unsigned *out) {
  const coalesced_group part = labeled_partition(tiled_partition<32>(this_thread_block()), TID % 5);
  out[TID] = reduce(part, TID, plus<unsigned>()) * 100 + part.meta_group_rank() * 10 + part.meta_group_size();
}

__global__ void binary(unsigned *out) {
  const coalesced_group part = binary_partition(tiled_partition<16>(this_thread_block()), TID % 4 == 0);
  out[TID] = part.size() * 100 + part.thread_rank();
}

int main() {
  CHECK_MEMBERS(ranks, size(t) * 100 + rank(t));
  CHECK_MEMBERS(by_rank, member(t, 0) * 1000 + member(t, 17));
  CHECK_MEMBERS(up, rank(t) >= 2 ? member(t, rank(t) - 2) : t);
  CHECK_MEMBERS(down, rank(t) + 5 < size(t) ? member(t, rank(t) + 5) : t);
  CHECK_MEMBERS(ballot, SUM(FIRST, END, (u % 3 != 0 && u % 4 == 1) << rank(u)));
  CHECK_MEMBERS(total, SUM(FIRST, END, u % 3 ? u : 0));
  CHECK_MEMBERS(prefix, SUM(FIRST, t, u % 3 ? u : 0));
  CHECK_MEMBERS(fours, member(t, rank(t) & ~3));
  CHECK(labeled, 128, SUM(FIRST, END, u % 5 == t % 5 ? u : 0) * 100 + t % 32 % 5 * 10 + 5);
  CHECK(binary, 128, (t % 4 ? 1200 : 400) + SUM(t & ~15, t, (u % 4 == 0) == (t % 4 == 0)));
  return verdict();
}
