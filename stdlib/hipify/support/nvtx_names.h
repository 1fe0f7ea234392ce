// NVTX's names for streams and the like. They only label a profile, and <roctracer/roctx.h> has none.
#ifndef HIP_SUPPORT_NVTX_NAMES_H
#define HIP_SUPPORT_NVTX_NAMES_H

#define nvtxNameCudaDeviceA(object, name) ((void)(object), (void)(name))
#define nvtxNameCudaEventA(object, name) ((void)(object), (void)(name))
#define nvtxNameCudaStreamA(object, name) ((void)(object), (void)(name))
#define nvtxNameCuContextA(object, name) ((void)(object), (void)(name))
#define nvtxNameCuDeviceA(object, name) ((void)(object), (void)(name))
#define nvtxNameCuEventA(object, name) ((void)(object), (void)(name))
#define nvtxNameCuStreamA(object, name) ((void)(object), (void)(name))
#define nvtxNameCategoryA(object, name) ((void)(object), (void)(name))
#define nvtxNameOsThreadA(object, name) ((void)(object), (void)(name))

#endif
