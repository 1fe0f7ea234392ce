/* CUDA's magnitudes and quotients of complex numbers. HIP's square their arguments, so for floats beyond
   1e19 or below 1e-19 they give infinity, 0 or a NaN. This is C too. */
#ifndef HIP_SUPPORT_COMPLEX_RANGE_H
#define HIP_SUPPORT_COMPLEX_RANGE_H

#include <hip/hip_complex.h>
#include <math.h>

#define HIP_SUPPORT_DEFINE(Real, Complex, f)                                                                           \
  __host__ __device__ static inline Real hip_support_cabs##f(Complex z) { return hypot##f(z.x, z.y); }                 \
  __host__ __device__ static inline Complex hip_support_cdiv##f(Complex a, Complex b) {                                \
    const Real scale = 1 / (fabs##f(b.x) + fabs##f(b.y));                                                              \
    return hipCdiv##f(make_##Complex(a.x * scale, a.y * scale), make_##Complex(b.x * scale, b.y * scale));             \
  }
HIP_SUPPORT_DEFINE(float, hipFloatComplex, f)
HIP_SUPPORT_DEFINE(double, hipDoubleComplex, )
#undef HIP_SUPPORT_DEFINE

#endif
