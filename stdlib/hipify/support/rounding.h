// Arithmetic that rounds in a given direction. AMD's instructions name no direction, so each operation here
// rounds to nearest, works out on which side the exact result lies, and steps to the neighbour if it must.
#ifndef HIP_SUPPORT_ROUNDING_H
#define HIP_SUPPORT_ROUNDING_H
#include "nearest.h"
#ifdef __HIPCC__

#include <cmath>
#include <limits>

namespace hip_support {

// `odd` picks the neighbour whose last bit is 1. Such a result can be rounded again, to a narrower type,
// as if it were exact.
enum class Round { nearest, zero, down, up, odd };

template <class T> __host__ __device__ inline int sign_of(T x) { return (x > 0) - (x < 0); }

// Turns a result that was rounded to nearest into one that is rounded by `mode`.
// `error` is the sign of the exact result minus `nearest`.
template <class T> __host__ __device__ inline T redirected(T nearest, int error, Round mode) {
  if (error == 0 || mode == Round::nearest) return nearest;
  const auto bits = bit_cast<Bits<T>>(nearest);
  const bool negative = bits >> (8 * sizeof bits - 1);
  const bool exact_is_outward = (error < 0) == negative;
  const bool rounds_outward = mode == (negative ? Round::down : Round::up);
  const bool steps = mode == Round::odd ? bits % 2 == 0 : rounds_outward == exact_is_outward;
  return steps ? bit_cast<T>(Bits<T>(exact_is_outward ? bits + 1 : bits - 1)) : nearest;
}

// What rounding took from `sum`, which is a + b. It is always exact (Dekker).
template <class T> __host__ __device__ inline T lost_from_sum(T a, T b, T sum) {
  const bool a_is_larger = std::fabs(a) >= std::fabs(b);
  return unfused_sum(a_is_larger ? b : a, -unfused_sum(sum, a_is_larger ? -a : -b));
}

// The sign of a * b + c - result, where `result` is 0 or the rounded a * b + c (Boldo and Muller).
template <class T> __host__ __device__ inline int fma_error(T a, T b, T c, T result) {
  if (a == 0 || b == 0 || !std::isfinite(a) || !std::isfinite(b) || !std::isfinite(c)) {
    return sign_of(std::fma(a, b, c) - result);
  }
  // The product is scaled to about 1, so that no term underflows.
  int a_scale, b_scale, c_scale;
  a = std::frexp(a, &a_scale);
  b = std::frexp(b, &b_scale);
  const T c_digits = std::frexp(c, &c_scale);
  const int scale = a_scale + b_scale, gap = c_scale - scale;
  // Of two terms this far apart, only the sign of the smaller counts.
  const int apart = 3 * std::numeric_limits<T>::digits;
  if (c != 0 && gap > apart) return c != result ? sign_of(c - result) : sign_of(a * b);
  c = std::ldexp(c_digits, gap < -apart ? -apart : gap);

  const T product = unfused_product(a, b), product_rest = std::fma(a, b, -product);
  const T low = unfused_sum(c, product_rest), high = unfused_sum(product, low);
  const T error = unfused_sum(unfused_sum(high, -std::ldexp(result, -scale)), lost_from_sum(product, low, high));
  return sign_of(unfused_sum(error, lost_from_sum(c, product_rest, low)));
}

// Terms that cancel give -0 when rounding down, and otherwise +0. So a sum rounds down by rounding its negative up.
template <class T> __host__ __device__ inline T rounded_sum(T a, T b, Round mode) {
  if (mode == Round::nearest) return unfused_sum(a, b);
  const T flip = mode == Round::down ? -1 : 1, sum = unfused_sum(flip * a, flip * b);
  return flip * redirected(sum, sign_of(lost_from_sum(flip * a, flip * b, sum)), flip < 0 ? Round::up : mode);
}

template <class T> __host__ __device__ inline T rounded_fma(T a, T b, T c, Round mode) {
  if (mode == Round::nearest) return std::fma(a, b, c);
  const T flip = mode == Round::down ? -1 : 1, sum = opaque(std::fma(flip * a, b, flip * c));
  return flip * redirected(sum, fma_error(flip * a, b, flip * c, sum), flip < 0 ? Round::up : mode);
}

template <class T> __host__ __device__ inline T rounded_product(T a, T b, Round mode) {
  const T product = unfused_product(a, b);
  return mode == Round::nearest ? product : redirected(product, fma_error(a, b, T(0), product), mode);
}

template <class T> __host__ __device__ inline T rounded_quotient(T a, T b, Round mode) {
  const T quotient = T(opaque<double>(a) / opaque<double>(b));
  return mode == Round::nearest ? quotient : redirected(quotient, fma_error(-quotient, b, a, T(0)) * sign_of(b), mode);
}

template <class T> __host__ __device__ inline T rounded_root(T x, Round mode) {
  const T root = T(__builtin_sqrt(opaque<double>(x)));
  return mode == Round::nearest ? root : redirected(root, fma_error(-root, root, x, T(0)), mode);
}

} // namespace hip_support

#endif
#endif
