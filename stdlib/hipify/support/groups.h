// CUDA's cooperative groups: the block, the grid, and what all groups have in common.
//
// These stand in for HIP's, whose groups can span the 64 lanes of a wavefront and lack many of CUDA's
// members. They have a namespace of their own, so that a library may still include HIP's.
#ifndef HIP_SUPPORT_GROUPS_H
#define HIP_SUPPORT_GROUPS_H
#include "warp_sync.h"

// A host compiler may meet `namespace cg = cooperative_groups32;` in a header that kernels share.
#ifdef __cplusplus
namespace cooperative_groups32 {}
#endif

#ifdef __HIPCC__
#include <hip/hip_cooperative_groups.h>
#include <type_traits>

namespace cooperative_groups32 {

using ::cooperative_groups::multi_grid_group;
using ::cooperative_groups::this_multi_grid;

// Any group. The compiler drops these fields where it can see which kind of group it has.
class thread_group {
public:
  __device__ unsigned long long size() const { return size_; }
  __device__ unsigned long long num_threads() const { return size_; }
  __device__ unsigned long long thread_rank() const { return rank_; }

  __device__ void sync() const {
    if (scope_ == scope::warp) warp32::syncwarp();
    else if (scope_ == scope::block) __syncthreads();
    else ::cooperative_groups::this_grid().sync();
  }

  // A thread arrives only when it comes to wait. That is later than CUDA's, and never too early.
  struct arrival_token {};
  __device__ arrival_token barrier_arrive() const { return {}; }
  __device__ void barrier_wait(arrival_token &&) const { sync(); }

protected:
  enum class scope { warp, block, grid };
  __device__ thread_group(scope within, unsigned long long size, unsigned long long rank)
      : scope_(within), size_(size), rank_(rank) {}

private:
  friend __device__ thread_group tiled_partition(const thread_group &, unsigned);
  scope scope_;
  unsigned long long size_, rank_;
};

// Tiles of up to 32 threads, whose size is known only at run time. The last may be short.
__device__ inline thread_group tiled_partition(const thread_group &parent, unsigned tile_size) {
  const unsigned rank = parent.rank_ & (tile_size - 1), left = parent.size_ - (parent.rank_ - rank);
  return thread_group(thread_group::scope::warp, left < tile_size ? left : tile_size, rank);
}

class thread_block : public thread_group {
public:
  __device__ thread_block() : thread_group(scope::block, size(), thread_rank()) {}

  __device__ static void sync() { __syncthreads(); }
  __device__ static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  __device__ static unsigned num_threads() { return size(); }
  __device__ static unsigned thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
  __device__ static dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
  __device__ static dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
  __device__ static dim3 dim_threads() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
  __device__ static dim3 group_dim() { return dim_threads(); }
};

class grid_group : public thread_group {
public:
  __device__ grid_group() : thread_group(scope::grid, size(), thread_rank()) {}

  __device__ bool is_valid() const { return ::cooperative_groups::this_grid().is_valid(); }
  __device__ void sync() const { ::cooperative_groups::this_grid().sync(); }
  __device__ static unsigned long long num_blocks() { return 1ull * gridDim.x * gridDim.y * gridDim.z; }
  __device__ static unsigned long long block_rank() {
    return (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  __device__ static unsigned long long size() { return num_blocks() * thread_block::size(); }
  __device__ static unsigned long long num_threads() { return size(); }
  __device__ static unsigned long long thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  __device__ static dim3 block_index() { return thread_block::group_index(); }
  __device__ static dim3 dim_blocks() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
  __device__ static dim3 group_dim() { return dim_blocks(); }
  __device__ static dim3 dim_threads() {
    return dim3(gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z);
  }
  __device__ static dim3 thread_index() {
    return dim3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z);
  }
};

__device__ inline thread_block this_thread_block() { return {}; }
__device__ inline grid_group this_grid() { return {}; }

template <class Group> __device__ inline void sync(const Group &group) { group.sync(); }
template <class Group> __device__ inline auto group_size(const Group &group) -> decltype(group.size()) {
  return group.size();
}
template <class Group> __device__ inline auto thread_rank(const Group &group) -> decltype(group.thread_rank()) {
  return group.thread_rank();
}

template <class Group, class Function, class... Arguments>
__device__ inline void invoke_one(const Group &group, Function &&function, Arguments &&...arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments &&>(arguments)...);
}

template <class Group, class Function, class... Arguments>
__device__ inline auto invoke_one_broadcast(const Group &group, Function &&function, Arguments &&...arguments) ->
    typename std::decay<decltype(function(static_cast<Arguments &&>(arguments)...))>::type {
  typename std::decay<decltype(function(static_cast<Arguments &&>(arguments)...))>::type result{};
  if (group.thread_rank() == 0) result = function(static_cast<Arguments &&>(arguments)...);
  return group.shfl(result, 0);
}

} // namespace cooperative_groups32

#endif
#endif
