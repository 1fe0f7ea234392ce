// CUDA's __fadd_rn and its kin, which round exactly once, to nearest, whatever the compiler's flags.
// HIP has these names, but fuses its sums with its products, and only estimates its roots.
#ifndef HIP_SUPPORT_NEAREST_H
#define HIP_SUPPORT_NEAREST_H
#include "bits.h"
#ifdef __HIPCC__

namespace hip_support {

template <class T> __host__ __device__ inline T unfused_sum(T a, T b) { return opaque(opaque(a) + opaque(b)); }
template <class T> __host__ __device__ inline T unfused_product(T a, T b) { return opaque(opaque(a) * b); }

__host__ __device__ inline float fadd_rn(float a, float b) { return unfused_sum(a, b); }
__host__ __device__ inline float fsub_rn(float a, float b) { return unfused_sum(a, -b); }
__host__ __device__ inline float fmul_rn(float a, float b) { return unfused_product(a, b); }
__host__ __device__ inline double dadd_rn(double a, double b) { return unfused_sum(a, b); }
__host__ __device__ inline double dsub_rn(double a, double b) { return unfused_sum(a, -b); }
__host__ __device__ inline double dmul_rn(double a, double b) { return unfused_product(a, b); }

// Fast-math flags make these approximate in float. A double has so many more digits that its result,
// rounded again, is the nearest float.
__host__ __device__ inline float fdiv_rn(float a, float b) { return float(opaque<double>(a) / opaque<double>(b)); }
__host__ __device__ inline float frcp_rn(float x) { return fdiv_rn(1, x); }
__host__ __device__ inline float fsqrt_rn(float x) { return float(__builtin_sqrt(opaque<double>(x))); }
__host__ __device__ inline float frsqrt_rn(float x) { return float(1 / __builtin_sqrt(opaque<double>(x))); }

} // namespace hip_support

#endif
#endif
