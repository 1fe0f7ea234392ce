// What one value in a vector's braces means in CUDA: a number is the first element, and the others are 0.
// HIP would copy it to every element.
#ifndef HIP_SUPPORT_LONE_VALUE_H
#define HIP_SUPPORT_LONE_VALUE_H
#ifdef __cplusplus

#include <hip/hip_runtime.h>

namespace hip_support {

template <class Vector> __host__ __device__ constexpr Vector lone_value(const Vector &whole) { return whole; }

template <class Vector> __host__ __device__ inline Vector lone_value(decltype(Vector::x) first) {
  Vector vector{};
  vector.x = first;
  return vector;
}

} // namespace hip_support

#endif
#endif
