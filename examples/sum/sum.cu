// Adds up the numbers from 0 to 255. Two lines of it need a person in a port.
#include <cstdio>

__device__ unsigned processor() {
  unsigned id;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
  return id;
}

__global__ void add_up(int *total) {
  int sum = threadIdx.x;
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(0xffffffff, sum, d);
  if (threadIdx.x % warpSize == 0) atomicAdd(total, sum);
  if (threadIdx.x == 0) printf("on processor %u\n", processor());
}

int main() {
  cudaDeviceProp gpu;
  cudaGetDeviceProperties(&gpu, 0);
  if (gpu.major == 9) printf("this GPU is a Hopper\n");

  int *total, result = 0;
  cudaMalloc(&total, sizeof result);
  cudaMemset(total, 0, sizeof result);
  add_up<<<1, 256>>>(total);
  cudaMemcpy(&result, total, sizeof result, cudaMemcpyDeviceToHost);
  printf("the sum is %d\n", result);
  return result == 255 * 256 / 2 ? 0 : 1;
}
