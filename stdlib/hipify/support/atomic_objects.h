// libcu++'s atomic and atomic_ref, for integers, floating-point numbers and pointers, on the GPU and the host.
#ifndef HIP_SUPPORT_ATOMIC_OBJECTS_H
#define HIP_SUPPORT_ATOMIC_OBJECTS_H
#include "thread_scope.h"
#ifdef __cplusplus

#include <atomic>
#include <cstddef>
#include <hip/hip_runtime.h>
#include <type_traits>

// The host's compiler knows no scopes.
#ifdef __HIPCC__
#define HIP_SUPPORT_ATOMIC(scoped, plain, ...) __hip_atomic_##scoped(__VA_ARGS__, memory_scope(Scope))
#else
#define HIP_SUPPORT_ATOMIC(scoped, plain, ...) __atomic_##plain(__VA_ARGS__)
#endif

namespace hip_support {

// All that the two classes can do. `Self::address()` says where the value is.
template <class Self, class T, cuda::thread_scope Scope> class AtomicOperations {
  using Order = std::memory_order;
  using Step = std::conditional_t<std::is_pointer<T>::value, std::ptrdiff_t, T>;
  using Narrow = std::conditional_t<sizeof(T) == 1, unsigned char, unsigned short>;
  using Wide = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
  using Word = std::conditional_t<(sizeof(T) < 4), Narrow, Wide>;
  static_assert(sizeof(T) == sizeof(Word), "an AMD GPU has atomics of 1, 2, 4 and 8 bytes");
  static constexpr Order STRICT_ORDER = std::memory_order_seq_cst;

  __host__ __device__ Word *word() const volatile {
    return (Word *)static_cast<const volatile Self *>(this)->address();
  }
  __host__ __device__ static Word bits(T value) { return __builtin_bit_cast(Word, value); }
  __host__ __device__ static T value_of(Word word) { return __builtin_bit_cast(T, word); }

  template <class Change> __host__ __device__ T update(Order order, Change change) const volatile {
    T old = load(std::memory_order_relaxed);
    while (!compare_exchange_strong(old, change(old), order, std::memory_order_relaxed)) {
    }
    return old;
  }
  __host__ __device__ T add(Step step, Order order, std::true_type /* is an integer */) const volatile {
    return value_of(HIP_SUPPORT_ATOMIC(fetch_add, fetch_add, word(), bits(step), int(order)));
  }
  __host__ __device__ T add(Step step, Order order, std::false_type) const volatile {
    return update(order, [=](T old) { return old + step; });
  }

public:
  using value_type = T;
  static constexpr bool is_always_lock_free = true;
  __host__ __device__ bool is_lock_free() const volatile { return true; }

  __host__ __device__ T load(Order order = STRICT_ORDER) const volatile {
    return value_of(HIP_SUPPORT_ATOMIC(load, load_n, word(), int(order)));
  }
  __host__ __device__ void store(T value, Order order = STRICT_ORDER) const volatile {
    HIP_SUPPORT_ATOMIC(store, store_n, word(), bits(value), int(order));
  }
  __host__ __device__ T exchange(T value, Order order = STRICT_ORDER) const volatile {
    return value_of(HIP_SUPPORT_ATOMIC(exchange, exchange_n, word(), bits(value), int(order)));
  }
  __host__ __device__ bool compare_exchange_strong(T &expected, T value, Order success, Order failure) const volatile {
    Word old = bits(expected);
#ifdef __HIPCC__
    const bool is_done = __hip_atomic_compare_exchange_strong(word(), &old, bits(value), int(success), int(failure),
                                                              memory_scope(Scope));
#else
    const bool is_done = __atomic_compare_exchange_n(word(), &old, bits(value), false, int(success), int(failure));
#endif
    if (!is_done) expected = value_of(old);
    return is_done;
  }
  __host__ __device__ bool compare_exchange_strong(T &expected, T value, Order order = STRICT_ORDER) const volatile {
    // An exchange that fails stores nothing, so it cannot release.
    const Order failure = order == std::memory_order_release   ? std::memory_order_relaxed
                          : order == std::memory_order_acq_rel ? std::memory_order_acquire
                                                               : order;
    return compare_exchange_strong(expected, value, order, failure);
  }
  template <class... Orders>
  __host__ __device__ bool compare_exchange_weak(T &expected, T value, Orders... orders) const volatile {
    return compare_exchange_strong(expected, value, orders...);
  }

  __host__ __device__ T fetch_add(Step step, Order order = STRICT_ORDER) const volatile {
    return add(step, order, std::is_integral<T>());
  }
  __host__ __device__ T fetch_sub(Step step, Order order = STRICT_ORDER) const volatile {
    return fetch_add(-step, order);
  }
  __host__ __device__ T fetch_min(T value, Order order = STRICT_ORDER) const volatile {
    return update(order, [=](T old) { return value < old ? value : old; });
  }
  __host__ __device__ T fetch_max(T value, Order order = STRICT_ORDER) const volatile {
    return update(order, [=](T old) { return value > old ? value : old; });
  }
#define HIP_SUPPORT_LOGIC(name, sign)                                                                                  \
  __host__ __device__ T name(T value, Order order = STRICT_ORDER) const volatile {                                     \
    return value_of(HIP_SUPPORT_ATOMIC(name, name, word(), bits(value), int(order)));                                  \
  }                                                                                                                    \
  __host__ __device__ T operator sign##=(T value) const volatile { return name(value) sign value; }
  HIP_SUPPORT_LOGIC(fetch_and, &)
  HIP_SUPPORT_LOGIC(fetch_or, |)
  HIP_SUPPORT_LOGIC(fetch_xor, ^)
#undef HIP_SUPPORT_LOGIC

  __host__ __device__ operator T() const volatile { return load(); }
  __host__ __device__ T operator+=(Step step) const volatile { return fetch_add(step) + step; }
  __host__ __device__ T operator-=(Step step) const volatile { return fetch_sub(step) - step; }
  __host__ __device__ T operator++() const volatile { return *this += 1; }
  __host__ __device__ T operator--() const volatile { return *this -= 1; }
  __host__ __device__ T operator++(int) const volatile { return fetch_add(1); }
  __host__ __device__ T operator--(int) const volatile { return fetch_sub(1); }

  // A waiter polls, so nobody has to wake it.
  __host__ __device__ void wait(T old, Order order = STRICT_ORDER) const volatile {
    while (bits(load(order)) == bits(old)) {
    }
  }
  __host__ __device__ void notify_one() const volatile {}
  __host__ __device__ void notify_all() const volatile {}
};

} // namespace hip_support
#undef HIP_SUPPORT_ATOMIC

namespace cuda {

using std::memory_order;
using std::memory_order_acq_rel;
using std::memory_order_acquire;
using std::memory_order_consume;
using std::memory_order_relaxed;
using std::memory_order_release;
using std::memory_order_seq_cst;

template <class T, thread_scope Scope = thread_scope_system>
class atomic : public hip_support::AtomicOperations<atomic<T, Scope>, T, Scope> {
  alignas(sizeof(T)) T value;

public:
  atomic() = default;
  atomic(const atomic &) = delete;
  atomic &operator=(const atomic &) volatile = delete;
  __host__ __device__ constexpr atomic(T initial) : value(initial) {}
  __host__ __device__ T operator=(T next) volatile { return this->store(next), next; }
  __host__ __device__ const volatile T *address() const volatile { return &value; }
};

template <class T, thread_scope Scope = thread_scope_system>
class atomic_ref : public hip_support::AtomicOperations<atomic_ref<T, Scope>, std::remove_cv_t<T>, Scope> {
  T *const target;

public:
  __host__ __device__ explicit atomic_ref(T &value) : target(&value) {}
  __host__ __device__ T operator=(T next) const volatile { return this->store(next), next; }
  __host__ __device__ T *address() const volatile { return target; }
};

// The fence is always a full one.
__host__ __device__ inline void atomic_thread_fence(memory_order, thread_scope scope = thread_scope_system) {
#ifdef __HIP_DEVICE_COMPILE__
  if (scope == thread_scope_system) return __threadfence_system();
  if (scope == thread_scope_device) return __threadfence();
  __threadfence_block();
#else
  (void)scope;
  std::atomic_thread_fence(memory_order_seq_cst);
#endif
}

} // namespace cuda

#endif
#endif
