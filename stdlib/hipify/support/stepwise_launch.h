// The driver's old way to launch: a kernel's shape and arguments are set call by call, and stay set.
#ifndef HIP_SUPPORT_STEPWISE_LAUNCH_H
#define HIP_SUPPORT_STEPWISE_LAUNCH_H
#include <hip/hip_runtime_api.h>
#include <cstring>
#include <map>
#include <mutex>

namespace stepwise {

struct Launch {
  unsigned x = 1, y = 1, z = 1, shared_bytes = 0;
  size_t size = 0;
  alignas(16) char arguments[4096] = {};
};

inline Launch &of(hipFunction_t kernel) {
  static std::mutex mutex;
  static std::map<hipFunction_t, Launch> launches;
  std::lock_guard<std::mutex> lock(mutex);
  return launches[kernel];
}

inline hipError_t set_block_shape(hipFunction_t kernel, int x, int y, int z) {
  Launch &launch = of(kernel);
  launch.x = x, launch.y = y, launch.z = z;
  return hipSuccess;
}

inline hipError_t set_shared_size(hipFunction_t kernel, unsigned bytes) {
  of(kernel).shared_bytes = bytes;
  return hipSuccess;
}

inline hipError_t set_size(hipFunction_t kernel, unsigned bytes) {
  if (bytes > sizeof(Launch::arguments)) return hipErrorInvalidValue;
  of(kernel).size = bytes;
  return hipSuccess;
}

inline hipError_t set_bytes(hipFunction_t kernel, int offset, const void *value, unsigned bytes) {
  if (offset < 0 || size_t(offset) + bytes > sizeof(Launch::arguments)) return hipErrorInvalidValue;
  std::memcpy(of(kernel).arguments + offset, value, bytes);
  return hipSuccess;
}
inline hipError_t set_integer(hipFunction_t kernel, int offset, unsigned value) { return set_bytes(kernel, offset, &value, sizeof value); }
inline hipError_t set_float(hipFunction_t kernel, int offset, float value) { return set_bytes(kernel, offset, &value, sizeof value); }

inline hipError_t launch(hipFunction_t kernel, int width = 1, int height = 1, hipStream_t stream = 0) {
  Launch &set = of(kernel);
  void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, set.arguments, HIP_LAUNCH_PARAM_BUFFER_SIZE, &set.size, HIP_LAUNCH_PARAM_END};
  return hipModuleLaunchKernel(kernel, width, height, 1, set.x, set.y, set.z, set.shared_bytes, stream, nullptr, extra);
}

} // namespace stepwise

#endif
