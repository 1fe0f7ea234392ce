// Votes, matches and reductions where lanes have exited, masks differ, and warps loop unequally.
#include "check.h"
#define ALL 0xffffffffu
#define TID threadIdx.x
#define MY_HALF (TID % 32 < 16 ? 0x0000ffffu : 0xffff0000u)

__host__ __device__ unsigned key(unsigned t) { return t * t % 13; }

__global__ void ballot_of_half(unsigned *out) { out[TID] = __ballot_sync(MY_HALF, key(TID) < 4); }
__global__ void all_in_a_short_warp(unsigned *out) { out[TID] = __all_sync(ALL, TID != 40) != 0; }
__global__ void uniform(unsigned *out) { out[TID] = __uni_sync(ALL, TID > 70) != 0; }
__global__ void match_of_half(unsigned *out) { out[TID] = __match_any_sync(MY_HALF, key(TID)); }
__global__ void match_high_bits(unsigned *out) { out[TID] = __match_any_sync(ALL, 1ull * key(TID) << 40); }
__global__ void match_zeros(unsigned *out) { out[TID] = __match_any_sync(ALL, TID % 2 ? 0.0f : -0.0f); }
__global__ void sum_of_half(unsigned *out) { out[TID] = __reduce_add_sync(MY_HALF, TID); }
__global__ void signed_min(unsigned *out) { out[TID] = __reduce_min_sync(ALL, 40 - int(TID)); }
__global__ void signed_max(unsigned *out) { out[TID] = __reduce_max_sync(ALL, 40 - int(TID)); }
__global__ void unsigned_range(unsigned *out) { out[TID] = __reduce_max_sync(ALL, 40 - TID) - __reduce_min_sync(ALL, TID); }
__global__ void bitwise(unsigned *out) {
  out[TID] = __reduce_and_sync(ALL, TID) + __reduce_or_sync(ALL, TID) + __reduce_xor_sync(ALL, 1u << TID % 8 * (TID % 32 < 8));
}

__global__ void match_all(unsigned *out) {
  int same;
  const unsigned lanes = __match_all_sync(ALL, TID / 48, &same);
  out[TID] = same ? lanes : lanes + 1;
}

__global__ void sum_after_exits(unsigned *out) {
  if (TID >= 32 && key(TID) < 4) return;
  out[TID] = __reduce_add_sync(ALL, TID);
}

__global__ void unequal_loops(unsigned *out) {
  unsigned total = 0;
  for (unsigned round = 0; round <= TID / 32; round++) {
    if (TID % 2) total += __popc(__ballot_sync(0xaaaaaaaa, TID % 32 > round * 8));
    total += __any_sync(ALL, TID == 100) != 0;
  }
  out[TID] = total;
}

__global__ void through_shared_memory(unsigned *out) {
  __shared__ unsigned staged[128];
  staged[TID] = TID;
  __syncwarp(MY_HALF);
  out[TID] = staged[TID ^ 15];
}

int main() {
  CHECK(ballot_of_half, 128, BITS(FIRST, END, u / 16 == t / 16 && key(u) < 4));
  CHECK(all_in_a_short_warp, 80, t / 32 != 1);
  CHECK(uniform, 128, t / 32 != 2);
  CHECK(match_of_half, 128, BITS(FIRST, END, u / 16 == t / 16 && key(u) == key(t)));
  CHECK(match_high_bits, 128, BITS(FIRST, END, key(u) == key(t)));
  CHECK(match_zeros, 128, t % 2 ? 0xaaaaaaaa : 0x55555555);
  CHECK(match_all, 128, t / 32 == 1 ? 1 : ALL);
  CHECK(sum_of_half, 128, SUM(FIRST, END, u / 16 == t / 16 ? u : 0));
  CHECK(signed_min, 128, 40 - (END - 1));
  CHECK(signed_max, 128, 40 - FIRST);
  CHECK(unsigned_range, 128, (t / 32 == 1 ? ~0u : 40 - FIRST) - FIRST);
  CHECK(bitwise, 128, FIRST + (END - 1) + 0xff);
  CHECK(sum_after_exits, 128, t >= 32 && key(t) < 4 ? 0 : SUM(FIRST, END, u >= 32 && key(u) < 4 ? 0 : u));
  CHECK(unequal_loops, 128, SUM(0, t / 32 + 1, t % 2 * (16 - 4 * u) + (t >= 96)));
  CHECK(through_shared_memory, 128, t ^ 15);
  return verdict();
}
