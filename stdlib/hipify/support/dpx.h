// CUDA's intrinsics for dynamic programming, such as __vimax3_s32 and __viaddmin_s16x2_relu.
// Each is a template only so that a function of the same name, ROCm's or the project's, is chosen before it.
#ifndef HIP_SUPPORT_DPX_H
#define HIP_SUPPORT_DPX_H
#ifdef __HIPCC__

#include <hip/hip_runtime.h>
#include <stdint.h>

namespace hip_support {

// Operations on each part of a word, where a part is a `T`. The best of two is the larger, or else the smaller.
template <class T, bool Larger> struct Dpx {
  __host__ __device__ static bool is_best(unsigned a, unsigned b) { return Larger ? T(a) >= T(b) : T(a) <= T(b); }
  __host__ __device__ static unsigned joined(unsigned low, unsigned high) {
    return sizeof(T) == 4 ? low : (low & 0xffff) | (high & 0xffff0000);
  }
  __host__ __device__ static unsigned best(unsigned a, unsigned b) {
    return joined(is_best(a, b) ? a : b, is_best(a >> 16, b >> 16) ? a : b);
  }
  __host__ __device__ static unsigned sum(unsigned a, unsigned b) { return joined(a + b, (a & 0xffff0000) + b); }
  __host__ __device__ static unsigned relu(unsigned a) { return Dpx<T, true>::best(a, 0); }
};

} // namespace hip_support

#define HIP_SUPPORT_DEFINE(Word, T, larger, name, parameters, result)                                                  \
  template <class = void> __host__ __device__ inline Word(name) parameters {                                           \
    using D = hip_support::Dpx<T, larger>;                                                                             \
    return result;                                                                                                     \
  }
#define HIP_SUPPORT_BOTH(Word, T, prefix, suffix, parameters, result)                                                  \
  HIP_SUPPORT_DEFINE(Word, T, true, prefix##max##suffix, parameters, result)                                           \
  HIP_SUPPORT_DEFINE(Word, T, false, prefix##min##suffix, parameters, result)
#define HIP_SUPPORT_THREE(Word, T, type)                                                                               \
  HIP_SUPPORT_BOTH(Word, T, __vi, 3_##type, (Word a, Word b, Word c), D::best(D::best(a, b), c))                       \
  HIP_SUPPORT_BOTH(Word, T, __viadd, _##type, (Word a, Word b, Word c), D::best(D::sum(a, b), c))
#define HIP_SUPPORT_RELU(Word, T, type)                                                                                \
  HIP_SUPPORT_BOTH(Word, T, __vi, _##type##_relu, (Word a, Word b), D::relu(D::best(a, b)))                            \
  HIP_SUPPORT_BOTH(Word, T, __vi, 3_##type##_relu, (Word a, Word b, Word c), D::relu(D::best(D::best(a, b), c)))       \
  HIP_SUPPORT_BOTH(Word, T, __viadd, _##type##_relu, (Word a, Word b, Word c), D::relu(D::best(D::sum(a, b), c)))
#define HIP_SUPPORT_WHICH(T, type)                                                                                     \
  HIP_SUPPORT_BOTH(T, T, __vib, _##type, (T a, T b, bool *is_a), (*is_a = D::is_best(a, b), D::best(a, b)))
#define HIP_SUPPORT_WHICH_HALVES(T, type)                                                                              \
  HIP_SUPPORT_BOTH(unsigned, T, __vib, _##type, (unsigned a, unsigned b, bool *high_is_a, bool *low_is_a),             \
                   (*high_is_a = D::is_best(a >> 16, b >> 16), *low_is_a = D::is_best(a, b), D::best(a, b)))

HIP_SUPPORT_THREE(int, int, s32)
HIP_SUPPORT_THREE(unsigned, unsigned, u32)
HIP_SUPPORT_THREE(unsigned, int16_t, s16x2)
HIP_SUPPORT_THREE(unsigned, uint16_t, u16x2)
HIP_SUPPORT_RELU(int, int, s32)
HIP_SUPPORT_RELU(unsigned, int16_t, s16x2)
HIP_SUPPORT_WHICH(int, s32)
HIP_SUPPORT_WHICH(unsigned, u32)
HIP_SUPPORT_WHICH_HALVES(int16_t, s16x2)
HIP_SUPPORT_WHICH_HALVES(uint16_t, u16x2)

#undef HIP_SUPPORT_DEFINE
#undef HIP_SUPPORT_BOTH
#undef HIP_SUPPORT_THREE
#undef HIP_SUPPORT_RELU
#undef HIP_SUPPORT_WHICH
#undef HIP_SUPPORT_WHICH_HALVES

#endif
#endif
