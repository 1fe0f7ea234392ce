// Shuffles behind pasted names, a version test and recursive templates.
#include <cuda_runtime.h>
#include <cstdio>
#define CHECK(call) if ((call) != cudaSuccess) return puts("FAIL"), 1
constexpr int N = 128, ROWS = 3;
#if CUDART_VERSION >= 9000
#define SHFL(kind, ...) __shfl_##kind##_sync(~0u, __VA_ARGS__)
#else
#define SHFL(kind, ...) __shfl_##kind(__VA_ARGS__)
#endif
#define BROADCAST __shfl_sync

template <int Step> struct Butterfly {
  template <class T, class Op> static __device__ T run(T v, Op op) {
    return Butterfly<Step / 2>::run(op(v, SHFL(xor, v, Step)), op);
  }
};
template <> struct Butterfly<0> {
  template <class T, class Op> static __device__ T run(T v, Op) { return v; }
};

__global__ void run(int *out) {
  int t = threadIdx.x;
  out[t] = Butterfly<16>::run(double(t), [](double a, double b) { return a + b; });
  out[N + t] = SHFL(up, (long long)t << 33, 3) >> 33;
  out[2 * N + t] = ::BROADCAST(-1, t, t + 5);
}

int want(int t, int row) {
  int first = t / 32 * 32, rows[] = {first * 32 + 496, t % 32 < 3 ? t : t - 3, first + (t + 5) % 32};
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
