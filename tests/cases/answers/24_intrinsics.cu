// Integer intrinsics, directed rounding, and conversions that saturate.
#include <cuda_runtime.h>
#include <cstdio>
#define CHECK(call) if ((call) != cudaSuccess) return puts("FAIL"), 1
#include <climits>
#include <cuda_bf16.h>
constexpr int N = 1, ROWS = 12;

__global__ void run(int *out, float one) {
  int unit = one;
  out[0] = __dp4a(0x01ff02fe * unit, 0x04030201, 10);
  out[1] = __vsubss4(0x807f0001u * unit, 0x01ff0102u);
  out[2] = __byte_perm(0x33221100 * unit, 0x77665544, 0x7250);
  out[3] = __funnelshift_rc(1, 7 * unit, 40);
  out[4] = __float_as_int(__fadd_ru(one, 1e-20f));
  out[5] = __float2int_rn(3e9f * one);
  out[6] = __float2ll_rz(1e30f * one) == LLONG_MAX && __float2ll_rn(-1e30f * one) == LLONG_MIN;
  out[7] = __float2ull_rd(-5 * one) == 0 && __double2ull_ru(1e30 * one) == ULLONG_MAX;
  out[8] = __float2ll_ru(2.5f * one) * 100 + __double2ll_rn(2.5 * one) * 10 + __float2ull_rd(2.5f * one);
  // 17 * 17 lies halfway between 288 and 290, so the small addend decides.
  __nv_bfloat16 a = __float2bfloat16(17 * one), c = __float2bfloat16(1e-10f);
  out[9] = __bfloat162float(__hfma(a, a, c));
  out[10] = __high2float(__hfma2(__bfloat162bfloat162(a), __bfloat162bfloat162(a), __bfloat162bfloat162(c)));
  out[11] = __vimax3_s32(-4 * unit, 9, 2);
}

int want(int, int row) {
  int rows[] = {13, int(0x807fffff), 0x77225500, 7, 0x3f800001, INT_MAX, 1, 1, 322, 290, 290, 9};
  return rows[row];
}

int main() {
  int h[ROWS * N] = {}, *d, bad = 0;
  CHECK(cudaMalloc(&d, sizeof h));
  CHECK(cudaMemset(d, 0, sizeof h));
  run<<<1, N>>>(d, 1.0f);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
  for (int i = 0; i < ROWS * N; i++)
    if (h[i] != want(i % N, i / N) && bad++ < 8)
      printf("row %d, thread %d: %d, not %d\n", i / N, i % N, h[i], want(i % N, i / N));
  puts(bad ? "FAIL" : "PASS");
  return bad != 0;
}
