// PTX's vector operands, such as the `{low, high}` of a mov or a load.
#ifndef HIP_SUPPORT_PTX_VECTOR_H
#define HIP_SUPPORT_PTX_VECTOR_H
#ifdef __HIPCC__

#include <hip/hip_runtime.h>
#include <stdint.h>
#include <type_traits>

namespace hip_ptx {

template <class T, int N> struct Vector {
  T parts[N];
};

// The destination `_`, which drops its value.
struct Sink {};

// Registers have no types: a float may get an integer's bits, and a pointer an address. Narrow integers are extended.
template <class To, class From> __host__ __device__ inline void assign(To &to, From from, std::true_type) { to = from; }
template <class To, class From> __host__ __device__ inline void assign(To &to, From from, std::false_type) {
  to = __builtin_bit_cast(std::remove_cv_t<To>, from);
}
template <class To, class From> __host__ __device__ inline void assign(To &to, From from) {
  assign(to, from, std::integral_constant<bool, std::is_integral<To>::value && std::is_integral<From>::value>());
}
template <class From> __host__ __device__ inline void assign(Sink &, From) {}

template <class T, int N, class... To> __host__ __device__ inline void unpack(Vector<T, N> vector, To &&...to) {
  static_assert(sizeof...(To) == N, "a destination for each part");
  const T *part = vector.parts;
  const int in_order[] = {(assign(to, *part++), 0)...};
  (void)in_order;
}

// Splits a register into equal parts, the lowest first.
template <class T, class... To> __host__ __device__ inline void split(T whole, To &&...to) {
  constexpr int size = sizeof(T) / sizeof...(To);
  using Part = std::conditional_t<size == 4, uint32_t, std::conditional_t<size == 2, uint16_t, uint8_t>>;
  unpack(__builtin_bit_cast(Vector<Part, sizeof...(To)>, whole), to...);
}

template <class T, class... From> __host__ __device__ inline T join(From... from) {
  constexpr int size = sizeof(T) / sizeof...(From);
  using Part = std::conditional_t<size == 4, uint32_t, std::conditional_t<size == 2, uint16_t, uint8_t>>;
  return __builtin_bit_cast(T, Vector<Part, sizeof...(From)>{{Part(from)...}});
}

} // namespace hip_ptx

#endif
#endif
