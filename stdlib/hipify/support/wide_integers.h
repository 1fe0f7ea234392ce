// CUDA's conversions to 64-bit integers, such as __float2ll_rn, which turn what is out of range into its nearest end.
// HIP has these names, but they are plain casts, and AMD's GPUs saturate only those to 32 bits.
#ifndef HIP_SUPPORT_WIDE_INTEGERS_H
#define HIP_SUPPORT_WIDE_INTEGERS_H
#include "convert.h"
#ifdef __HIPCC__

namespace hip_support {

#define HIP_SUPPORT_DEFINE(Integer, name, mode)                                                                        \
  __host__ __device__ inline Integer float2##name(float x) { return to_integer<Integer>(x, Round::mode); }             \
  __host__ __device__ inline Integer double2##name(double x) { return to_integer<Integer>(x, Round::mode); }

HIP_SUPPORT_DEFINE(long long, ll_rn, nearest)
HIP_SUPPORT_DEFINE(long long, ll_rz, zero)
HIP_SUPPORT_DEFINE(long long, ll_rd, down)
HIP_SUPPORT_DEFINE(long long, ll_ru, up)
HIP_SUPPORT_DEFINE(unsigned long long, ull_rn, nearest)
HIP_SUPPORT_DEFINE(unsigned long long, ull_rz, zero)
HIP_SUPPORT_DEFINE(unsigned long long, ull_rd, down)
HIP_SUPPORT_DEFINE(unsigned long long, ull_ru, up)
#undef HIP_SUPPORT_DEFINE

} // namespace hip_support

#endif
#endif
