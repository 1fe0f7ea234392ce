// A float gives a float, and the host has CUDA's extra functions too. The expected values are mpmath's.
#define PI 3.14159265f
#include <cuda_runtime.h>

#include "both_sides.h"

__host__ __device__ bool is_near(double got, double exact) { return fabs(got / exact - 1) < 1e-14; }

__host__ __device__ int first_failure() {
  static_assert(sizeof rsqrt(4.0f) == 4 && sizeof exp10(1.0f) == 4 && sizeof erfinv(0.5f) == 4, "these are floats");
  float sine, cosine;
  sincos(0.0f, &sine, &cosine);
  EXPECT(sine == 0 && cosine == 1);
  sincospi(1.5f, &sine, &cosine);
  EXPECT(sine == -1 && cosine == 0);
  EXPECT(fabs(rsqrtf(4) - 0.5) < 1e-6 && fabs(rcbrt(8.0f) - 0.5) < 1e-6 && fabs(j0(1.0f) - 0.7651977) < 1e-5);
  EXPECT(is_near(sinpi(1000.3), 0.80901699437486345) && is_near(cospi(-2.7), -0.58778525229247358));
  EXPECT(is_near(erfinv(0.3), 0.27246271472675435) && is_near(erfinv(-0.999999), -3.4589107372754988));
  EXPECT(is_near(erfcinv(1e-100), 15.065574702592646) && is_near(erfcinv(1.7), -0.73286907795921678));
  EXPECT(is_near(erfcx(3.0), 0.17900115118138995) && is_near(erfcx(200.0), 0.0028209126572120464));
  EXPECT(is_near(normcdf(-9.0), 1.1285884059538406e-19) && is_near(normcdfinv(0.975), 1.9599639845400539));
  EXPECT(erfinv(1.0) > 1e308 && erfinv(0.0) == 0 && erfinv(2.0) != erfinv(2.0));
  return 0;
}
