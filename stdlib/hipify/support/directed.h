// CUDA's intrinsics that round toward zero (_rz), down (_rd) and up (_ru), such as __fadd_ru and __dsqrt_rd.
// Each is a template only so that a function of the same name, ROCm's or the project's, is chosen before it.
#ifndef HIP_SUPPORT_DIRECTED_H
#define HIP_SUPPORT_DIRECTED_H
#include "rounding.h"
#ifdef __HIPCC__

#define HIP_SUPPORT_ROUNDED(T, name, parameters, function, ...)                                                        \
  template <class = void> __device__ inline T(name##_rz) parameters {                                                  \
    return hip_support::function<T>(__VA_ARGS__, hip_support::Round::zero);                                            \
  }                                                                                                                    \
  template <class = void> __device__ inline T(name##_rd) parameters {                                                  \
    return hip_support::function<T>(__VA_ARGS__, hip_support::Round::down);                                            \
  }                                                                                                                    \
  template <class = void> __device__ inline T(name##_ru) parameters {                                                  \
    return hip_support::function<T>(__VA_ARGS__, hip_support::Round::up);                                              \
  }

HIP_SUPPORT_ROUNDED(float, __fadd, (float a, float b), rounded_sum, a, b)
HIP_SUPPORT_ROUNDED(float, __fsub, (float a, float b), rounded_sum, a, -b)
HIP_SUPPORT_ROUNDED(float, __fmul, (float a, float b), rounded_product, a, b)
HIP_SUPPORT_ROUNDED(float, __fdiv, (float a, float b), rounded_quotient, a, b)
HIP_SUPPORT_ROUNDED(float, __frcp, (float x), rounded_quotient, 1, x)
HIP_SUPPORT_ROUNDED(float, __fsqrt, (float x), rounded_root, x)
HIP_SUPPORT_ROUNDED(float, __fmaf, (float a, float b, float c), rounded_fma, a, b, c)
HIP_SUPPORT_ROUNDED(float, __fmaf_ieee, (float a, float b, float c), rounded_fma, a, b, c)

HIP_SUPPORT_ROUNDED(double, __dadd, (double a, double b), rounded_sum, a, b)
HIP_SUPPORT_ROUNDED(double, __dsub, (double a, double b), rounded_sum, a, -b)
HIP_SUPPORT_ROUNDED(double, __dmul, (double a, double b), rounded_product, a, b)
HIP_SUPPORT_ROUNDED(double, __ddiv, (double a, double b), rounded_quotient, a, b)
HIP_SUPPORT_ROUNDED(double, __drcp, (double x), rounded_quotient, 1, x)
HIP_SUPPORT_ROUNDED(double, __dsqrt, (double x), rounded_root, x)
HIP_SUPPORT_ROUNDED(double, __fma, (double a, double b, double c), rounded_fma, a, b, c)

#undef HIP_SUPPORT_ROUNDED

#endif
#endif
