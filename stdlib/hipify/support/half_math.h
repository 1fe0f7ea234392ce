// CUDA's arithmetic on half and bfloat16 that HIP lacks, such as __hmax2 and __hmul_rn.
// Each is a template only so that a function of the same name, ROCm's or the project's, is chosen before it.
#ifndef HIP_SUPPORT_HALF_MATH_H
#define HIP_SUPPORT_HALF_MATH_H
#include "half_tests.h"
#include "rounding.h"
#ifdef __HIPCC__

namespace hip_support {

// Applies an operation on two floats to each half of two pairs.
template <class T, class Pair, class Operation> __device__ inline Pair each_half(Pair a, Pair b, Operation operation) {
  return Pair(from_float<T>(operation(to_float(a.x), to_float(b.x))),
              from_float<T>(operation(to_float(a.y), to_float(b.y))));
}

// HIP's __hfma rounds a bfloat16 twice. That matters only where the first result lies halfway between two.
__device__ inline __half hfma(__half a, __half b, __half c) { return __hfma(a, b, c); }
__device__ inline __hip_bfloat16 hfma(__hip_bfloat16 a, __hip_bfloat16 b, __hip_bfloat16 c) {
  const float x = to_float(a), y = to_float(b), z = to_float(c), nearest = std::fma(x, y, z);
  const bool is_halfway = (bit_cast<uint32_t>(nearest) & 0xffff) == 0x8000;
  return __float2bfloat16(is_halfway ? rounded_fma(x, y, z, Round::odd) : nearest);
}
__device__ inline __half2 hfma2(__half2 a, __half2 b, __half2 c) { return __hfma2(a, b, c); }
__device__ inline __hip_bfloat162 hfma2(__hip_bfloat162 a, __hip_bfloat162 b, __hip_bfloat162 c) {
  return __hip_bfloat162(hfma(a.x, b.x, c.x), hfma(a.y, b.y, c.y));
}

template <class T> __device__ inline T relu(T x) { return to_float(x) <= 0 ? from_float<T>(0) : x; }

// Clamps to the range from 0 to 1. HIP's functions let a NaN through, where CUDA's give 0.
template <class T> __device__ inline T saturated(T x) {
  return to_float(x) > 1 ? from_float<T>(1) : to_float(x) > 0 ? x : from_float<T>(0);
}
#define HIP_SUPPORT_SATURATED(T, Pair, name)                                                                           \
  __device__ inline T name##_sat(T a, T b) { return saturated(__##name(a, b)); }                                       \
  __device__ inline Pair name##2_sat(Pair a, Pair b) { return Pair(name##_sat(a.x, b.x), name##_sat(a.y, b.y)); }
#define HIP_SUPPORT_ALL_SATURATED(T, Pair)                                                                             \
  HIP_SUPPORT_SATURATED(T, Pair, hadd)                                                                                 \
  HIP_SUPPORT_SATURATED(T, Pair, hsub)                                                                                 \
  HIP_SUPPORT_SATURATED(T, Pair, hmul)                                                                                 \
  __device__ inline T hfma_sat(T a, T b, T c) { return saturated(hfma(a, b, c)); }                                     \
  __device__ inline Pair hfma2_sat(Pair a, Pair b, Pair c) {                                                           \
    return Pair(hfma_sat(a.x, b.x, c.x), hfma_sat(a.y, b.y, c.y));                                                     \
  }
HIP_SUPPORT_ALL_SATURATED(__half, __half2)
HIP_SUPPORT_ALL_SATURATED(__hip_bfloat16, __hip_bfloat162)
#undef HIP_SUPPORT_SATURATED
#undef HIP_SUPPORT_ALL_SATURATED

} // namespace hip_support

#define HIP_SUPPORT_DEFINE(Result, name, parameters, ...)                                                              \
  template <class = void> __device__ inline Result(name) parameters { return __VA_ARGS__; }
#define HIP_SUPPORT_UNFUSED(T, name)                                                                                   \
  HIP_SUPPORT_DEFINE(T, name##_rn, (T a, T b),                                                                         \
                     hip_support::opaque(name(hip_support::opaque(a), hip_support::opaque(b))))
#define HIP_SUPPORT_EACH(T, Pair, name, result)                                                                        \
  HIP_SUPPORT_DEFINE(Pair, name, (Pair a, Pair b),                                                                     \
                     hip_support::each_half<T>(a, b, [](float x, float y) { return result; }))

#define HIP_SUPPORT_HALF_MATH(T, Pair)                                                                                 \
  HIP_SUPPORT_UNFUSED(T, __hadd)                                                                                       \
  HIP_SUPPORT_UNFUSED(T, __hsub)                                                                                       \
  HIP_SUPPORT_UNFUSED(T, __hmul)                                                                                       \
  HIP_SUPPORT_UNFUSED(Pair, __hadd2)                                                                                   \
  HIP_SUPPORT_UNFUSED(Pair, __hsub2)                                                                                   \
  HIP_SUPPORT_UNFUSED(Pair, __hmul2)                                                                                   \
  HIP_SUPPORT_EACH(T, Pair, __hmax2, __builtin_fmaxf(x, y))                                                            \
  HIP_SUPPORT_EACH(T, Pair, __hmin2, __builtin_fminf(x, y))                                                            \
  HIP_SUPPORT_EACH(T, Pair, __hmax2_nan, x != x || y != y ? x + y : __builtin_fmaxf(x, y))                             \
  HIP_SUPPORT_EACH(T, Pair, __hmin2_nan, x != x || y != y ? x + y : __builtin_fminf(x, y))                             \
  HIP_SUPPORT_DEFINE(T, __hmax_nan, (T a, T b), (__hmax2_nan)(Pair(a, a), Pair(b, b)).x)                               \
  HIP_SUPPORT_DEFINE(T, __hmin_nan, (T a, T b), (__hmin2_nan)(Pair(a, a), Pair(b, b)).x)                               \
  HIP_SUPPORT_DEFINE(T, __hfma_relu, (T a, T b, T c), hip_support::relu(hip_support::hfma(a, b, c)))                  \
  HIP_SUPPORT_DEFINE(Pair, __hfma2_relu, (Pair a, Pair b, Pair c),                                                     \
                     Pair(hip_support::relu(hip_support::hfma(a.x, b.x, c.x)),                                        \
                          hip_support::relu(hip_support::hfma(a.y, b.y, c.y))))                                       \
  HIP_SUPPORT_DEFINE(Pair, __hcmadd, (Pair a, Pair b, Pair c),                                                         \
                     Pair(hip_support::hfma(__hneg(a.y), b.y, hip_support::hfma(a.x, b.x, c.x)),                     \
                          hip_support::hfma(a.y, b.x, hip_support::hfma(a.x, b.y, c.y))))                            \
  HIP_SUPPORT_DEFINE(T, htanh, (T a), hip_support::from_float<T>(tanhf(hip_support::to_float(a))))                     \
  HIP_SUPPORT_DEFINE(T, htanh_approx, (T a), (htanh)(a))                                                               \
  HIP_SUPPORT_DEFINE(Pair, h2tanh, (Pair a), Pair((htanh)(a.x), (htanh)(a.y)))                                         \
  HIP_SUPPORT_DEFINE(Pair, h2tanh_approx, (Pair a), (h2tanh)(a))

HIP_SUPPORT_HALF_MATH(__half, __half2)
HIP_SUPPORT_HALF_MATH(__hip_bfloat16, __hip_bfloat162)

#undef HIP_SUPPORT_DEFINE
#undef HIP_SUPPORT_UNFUSED
#undef HIP_SUPPORT_EACH
#undef HIP_SUPPORT_HALF_MATH

#endif
#endif
