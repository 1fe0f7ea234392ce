// PTX's %globaltimer, which counts nanoseconds.
#ifndef HIP_SUPPORT_PTX_TIMER_H
#define HIP_SUPPORT_PTX_TIMER_H
#ifdef __HIPCC__

#include <hip/hip_runtime.h>

namespace hip_ptx {

// AMD's counter runs at 100 MHz, but at 25 MHz on the GPUs named here.
__device__ inline unsigned long long globaltimer() {
#if defined(__gfx900__) || defined(__gfx906__) || defined(__gfx908__) || defined(__gfx90a__)
  return wall_clock64() * 40ull;
#else
  return wall_clock64() * 10ull;
#endif
}

} // namespace hip_ptx

#endif
#endif
