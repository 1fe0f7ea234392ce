// The warp size is asked for in one file, and the warp code is in another.
#include <cuda_runtime.h>
#include <cstdio>
#define CHECK(call) if ((call) != cudaSuccess) return puts("FAIL"), 1
#include "lanes.h"
constexpr int N = 96, ROWS = 1;

int want(int t, int) {
  int rank = 0;
  for (int i = t / 32 * 32; i <= t; i++) rank += i % 3 == 0;
  return rank + 100 * N;
}

int main() {
  int h[ROWS * N] = {}, *d, bad = 0;
  CHECK(cudaMalloc(&d, sizeof h));
  CHECK(cudaMemset(d, 0, sizeof h));
  cudaDeviceProp device;
  CHECK(cudaGetDeviceProperties(&device, 0));
  if (device.warpSize != 32 || lib::launchRanks(d, N / 32, device.warpSize)) return puts("FAIL"), 1;
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
  for (int i = 0; i < ROWS * N; i++)
    if (h[i] != want(i % N, i / N) && bad++ < 8)
      printf("row %d, thread %d: %d, not %d\n", i / N, i % N, h[i], want(i % N, i / N));
  puts(bad ? "FAIL" : "PASS");
  return bad != 0;
}
