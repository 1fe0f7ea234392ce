#pragma once
#ifdef __CUDA_ARCH__
#define APP_ARCH __CUDA_ARCH__
#else
#define APP_ARCH 0
#endif
#define APP_AMPERE 800
#define APP_AT_LEAST(arch) (APP_ARCH >= (arch))
#if defined(__CUDACC_VER_MAJOR__) && __CUDACC_VER_MAJOR__ >= 11
#define APP_HAS_REDUX 1
#endif
