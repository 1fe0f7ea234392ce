// PTX's shfl, whose operand `c` holds the last lane to read from and a mask that splits the warp into segments.
#ifndef HIP_SUPPORT_PTX_SHUFFLE_H
#define HIP_SUPPORT_PTX_SHUFFLE_H
#include "warp_lanes.h"
#include "warp_shuffle.h"
#ifdef __HIPCC__

namespace hip_ptx {

enum Shuffle { up, down, bfly, idx };

// A lane whose source is out of range keeps its own value, and gets false in `in_range`.
template <Shuffle Mode>
__device__ inline unsigned shfl(unsigned mask, unsigned value, unsigned b, unsigned c, bool *in_range = nullptr) {
  const int lane = warp32::lane_id(), distance = b & 31, segment = c >> 8 & 31;
  const int first = lane & segment, limit = first | (c & 31 & ~segment);
  const int source = Mode == up     ? lane - distance
                     : Mode == down ? lane + distance
                     : Mode == bfly ? lane ^ distance
                                    : first | (distance & ~segment);
  const bool is_valid = Mode == up ? source >= limit : source <= limit;
  if (in_range) *in_range = is_valid;
  return warp32::shfl_sync(mask, value, is_valid ? source : lane);
}

} // namespace hip_ptx

#endif
#endif
