// CUDA's loads and stores that go past a multiprocessor's own cache, so that other blocks see them: __ldcg, __ldcv,
// __stcg and __stwt. On AMD's GPUs a volatile access does that. HIP has __ldcg only for half, as a cached load.
#ifndef HIP_SUPPORT_UNCACHED_H
#define HIP_SUPPORT_UNCACHED_H
#ifdef __HIPCC__

#include <hip/hip_runtime.h>
#include <stdint.h>
#include <type_traits>

namespace hip_support {

// A built-in type that moves a `T` in one instruction. Structs such as float4 cannot be volatile themselves.
template <class T> struct Carrier {
  using Part = std::conditional_t<sizeof(T) % 4 == 0, uint32_t, std::conditional_t<sizeof(T) == 2, uint16_t, uint8_t>>;
  typedef Part type __attribute__((ext_vector_type(sizeof(T) / sizeof(Part)), may_alias));
};

template <class T> __host__ __device__ inline T load_uncached(const T *address) {
  const typename Carrier<T>::type bits = *reinterpret_cast<const volatile typename Carrier<T>::type *>(address);
  T value;
  __builtin_memcpy(static_cast<void *>(&value), &bits, sizeof value);
  return value;
}

// Only `address` decides the type, so `value` converts as it does for CUDA's overloads.
template <class T> __host__ __device__ inline void store_uncached(T *address, std::remove_cv_t<T> value) {
  typename Carrier<T>::type bits;
  __builtin_memcpy(&bits, &value, sizeof value);
  *reinterpret_cast<volatile typename Carrier<T>::type *>(address) = bits;
}

} // namespace hip_support

#endif
#endif
