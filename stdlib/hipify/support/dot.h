// CUDA's dot products of packed integers: __dp4a, __dp2a_lo and __dp2a_hi.
// Each is a template only so that a function of the same name, ROCm's or the project's, is chosen before it.
#ifndef HIP_SUPPORT_DOT_H
#define HIP_SUPPORT_DOT_H
#include "bits.h"
#ifdef __HIPCC__

#include <type_traits>

namespace hip_support {

// Part `index` of a word, which has a sign if the word's type has one.
template <int Width, class Word> __host__ __device__ inline unsigned part_of(Word word, int index) {
  return Word(unsigned(word) << (32 - Width * (index + 1))) >> (32 - Width);
}

// `sum`, plus the products of the four bytes of `a` with those of `b`.
template <class A, class B> __host__ __device__ inline unsigned dot4(A a, B b, unsigned sum) {
#if defined(__HIP_DEVICE_COMPILE__) && __has_builtin(__builtin_amdgcn_sudot4)
  return __builtin_amdgcn_sudot4(std::is_signed<A>::value, a, std::is_signed<B>::value, b, sum, false);
#elif defined(__HIP_DEVICE_COMPILE__) && __has_builtin(__builtin_amdgcn_sdot4)
  if (std::is_signed<A>::value && std::is_signed<B>::value) return __builtin_amdgcn_sdot4(a, b, sum, false);
#endif
  for (int i = 0; i < 4; i++) sum += part_of<8>(a, i) * part_of<8>(b, i);
  return sum;
}

// `sum`, plus the products of the halves of `a` with two bytes of `b`, from byte `first` on.
template <class A, class B> __host__ __device__ inline unsigned dot2(A a, B b, unsigned sum, int first) {
  return sum + part_of<16>(a, 0) * part_of<8>(b, first) + part_of<16>(a, 1) * part_of<8>(b, first + 1);
}

} // namespace hip_support

#define HIP_SUPPORT_DOTS(T, Halves, Bytes)                                                                             \
  template <class = void> __device__ inline T(__dp4a)(Bytes a, Bytes b, T sum) {                                       \
    return hip_support::dot4(hip_support::bit_cast<T>(a), hip_support::bit_cast<T>(b), sum);                           \
  }                                                                                                                    \
  template <class = void> __device__ inline T(__dp2a_lo)(Halves a, Bytes b, T sum) {                                   \
    return hip_support::dot2(hip_support::bit_cast<T>(a), hip_support::bit_cast<T>(b), sum, 0);                        \
  }                                                                                                                    \
  template <class = void> __device__ inline T(__dp2a_hi)(Halves a, Bytes b, T sum) {                                   \
    return hip_support::dot2(hip_support::bit_cast<T>(a), hip_support::bit_cast<T>(b), sum, 2);                        \
  }
HIP_SUPPORT_DOTS(int, int, int)
HIP_SUPPORT_DOTS(unsigned, unsigned, unsigned)
HIP_SUPPORT_DOTS(int, short2, char4)
HIP_SUPPORT_DOTS(unsigned, ushort2, uchar4)
#undef HIP_SUPPORT_DOTS

#endif
#endif
