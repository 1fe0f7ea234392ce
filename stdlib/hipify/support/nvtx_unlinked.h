// NVTX 3 needs no library: its calls do nothing unless a profiler has loaded one. This makes ROCTX's calls do the same.
#ifndef HIP_SUPPORT_NVTX_UNLINKED_H
#define HIP_SUPPORT_NVTX_UNLINKED_H
#if defined(__ELF__) && __has_include(<roctracer/roctx.h>)
#include <roctracer/roctx.h>

#pragma weak roctxMarkA
#pragma weak roctxRangePushA
#pragma weak roctxRangePop
#pragma weak roctxRangeStartA
#pragma weak roctxRangeStop

// With no profiler, NVTX gives -2 for the depth of a range.
static inline void hip_support_mark(const char *message) { if (roctxMarkA) roctxMarkA(message); }
static inline int hip_support_range_push(const char *message) { return roctxRangePushA ? roctxRangePushA(message) : -2; }
static inline int hip_support_range_pop(void) { return roctxRangePop ? roctxRangePop() : -2; }
static inline roctx_range_id_t hip_support_range_start(const char *message) { return roctxRangeStartA ? roctxRangeStartA(message) : 0; }
static inline void hip_support_range_stop(roctx_range_id_t range) { if (roctxRangeStop) roctxRangeStop(range); }

#define roctxMarkA hip_support_mark
#define roctxRangePushA hip_support_range_push
#define roctxRangePop hip_support_range_pop
#define roctxRangeStartA hip_support_range_start
#define roctxRangeStop hip_support_range_stop

#endif
#endif
