// Conversions between integers and floating-point formats, which round in a given direction and never overflow.
#ifndef HIP_SUPPORT_CONVERT_H
#define HIP_SUPPORT_CONVERT_H
#include "formats16.h"
#include "rounding.h"
#ifdef __HIPCC__

#include <limits>
#include <type_traits>

namespace hip_support {

template <class T> __host__ __device__ inline T whole(T x, Round mode) {
  if (mode == Round::nearest) return std::rint(x);
  return mode == Round::zero ? std::trunc(x) : mode == Round::down ? std::floor(x) : std::ceil(x);
}

// One more than the largest `Integer`. Unlike that, it is exact in floating point.
template <class Integer, class T> __host__ __device__ inline T past_the_largest() {
  return 2 * T(Integer(1) << (std::numeric_limits<Integer>::digits - 1));
}

// What is out of range becomes the nearest end of it. NVIDIA's GPUs turn a NaN into 0, but into only a top bit
// if either type has 64 bits.
template <class Integer, class T> __host__ __device__ inline Integer to_integer(T x, Round mode) {
  using Limits = std::numeric_limits<Integer>;
  if (x != x) return sizeof(Integer) == 8 || sizeof(T) == 8 ? Integer(1ull << (8 * sizeof(Integer) - 1)) : 0;
  x = whole(x, mode);
  return x >= past_the_largest<Integer, T>() ? (Limits::max)()
         : x < T(Limits::lowest())           ? Limits::lowest()
                                             : Integer(x);
}

// Any number as a float or a double.
template <class T, class From> __host__ __device__ inline T to_floating(From x, Round mode) {
  const T nearest = T(x);
  using Integer = std::conditional_t<std::is_integral<From>::value, From, int>;
  if (std::is_integral<From>::value && nearest >= past_the_largest<Integer, T>()) return redirected(nearest, -1, mode);
  return redirected(nearest, (x > From(nearest)) - (x < From(nearest)), mode);
}

// Any number in one of the 16-bit formats.
template <class Format, class From> __host__ __device__ inline uint16_t narrowed(From from, Round mode) {
  const float x = opaque(to_floating<float>(from, Round::odd));
  const uint16_t nearest = Format::nearest(x);
  return redirected(nearest, (x > Format::widened(nearest)) - (x < Format::widened(nearest)), mode);
}

} // namespace hip_support

#endif
#endif
