// CUDA's conversions to and from bfloat16 and half that HIP lacks, such as __float2bfloat16_rz and __bfloat162int_rn.
// Each is a template only so that a function of the same name, ROCm's or the project's, is chosen before it.
#ifndef HIP_SUPPORT_HALF_CONVERT_H
#define HIP_SUPPORT_HALF_CONVERT_H
#include "convert.h"
#ifdef __HIPCC__

#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

#define HIP_SUPPORT_DEFINE(To, name, From, result)                                                                     \
  template <class = void> __host__ __device__ inline To(name)(From x) {                                                \
    using hip_support::Round;                                                                                          \
    return result;                                                                                                     \
  }
#define HIP_SUPPORT_TO_BF16(name, T, mode)                                                                             \
  HIP_SUPPORT_DEFINE(__hip_bfloat16, name, T, __ushort_as_bfloat16(hip_support::narrowed<hip_support::Bf16>(x, mode)))
#define HIP_SUPPORT_FROM_BF16(name, T, mode)                                                                           \
  HIP_SUPPORT_DEFINE(T, name, __hip_bfloat16, hip_support::to_integer<T>(__bfloat162float(x), mode))
#define HIP_SUPPORT_EACH_WAY(define, name, T)                                                                          \
  define(name##_rn, T, Round::nearest) define(name##_rz, T, Round::zero) define(name##_rd, T, Round::down)             \
      define(name##_ru, T, Round::up)

HIP_SUPPORT_EACH_WAY(HIP_SUPPORT_TO_BF16, __float2bfloat16, float)
HIP_SUPPORT_EACH_WAY(HIP_SUPPORT_TO_BF16, __short2bfloat16, short)
HIP_SUPPORT_EACH_WAY(HIP_SUPPORT_TO_BF16, __ushort2bfloat16, unsigned short)
HIP_SUPPORT_EACH_WAY(HIP_SUPPORT_TO_BF16, __int2bfloat16, int)
HIP_SUPPORT_EACH_WAY(HIP_SUPPORT_TO_BF16, __uint2bfloat16, unsigned)
HIP_SUPPORT_EACH_WAY(HIP_SUPPORT_TO_BF16, __ll2bfloat16, long long)
HIP_SUPPORT_EACH_WAY(HIP_SUPPORT_TO_BF16, __ull2bfloat16, unsigned long long)

HIP_SUPPORT_EACH_WAY(HIP_SUPPORT_FROM_BF16, __bfloat162short, short)
HIP_SUPPORT_EACH_WAY(HIP_SUPPORT_FROM_BF16, __bfloat162ushort, unsigned short)
HIP_SUPPORT_EACH_WAY(HIP_SUPPORT_FROM_BF16, __bfloat162int, int)
HIP_SUPPORT_EACH_WAY(HIP_SUPPORT_FROM_BF16, __bfloat162uint, unsigned)
HIP_SUPPORT_EACH_WAY(HIP_SUPPORT_FROM_BF16, __bfloat162ll, long long)
HIP_SUPPORT_EACH_WAY(HIP_SUPPORT_FROM_BF16, __bfloat162ull, unsigned long long)
HIP_SUPPORT_FROM_BF16(__bfloat162char_rz, signed char, Round::zero)
HIP_SUPPORT_FROM_BF16(__bfloat162uchar_rz, unsigned char, Round::zero)

HIP_SUPPORT_DEFINE(signed char, __half2char_rz, __half,
                   hip_support::to_integer<signed char>(__half2float(x), Round::zero))
HIP_SUPPORT_DEFINE(unsigned char, __half2uchar_rz, __half,
                   hip_support::to_integer<uint8_t>(__half2float(x), Round::zero))
HIP_SUPPORT_DEFINE(__half, __double2half, double,
                   hip_support::bit_cast<__half>(hip_support::narrowed<hip_support::Fp16>(x, Round::nearest)))

#undef HIP_SUPPORT_DEFINE
#undef HIP_SUPPORT_TO_BF16
#undef HIP_SUPPORT_FROM_BF16
#undef HIP_SUPPORT_EACH_WAY

#endif
#endif
