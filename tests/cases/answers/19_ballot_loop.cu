// Groups equal keys with a mask from a ballot, in a block whose rows are no whole warps.
#include <cuda_runtime.h>
#include <cstdio>
#define CHECK(call) if ((call) != cudaSuccess) return puts("FAIL"), 1
constexpr int N = 96, ROWS = 2;
__host__ __device__ int key(int t) { return t * t % 7; }

__global__ void run(int *out) {
  int t = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  auto left = __ballot_sync(0xFFFFFFFFU, true);
  decltype(left) peers = 0;
  while (left) {
    int leader = 31 - __clz(left);
    bool same = __shfl_sync(0xFFFFFFFFU, key(t), leader) == key(t);
    auto found = __ballot_sync(0xFFFFFFFFU, same);
    if (same) peers = found;
    left &= ~found;
  }
  out[t] = __brev(peers);
  out[N + t] = __match_any_sync(0xFFFFFFFFU, key(t)) == peers ? __fns(peers, 0, 1) + t / warpSize * 100 : -1;
}

int want(int t, int row) {
  unsigned reversed = 0;
  int lowest = 0;
  for (int lane = 31; lane >= 0; lane--)
    if (key(t / 32 * 32 + lane) == key(t)) reversed |= 1u << (31 - lane), lowest = lane;
  return row ? lowest + t / 32 * 100 : reversed;
}

int main() {
  int h[ROWS * N] = {}, *d, bad = 0;
  CHECK(cudaMalloc(&d, sizeof h));
  CHECK(cudaMemset(d, 0, sizeof h));
  run<<<1, dim3(12, 4, 2)>>>(d);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
  for (int i = 0; i < ROWS * N; i++)
    if (h[i] != want(i % N, i / N) && bad++ < 8)
      printf("row %d, thread %d: %d, not %d\n", i / N, i % N, h[i], want(i % N, i / N));
  puts(bad ? "FAIL" : "PASS");
  return bad != 0;
}
