// The host shapes a 2D block and its shared memory by the warp size that it asks for.
#include <cuda_runtime.h>
#include <cstdio>
#define CHECK(call) if ((call) != cudaSuccess) return puts("FAIL"), 1
constexpr int N = 128, ROWS = 2;
struct Device {
  cudaDeviceProp properties;
  int lanes() const { return (&properties)->warpSize; }
};

__device__ int scan(int v, int width = warpSize) {
  for (int d = 1; d < width; d *= 2) {
    int below = __shfl_up_sync(0xffffffff, v, d, width);
    if (threadIdx.x % width >= d) v += below;
  }
  return v;
}

__global__ void run(int *out) {
  extern __shared__ int totals[];
  int t = threadIdx.y * warpSize + threadIdx.x, v = scan(t);
  if (threadIdx.x == warpSize - 1) totals[threadIdx.y] = v;
  __syncthreads();
  for (int w = 0; w < threadIdx.y; w++) v += totals[w];
  out[t] = v, out[N + t] = blockDim.x * 10 + blockDim.y;
}

int want(int t, int row) { return row ? 324 : t * (t + 1) / 2; }

int main() {
  int h[ROWS * N] = {}, *d, bad = 0;
  CHECK(cudaMalloc(&d, sizeof h));
  CHECK(cudaMemset(d, 0, sizeof h));
  Device device;
  int lanes = 0;
  CHECK(cudaGetDeviceProperties(&device.properties, 0));
  CHECK(cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, 0));
  run<<<1, dim3(device.lanes(), N / lanes), N / lanes * sizeof(int)>>>(d);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
  for (int i = 0; i < ROWS * N; i++)
    if (h[i] != want(i % N, i / N) && bad++ < 8)
      printf("row %d, thread %d: %d, not %d\n", i / N, i % N, h[i], want(i % N, i / N));
  puts(bad ? "FAIL" : "PASS");
  return bad != 0;
}
