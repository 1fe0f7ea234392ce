#include <hip/hip_runtime.h>

void grow(float** p) { ACME_HIP(hipMalloc(p, 64)); }
