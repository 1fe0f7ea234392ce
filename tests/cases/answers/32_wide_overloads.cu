// Atomics on vectors and on signed 64-bit integers, loads of bfloat16, and arguments that CUDA lets one leave out.
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_runtime.h>

struct Results {
  float4 sum;
  long long bits;
  __nv_bfloat16 step;
};
__device__ Results results;

__global__ void add(float4 *sum, long long *bits, const __nv_bfloat16 *step) {
  const uint3 thread = threadIdx;
  atomicAdd(sum, make_float4(1, thread.x, __bfloat162float(__ldg(step)), 0));
  atomicOr(bits, static_cast<long long>(1ull << thread.x));
}

int main() {
  Results host = {}, *device;
  host.step = __float2bfloat16(0.5f);
  bool ran = cudaMemcpyToSymbolAsync(results, &host, sizeof host) == cudaSuccess &&
             cudaGetSymbolAddress((void **)&device, results) == cudaSuccess;
  if (ran) add<<<1, 64>>>(&device->sum, &device->bits, &device->step);
  ran = ran && cudaMemcpyFromSymbolAsync(&host, results, sizeof host) == cudaSuccess &&
        cudaDeviceSynchronize() == cudaSuccess;
  const bool is_right = ran && host.sum.x == 64 && host.sum.y == 2016 && host.sum.z == 32 && host.bits == -1;
  puts(is_right ? "PASS" : "FAIL");
  return !is_right;
}
