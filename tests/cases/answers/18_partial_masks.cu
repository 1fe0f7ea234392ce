// Masks that name a part of the warp, under divergence and after an early return.
#include <cuda_runtime.h>
#include <cstdio>
#define CHECK(call) if ((call) != cudaSuccess) return puts("FAIL"), 1
constexpr int N = 96, ROWS = 3;

__global__ void run(int *out) {
  int t = threadIdx.x, lane = t & 31, v = t;
  if (lane < 16) {
    for (int d = 8; d; d >>= 1) v += __shfl_xor_sync(0x0000ffffu, v, d);
  } else {
    v = __ballot_sync(0xffff0000u, t % 3 == 0) >> 16;
  }
  out[t] = v;
  unsigned eight = 0xffu << (lane & 24); // four masks in one call
  out[N + t] = __any_sync(eight, t == 43) + 2 * __all_sync(eight, t != 70) + 4 * __reduce_max_sync(eight, t);
  unsigned odd = __ballot_sync(0xffffffff, t & 1);
  if (!(t & 1)) return;
  __syncwarp(odd);
  out[2 * N + t] = __shfl_sync(odd, t, __ffs(odd) - 1) + 1000 * __popc(odd & ((1u << lane) - 1));
}

int want(int t, int row) {
  int first = t / 32 * 32, votes = 0;
  for (int i = 0; i < 16; i++) votes |= ((first + 16 + i) % 3 == 0) << i;
  int rows[] = {t % 32 < 16 ? first * 16 + 120 : votes, (t / 8 == 5) + 2 * (t / 8 != 8) + 4 * (t | 7),
                t & 1 ? first + 1 + 1000 * (t % 32 / 2) : 0};
  return rows[row];
}

int main() {
  int h[ROWS * N] = {}, *d, bad = 0;
  CHECK(cudaMalloc(&d, sizeof h));
  CHECK(cudaMemset(d, 0, sizeof h));
  run<<<1, N>>>(d);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
  for (int i = 0; i < ROWS * N; i++)
    if (h[i] != want(i % N, i / N) && bad++ < 8)
      printf("row %d, thread %d: %d, not %d\n", i / N, i % N, h[i], want(i % N, i / N));
  puts(bad ? "FAIL" : "PASS");
  return bad != 0;
}
