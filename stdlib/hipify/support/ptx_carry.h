// PTX's carry flag, for add.cc, addc and their kin.
#ifndef HIP_SUPPORT_PTX_CARRY_H
#define HIP_SUPPORT_PTX_CARRY_H
#ifdef __HIPCC__

#include <hip/hip_runtime.h>
#include <type_traits>

namespace hip_ptx {

// A chain may run through many statements, macros and functions, so each thread's flag lives in shared memory,
// which takes 1 KiB of a block's. Within a chain, the optimiser keeps it in a register.
__device__ inline bool &carry() {
  __shared__ bool flags[1024];
  return flags[threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)];
}

template <class T> __device__ inline T add_cc(T a, std::remove_cv_t<T> b, bool carry_in = false) {
  T sum;
  const bool overflows = __builtin_add_overflow(a, b, &sum);
  carry() = __builtin_add_overflow(sum, T(carry_in), &sum) || overflows;
  return sum;
}

// The flag is the carry of a + ~b + 1, so it is set if nothing was borrowed. That shows where chains mix the two.
template <class T> __device__ inline T sub_cc(T a, T b, bool carry_in = true) { return add_cc<T>(a, ~b, carry_in); }

} // namespace hip_ptx

#endif
#endif
