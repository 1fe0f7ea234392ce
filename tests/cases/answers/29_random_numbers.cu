// The same seed gives the same numbers. The expected ones are those of cuRAND 10.4, run on the host.
#define QUALIFIERS static inline __host__ __device__
#include "both_sides.h"
#include <curand_kernel.h>

template <class State>
__host__ __device__ int draw(unsigned long long seed, unsigned first, float uniform, double fine, float normal,
                             float partner, double fine_normal, unsigned last) {
  State state;
  curand_init(seed, 5, 9, &state);
  EXPECT(curand(&state) == first);
  EXPECT(fabs(curand_uniform(&state) - uniform) < 1e-7);
  EXPECT(curand_uniform_double(&state) == fine);
  EXPECT(fabs(curand_normal(&state) - normal) < 1e-4);
  EXPECT(fabs(curand_normal(&state) - partner) < 1e-4);
  EXPECT(fabs(curand_normal_double(&state) - fine_normal) < 1e-12);
  EXPECT(curand(&state) == last);
  return 0;
}

__host__ __device__ int first_failure() {
  curandStatePhilox4_32_10_t state;
  curand_init(7, 1, 0, &state);
  const auto four = curand_uniform4_double(&state);
  EXPECT(four.x == 0.17173542707262085 && four.w == 0.34698797964179257);
  const int lines[] = {
      draw<curandState>(1234, 415430802u, 0.273132086f, 0.51854963644414109, -1.306113f, -1.56078482f,
                        -0.26088952442241559, 1298171035u),
      draw<curandStateXORWOW_t>(0xfedcba9876543210, 3480618707u, 0.89162612f, 0.86497132272001886, -1.41638124f,
                                -0.330458164f, 0.18848202265836408, 2835062330u),
      draw<curandStatePhilox4_32_10_t>(1234, 3633236749u, 0.0334339775f, 0.81995141576044261, 0.733725607f,
                                       0.142447397f, -0.91532456029348819, 591701816u)};
  return lines[0] ? lines[0] : lines[1] ? lines[1] : lines[2];
}
