// Feature tests through the macros of a project's own header.
#include <cuda_runtime.h>
#include <cstdio>
#define CHECK(call) if ((call) != cudaSuccess) return puts("FAIL"), 1
#include "sum.cuh"
constexpr int N = 64, ROWS = 3;

__global__ void run(int *out) {
#if APP_AT_LEAST(600)
  int t = threadIdx.x;
  out[t] = warpSum(t);
  count(out + N + t / 2);
  if (APP_ARCH >= 350) out[2 * N + t] = 1;
#endif
}

int want(int t, int row) {
  int rows[] = {t / 32 * 1024 + 496, t < 32 ? 2 : 0, 1};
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
