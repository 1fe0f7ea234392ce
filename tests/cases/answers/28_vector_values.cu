// CUDA's vectors are plain structs, so the elements that braces leave out are 0.
#include "both_sides.h"
#include <cuComplex.h>

typedef float4 real4;

// HIP has an operator of its own, which multiplies element by element.
__host__ __device__ cuComplex operator*(cuComplex a, cuComplex b) { return cuCmulf(a, b); }

struct Body {
  float4 x;
  __host__ __device__ explicit Body(float first) : x{first} {}
};

template <class V> __host__ __device__ bool is(V v, float x, float y, float z, float w) {
  return v.x == x && v.y == y && v.z == z && v.w == w;
}

__host__ __device__ int first_failure() {
  const float scale = 3;
  float4 one{1}, two = {1, 2};
  real4 zero = {0};
  struct float4 scaled{scale};
  float4 copy{two};
  EXPECT(is(one, 1, 0, 0, 0) && is(two, 1, 2, 0, 0) && is(zero, 0, 0, 0, 0));
  EXPECT(is(scaled, 3, 0, 0, 0) && is(copy, 1, 2, 0, 0));
  EXPECT(is(int4{-7}, -7, 0, 0, 0) && is(float4{two.y}, 2, 0, 0, 0));
  const Body body(8);
  float4 doubled{scale * 2}, member = {body.x};
  EXPECT(is(doubled, 6, 0, 0, 0) && is(member, 8, 0, 0, 0));
  copy = {5};
  EXPECT(is(copy, 5, 0, 0, 0));

  float4 named = {.x = 4, .y = 6};
  float4 cleared[3] = {0}, flat[2] = {1, 2, 3, 4, 5}, nested[2] = {{1}, {2, 3}};
  EXPECT(is(named, 4, 6, 0, 0) && is(cleared[0], 0, 0, 0, 0) && is(cleared[2], 0, 0, 0, 0));
  EXPECT(is(flat[0], 1, 2, 3, 4) && is(flat[1], 5, 0, 0, 0) && is(nested[0], 1, 0, 0, 0) && is(nested[1], 2, 3, 0, 0));

  const cuComplex real = {2}, imaginary = {0, 3};
  EXPECT((real * imaginary).y == 6 && (imaginary * imaginary).x == -9);
  const cuComplex huge = {3e30f, 4e30f}, tiny = {0, 1e-30f};
  EXPECT(fabs(cuCabsf(huge) / 5e30 - 1) < 1e-6 && fabs(cuCdivf(tiny, tiny).x - 1) < 1e-6);
  return 0;
}
