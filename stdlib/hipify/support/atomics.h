// Atomic operations that HIP has no function for.
// Each is a template only so that a function of the same name, ROCm's or the project's, is chosen before it.
#ifndef HIP_SUPPORT_ATOMICS_H
#define HIP_SUPPORT_ATOMICS_H
#include "bits.h"
#ifdef __HIPCC__

namespace hip_support {

// Replaces `*address` by `change(*address)`, and returns the old value. It compares bits, so a NaN ends the loop too.
template <int Order = __ATOMIC_RELAXED, int Scope = __HIP_MEMORY_SCOPE_AGENT, class T, class Change>
__host__ __device__ inline T atomic_update(T *address, Change change) {
  auto *bits = reinterpret_cast<Bits<T> *>(address);
  auto old = __hip_atomic_load(bits, __ATOMIC_RELAXED, Scope);
  while (!__hip_atomic_compare_exchange_weak(bits, &old, bit_cast<Bits<T>>(T(change(bit_cast<T>(old)))), Order,
                                             __ATOMIC_RELAXED, Scope)) {
  }
  return bit_cast<T>(old);
}

template <int Order, int Scope>
__host__ __device__ inline unsigned atomic_increment(unsigned *address, unsigned limit) {
  return atomic_update<Order, Scope>(address, [=](unsigned old) { return old >= limit ? 0 : old + 1; });
}

template <int Order, int Scope>
__host__ __device__ inline unsigned atomic_decrement(unsigned *address, unsigned limit) {
  return atomic_update<Order, Scope>(address, [=](unsigned old) { return old == 0 || old > limit ? limit : old - 1; });
}

} // namespace hip_support

template <class = void> __device__ inline unsigned(atomicInc_system)(unsigned *address, unsigned limit) {
  return hip_support::atomic_increment<__ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM>(address, limit);
}

template <class = void> __device__ inline unsigned(atomicDec_system)(unsigned *address, unsigned limit) {
  return hip_support::atomic_decrement<__ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM>(address, limit);
}

#endif
#endif
