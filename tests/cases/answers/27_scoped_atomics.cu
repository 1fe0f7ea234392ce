// The atomics of CUDA 12.8, with their orders and scopes.
#include <cuda_runtime.h>
#include <cstdio>
#define CHECK(call) if ((call) != cudaSuccess) return puts("FAIL"), 1
constexpr int N = 1, ROWS = 9;

__global__ void run(int *out) {
  const int relaxed = __NV_ATOMIC_RELAXED;
  int t = threadIdx.x, seen = __nv_atomic_load_n(out, relaxed);
  while (!__nv_atomic_compare_exchange_n(out, &seen, seen + 2, false, __NV_ATOMIC_ACQ_REL, relaxed)) {
  }
  __nv_atomic_sub(out + 1, t, relaxed, __NV_THREAD_SCOPE_BLOCK);
  __nv_atomic_fetch_min(out + 2, 5 - t, relaxed, __NV_THREAD_SCOPE_DEVICE);
  __nv_atomic_or((unsigned *)out + 3, 1 << t % 4, __NV_ATOMIC_SEQ_CST);
  __nv_atomic_add((float *)out + 4, 0.5f, relaxed, __NV_THREAD_SCOPE_CLUSTER);
  __nv_atomic_thread_fence(__NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_DEVICE);
  if (t != 0) return;
  int seven = 7, nine = 9;
  __nv_atomic_store(out + 5, &seven, __NV_ATOMIC_RELEASE);
  __nv_atomic_exchange(out + 5, &nine, out + 6, relaxed);
  __nv_atomic_load(out + 5, out + 7, __NV_ATOMIC_ACQUIRE);
  __nv_atomic_store_n((char *)(out + 8) + 1, char(1), relaxed);
}

int want(int, int row) {
  int rows[] = {128, -2016, -58, 15, 0x42000000, 9, 7, 9, 256};
  return rows[row];
}

int main() {
  int h[ROWS * N] = {}, *d, bad = 0;
  CHECK(cudaMalloc(&d, sizeof h));
  CHECK(cudaMemset(d, 0, sizeof h));
  run<<<1, 64>>>(d);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
  for (int i = 0; i < ROWS * N; i++)
    if (h[i] != want(i % N, i / N) && bad++ < 8)
      printf("row %d, thread %d: %d, not %d\n", i / N, i % N, h[i], want(i % N, i / N));
  puts(bad ? "FAIL" : "PASS");
  return bad != 0;
}
