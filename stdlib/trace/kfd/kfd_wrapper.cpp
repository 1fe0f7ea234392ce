#define PROF_API_IMPL 1
#include "kfd_prof_str.h"

extern "C" {

PUBLIC_API bool RegisterApiCallback(uint32_t op, void* callback, void* user_data) {
  return roctracer::kfd_support::set_callback(
      op, reinterpret_cast<activity_rtapi_callback_t>(callback), user_data);
}

PUBLIC_API bool RemoveApiCallback(uint32_t op) {
  return roctracer::kfd_support::set_callback(op, NULL, NULL);
}

// Only the linker knows these by the library's names, so nothing in its header can conflict with them.
@exports@

}  // extern "C"
