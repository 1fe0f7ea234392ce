// CUDA's memcpy_async over a group, as a plain copy that the group's threads share.
#ifndef HIP_SUPPORT_GROUPS_COPY_H
#define HIP_SUPPORT_GROUPS_COPY_H
#include "groups.h"
#ifdef __HIPCC__

namespace cooperative_groups32 {
namespace detail {

// Copies in pieces of `Piece` bytes, which divides both addresses and the length.
template <size_t Piece, class Group>
__device__ inline void copy_pieces(const Group &group, void *to, const void *from, size_t bytes) {
  for (size_t at = group.thread_rank() * Piece; at < bytes; at += group.size() * Piece)
    __builtin_memcpy(__builtin_assume_aligned(static_cast<char *>(to) + at, Piece),
                     __builtin_assume_aligned(static_cast<const char *>(from) + at, Piece), Piece);
}

} // namespace detail

template <class Group> __device__ inline void memcpy_async(const Group &group, void *to, const void *from, size_t bytes) {
  const size_t low_bits = reinterpret_cast<size_t>(to) | reinterpret_cast<size_t>(from) | bytes;
  if (low_bits % 16 == 0) detail::copy_pieces<16>(group, to, from, bytes);
  else if (low_bits % 4 == 0) detail::copy_pieces<4>(group, to, from, bytes);
  else detail::copy_pieces<1>(group, to, from, bytes);
}

// This form counts elements, and copies as many as both sides have.
template <class Group, class Element>
__device__ inline void memcpy_async(const Group &group, Element *to, size_t to_count, const Element *from, size_t from_count) {
  cooperative_groups32::memcpy_async(group, to, from, (to_count < from_count ? to_count : from_count) * sizeof(Element));
}

// Each thread's part is copied by now, so it only has to wait for the others'.
template <class Group> __device__ inline void wait(const Group &group) { group.sync(); }
template <unsigned Stages, class Group> __device__ inline void wait_prior(const Group &group) { group.sync(); }

} // namespace cooperative_groups32

#endif
#endif
