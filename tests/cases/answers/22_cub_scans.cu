// CUB's default width through an alias template, with its lane helpers and a block scan.
#include <cuda_runtime.h>
#include <cstdio>
#define CHECK(call) if ((call) != cudaSuccess) return puts("FAIL"), 1
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_scan.cuh>
constexpr int N = 128, ROWS = 4;
template <class T> using Scan = cub::WarpScan<T>;

__global__ void run(int *out) {
  typedef cub::BlockScan<int, N> Block;
  __shared__ typename Scan<int>::TempStorage warps[N / 32];
  __shared__ typename Block::TempStorage block;
  int t = threadIdx.x, total;
  Scan<int>(warps[t / 32]).ExclusiveSum(t, out[t], total);
  out[N + t] = total;
  __syncwarp();
  out[2 * N + t] = Scan<int>(warps[t / 32]).Broadcast(t, 7) + cub::ShuffleDown<32>(t, 1, 31, 0xffffffff);
  Block(block).InclusiveSum(t, out[3 * N + t]);
}

int want(int t, int row) {
  int first = t / 32 * 32, lane = t % 32;
  int rows[] = {lane * first + lane * (lane - 1) / 2, first * 32 + 496, first + 7 + t + (lane < 31), t * (t + 1) / 2};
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
