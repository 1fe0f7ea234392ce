// CUDA's atomics on 16-bit values and their pairs, which older ROCm lacks.
// Each is a template only so that a function of the same name, ROCm's or the project's, is chosen before it.
#ifndef HIP_SUPPORT_HALF_ATOMICS_H
#define HIP_SUPPORT_HALF_ATOMICS_H
#include "atomics.h"
#include "formats16.h"
#ifdef __HIPCC__

#include <type_traits>

// Their headers declare plain names such as `half`, so it is left to the program to include them.
struct __half;
struct __half2;
struct __hip_bfloat16;
struct __hip_bfloat162;

namespace hip_support {

// Not unsafeAtomicAdd, which some GPUs drop without a word when the memory is the host's.
template <class Format, class T> __device__ inline T atomic_add_halves(T *address, T value) {
  const uint32_t terms = bit_cast<Bits<T>>(value);
  return bit_cast<T>(atomic_update(reinterpret_cast<Bits<T> *>(address), [=](uint32_t old) {
    const auto sum = [=](int at) { return Format::nearest(Format::widened(old >> at) + Format::widened(terms >> at)); };
    return uint32_t(sum(16)) << 16 | sum(0);
  }));
}

} // namespace hip_support

#define HIP_SUPPORT_ATOMIC_ADD(T, Format)                                                                              \
  template <class Complete = T> __device__ inline Complete(atomicAdd)(T * address, std::remove_cv_t<Complete> value) { \
    return hip_support::atomic_add_halves<hip_support::Format, Complete>(address, value);                              \
  }
HIP_SUPPORT_ATOMIC_ADD(__half, Fp16)
HIP_SUPPORT_ATOMIC_ADD(__half2, Fp16)
HIP_SUPPORT_ATOMIC_ADD(__hip_bfloat16, Bf16)
HIP_SUPPORT_ATOMIC_ADD(__hip_bfloat162, Bf16)
#undef HIP_SUPPORT_ATOMIC_ADD

template <class = void>
__device__ inline unsigned short(atomicCAS)(unsigned short *address, unsigned short expected, unsigned short value) {
  __hip_atomic_compare_exchange_strong(address, &expected, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                       __HIP_MEMORY_SCOPE_AGENT);
  return expected;
}

#endif
#endif
