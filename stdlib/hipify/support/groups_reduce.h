// CUDA's reductions and scans over a group, and their operators.
//
// Within a warp, values are combined in CUDA's order, so floating-point results have the same bits.
#ifndef HIP_SUPPORT_GROUPS_REDUCE_H
#define HIP_SUPPORT_GROUPS_REDUCE_H
#include "groups_tile.h"
#ifdef __HIPCC__

namespace cooperative_groups32 {

class coalesced_group;

template <class Value> struct plus {
  __device__ Value operator()(Value a, Value b) const { return a + b; }
};
// Unlike std::less and std::greater, these two give the lesser and the greater value.
template <class Value> struct less {
  __device__ Value operator()(Value a, Value b) const { return b < a ? b : a; }
};
template <class Value> struct greater {
  __device__ Value operator()(Value a, Value b) const { return a < b ? b : a; }
};
template <class Value> struct bit_and {
  __device__ Value operator()(Value a, Value b) const { return a & b; }
};
template <class Value> struct bit_or {
  __device__ Value operator()(Value a, Value b) const { return a | b; }
};
template <class Value> struct bit_xor {
  __device__ Value operator()(Value a, Value b) const { return a ^ b; }
};

namespace detail {

// How a group within one warp does it. groups_wide_tile.h has the same for tiles of several warps.
template <class Group, class = void> struct collectives {
  template <class Value, class Combine>
  __device__ static Value inclusive_scan(const Group &group, Value value, Combine &combine) {
    for (unsigned distance = 1; distance < group.size(); distance *= 2) {
      const Value earlier = group.shfl_up(value, distance);
      if (distance <= group.thread_rank()) value = combine(value, earlier);
    }
    return value;
  }

  template <class Value, class Combine>
  __device__ static Value exclusive_scan(const Group &group, Value value, Combine &combine) {
    const Value earlier = group.shfl_up(inclusive_scan(group, value, combine), 1);
    return group.thread_rank() == 0 ? Value{} : earlier;
  }

  template <class Value, class Combine> __device__ static Value reduce(const Group &group, Value value, Combine &combine) {
    if (std::is_same<Group, coalesced_group>::value && group.size() != 32)
      return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
    for (unsigned distance = group.size() / 2; distance != 0; distance /= 2)
      value = combine(value, static_cast<Value>(warp32::shfl_xor_sync(group.lanes(), value, distance)));
    return value;
  }
};

} // namespace detail

template <class Group, class Value, class Combine>
__device__ inline Value reduce(const Group &group, Value value, Combine &&combine) {
  return detail::collectives<Group>::reduce(group, value, combine);
}

template <class Group, class Value, class Combine = plus<Value>>
__device__ inline Value inclusive_scan(const Group &group, Value value, Combine &&combine = Combine()) {
  return detail::collectives<Group>::inclusive_scan(group, value, combine);
}

// The first thread gets `Value{}`, whatever the operator.
template <class Group, class Value, class Combine = plus<Value>>
__device__ inline Value exclusive_scan(const Group &group, Value value, Combine &&combine = Combine()) {
  return detail::collectives<Group>::exclusive_scan(group, value, combine);
}

template <class Group, class Result, class Value, class Combine>
__device__ inline void reduce_store_async(const Group &group, Result *result, Value value, Combine &&combine) {
  const Value total = detail::collectives<Group>::reduce(group, value, combine);
  if (group.thread_rank() == 0) *result = total;
}

} // namespace cooperative_groups32

#endif
#endif
