// A launch from a configuration, which ROCm 6.4 lacks, and dependent launches, which ROCm 7 lacks too.
// CUDA may start a dependent kernel early, but need not. Here it waits for the one before it, as any other does.
#ifndef HIP_SUPPORT_LAUNCH_CONFIG_H
#define HIP_SUPPORT_LAUNCH_CONFIG_H
#include <hip/hip_runtime.h>

namespace hip_support {

// It has CUDA's number, which HIP leaves free.
const hipLaunchAttributeID dependent_launch = hipLaunchAttributeID(6);

struct LaunchAttribute {
  hipLaunchAttributeID id;
  char pad[4];
  union {
    char pad[64];
    hipAccessPolicyWindow accessPolicyWindow;
    int cooperative, priority, programmaticStreamSerializationAllowed;
  } val;
};

struct LaunchConfig {
  dim3 gridDim, blockDim;
  size_t dynamicSmemBytes;
  hipStream_t stream;
  LaunchAttribute *attrs;
  unsigned numAttrs;
};

// Of the attributes above, only `cooperative` is more than a hint.
inline hipError_t launch_packed(const LaunchConfig *config, const void *kernel, void **arguments) {
  bool cooperative = false;
  for (unsigned i = 0; i < config->numAttrs; ++i) {
    if (config->attrs[i].id == hipLaunchAttributeCooperative) cooperative = config->attrs[i].val.cooperative;
  }
  if (cooperative) {
    return hipLaunchCooperativeKernel(kernel, config->gridDim, config->blockDim, arguments, config->dynamicSmemBytes, config->stream);
  }
  return hipLaunchKernel(kernel, config->gridDim, config->blockDim, arguments, config->dynamicSmemBytes, config->stream);
}

// Each argument is first converted to the type that the kernel takes.
template <class... Parameters, class... Arguments>
hipError_t launch(const LaunchConfig *config, void (*kernel)(Parameters...), Arguments &&...arguments) {
  return [&](Parameters... converted) {
    void *pointers[] = {(void *)__builtin_addressof(converted)..., nullptr};
    return launch_packed(config, (const void *)kernel, pointers);
  }(static_cast<Arguments &&>(arguments)...);
}

__device__ inline void wait_for_earlier_kernel() {}
__device__ inline void release_later_kernel() {}

} // namespace hip_support

#endif
