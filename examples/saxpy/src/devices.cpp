// Lists the GPUs. This is plain C++, which the host's compiler builds.
#include "check.h"

int main() {
  int count = 0;
  CHECK(cudaGetDeviceCount(&count));
  for (int device = 0; device < count; ++device) {
    cudaDeviceProp properties;
    CHECK(cudaGetDeviceProperties(&properties, device));
    std::printf("%d: %s\n", device, properties.name);
  }
}
