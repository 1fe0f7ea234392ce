// PTX's floating-point arithmetic, comparisons and conversions. Each has its instruction's name and operands.
#ifndef HIP_SUPPORT_PTX_FLOAT_H
#define HIP_SUPPORT_PTX_FLOAT_H
#include "convert.h"
#ifdef __HIPCC__

namespace hip_ptx {

// The modifiers, joined by `|`. With none, a result is rounded to nearest.
enum Modifier { rn = 0, rz = 1, rm = 2, rp = 3, ftz = 4, sat = 8, relu = 16, nan = 32, satfinite = 64 };
__host__ __device__ constexpr hip_support::Round rounding(int modifiers) { return hip_support::Round(modifiers & 3); }

template <int M> __host__ __device__ inline float flushed(float x) {
  return M & ftz && std::fabs(x) < __FLT_MIN__ ? std::copysign(0.0f, x) : x;
}
template <int M, class T> __host__ __device__ inline T flushed(T x) { return x; }

template <int M, class T> __host__ __device__ inline T clamped(T x) {
  if (M & sat) return x > 1 ? 1 : x > 0 ? x : 0;
  return M & relu && x <= 0 ? 0 : x;
}

// How the registers of a type hold numbers. `apply` does an operation, which takes a direction and then
// the operands as floats or doubles. The 16-bit formats are in ptx_half.h.
template <class T> struct Format {
  using Register = T;
  template <int M, class Operation, class... Operands>
  __host__ __device__ static T apply(Operation operation, Operands... operands) {
    return clamped<M>(flushed<M>(T(operation(rounding(M), flushed<M>(operands)...))));
  }
  template <int M> __host__ __device__ static T read(T x) { return flushed<M>(x); }
  template <int M, class From> __host__ __device__ static T from(From x) {
    return clamped<M>(flushed<M>(hip_support::to_floating<T>(x, rounding(M))));
  }
};
template <class T> using Register = typename Format<T>::Register;

// `result` is worked out from the numbers `x` and `y`, and the direction `mode`.
#define HIP_SUPPORT_UNARY(name, result)                                                                                \
  template <class T, int M = 0> __host__ __device__ inline Register<T> name(Register<T> a) {                           \
    return Format<T>::template apply<M>([](auto mode, auto x) { return (void)mode, result; }, a);                      \
  }
#define HIP_SUPPORT_BINARY(name, result)                                                                               \
  template <class T, int M = 0> __host__ __device__ inline Register<T> name(Register<T> a, Register<T> b) {            \
    return Format<T>::template apply<M>([](auto mode, auto x, auto y) { return (void)mode, result; }, a, b);           \
  }

HIP_SUPPORT_BINARY(add, hip_support::rounded_sum(x, y, mode))
HIP_SUPPORT_BINARY(sub, hip_support::rounded_sum(x, -y, mode))
HIP_SUPPORT_BINARY(mul, hip_support::rounded_product(x, y, mode))
HIP_SUPPORT_BINARY(div, hip_support::rounded_quotient(x, y, mode))
HIP_SUPPORT_BINARY(fmin, M & nan && (x != x || y != y) ? x + y : std::fmin(x, y))
HIP_SUPPORT_BINARY(fmax, M & nan && (x != x || y != y) ? x + y : std::fmax(x, y))
HIP_SUPPORT_UNARY(rcp, hip_support::rounded_quotient(decltype(x)(1), x, mode))
HIP_SUPPORT_UNARY(sqrt, hip_support::rounded_root(x, mode))
HIP_SUPPORT_UNARY(neg, -x)
HIP_SUPPORT_UNARY(fabs, std::fabs(x))
HIP_SUPPORT_UNARY(ex2, std::exp2(x))
HIP_SUPPORT_UNARY(tanh, std::tanh(x))
HIP_SUPPORT_UNARY(whole, hip_support::whole(x, rounding(M)))

#undef HIP_SUPPORT_UNARY
#undef HIP_SUPPORT_BINARY

template <class T, int M = 0> __host__ __device__ inline Register<T> fma(Register<T> a, Register<T> b, Register<T> c) {
  const auto operation = [](auto mode, auto x, auto y, auto z) { return hip_support::rounded_fma(x, y, z, mode); };
  return Format<T>::template apply<M>(operation, a, b, c);
}

// A comparison is the outcomes for which it is true, joined by `|`.
enum Outcome { lt = 1, eq = 2, gt = 4, unordered = 8 };
template <class T, int Outcomes, int M = 0> __host__ __device__ inline bool compare(Register<T> a, Register<T> b) {
  const auto x = Format<T>::template read<M>(a), y = Format<T>::template read<M>(b);
  return Outcomes & (x < y ? lt : x == y ? eq : x > y ? gt : unordered);
}

template <class To, class From, int M = 0> __host__ __device__ inline Register<To> cvt(Register<From> a) {
  return Format<To>::template from<M>(Format<From>::template read<M>(a));
}

template <class To, class From, int M = 0> __host__ __device__ inline To cvt_integer(Register<From> a) {
  return hip_support::to_integer<To>(Format<From>::template read<M>(a), rounding(M));
}

// To TensorFloat-32, with ties away from zero.
__host__ __device__ inline unsigned cvt_tf32(float a) {
  const auto bits = hip_support::bit_cast<unsigned>(a);
  return (std::isfinite(a) ? bits + 0x1000 : bits) & ~0x1fffu;
}

} // namespace hip_ptx

#endif
#endif
