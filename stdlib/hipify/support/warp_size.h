// What `warpSize` stands for where sources keep that word. A number would break a variable of that name.
#ifndef HIP_SUPPORT_WARP_SIZE_H
#define HIP_SUPPORT_WARP_SIZE_H
#ifdef __HIPCC__

constexpr int warp32_size = 32;

#endif
#endif
