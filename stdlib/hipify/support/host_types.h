/* CUDA's vector types and __align__, for a file that the host's compiler reads.
   HIP's headers give C no vector types. Those that they hold for it are not aligned as in C++, so a struct
   that C and a kernel share would have two layouts. */
#ifndef HIP_SUPPORT_HOST_TYPES_H
#define HIP_SUPPORT_HOST_TYPES_H

#if !defined(__align__) && !defined(__HIPCC__)
#define __align__(x) __attribute__((aligned(x)))
#endif

#ifndef __cplusplus
#include <hip/amd_detail/amd_hip_vector_types.h>

/* A typedef may be repeated, and then takes the larger alignment. */
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wtypedef-redefinition"
#endif
#define HIP_SUPPORT_ALIGN(type) __extension__ typedef type type __attribute__((aligned(sizeof(type))));
#define HIP_SUPPORT_ALIGN_ALL(name) \
  HIP_SUPPORT_ALIGN(name##2) HIP_SUPPORT_ALIGN(name##4) HIP_SUPPORT_ALIGN(u##name##2) HIP_SUPPORT_ALIGN(u##name##4)
HIP_SUPPORT_ALIGN_ALL(char)
HIP_SUPPORT_ALIGN_ALL(short)
HIP_SUPPORT_ALIGN_ALL(int)
HIP_SUPPORT_ALIGN_ALL(long)
HIP_SUPPORT_ALIGN_ALL(longlong)
HIP_SUPPORT_ALIGN(float2)
HIP_SUPPORT_ALIGN(float4)
HIP_SUPPORT_ALIGN(double2)
HIP_SUPPORT_ALIGN(double4)
#ifdef __clang__
#pragma clang diagnostic pop
#endif
#endif

#endif
