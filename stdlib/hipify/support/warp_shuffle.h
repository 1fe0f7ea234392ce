// CUDA's shuffles, within 32 lanes, for any type that can be copied bit by bit.
//
// The masks go unused. In CUDA they say which lanes to wait for, and a wavefront runs in step.
#ifndef HIP_SUPPORT_WARP_SHUFFLE_H
#define HIP_SUPPORT_WARP_SHUFFLE_H
#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#include <type_traits>

// Often only the lane that is read has set its value. Without this, the compiler may take that
// to mean that every lane went through the branch that sets it.
#define WARP32_MAYBE_UNSET __attribute__((maybe_undef))

namespace warp32 {
namespace detail {

// CUDA has overloads and no template, so a short or a bool comes back as an int.
template <class Value>
using promoted =
    typename std::conditional<std::is_integral<Value>::value && sizeof(Value) < sizeof(int), int, Value>::type;

// The value that a lane of the wavefront holds.
template <class Value> __device__ inline Value read_lane(const Value &value, unsigned lane) {
  int words[(sizeof(Value) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(Value));
  for (int &word : words) word = __builtin_amdgcn_ds_bpermute(lane * 4, word);
  Value result = value;
  __builtin_memcpy(static_cast<void *>(&result), words, sizeof(Value));
  return result;
}

} // namespace detail

// NVIDIA's GPUs read five bits of a lane or a distance. That also keeps these within the warp.

template <class Value>
__device__ inline detail::promoted<Value> shfl_sync(unsigned, WARP32_MAYBE_UNSET Value value, int source,
                                                    int width = 32) {
  return detail::read_lane(value, (__lane_id() & -width) | (source & (width - 1)));
}

template <class Value>
__device__ inline detail::promoted<Value> shfl_up_sync(unsigned, WARP32_MAYBE_UNSET Value value, unsigned delta,
                                                       int width = 32) {
  const unsigned lane = __lane_id(), step = delta & 31, below = lane & (width - 1);
  return detail::read_lane(value, step <= below ? lane - step : lane);
}

template <class Value>
__device__ inline detail::promoted<Value> shfl_down_sync(unsigned, WARP32_MAYBE_UNSET Value value, unsigned delta,
                                                         int width = 32) {
  const unsigned lane = __lane_id(), step = delta & 31, below = lane & (width - 1);
  return detail::read_lane(value, static_cast<int>(below + step) < width ? lane + step : lane);
}

// A lane may read from an earlier group of `width` lanes, but not from a later one.
template <class Value>
__device__ inline detail::promoted<Value> shfl_xor_sync(unsigned, WARP32_MAYBE_UNSET Value value, int lane_mask,
                                                        int width = 32) {
  const unsigned lane = __lane_id(), source = lane ^ (lane_mask & 31);
  return detail::read_lane(value, (lane_mask & 31) < width || source < lane ? source : lane);
}

// The forms from before CUDA 9, which have no mask.
template <class Value>
__device__ inline detail::promoted<Value> shfl(WARP32_MAYBE_UNSET Value value, int source, int width = 32) {
  return shfl_sync(~0u, value, source, width);
}
template <class Value>
__device__ inline detail::promoted<Value> shfl_up(WARP32_MAYBE_UNSET Value value, unsigned delta, int width = 32) {
  return shfl_up_sync(~0u, value, delta, width);
}
template <class Value>
__device__ inline detail::promoted<Value> shfl_down(WARP32_MAYBE_UNSET Value value, unsigned delta, int width = 32) {
  return shfl_down_sync(~0u, value, delta, width);
}
template <class Value>
__device__ inline detail::promoted<Value> shfl_xor(WARP32_MAYBE_UNSET Value value, int lane_mask, int width = 32) {
  return shfl_xor_sync(~0u, value, lane_mask, width);
}

} // namespace warp32

#endif
#endif
