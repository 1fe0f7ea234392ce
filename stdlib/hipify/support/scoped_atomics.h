// The atomics of CUDA 12.8 that take a memory order and a scope, such as __nv_atomic_load_n.
#ifndef HIP_SUPPORT_SCOPED_ATOMICS_H
#define HIP_SUPPORT_SCOPED_ATOMICS_H
#include "bits.h"
#ifdef __HIPCC__

#include <type_traits>

// The numbers are CUDA's. Those of the orders are also clang's.
enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};

namespace hip_support {

// AMD's GPUs have no clusters, so the whole device stands for one.
__device__ constexpr int memory_scope(int scope) {
  return scope <= __NV_THREAD_SCOPE_BLOCK    ? __HIP_MEMORY_SCOPE_WORKGROUP
         : scope <= __NV_THREAD_SCOPE_DEVICE ? __HIP_MEMORY_SCOPE_AGENT
                                             : __HIP_MEMORY_SCOPE_SYSTEM;
}

// Only the address decides an operation's type.
template <class T> using Plain = typename std::remove_cv<T>::type;

// clang loads, stores and exchanges only numbers, where CUDA takes any type.
template <class T> __device__ inline volatile Bits<T> *bits_at(const volatile T *address) {
  return reinterpret_cast<volatile Bits<T> *>(const_cast<T *>(address));
}

} // namespace hip_support

#define HIP_SUPPORT_DEFINE(Result, name, ...)                                                                          \
  template <class T, class Value = hip_support::Plain<T>, class Bits = hip_support::Bits<T>>                           \
  __device__ inline Result(__nv_atomic_##name)(T * address, __VA_ARGS__, int scope = __NV_THREAD_SCOPE_SYSTEM)

HIP_SUPPORT_DEFINE(Value, load_n, int order) {
  using namespace hip_support;
  return bit_cast<Value>(__hip_atomic_load(bits_at(address), order, memory_scope(scope)));
}

HIP_SUPPORT_DEFINE(void, store_n, hip_support::Plain<T> value, int order) {
  using namespace hip_support;
  __hip_atomic_store(bits_at(address), bit_cast<Bits>(value), order, memory_scope(scope));
}

HIP_SUPPORT_DEFINE(Value, exchange_n, hip_support::Plain<T> value, int order) {
  using namespace hip_support;
  return bit_cast<Value>(__hip_atomic_exchange(bits_at(address), bit_cast<Bits>(value), order, memory_scope(scope)));
}

// As in CUDA, `weak` goes unused.
HIP_SUPPORT_DEFINE(bool, compare_exchange_n, Value *expected, hip_support::Plain<T> desired, bool, int success,
                   int failure) {
  using namespace hip_support;
  Bits found = bit_cast<Bits>(*expected);
  const bool is_exchanged = __hip_atomic_compare_exchange_strong(bits_at(address), &found, bit_cast<Bits>(desired),
                                                                 success, failure, memory_scope(scope));
  if (!is_exchanged) *expected = bit_cast<Value>(found);
  return is_exchanged;
}

// The same, with the values behind pointers.
HIP_SUPPORT_DEFINE(void, load, Value *result, int order) { *result = __nv_atomic_load_n(address, order, scope); }
HIP_SUPPORT_DEFINE(void, store, const Value *value, int order) { __nv_atomic_store_n(address, *value, order, scope); }
HIP_SUPPORT_DEFINE(void, exchange, const Value *value, Value *result, int order) {
  *result = __nv_atomic_exchange_n(address, *value, order, scope);
}
HIP_SUPPORT_DEFINE(bool, compare_exchange, Value *expected, const Value *desired, bool weak, int success, int failure) {
  return __nv_atomic_compare_exchange_n(address, expected, *desired, weak, success, failure, scope);
}

#define HIP_SUPPORT_UPDATE(name)                                                                                       \
  HIP_SUPPORT_DEFINE(Value, fetch_##name, hip_support::Plain<T> value, int order) {                                    \
    return __hip_atomic_fetch_##name(address, value, order, hip_support::memory_scope(scope));                         \
  }                                                                                                                    \
  HIP_SUPPORT_DEFINE(void, name, hip_support::Plain<T> value, int order) {                                             \
    __nv_atomic_fetch_##name(address, value, order, scope);                                                            \
  }
HIP_SUPPORT_UPDATE(add)
HIP_SUPPORT_UPDATE(sub)
HIP_SUPPORT_UPDATE(and)
HIP_SUPPORT_UPDATE(or)
HIP_SUPPORT_UPDATE(xor)
HIP_SUPPORT_UPDATE(min)
HIP_SUPPORT_UPDATE(max)
#undef HIP_SUPPORT_UPDATE
#undef HIP_SUPPORT_DEFINE

// HIP's fences have the strongest order, which serves for each of the others.
__device__ inline void(__nv_atomic_thread_fence)(int order, int scope = __NV_THREAD_SCOPE_SYSTEM) {
  if (order == __NV_ATOMIC_RELAXED) return;
  if (scope <= __NV_THREAD_SCOPE_BLOCK) return __threadfence_block();
  scope <= __NV_THREAD_SCOPE_DEVICE ? __threadfence() : __threadfence_system();
}

#endif
#endif
