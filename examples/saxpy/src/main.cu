#include <vector>

#include "check.h"
#include "saxpy.cuh"

int main() {
  const int n = 1 << 20, block = 256;
  const size_t size = n * sizeof(float);
  std::vector<float> x(n, 1.0f), y(n, 2.0f);

  float *device_x, *device_y;
  CHECK(cudaMalloc(&device_x, size));
  CHECK(cudaMalloc(&device_y, size));
  CHECK(cudaMemcpy(device_x, x.data(), size, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpy(device_y, y.data(), size, cudaMemcpyHostToDevice));

  saxpy<float><<<(n + block - 1) / block, block>>>(n, 3.0f, device_x, device_y);
  CHECK(cudaGetLastError());

  CHECK(cudaMemcpy(y.data(), device_y, size, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(device_x));
  CHECK(cudaFree(device_y));
  std::printf("y[0] = %g\n", y[0]);
  return y[0] == 5.0f ? EXIT_SUCCESS : EXIT_FAILURE;
}
