#include "lanes.h"

namespace lib {
__global__ void ranks(int *out) {
  int t = threadIdx.x;
  Mask chosen = __ballot_sync(everyone, t % 3 == 0);
  out[t] = __popc(chosen << (31 - t % warpSize)) + 100 * blockDim.x;
}

int launchRanks(int *out, int warps, int lanes) {
  ranks<<<1, warps * lanes>>>(out);
  return cudaDeviceSynchronize();
}
}
