// CUDA's conversions between pointers and the addresses of one kind of memory, such as __cvta_generic_to_shared.
// Each is a template only so that a function of the same name, ROCm's or the project's, is chosen before it.
#ifndef HIP_SUPPORT_ADDRESS_SPACES_H
#define HIP_SUPPORT_ADDRESS_SPACES_H
#ifdef __HIPCC__

#include <hip/hip_runtime.h>
#include <stdint.h>

namespace hip_support {
// As on NVIDIA's GPUs, this is an offset that fits in 32 bits.
using SharedPointer = __attribute__((address_space(3))) char *;
} // namespace hip_support

template <class = void> __device__ inline size_t(__cvta_generic_to_shared)(const void *pointer) {
  return size_t((hip_support::SharedPointer)pointer);
}
template <class = void> __device__ inline void *(__cvta_shared_to_generic)(size_t address) {
  return (char *)hip_support::SharedPointer(address);
}
template <class = void> __device__ inline size_t(__cvta_generic_to_global)(const void *pointer) {
  return size_t(pointer);
}
template <class = void> __device__ inline void *(__cvta_global_to_generic)(size_t address) { return (void *)address; }

template <class = void> __device__ inline unsigned(__isShared)(const void *pointer) {
  return __builtin_amdgcn_is_shared((const __attribute__((address_space(0))) void *)pointer);
}
template <class = void> __device__ inline unsigned(__isLocal)(const void *pointer) {
  return __builtin_amdgcn_is_private((const __attribute__((address_space(0))) void *)pointer);
}

#endif
#endif
