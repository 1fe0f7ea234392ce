// The size of a warp, wherever a program can ask for it, and in a block of three dimensions.
#include "check.h"

int attribute(cudaDeviceAttr which) {
  int value = 0;
  return cudaDeviceGetAttribute(&value, which, 0) == cudaSuccess ? value : -1;
}

int property() {
  cudaDeviceProp devices[1], *device = devices;
  return cudaGetDeviceProperties(device, 0) == cudaSuccess ? devices[0].warpSize + device->warpSize : -1;
}

__global__ void size(unsigned *out) { out[threadIdx.x] = warpSize; }

__global__ void cube(unsigned *out) {
  const unsigned t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  out[t] = __ballot_sync(0xffffffff, threadIdx.y == threadIdx.z);
}

int main() {
  CHECK(size, 64, 32 + 0 * t);
  CHECK(size, 1, attribute(cudaDevAttrWarpSize) + t);
  CHECK(size, 1, property() - 32 + t);
  CHECK(cube, dim3(6, 4, 4), BITS(FIRST, END, u / 6 % 4 == u / 24));
  return verdict();
}
