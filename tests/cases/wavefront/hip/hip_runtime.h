// As much of HIP as the tests' programs use, on the model in wavefront.h. Its warp functions span
// the whole wavefront, as HIP's do.
#pragma once
#include "wavefront.h"
#include <cstring>

#define __HIPCC__ 1
#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __shared__ static
// What a GPU does in one instruction: the coverage hook does not stop a lane inside it.
#define INSTRUCTION __attribute__((no_sanitize_coverage)) inline

struct dim3 {
  unsigned x, y, z;
  dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  unsigned count() const { return x * y * z; }
  dim3 index_of(unsigned rank) const { return {rank % x, rank / x % y, rank / x / y}; }
};
struct int3 { int x, y, z; };
struct uint2 { unsigned x, y; };
struct uint3 { unsigned x, y, z; };
struct uint4 { unsigned x, y, z, w; };
inline int3 make_int3(int x, int y, int z) { return {x, y, z}; }
inline uint2 make_uint2(unsigned x, unsigned y) { return {x, y}; }
inline uint3 make_uint3(unsigned x, unsigned y, unsigned z) { return {x, y, z}; }
inline uint4 make_uint4(unsigned x, unsigned y, unsigned z, unsigned w) { return {x, y, z, w}; }

// The device.

inline dim3 gridDim, blockDim, blockIdx;
#define threadIdx (blockDim.index_of(wavefront::current->thread))
constexpr int warpSize = WAVEFRONT;

INSTRUCTION unsigned __builtin_amdgcn_wavefrontsize() { return WAVEFRONT; }
INSTRUCTION unsigned __lane_id() { return wavefront::current->thread % WAVEFRONT; }
INSTRUCTION void __builtin_amdgcn_wave_barrier() { wavefront::stop(); }
INSTRUCTION void __builtin_amdgcn_fence(int, const char *) {}
INSTRUCTION void __builtin_amdgcn_s_sleep(int) {}
INSTRUCTION void __threadfence_block() {}
INSTRUCTION void __syncthreads() { wavefront::stop(0, wavefront::State::at_barrier); }
INSTRUCTION int __popc(unsigned bits) { return __builtin_popcount(bits); }
INSTRUCTION int __ffs(unsigned bits) { return __builtin_ffs(bits); }
INSTRUCTION int atomicAdd(int *sum, int value) { return (*sum += value) - value; }

INSTRUCTION int __builtin_amdgcn_ds_bpermute(int address, int value) {
  wavefront::stop(value);
  return wavefront::step.offers[unsigned(address) / 4 % WAVEFRONT];
}

// The bit mode only: three fields of five bits, which `and`, `or` and `xor` a lane's number among its 32.
INSTRUCTION int __builtin_amdgcn_ds_swizzle(int value, int pattern) {
  const unsigned lane = __lane_id(), source = ((lane & pattern) | pattern >> 5) ^ pattern >> 10;
  return __builtin_amdgcn_ds_bpermute(((lane & 32) | (source & 31)) * 4, value);
}

INSTRUCTION unsigned long long __ballot(int predicate) {
  wavefront::stop(predicate);
  unsigned long long votes = 0;
  for (int lane = 0; lane < WAVEFRONT; lane++) votes |= (wavefront::step.offers[lane] ? 1ull : 0) << lane;
  return votes;
}
inline int __any(int predicate) { return __ballot(predicate) != 0; }
inline int __all(int predicate) { return __ballot(!predicate) == 0; }

template <class T> T __shfl(T value, int source, int width = warpSize) {
  int words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &value, sizeof(T));
  for (int &word : words) word = __builtin_amdgcn_ds_bpermute(((__lane_id() & -width) + (source & (width - 1))) * 4, word);
  memcpy(&value, words, sizeof(T));
  return value;
}
template <class T> T __shfl_up(T value, unsigned delta, int width = warpSize) {
  const unsigned rank = __lane_id() % width;
  return __shfl(value, delta <= rank ? rank - delta : rank, width);
}
template <class T> T __shfl_down(T value, unsigned delta, int width = warpSize) {
  const unsigned rank = __lane_id() % width;
  return __shfl(value, rank + delta < unsigned(width) ? rank + delta : rank, width);
}
template <class T> T __shfl_xor(T value, int lane_mask, int width = warpSize) {
  const unsigned lane = __lane_id(), source = lane ^ lane_mask;
  return __shfl(value, source <= (lane | (width - 1)) ? source : lane);
}

// The host.

enum hipError_t { hipSuccess };
enum hipMemcpyKind { hipMemcpyHostToDevice, hipMemcpyDeviceToHost };
enum hipDeviceAttribute_t { hipDeviceAttributeWarpSize };
struct hipDeviceProp_t { int warpSize; };

template <class T> hipError_t hipMalloc(T **pointer, size_t bytes) { return *pointer = (T *)malloc(bytes), hipSuccess; }
inline hipError_t hipMemset(void *to, int byte, size_t bytes) { return memset(to, byte, bytes), hipSuccess; }
inline hipError_t hipMemcpy(void *to, const void *from, size_t bytes, hipMemcpyKind) { return memcpy(to, from, bytes), hipSuccess; }
inline hipError_t hipGetLastError() { return hipSuccess; }
inline hipError_t hipGetDeviceProperties(hipDeviceProp_t *device, int) { return device->warpSize = WAVEFRONT, hipSuccess; }
inline hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t, int) { return *value = WAVEFRONT, hipSuccess; }

template <class Kernel, class... Arguments>
void hipLaunchKernelGGL(Kernel kernel, dim3 grid, dim3 block, size_t, int, Arguments... arguments) {
  gridDim = grid;
  blockDim = block;
  wavefront::kernel = [=] { kernel(arguments...); };
  for (unsigned rank = 0; rank < grid.count(); rank++) {
    blockIdx = grid.index_of(rank);
    wavefront::run_block(block.count());
  }
}
#define HIP_KERNEL_NAME(...) __VA_ARGS__
