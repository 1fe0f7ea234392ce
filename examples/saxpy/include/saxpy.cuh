// y = a * x + y, one thread to an element.
#ifndef SAXPY_CUH
#define SAXPY_CUH

template <typename T> __global__ void saxpy(int n, T a, const T *x, T *y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

#endif
