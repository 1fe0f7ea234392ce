// CUDA's __nanosleep, which promises only to sleep for between no time and twice the time asked.
// It is a template only so that a function of the same name, ROCm's or the project's, is chosen before it.
#ifndef HIP_SUPPORT_NANOSLEEP_H
#define HIP_SUPPORT_NANOSLEEP_H
#ifdef __HIPCC__

#include <hip/hip_runtime.h>

template <class = void> __device__ inline void(__nanosleep)(unsigned nanoseconds) {
  // A step is 64 cycles, which is under 64 ns above 1 GHz. CUDA sleeps for a millisecond at most.
  for (unsigned steps = (nanoseconds < 1000000 ? nanoseconds : 1000000) / 64; steps > 0; steps--) {
    __builtin_amdgcn_s_sleep(1);
  }
}

#endif
#endif
