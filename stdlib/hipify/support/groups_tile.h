// CUDA's thread_block_tile, of up to 32 threads.
#ifndef HIP_SUPPORT_GROUPS_TILE_H
#define HIP_SUPPORT_GROUPS_TILE_H
#include "groups.h"
#include "warp_match.h"
#ifdef __HIPCC__

namespace cooperative_groups32 {
namespace detail {

// Tiles of several warps are in groups_wide_tile.h.
template <unsigned Size, bool IsWide = (Size > 32)> class tile;

template <unsigned Size> class tile<Size, false> : public thread_group {
public:
  __device__ static constexpr unsigned size() { return Size; }
  __device__ static constexpr unsigned num_threads() { return Size; }
  __device__ static unsigned thread_rank() { return warp32::lane_id() % Size; }
  __device__ static void sync() { warp32::syncwarp(); }

  template <class Value> __device__ Value shfl(WARP32_MAYBE_UNSET Value value, int rank) const {
    return warp32::shfl_sync(lanes(), value, rank, Size);
  }
  template <class Value> __device__ Value shfl_up(WARP32_MAYBE_UNSET Value value, unsigned delta) const {
    return warp32::shfl_up_sync(lanes(), value, delta, Size);
  }
  template <class Value> __device__ Value shfl_down(WARP32_MAYBE_UNSET Value value, unsigned delta) const {
    return warp32::shfl_down_sync(lanes(), value, delta, Size);
  }
  template <class Value> __device__ Value shfl_xor(WARP32_MAYBE_UNSET Value value, unsigned lane_mask) const {
    return warp32::shfl_xor_sync(lanes(), value, lane_mask, Size);
  }

  __device__ int any(int predicate) const { return warp32::any_sync(lanes(), predicate); }
  __device__ int all(int predicate) const { return warp32::all_sync(lanes(), predicate); }
  __device__ unsigned ballot(int predicate) const { return warp32::ballot_sync(lanes(), predicate) >> start(); }
  template <class Value> __device__ unsigned match_any(Value value) const {
    return warp32::match_any_sync(lanes(), value) >> start();
  }
  template <class Value> __device__ unsigned match_all(Value value, int &all_match) const {
    return warp32::match_all_sync(lanes(), value, &all_match) >> start();
  }

  // The tile's lanes in its warp. CUDA has no such member.
  __device__ static unsigned lanes() { return ~0u >> (32 - Size) << start(); }

protected:
  template <class Parent> __device__ explicit tile(const Parent &) : thread_group(scope::warp, Size, thread_rank()) {}

private:
  __device__ static unsigned start() { return warp32::lane_id() & (32 - Size); }
};

} // namespace detail

template <unsigned Size, class Parent = void> class thread_block_tile;

template <unsigned Size> class thread_block_tile<Size, void> : public detail::tile<Size> {
  static_assert(Size != 0 && (Size & (Size - 1)) == 0, "the size of a tile is a power of two");

public:
  __device__ unsigned meta_group_rank() const { return meta_rank_; }
  __device__ unsigned meta_group_size() const { return meta_size_; }

protected:
  template <class Parent>
  __device__ thread_block_tile(const Parent &parent, unsigned parent_size)
      : detail::tile<Size>(parent), meta_rank_(parent.thread_rank() / Size), meta_size_((parent_size + Size - 1) / Size) {}

private:
  unsigned meta_rank_, meta_size_;
};

// The parent's type adds nothing here, but programs spell it out.
template <unsigned Size, class Parent> class thread_block_tile : public thread_block_tile<Size, void> {
public:
  __device__ explicit thread_block_tile(const Parent &parent) : thread_block_tile<Size, void>(parent, parent.size()) {}
};

template <unsigned Size, class Parent>
__device__ inline thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
  return thread_block_tile<Size, Parent>(parent);
}

__device__ inline thread_block_tile<1> this_thread() { return tiled_partition<1>(this_thread_block()); }

} // namespace cooperative_groups32

#endif
#endif
