// Tells the host that a warp has 32 lanes, which is what the kernels of this program work with.
// It is C as well as C++, for any compiler.
#ifndef HIP_SUPPORT_WARP_QUERY_H
#define HIP_SUPPORT_WARP_QUERY_H
#include <hip/hip_runtime_api.h>

static inline hipError_t warp32_device_get_attribute(int *value, hipDeviceAttribute_t attribute, int device) {
  const hipError_t status = hipDeviceGetAttribute(value, attribute, device);
  if (status == hipSuccess && attribute == hipDeviceAttributeWarpSize) *value = 32;
  return status;
}

#endif
