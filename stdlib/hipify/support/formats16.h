// The 16-bit floating-point formats, held as their bits, so that no 16-bit header of HIP's is needed.
#ifndef HIP_SUPPORT_FORMATS16_H
#define HIP_SUPPORT_FORMATS16_H
#include "bits.h"
#ifdef __HIPCC__

namespace hip_support {

struct Fp16 {
  __host__ __device__ static float widened(uint16_t bits) { return bit_cast<_Float16>(bits); }
  __host__ __device__ static uint16_t nearest(float x) { return bit_cast<uint16_t>(_Float16(x)); }
};

struct Bf16 {
  __host__ __device__ static float widened(uint16_t bits) { return bit_cast<float>(uint32_t(bits) << 16); }
  __host__ __device__ static uint16_t nearest(float x) {
    const auto bits = bit_cast<uint32_t>(x);
    return x != x ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  }
};

} // namespace hip_support

#endif
#endif
