// libcu++'s scopes, which say for which threads an operation is atomic.
#ifndef HIP_SUPPORT_THREAD_SCOPE_H
#define HIP_SUPPORT_THREAD_SCOPE_H
#ifdef __cplusplus

namespace cuda {
enum thread_scope { thread_scope_system, thread_scope_device, thread_scope_block, thread_scope_thread };
}

#ifdef __HIPCC__
namespace hip_support {
constexpr int memory_scope(cuda::thread_scope scope) {
  return scope == cuda::thread_scope_system   ? __HIP_MEMORY_SCOPE_SYSTEM
         : scope == cuda::thread_scope_device ? __HIP_MEMORY_SCOPE_AGENT
                                              : __HIP_MEMORY_SCOPE_WORKGROUP;
}
} // namespace hip_support
#endif

#endif
#endif
