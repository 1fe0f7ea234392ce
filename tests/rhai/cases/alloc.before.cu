#include <cuda_runtime.h>

void grow(float** p) { ACME_CUDA(cudaMalloc(p, 64)); }
