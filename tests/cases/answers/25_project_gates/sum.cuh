#pragma once
#include "config.h"

__device__ inline int warpSum(int v) {
#if APP_HAS_REDUX && APP_AT_LEAST(APP_AMPERE)
  return __reduce_add_sync(0xffffffff, v);
#elif APP_AT_LEAST(300)
  for (int d = 16; d; d /= 2) v += __shfl_xor_sync(0xffffffff, v, d);
  return v;
#else
  return -1;
#endif
}

__device__ inline void count(int *counter) {
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208 && APP_AT_LEAST(700)
  __nv_atomic_fetch_add(counter, 1, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
#else
  atomicAdd(counter, 1);
#endif
}
