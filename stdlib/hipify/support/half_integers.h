// CUDA's conversions between half and the integers, such as __half2int_rn and __int2half_rd.
// HIP has these names, but each is a plain cast, whatever rounding its name asks for.
#ifndef HIP_SUPPORT_HALF_INTEGERS_H
#define HIP_SUPPORT_HALF_INTEGERS_H
#include "convert.h"
#ifdef __HIPCC__

#include <hip/hip_fp16.h>

namespace hip_support {

#define HIP_SUPPORT_DEFINE(Integer, name, suffix, mode)                                                                \
  __host__ __device__ inline Integer half2##name##suffix(__half x) {                                                   \
    return to_integer<Integer>(__half2float(x), Round::mode);                                                          \
  }                                                                                                                    \
  __host__ __device__ inline __half name##2half##suffix(Integer x) {                                                   \
    return bit_cast<__half>(narrowed<Fp16>(x, Round::mode));                                                           \
  }
#define HIP_SUPPORT_EACH_WAY(Integer, name)                                                                            \
  HIP_SUPPORT_DEFINE(Integer, name, _rn, nearest)                                                                      \
  HIP_SUPPORT_DEFINE(Integer, name, _rz, zero)                                                                         \
  HIP_SUPPORT_DEFINE(Integer, name, _rd, down)                                                                         \
  HIP_SUPPORT_DEFINE(Integer, name, _ru, up)

HIP_SUPPORT_EACH_WAY(short, short)
HIP_SUPPORT_EACH_WAY(unsigned short, ushort)
HIP_SUPPORT_EACH_WAY(int, int)
HIP_SUPPORT_EACH_WAY(unsigned, uint)
HIP_SUPPORT_EACH_WAY(long long, ll)
HIP_SUPPORT_EACH_WAY(unsigned long long, ull)
#undef HIP_SUPPORT_DEFINE
#undef HIP_SUPPORT_EACH_WAY

} // namespace hip_support

#endif
#endif
