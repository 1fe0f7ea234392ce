// Runs `first_failure()` on the host and then, unless the program has an argument, in one thread of the GPU.
#pragma once
#include <cuda_runtime.h>
#include <cstdio>
#define EXPECT(...) if (!(__VA_ARGS__)) return __LINE__

// The line of the first test that fails, or 0.
__host__ __device__ int first_failure();

__global__ void on_gpu(int *line) { *line = first_failure(); }

int main(int count, char **) {
  int line = first_failure(), *on_device;
  if (line == 0 && count == 1) {
    if (cudaMalloc(&on_device, sizeof line) != cudaSuccess) return puts("FAIL"), 1;
    on_gpu<<<1, 1>>>(on_device);
    if (cudaMemcpy(&line, on_device, sizeof line, cudaMemcpyDeviceToHost) != cudaSuccess) line = -1;
  }
  line ? printf("FAIL at line %d\n", line) : puts("PASS");
  return line != 0;
}
