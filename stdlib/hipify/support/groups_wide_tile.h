// CUDA's thread_block_tile of 64 threads or more, whose warps meet in shared memory.
#ifndef HIP_SUPPORT_GROUPS_WIDE_TILE_H
#define HIP_SUPPORT_GROUPS_WIDE_TILE_H
#include "groups_reduce.h"
#ifdef __HIPCC__

namespace cooperative_groups32 {

// The tiles bring their own memory, as CUDA's do on its newer GPUs.
template <unsigned MaxBlockSize = 1024> struct block_tile_memory {};
template <unsigned MaxBlockSize> __device__ inline thread_block this_thread_block(block_tile_memory<MaxBlockSize> &) {
  return {};
}

namespace detail {

template <unsigned Size> class tile<Size, true> {
public:
  __device__ static constexpr unsigned size() { return Size; }
  __device__ static constexpr unsigned num_threads() { return Size; }
  __device__ static unsigned thread_rank() { return thread_block::thread_rank() % Size; }

  // The hardware's barrier is for a whole block, so this one counts arrivals. It counts wavefronts,
  // not warps: the two warps of one wavefront could not wait for each other.
  __device__ static void sync() {
    const unsigned wavefronts = Size / __builtin_amdgcn_wavefrontsize();
    __threadfence_block();
    warp32::syncwarp();
    if (wavefronts > 1 && __lane_id() == 0) {
      const unsigned round = __atomic_fetch_add(&arrivals(), 1, __ATOMIC_RELAXED) / wavefronts;
      while (__atomic_load_n(&arrivals(), __ATOMIC_RELAXED) / wavefronts == round) __builtin_amdgcn_s_sleep(1);
    }
    warp32::syncwarp();
    __threadfence_block();
  }

  template <class Value> __device__ Value shfl(WARP32_MAYBE_UNSET Value value, unsigned rank) const {
    rank %= Size;
    return across_warps(value, rank % 32, rank / 32, rank / 32 + 1, [](Value only, Value) { return only; });
  }
  __device__ int any(int predicate) const { return across_warps(warp32::any(predicate), 0, 0, Size / 32, bit_or<int>()); }
  __device__ int all(int predicate) const { return !any(!predicate); }

  // Combines what `lane` holds in each of the tile's warps from `first` up to `end`, or gives
  // `Value{}` if there are none. The whole tile must call it. CUDA has no such member.
  template <class Value, class Combine>
  __device__ static Value across_warps(const Value &value, unsigned lane, unsigned first, unsigned end, Combine &&combine) {
    Value *const slots = slots_of_block<Value>() + thread_block::thread_rank() / Size * (Size / 32);
    if (warp32::lane_id() == lane) slots[thread_rank() / 32] = value;
    sync();
    Value total = first < end ? slots[first] : Value{};
    for (unsigned warp = first + 1; warp < end; warp++) total = combine(total, slots[warp]);
    sync();
    return total;
  }

protected:
  // Shared memory starts with any contents. The first wait is for tiles of an earlier partition.
  template <class Parent> __device__ explicit tile(const Parent &parent) {
    parent.sync();
    if (thread_rank() == 0) arrivals() = 0;
    parent.sync();
  }

private:
  __device__ static unsigned &arrivals() {
    __shared__ unsigned counts[1024 / Size];
    return counts[thread_block::thread_rank() / Size];
  }

  // Bytes, because a variable in shared memory may have no constructor.
  template <class Value> __device__ static Value *slots_of_block() {
    struct alignas(Value) slot { unsigned char bytes[sizeof(Value)]; };
    __shared__ slot slots[1024 / 32];
    return reinterpret_cast<Value *>(slots);
  }
};

template <unsigned Size, class Parent>
struct collectives<thread_block_tile<Size, Parent>, typename std::enable_if<(Size > 32)>::type> {
  using wide = tile<Size>;

  template <class Value, class Combine> __device__ static Value reduce(const wide &group, Value value, Combine &combine) {
    const Value of_warp = cooperative_groups32::reduce(tiled_partition<32>(group), value, combine);
    return group.across_warps(of_warp, 0, 0, Size / 32, combine);
  }

  template <class Value, class Combine>
  __device__ static Value inclusive_scan(const wide &group, Value value, Combine &combine) {
    const Value in_warp = cooperative_groups32::inclusive_scan(tiled_partition<32>(group), value, combine);
    const Value earlier = group.across_warps(in_warp, 31, 0, group.thread_rank() / 32, combine);
    return group.thread_rank() < 32 ? in_warp : combine(in_warp, earlier);
  }

  template <class Value, class Combine>
  __device__ static Value exclusive_scan(const wide &group, Value value, Combine &combine) {
    const auto warp = tiled_partition<32>(group);
    const Value in_warp = cooperative_groups32::inclusive_scan(warp, value, combine), before = warp.shfl_up(in_warp, 1);
    const Value earlier = group.across_warps(in_warp, 31, 0, group.thread_rank() / 32, combine);
    if (warp.thread_rank() == 0) return earlier;
    return group.thread_rank() < 32 ? before : combine(before, earlier);
  }
};

} // namespace detail
} // namespace cooperative_groups32

#endif
#endif
