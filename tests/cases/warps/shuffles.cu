// Shuffles with a width, a partial mask, a lane out of range, and a value that only one lane has set.
#include "check.h"
#define ALL 0xffffffffu
#define TID threadIdx.x
#define BROADCAST __shfl_sync

__global__ void wrapped_source(unsigned *out) { out[TID] = __shfl_sync(ALL, TID, TID + 1); }
__global__ void negative_source(unsigned *out) { out[TID] = __shfl_sync(ALL, TID, int(TID) - 1); }
__global__ void through_a_macro(unsigned *out) { out[TID] = BROADCAST(ALL, TID, 5); }
__global__ void named_width(unsigned *out) { out[TID] = __shfl_down_sync(ALL, TID, 3, warpSize); }
__global__ void narrow_up(unsigned *out) { out[TID] = __shfl_up_sync(__activemask(), TID, 3, 8); }
__global__ void narrow_down(unsigned *out) { out[TID] = __shfl_down_sync(__activemask(), TID, 3, 8); }
__global__ void narrow_xor(unsigned *out) { out[TID] = __shfl_xor_sync(__activemask(), TID, 9, 8); }
__global__ void xor_past_the_warp(unsigned *out) { out[TID] = __shfl_xor_sync(ALL, TID, 32); }

__global__ void wide_value(unsigned *out) {
  const unsigned long long moved = __shfl_xor_sync(__activemask(), 0x100000003ull * TID, 7);
  out[TID] = unsigned(moved >> 32) + unsigned(moved);
}

__global__ void two_masks(unsigned *out) {
  if (TID % 2) out[TID] = __shfl_sync(0xaaaaaaaa, TID, 3);
  else out[TID] = __shfl_sync(0x55555555, TID, 30);
}

__global__ void set_by_the_leader(unsigned *out) {
  const unsigned lanes = __ballot_sync(ALL, TID % 3 == 0);
  if (TID % 3 != 0) return;
  const unsigned leader = __ffs(lanes) - 1;
  unsigned value;
  if (TID % warpSize == leader) value = TID + 7;
  out[TID] = __shfl_sync(lanes, value, leader);
}

int main() {
  CHECK(wrapped_source, 128, FIRST + (t + 1) % 32);
  CHECK(negative_source, 128, FIRST + (t + 31) % 32);
  CHECK(through_a_macro, 128, FIRST + 5);
  CHECK(named_width, 128, t % 32 < 29 ? t + 3 : t);
  CHECK(narrow_up, 128, t % 8 >= 3 ? t - 3 : t);
  CHECK(narrow_down, 128, t % 8 < 5 ? t + 3 : t);
  CHECK(narrow_xor, 128, t & 8 ? t ^ 9 : t);
  CHECK(xor_past_the_warp, 128, t);
  CHECK(wide_value, 128, 4 * (t ^ 7));
  CHECK(two_masks, 128, FIRST + (t % 2 ? 3 : 30));
  CHECK(set_by_the_leader, 128, t % 3 ? 0 : (FIRST + 2) / 3 * 3 + 7);
  return verdict();
}
