// CUDA's overloads of min and max. Without them, HIP compares two different types as doubles on the device,
// so min(7, 9u) / 2 is 3.5, and compares everything as ints on the host, so max(0.5, 0.25) is 0.
// Each is a template, so a function of the same name, ROCm's or the project's, is chosen before it.
#ifndef HIP_SUPPORT_MIN_MAX_H
#define HIP_SUPPORT_MIN_MAX_H
#ifdef __HIPCC__

#include <hip/hip_runtime.h>
#include <type_traits>

namespace hip_support {

template <class T>
using IsNumber = std::integral_constant<bool, std::is_arithmetic<T>::value || std::is_enum<T>::value>;

// The type in which C++ compares two different numbers.
template <class A, class B>
using Mixed =
    std::enable_if_t<IsNumber<A>::value && IsNumber<B>::value && !std::is_same<A, B>::value, decltype(+A() + +B())>;

template <class T> __host__ __device__ inline T lesser(T a, T b) { return a < b ? a : b; }
template <class T> __host__ __device__ inline T greater(T a, T b) { return a > b ? a : b; }
// A number wins over a NaN.
__host__ __device__ inline float lesser(float a, float b) { return __builtin_fminf(a, b); }
__host__ __device__ inline float greater(float a, float b) { return __builtin_fmaxf(a, b); }
__host__ __device__ inline double lesser(double a, double b) { return __builtin_fmin(a, b); }
__host__ __device__ inline double greater(double a, double b) { return __builtin_fmax(a, b); }

} // namespace hip_support

// The names are in brackets in case they are also macros. `enable_if` breaks the tie with HIP's own template.
// The unused `int` leaves a call such as min<long>(a, b) to the template that it was written for.
#define HIP_SUPPORT_MIXED(name, pick)                                                                                  \
  template <int = 0, class A, class B, class T = hip_support::Mixed<A, B>>                                             \
  __host__ __device__ inline T(name)(A a, B b) __attribute__((enable_if(true, ""))) {                                  \
    return hip_support::pick(T(a), T(b));                                                                              \
  }
HIP_SUPPORT_MIXED(min, lesser)
HIP_SUPPORT_MIXED(max, greater)
#undef HIP_SUPPORT_MIXED

#define HIP_SUPPORT_ON_HOST(T)                                                                                         \
  template <int = 0> __host__ inline T(min)(T a, T b) { return hip_support::lesser(a, b); }                            \
  template <int = 0> __host__ inline T(max)(T a, T b) { return hip_support::greater(a, b); }
HIP_SUPPORT_ON_HOST(unsigned)
HIP_SUPPORT_ON_HOST(long)
HIP_SUPPORT_ON_HOST(unsigned long)
HIP_SUPPORT_ON_HOST(long long)
HIP_SUPPORT_ON_HOST(unsigned long long)
HIP_SUPPORT_ON_HOST(float)
HIP_SUPPORT_ON_HOST(double)
#undef HIP_SUPPORT_ON_HOST

#endif
#endif
