// CUDA's mathematics that HIP has only for a double or only on the GPU. Without this, rsqrt(2.0f) is a double,
// and the host cannot call erfinv.
// Each is a template, so a function of the same name, ROCm's, the C library's or the project's, is chosen before it.
#ifndef HIP_SUPPORT_MATH_OVERLOADS_H
#define HIP_SUPPORT_MATH_OVERLOADS_H
#ifdef __HIPCC__

#include <hip/hip_runtime.h>
#include <math.h>

namespace hip_support {
// The host's versions, with digits to spare for a double.
namespace wide {

// Programs have macros with the usual names for these.
constexpr long double half_turn = 3.14159265358979323846264L, root_of_pi = 1.77245385090551602729817L;
constexpr long double root_of_2 = 1.41421356237309504880169L;

// The reduction is exact, so an integer gives 0.
inline long double sin_pi(long double x) {
  const long double angle = remainderl(x, 2), size = fabsl(angle);
  return size == 0 || size == 1 ? copysignl(0, x) : sinl(half_turn * copysignl(fminl(size, 1 - size), angle));
}
inline long double cos_pi(long double x) { return sinl(half_turn * (0.5L - fabsl(remainderl(x, 2)))); }

inline long double scaled_erfc(long double x) {
  if (!(x > 25)) return expl(x * x) * erfcl(x);
  long double sum = 1;
  for (int term = 10; term > 0; term--) sum = 1 - sum * (2 * term - 1) / (2 * x * x);
  return sum / (x * root_of_pi);
}

// Both inverses use Newton's method. This one is for results near 0.
inline long double small_inverse_erf(long double y) {
  long double x = y;
  for (int step = 0; step < 7 && y != 0; step++) x -= (erfl(x) - y) * expl(x * x) * root_of_pi / 2;
  return x;
}
inline long double inverse_erfc(long double y) {
  if (y > 1.5L) return -inverse_erfc(2 - y);
  if (y > 0.5L) return small_inverse_erf(1 - y);
  long double x = sqrtl(-logl(y));
  for (int step = 0; step < 7 && y != 0; step++) x += logl(erfcl(x) / y) * scaled_erfc(x) * root_of_pi / 2;
  return x;
}
inline long double inverse_erf(long double y) {
  return fabsl(y) < 0.5L ? small_inverse_erf(y) : (y < 0 ? -1 : 1) * inverse_erfc(1 - fabsl(y));
}

} // namespace wide
} // namespace hip_support

// The names are in brackets in case they are also macros.
#define HIP_SUPPORT_FOR_FLOAT(name)                                                                                    \
  template <int = 0> __host__ __device__ inline float(name)(float x) { return (name##f)(x); }
#define HIP_SUPPORT_ON_HOST(name, ...)                                                                                 \
  template <int = 0> __host__ inline double(name)(double x) {                                                          \
    using namespace hip_support::wide;                                                                                 \
    return __VA_ARGS__;                                                                                                \
  }                                                                                                                    \
  template <int = 0> __host__ inline float(name##f)(float x) { return (name)(double(x)); }                             \
  HIP_SUPPORT_FOR_FLOAT(name)

HIP_SUPPORT_ON_HOST(rsqrt, 1 / sqrtl(x))
HIP_SUPPORT_ON_HOST(rcbrt, 1 / cbrtl(x))
HIP_SUPPORT_ON_HOST(sinpi, sin_pi(x))
HIP_SUPPORT_ON_HOST(cospi, cos_pi(x))
HIP_SUPPORT_ON_HOST(erfcx, scaled_erfc(x))
HIP_SUPPORT_ON_HOST(erfinv, inverse_erf(x))
HIP_SUPPORT_ON_HOST(erfcinv, inverse_erfc(x))
HIP_SUPPORT_ON_HOST(normcdf, erfcl(-x / root_of_2) / 2)
HIP_SUPPORT_ON_HOST(normcdfinv, -root_of_2 * inverse_erfc(2.0L * x))
HIP_SUPPORT_FOR_FLOAT(exp10)
HIP_SUPPORT_FOR_FLOAT(j0)
HIP_SUPPORT_FOR_FLOAT(j1)
HIP_SUPPORT_FOR_FLOAT(y0)
HIP_SUPPORT_FOR_FLOAT(y1)
#undef HIP_SUPPORT_FOR_FLOAT
#undef HIP_SUPPORT_ON_HOST

template <int = 0> __host__ __device__ inline float(jn)(int order, float x) { return (jnf)(order, x); }
template <int = 0> __host__ __device__ inline float(yn)(int order, float x) { return (ynf)(order, x); }
template <int = 0> __device__ inline float(cyl_bessel_i0)(float x) { return (cyl_bessel_i0f)(x); }
template <int = 0> __device__ inline float(cyl_bessel_i1)(float x) { return (cyl_bessel_i1f)(x); }

template <int = 0> __host__ inline void(sincospi)(double x, double *sine, double *cosine) {
  *sine = (sinpi)(x), *cosine = (cospi)(x);
}
template <int = 0> __host__ inline void(sincospif)(float x, float *sine, float *cosine) {
  *sine = (sinpif)(x), *cosine = (cospif)(x);
}
template <int = 0> __host__ __device__ inline void(sincospi)(float x, float *sine, float *cosine) {
  (sincospif)(x, sine, cosine);
}
template <int = 0> __host__ __device__ inline void(sincos)(float x, float *sine, float *cosine) {
  (sincosf)(x, sine, cosine);
}

#endif
#endif
