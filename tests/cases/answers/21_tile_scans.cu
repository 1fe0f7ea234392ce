// Scans and votes of tiles within tiles, and of the threads that took a branch.
#include <cuda_runtime.h>
#include <cstdio>
#define CHECK(call) if ((call) != cudaSuccess) return puts("FAIL"), 1
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
using namespace cooperative_groups;
constexpr int N = 128, ROWS = 5;

template <unsigned Size, class Parent> __device__ int before(const thread_block_tile<Size, Parent> &tile, int v) {
  return exclusive_scan(tile, v);
}

__global__ void run(int *out) {
  thread_block block = this_thread_block();
  int t = block.thread_rank();
  auto warp = tiled_partition<32>(block);
  auto eight = tiled_partition<8>(warp);
  out[t] = before(eight, t);
  out[N + t] = inclusive_scan(warp, t % 11, greater<int>());
  out[2 * N + t] = eight.ballot(t % 3 == 0) + 256 * eight.meta_group_rank() + 4096 * warp.meta_group_rank();
  auto half = binary_partition(warp, t & 1);
  out[3 * N + t] = reduce(half, t, plus<int>());
  if (t % 4 == 1) {
    coalesced_group active = coalesced_threads();
    out[4 * N + t] = active.shfl(t, 0) + 1000 * active.thread_rank();
  }
}

int want(int t, int row) {
  int first = t / 32 * 32, sum = 0, most = 0, votes = 0;
  for (int i = t / 8 * 8; i < t; i++) sum += i;
  for (int i = first; i <= t; i++) most = i % 11 > most ? i % 11 : most;
  for (int i = 0; i < 8; i++) votes |= ((t / 8 * 8 + i) % 3 == 0) << i;
  int rows[] = {sum, most, votes + 256 * (t % 32 / 8) + 4096 * (t / 32), 16 * (first + t % 2) + 240,
                t % 4 == 1 ? first + 1 + 1000 * (t % 32 / 4) : 0};
  return rows[row];
}

int main() {
  int h[ROWS * N] = {}, *d, bad = 0;
  CHECK(cudaMalloc(&d, sizeof h));
  CHECK(cudaMemset(d, 0, sizeof h));
  run<<<1, dim3(16, N / 16)>>>(d);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
  for (int i = 0; i < ROWS * N; i++)
    if (h[i] != want(i % N, i / N) && bad++ < 8)
      printf("row %d, thread %d: %d, not %d\n", i / N, i % N, h[i], want(i % N, i / N));
  puts(bad ? "FAIL" : "PASS");
  return bad != 0;
}
