// PTX's 16-bit floating-point types, for the instructions of ptx_float.h. Registers hold their bits.
#ifndef HIP_SUPPORT_PTX_HALF_H
#define HIP_SUPPORT_PTX_HALF_H
#include "ptx_float.h"
#ifdef __HIPCC__

namespace hip_ptx {

template <class Layout> struct Half;
template <class T> struct Pair;
using f16 = Half<hip_support::Fp16>;
using bf16 = Half<hip_support::Bf16>;
using f16x2 = Pair<f16>;
using bf16x2 = Pair<bf16>;

template <class Layout> struct Format<Half<Layout>> {
  using Register = uint16_t;

  // The operation is done in float and rounded to odd, so that only the second rounding counts.
  template <int M, class Operation, class... Operands>
  __host__ __device__ static uint16_t apply(Operation operation, Operands... operands) {
    const float exact_enough = operation(hip_support::Round::odd, Layout::widened(flush<M>(operands))...);
    return flush<M>(Layout::nearest(clamped<M>(exact_enough)));
  }

  // In a conversion, `ftz` is about the float.
  template <int M> __host__ __device__ static float read(uint16_t bits) { return Layout::widened(bits); }
  template <int M, class From> __host__ __device__ static uint16_t from(From x) {
    const uint16_t bits = hip_support::narrowed<Layout>(clamped<M>(x), rounding(M));
    return M & satfinite && std::isinf(Layout::widened(bits)) ? bits - 1 : bits;
  }

  template <int M> __host__ __device__ static uint16_t flush(uint16_t bits) {
    const uint16_t exponent = Layout::nearest(__builtin_inff());
    return M & ftz && !(bits & exponent) ? bits & 0x8000 : bits;
  }
};

template <class T> struct Format<Pair<T>> {
  using Register = uint32_t;

  template <int M, class Operation, class... Operands>
  __host__ __device__ static uint32_t apply(Operation operation, Operands... operands) {
    const uint32_t high = Format<T>::template apply<M>(operation, operands >> 16 ...);
    return high << 16 | Format<T>::template apply<M>(operation, operands...);
  }
};

template <class T, int M = 0> __host__ __device__ inline uint32_t cvt_pair(float high, float low) {
  return uint32_t(cvt<T, float, M>(high)) << 16 | cvt<T, float, M>(low);
}

// The usual instructions on pairs of halves are single instructions on AMD's GPUs too.
typedef _Float16 Halves __attribute__((ext_vector_type(2)));
__host__ __device__ inline Halves halves(uint32_t bits) {
  return hip_support::bit_cast<Halves>(hip_support::opaque(bits));
}
__host__ __device__ inline uint32_t packed(Halves x) { return hip_support::opaque(hip_support::bit_cast<uint32_t>(x)); }

template <> __host__ __device__ inline uint32_t add<f16x2>(uint32_t a, uint32_t b) {
  return packed(halves(a) + halves(b));
}
template <> __host__ __device__ inline uint32_t sub<f16x2>(uint32_t a, uint32_t b) {
  return packed(halves(a) - halves(b));
}
template <> __host__ __device__ inline uint32_t mul<f16x2>(uint32_t a, uint32_t b) {
  return packed(halves(a) * halves(b));
}
#ifdef __HIP_DEVICE_COMPILE__
template <> __host__ __device__ inline uint32_t fma<f16x2>(uint32_t a, uint32_t b, uint32_t c) {
  return packed(__builtin_elementwise_fma(halves(a), halves(b), halves(c)));
}
#endif

} // namespace hip_ptx

#endif
#endif
