// CUDA's tests of half and bfloat16 that HIP lacks, such as __hgt2_mask, or answers otherwise, such as __hne of a NaN.
#ifndef HIP_SUPPORT_HALF_TESTS_H
#define HIP_SUPPORT_HALF_TESTS_H
#ifdef __HIPCC__

#include <hip/hip_runtime.h>
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

namespace hip_support {

// A project may turn the 16-bit types' own conversions off.
__host__ __device__ inline float to_float(__half x) { return __half2float(x); }
__host__ __device__ inline float to_float(__hip_bfloat16 x) { return __bfloat162float(x); }
template <class T> __host__ __device__ inline T from_float(float x);
template <> __host__ __device__ inline __half from_float(float x) { return __float2half(x); }
template <> __host__ __device__ inline __hip_bfloat16 from_float(float x) { return __float2bfloat16(x); }

} // namespace hip_support

// A test of the floats `x` and `y`, in its four forms: for one value, for each half of a pair, for both, and as a mask.
// The last is a template only so that a function of the same name, ROCm's or the project's, is chosen before it.
#define HIP_SUPPORT_TEST(T, Pair, name, test)                                                                          \
  namespace hip_support {                                                                                              \
  __host__ __device__ inline bool h##name(T a, T b) {                                                                  \
    const float x = to_float(a), y = to_float(b);                                                                      \
    return test;                                                                                                       \
  }                                                                                                                    \
  __host__ __device__ inline Pair h##name##2(Pair a, Pair b) {                                                         \
    return Pair(from_float<T>(h##name(a.x, b.x)), from_float<T>(h##name(a.y, b.y)));                                   \
  }                                                                                                                    \
  __host__ __device__ inline bool hb##name##2(Pair a, Pair b) { return h##name(a.x, b.x) && h##name(a.y, b.y); }       \
  }                                                                                                                    \
  template <class = void> __host__ __device__ inline unsigned(__h##name##2_mask)(Pair a, Pair b) {                     \
    return (hip_support::h##name(a.x, b.x) ? 0xffffu : 0) | (hip_support::h##name(a.y, b.y) ? 0xffff0000u : 0);        \
  }

// A NaN fails each test, but for those whose name ends in `u`.
#define HIP_SUPPORT_TESTS(T, Pair)                                                                                     \
  HIP_SUPPORT_TEST(T, Pair, eq, x == y)                                                                                \
  HIP_SUPPORT_TEST(T, Pair, ne, (x < y) || (x > y))                                                                    \
  HIP_SUPPORT_TEST(T, Pair, lt, x < y)                                                                                 \
  HIP_SUPPORT_TEST(T, Pair, le, x <= y)                                                                                \
  HIP_SUPPORT_TEST(T, Pair, gt, x > y)                                                                                 \
  HIP_SUPPORT_TEST(T, Pair, ge, x >= y)                                                                                \
  HIP_SUPPORT_TEST(T, Pair, equ, !(x < y) && !(x > y))                                                                 \
  HIP_SUPPORT_TEST(T, Pair, neu, x != y)                                                                               \
  HIP_SUPPORT_TEST(T, Pair, ltu, !(x >= y))                                                                            \
  HIP_SUPPORT_TEST(T, Pair, leu, !(x > y))                                                                             \
  HIP_SUPPORT_TEST(T, Pair, gtu, !(x <= y))                                                                            \
  HIP_SUPPORT_TEST(T, Pair, geu, !(x < y))                                                                             \
  namespace hip_support {                                                                                              \
  __host__ __device__ inline int hisinf(T a) { return __builtin_isinf_sign(to_float(a)); }                             \
  __host__ __device__ inline Pair hisnan2(Pair a) { return hneu2(a, a); }                                              \
  }

HIP_SUPPORT_TESTS(__half, __half2)
HIP_SUPPORT_TESTS(__hip_bfloat16, __hip_bfloat162)
#undef HIP_SUPPORT_TEST
#undef HIP_SUPPORT_TESTS

#endif
#endif
