// CUDA's arithmetic on half and bfloat16 that HIP lacks, such as __hmax2, __hmul_rn and __hgt2_mask.
// Each is a template only so that a function of the same name, ROCm's or the project's, is chosen before it.
#ifndef HIP_SUPPORT_HALF_MATH_H
#define HIP_SUPPORT_HALF_MATH_H
#include "rounding.h"
#ifdef __HIPCC__

#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

namespace hip_support {

// A project may turn the 16-bit types' own conversions off.
__host__ __device__ inline float to_float(__half x) { return __half2float(x); }
__host__ __device__ inline float to_float(__hip_bfloat16 x) { return __bfloat162float(x); }
template <class T> __host__ __device__ inline T from_float(float x);
template <> __host__ __device__ inline __half from_float(float x) { return __float2half(x); }
template <> __host__ __device__ inline __hip_bfloat16 from_float(float x) { return __float2bfloat16(x); }

// Applies an operation on two floats to each half of two pairs.
template <class T, class Pair, class Operation> __device__ inline Pair each_half(Pair a, Pair b, Operation operation) {
  return Pair(from_float<T>(operation(to_float(a.x), to_float(b.x))),
              from_float<T>(operation(to_float(a.y), to_float(b.y))));
}

// All ones in each half for which a test of two floats holds.
template <class Pair, class Test> __device__ inline unsigned mask_of_halves(Pair a, Pair b, Test test) {
  return (test(to_float(a.x), to_float(b.x)) ? 0xffffu : 0) | (test(to_float(a.y), to_float(b.y)) ? 0xffff0000u : 0);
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

} // namespace hip_support

#define HIP_SUPPORT_DEFINE(Result, name, parameters, ...)                                                              \
  template <class = void> __device__ inline Result(name) parameters { return __VA_ARGS__; }
#define HIP_SUPPORT_UNFUSED(T, name)                                                                                   \
  HIP_SUPPORT_DEFINE(T, name##_rn, (T a, T b),                                                                         \
                     hip_support::opaque(name(hip_support::opaque(a), hip_support::opaque(b))))
#define HIP_SUPPORT_EACH(T, Pair, name, result)                                                                        \
  HIP_SUPPORT_DEFINE(Pair, name, (Pair a, Pair b),                                                                     \
                     hip_support::each_half<T>(a, b, [](float x, float y) { return result; }))
#define HIP_SUPPORT_MASK(Pair, name, test)                                                                             \
  HIP_SUPPORT_DEFINE(unsigned, name, (Pair a, Pair b),                                                                 \
                     hip_support::mask_of_halves(a, b, [](float x, float y) { return test; }))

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
  HIP_SUPPORT_MASK(Pair, __heq2_mask, x == y)                                                                          \
  HIP_SUPPORT_MASK(Pair, __hne2_mask, x<y || x> y)                                                                     \
  HIP_SUPPORT_MASK(Pair, __hlt2_mask, x < y)                                                                           \
  HIP_SUPPORT_MASK(Pair, __hle2_mask, x <= y)                                                                          \
  HIP_SUPPORT_MASK(Pair, __hgt2_mask, x > y)                                                                           \
  HIP_SUPPORT_MASK(Pair, __hge2_mask, x >= y)                                                                          \
  HIP_SUPPORT_MASK(Pair, __hequ2_mask, !(x < y || x > y))                                                              \
  HIP_SUPPORT_MASK(Pair, __hneu2_mask, x != y)                                                                         \
  HIP_SUPPORT_MASK(Pair, __hltu2_mask, !(x >= y))                                                                      \
  HIP_SUPPORT_MASK(Pair, __hleu2_mask, !(x > y))                                                                       \
  HIP_SUPPORT_MASK(Pair, __hgtu2_mask, !(x <= y))                                                                      \
  HIP_SUPPORT_MASK(Pair, __hgeu2_mask, !(x < y))                                                                       \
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
#undef HIP_SUPPORT_MASK
#undef HIP_SUPPORT_HALF_MATH

#endif
#endif
