// PTX of several statements, with its own registers, predicates and a carry.
#include <cuda_runtime.h>
#include <cstdio>
#define CHECK(call) if ((call) != cudaSuccess) return puts("FAIL"), 1
constexpr int N = 64, ROWS = 4;

__device__ int scanStep(int v, int distance) {
  asm volatile("{\n\t.reg .s32 r0;\n\t.reg .pred p;\n\t"
               "shfl.sync.up.b32 r0|p, %0, %1, 0, 0xffffffff;\n\t"
               "@p add.s32 %0, r0, %0;\n\t}"
               : "+r"(v) : "r"(distance));
  return v;
}

__global__ void run(int *out) {
  int t = threadIdx.x, v = t;
  for (int d = 1; d < 32; d *= 2) v = scanStep(v, d);
  out[t] = v;
  unsigned low = 0xffffffe0u, high = 5;
  asm("add.cc.u32 %0, %0, %2; addc.u32 %1, %1, 0;" : "+r"(low), "+r"(high) : "r"(t));
  out[N + t] = high * 256 + (low & 255);
  asm volatile("{ .reg .pred q; .reg .b32 m, b; setp.gt.s32 q, %1, 40; vote.sync.ballot.b32 b, q, -1;"
               "mov.u32 m, %%lanemask_lt; and.b32 b, b, m; popc.b32 %0, b; }"
               : "=r"(v) : "r"(t));
  out[2 * N + t] = v;
  asm("{ .reg .b32 lo, hi; mov.b64 {lo, hi}, %1; bfe.u32 lo, lo, 1, 3; mad.lo.s32 %0, hi, %2, lo; }"
      : "=r"(v) : "l"(0x100000001ull * t), "n"(10));
  out[3 * N + t] = v;
}

int want(int t, int row) {
  int first = t / 32 * 32, lane = t % 32;
  int rows[] = {(lane + 1) * first + lane * (lane + 1) / 2, 5 * 256 + 0xe0 + t, t > 41 ? t - 41 : 0, t * 10 + (t >> 1 & 7)};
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
