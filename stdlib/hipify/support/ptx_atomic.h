// PTX's atom and red. Each function returns the old value.
#ifndef HIP_SUPPORT_PTX_ATOMIC_H
#define HIP_SUPPORT_PTX_ATOMIC_H
#include "atomics.h"
#include "ptx_memory.h"
#ifdef __HIPCC__

namespace hip_ptx {

#define HIP_SUPPORT_ATOM(name, operation)                                                                              \
  template <class T, int Order = __ATOMIC_RELAXED, int Scope = __HIP_MEMORY_SCOPE_AGENT>                               \
  __host__ __device__ inline Loaded<T> name(void *untyped, T value) {                                                  \
    T *address = static_cast<T *>(untyped);                                                                            \
    keep_order();                                                                                                      \
    const T old = operation;                                                                                           \
    keep_order();                                                                                                      \
    return old;                                                                                                        \
  }
HIP_SUPPORT_ATOM(atom_add, __hip_atomic_fetch_add(address, value, Order, Scope))
HIP_SUPPORT_ATOM(atom_and, __hip_atomic_fetch_and(address, value, Order, Scope))
HIP_SUPPORT_ATOM(atom_or, __hip_atomic_fetch_or(address, value, Order, Scope))
HIP_SUPPORT_ATOM(atom_xor, __hip_atomic_fetch_xor(address, value, Order, Scope))
HIP_SUPPORT_ATOM(atom_min, __hip_atomic_fetch_min(address, value, Order, Scope))
HIP_SUPPORT_ATOM(atom_max, __hip_atomic_fetch_max(address, value, Order, Scope))
HIP_SUPPORT_ATOM(atom_exch, __hip_atomic_exchange(address, value, Order, Scope))
HIP_SUPPORT_ATOM(atom_inc, (hip_support::atomic_increment<Order, Scope>(address, value)))
HIP_SUPPORT_ATOM(atom_dec, (hip_support::atomic_decrement<Order, Scope>(address, value)))
#undef HIP_SUPPORT_ATOM

template <class T, int Order = __ATOMIC_RELAXED, int Scope = __HIP_MEMORY_SCOPE_AGENT>
__host__ __device__ inline Loaded<T> atom_cas(void *address, T expected, T value) {
  // A comparison that fails stores nothing, so it can acquire but not release.
  constexpr int failed = Order == __ATOMIC_ACQUIRE || Order == __ATOMIC_ACQ_REL ? __ATOMIC_ACQUIRE : __ATOMIC_RELAXED;
  keep_order();
  __hip_atomic_compare_exchange_strong(static_cast<T *>(address), &expected, value, Order, failed, Scope);
  keep_order();
  return expected;
}

// For the sums that `add` works out on a format's bits, such as those of two halves.
template <int Order = __ATOMIC_RELAXED, int Scope = __HIP_MEMORY_SCOPE_AGENT, class Bits>
__host__ __device__ inline Bits atom_with(Bits (*add)(Bits, Bits), void *address, std::remove_cv_t<Bits> value) {
  keep_order();
  const Bits old =
      hip_support::atomic_update<Order, Scope>(static_cast<Bits *>(address), [=](Bits x) { return add(x, value); });
  keep_order();
  return old;
}

} // namespace hip_ptx

#endif
#endif
