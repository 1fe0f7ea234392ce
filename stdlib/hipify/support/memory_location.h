// CUDA 13's forms of the hints for managed memory, which take a location where HIP's take a device.
#ifndef HIP_SUPPORT_MEMORY_LOCATION_H
#define HIP_SUPPORT_MEMORY_LOCATION_H
#include <hip/hip_runtime_api.h>
#ifdef __cplusplus

inline int hip_device_at(hipMemLocation location) {
  return location.type == hipMemLocationTypeDevice ? location.id : hipCpuDeviceId;
}

// CUDA reserves the flags, which must be 0.
inline hipError_t hipMemPrefetchAsync(const void *memory, size_t bytes, hipMemLocation to, unsigned, hipStream_t stream = 0) {
  return hipMemPrefetchAsync(memory, bytes, hip_device_at(to), stream);
}

inline hipError_t hipMemAdvise(const void *memory, size_t bytes, hipMemoryAdvise advice, hipMemLocation location) {
  return hipMemAdvise(memory, bytes, advice, hip_device_at(location));
}

#endif
#endif
