// CUDA's coalesced_group: any lanes of one warp, ranked in their order.
#ifndef HIP_SUPPORT_GROUPS_COALESCED_H
#define HIP_SUPPORT_GROUPS_COALESCED_H
#include "groups.h"
#include "warp_match.h"
#ifdef __HIPCC__

namespace cooperative_groups32 {

class coalesced_group : public thread_group {
public:
  __device__ explicit coalesced_group(unsigned lanes, unsigned meta_rank = 0, unsigned meta_size = 1)
      : thread_group(scope::warp, __popc(lanes), __popc(lanes & warp32::lanemask_lt())), lanes_(lanes),
        meta_rank_(meta_rank), meta_size_(meta_size) {}

  __device__ unsigned size() const { return static_cast<unsigned>(thread_group::size()); }
  __device__ unsigned num_threads() const { return size(); }
  __device__ unsigned thread_rank() const { return static_cast<unsigned>(thread_group::thread_rank()); }
  __device__ unsigned meta_group_rank() const { return meta_rank_; }
  __device__ unsigned meta_group_size() const { return meta_size_; }
  __device__ void sync() const { warp32::syncwarp(); }

  template <class Value> __device__ Value shfl(WARP32_MAYBE_UNSET Value value, int rank) const {
    return warp32::shfl_sync(lanes_, value, lane_of(rank & 31));
  }
  template <class Value> __device__ Value shfl_up(WARP32_MAYBE_UNSET Value value, unsigned delta) const {
    return shfl(value, delta <= thread_rank() ? thread_rank() - delta : thread_rank());
  }
  template <class Value> __device__ Value shfl_down(WARP32_MAYBE_UNSET Value value, unsigned delta) const {
    return shfl(value, delta < size() - thread_rank() ? thread_rank() + delta : thread_rank());
  }

  __device__ int any(int predicate) const { return warp32::any_sync(lanes_, predicate); }
  __device__ int all(int predicate) const { return warp32::all_sync(lanes_, predicate); }
  __device__ unsigned ballot(int predicate) const { return by_rank(warp32::ballot(predicate)); }
  template <class Value> __device__ unsigned match_any(Value value) const {
    return by_rank(warp32::match_any_sync(lanes_, value));
  }
  template <class Value> __device__ unsigned match_all(Value value, int &all_match) const {
    return by_rank(warp32::match_all_sync(lanes_, value, &all_match));
  }

  // The group's lanes in its warp. CUDA has no such member.
  __device__ unsigned lanes() const { return lanes_; }

private:
  // The last lane with at most `rank` members below it. Most calls ask for the leader, which needs no search.
  __device__ unsigned lane_of(unsigned rank) const {
    if (rank == 0) return __builtin_ctz(lanes_);
    unsigned lane = 0;
    for (unsigned step = 16; step != 0; step /= 2)
      if (static_cast<unsigned>(__popc(lanes_ & ((1u << (lane + step)) - 1))) <= rank) lane += step;
    return lane;
  }

  // Turns a bit for each lane into a bit for each member.
  __device__ unsigned by_rank(unsigned by_lane) const {
    if (lanes_ == ~0u) return by_lane;
    unsigned bits = 0;
    for (unsigned left = by_lane & lanes_; left != 0; left &= left - 1) bits |= 1u << __popc(lanes_ & ~left & (left - 1));
    return bits;
  }

  unsigned lanes_, meta_rank_, meta_size_;
};

__device__ inline coalesced_group coalesced_threads() { return coalesced_group(warp32::activemask()); }

// The parent of these partitions is a coalesced group, or a tile of up to 32 threads.

// The parts are ranked by their first lanes.
template <class Parent, class Label> __device__ inline coalesced_group labeled_partition(const Parent &parent, Label label) {
  const unsigned peers = warp32::match_any_sync(parent.lanes(), label);
  const unsigned leaders = warp32::ballot_sync(parent.lanes(), (peers & warp32::lanemask_lt()) == 0);
  return coalesced_group(peers, __popc(leaders & ~peers & (peers - 1)), __popc(leaders));
}

// The part that says no is ranked first.
template <class Parent> __device__ inline coalesced_group binary_partition(const Parent &parent, bool predicate) {
  const unsigned yes = warp32::ballot_sync(parent.lanes(), predicate), no = warp32::ballot_sync(parent.lanes(), !predicate);
  const bool is_split = yes != 0 && no != 0;
  return coalesced_group(predicate ? yes : no, is_split && predicate, is_split ? 2 : 1);
}

template <class Parent> __device__ inline coalesced_group labeled_partition(const Parent &parent, bool label) {
  return cooperative_groups32::binary_partition(parent, label);
}

__device__ inline coalesced_group tiled_partition(const coalesced_group &parent, unsigned tile_size) {
  return labeled_partition(parent, parent.thread_rank() / tile_size);
}

} // namespace cooperative_groups32

#endif
#endif
