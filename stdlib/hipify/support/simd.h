// CUDA's SIMD intrinsics, which treat a word as two halves (__vadd2) or as four bytes (__vadd4).
#ifndef HIP_SUPPORT_SIMD_H
#define HIP_SUPPORT_SIMD_H
#ifdef __HIPCC__

#include <hip/hip_runtime.h>

namespace hip_support {
namespace simd {

enum Sign { Unsigned, Signed };

// A worse match than any integer parameter, so that a project's own function of these names is always chosen.
struct Word {
  unsigned bits;
  template <class T> __host__ __device__ Word(T value) : bits(value) {}
};

template <int Width, Sign S> struct Part {
  static constexpr unsigned mask = (1u << Width) - 1;
  static constexpr int least = S == Signed ? -(1 << (Width - 1)) : 0, most = least + int(mask);

  __host__ __device__ static int at(Word word, int shift) { return int(((word.bits >> shift) - least) & mask) + least; }
  __host__ __device__ static int clamp(int x) { return x < least ? least : x > most ? most : x; }
};

} // namespace simd
} // namespace hip_support

// `result` is worked out from each pair of parts, `x` and `y`. It is then put in their place, or added up.
#define HIP_SUPPORT_PARTS(name, width, sign, parameters, b, result, placed)                                            \
  __device__ inline unsigned(name) parameters {                                                                        \
    using Part = hip_support::simd::Part<width, hip_support::simd::sign>;                                              \
    unsigned word = 0;                                                                                                 \
    for (int shift = 0; shift < 32; shift += width) {                                                                  \
      const int x = Part::at(a, shift), y = Part::at(b, shift);                                                        \
      word += (unsigned(result) & Part::mask) << (placed ? shift : 0);                                                 \
    }                                                                                                                  \
    return word;                                                                                                       \
  }
#define HIP_SUPPORT_BINARY(halves, bytes, sign, result)                                                                \
  HIP_SUPPORT_PARTS(halves, 16, sign, (hip_support::simd::Word a, hip_support::simd::Word b), b, result, true)         \
  HIP_SUPPORT_PARTS(bytes, 8, sign, (hip_support::simd::Word a, hip_support::simd::Word b), b, result, true)
#define HIP_SUPPORT_FROM_ZERO(halves, bytes, result)                                                                   \
  HIP_SUPPORT_PARTS(halves, 16, Signed, (hip_support::simd::Word a), 0, result, true)                                  \
  HIP_SUPPORT_PARTS(bytes, 8, Signed, (hip_support::simd::Word a), 0, result, true)
#define HIP_SUPPORT_SUMMED(halves, bytes, sign, result)                                                                \
  HIP_SUPPORT_PARTS(halves, 16, sign, (hip_support::simd::Word a, hip_support::simd::Word b), b, result, false)        \
  HIP_SUPPORT_PARTS(bytes, 8, sign, (hip_support::simd::Word a, hip_support::simd::Word b), b, result, false)

HIP_SUPPORT_BINARY(__vadd2, __vadd4, Unsigned, x + y)
HIP_SUPPORT_BINARY(__vaddss2, __vaddss4, Signed, Part::clamp(x + y))
HIP_SUPPORT_BINARY(__vaddus2, __vaddus4, Unsigned, Part::clamp(x + y))
HIP_SUPPORT_BINARY(__vsub2, __vsub4, Unsigned, x - y)
HIP_SUPPORT_BINARY(__vsubss2, __vsubss4, Signed, Part::clamp(x - y))
HIP_SUPPORT_BINARY(__vsubus2, __vsubus4, Unsigned, Part::clamp(x - y))
HIP_SUPPORT_BINARY(__vabsdiffs2, __vabsdiffs4, Signed, __builtin_abs(x - y))
HIP_SUPPORT_BINARY(__vabsdiffu2, __vabsdiffu4, Unsigned, __builtin_abs(x - y))
HIP_SUPPORT_BINARY(__vmaxs2, __vmaxs4, Signed, x > y ? x : y)
HIP_SUPPORT_BINARY(__vmaxu2, __vmaxu4, Unsigned, x > y ? x : y)
HIP_SUPPORT_BINARY(__vmins2, __vmins4, Signed, x < y ? x : y)
HIP_SUPPORT_BINARY(__vminu2, __vminu4, Unsigned, x < y ? x : y)

// An average rounds away from zero, and a halved sum rounds down.
HIP_SUPPORT_BINARY(__vavgs2, __vavgs4, Signed, (x + y + (x + y >= 0)) >> 1)
HIP_SUPPORT_BINARY(__vavgu2, __vavgu4, Unsigned, (x + y + 1) >> 1)
HIP_SUPPORT_BINARY(__vhaddu2, __vhaddu4, Unsigned, (x + y) >> 1)

// For true, __vcmp gives all ones and __vset gives 1.
HIP_SUPPORT_BINARY(__vcmpeq2, __vcmpeq4, Unsigned, -(x == y))
HIP_SUPPORT_BINARY(__vcmpne2, __vcmpne4, Unsigned, -(x != y))
HIP_SUPPORT_BINARY(__vcmpges2, __vcmpges4, Signed, -(x >= y))
HIP_SUPPORT_BINARY(__vcmpgeu2, __vcmpgeu4, Unsigned, -(x >= y))
HIP_SUPPORT_BINARY(__vcmpgts2, __vcmpgts4, Signed, -(x > y))
HIP_SUPPORT_BINARY(__vcmpgtu2, __vcmpgtu4, Unsigned, -(x > y))
HIP_SUPPORT_BINARY(__vcmples2, __vcmples4, Signed, -(x <= y))
HIP_SUPPORT_BINARY(__vcmpleu2, __vcmpleu4, Unsigned, -(x <= y))
HIP_SUPPORT_BINARY(__vcmplts2, __vcmplts4, Signed, -(x < y))
HIP_SUPPORT_BINARY(__vcmpltu2, __vcmpltu4, Unsigned, -(x < y))
HIP_SUPPORT_BINARY(__vseteq2, __vseteq4, Unsigned, x == y)
HIP_SUPPORT_BINARY(__vsetne2, __vsetne4, Unsigned, x != y)
HIP_SUPPORT_BINARY(__vsetges2, __vsetges4, Signed, x >= y)
HIP_SUPPORT_BINARY(__vsetgeu2, __vsetgeu4, Unsigned, x >= y)
HIP_SUPPORT_BINARY(__vsetgts2, __vsetgts4, Signed, x > y)
HIP_SUPPORT_BINARY(__vsetgtu2, __vsetgtu4, Unsigned, x > y)
HIP_SUPPORT_BINARY(__vsetles2, __vsetles4, Signed, x <= y)
HIP_SUPPORT_BINARY(__vsetleu2, __vsetleu4, Unsigned, x <= y)
HIP_SUPPORT_BINARY(__vsetlts2, __vsetlts4, Signed, x < y)
HIP_SUPPORT_BINARY(__vsetltu2, __vsetltu4, Unsigned, x < y)

// Here `y` is 0.
HIP_SUPPORT_FROM_ZERO(__vneg2, __vneg4, y - x)
HIP_SUPPORT_FROM_ZERO(__vnegss2, __vnegss4, Part::clamp(y - x))
HIP_SUPPORT_FROM_ZERO(__vabs2, __vabs4, __builtin_abs(y - x))
HIP_SUPPORT_FROM_ZERO(__vabsss2, __vabsss4, Part::clamp(__builtin_abs(y - x)))

HIP_SUPPORT_SUMMED(__vsads2, __vsads4, Signed, __builtin_abs(x - y))
HIP_SUPPORT_SUMMED(__vsadu2, __vsadu4, Unsigned, __builtin_abs(x - y))

#undef HIP_SUPPORT_PARTS
#undef HIP_SUPPORT_BINARY
#undef HIP_SUPPORT_FROM_ZERO
#undef HIP_SUPPORT_SUMMED

#endif
#endif
