// libcu++'s barrier, a thread's pipeline, and memcpy_async as a plain copy that is complete when it returns.
#ifndef HIP_SUPPORT_ASYNC_COPY_H
#define HIP_SUPPORT_ASYNC_COPY_H
#include "thread_scope.h"
#ifdef __HIPCC__
#include <hip/hip_runtime.h>

namespace cuda {

template <size_t Alignment> struct aligned_size_t {
  static constexpr size_t align = Alignment;
  size_t value;
  __host__ __device__ explicit constexpr aligned_size_t(size_t size) : value(size) {}
  __host__ __device__ constexpr operator size_t() const { return value; }
};

// The count of arrivals only grows. So no thread has to reset it while others of its wavefront wait.
template <thread_scope Scope> class barrier {
  static constexpr int scope = hip_support::memory_scope(Scope);
  unsigned long long arrivals, expected;

public:
  // The count at which the phase ends.
  using arrival_token = unsigned long long;

  barrier() = default;
  barrier(const barrier &) = delete;
  __host__ __device__ explicit barrier(ptrdiff_t count) : arrivals(0), expected(count) {}
  __host__ __device__ friend void init(barrier *self, ptrdiff_t count) {
    self->arrivals = 0;
    self->expected = count;
  }

  __device__ arrival_token arrive(ptrdiff_t count = 1) {
    return (__hip_atomic_fetch_add(&arrivals, count, __ATOMIC_ACQ_REL, scope) / expected + 1) * expected;
  }
  __device__ void wait(arrival_token &&end) const {
    while (__hip_atomic_load(&arrivals, __ATOMIC_ACQUIRE, scope) < end) __builtin_amdgcn_s_sleep(1);
  }
  __device__ void arrive_and_wait() { wait(arrive()); }
};

// A thread's own copies are complete at once, so it never has to wait.
template <thread_scope Scope> struct pipeline {
  static_assert(Scope == thread_scope_thread, "only a single thread's pipeline is supplied");
  __device__ void producer_acquire() {}
  __device__ void producer_commit() {}
  __device__ void consumer_wait() {}
  __device__ void consumer_release() {}
};
__device__ inline pipeline<thread_scope_thread> make_pipeline() { return {}; }
template <unsigned char Prior> __device__ inline void pipeline_consumer_wait_prior(pipeline<thread_scope_thread> &) {}

namespace copying {

template <class Size> struct piece { static constexpr size_t bytes = 1; };
template <size_t Alignment> struct piece<aligned_size_t<Alignment>> { static constexpr size_t bytes = Alignment; };

// Copies the share of thread `rank` out of `threads`.
template <class Size> __device__ inline void share(size_t rank, size_t threads, void *to, const void *from, Size size) {
  constexpr size_t step = piece<Size>::bytes;
  for (size_t at = rank * step; at < size_t(size); at += threads * step)
    __builtin_memcpy(__builtin_assume_aligned(static_cast<char *>(to) + at, step),
                     __builtin_assume_aligned(static_cast<const char *>(from) + at, step), step);
}

} // namespace copying

template <class Size, class Sync> __device__ inline void memcpy_async(void *to, const void *from, Size size, Sync &) {
  copying::share(0, 1, to, from, size);
}
template <class Group, class Size, thread_scope Scope>
__device__ inline void memcpy_async(const Group &group, void *to, const void *from, Size size, barrier<Scope> &) {
  copying::share(group.thread_rank(), group.size(), to, from, size);
}
template <class Group, class Size, thread_scope Scope>
__device__ inline void memcpy_async(const Group &group, void *to, const void *from, Size size, pipeline<Scope> &) {
  copying::share(group.thread_rank(), group.size(), to, from, size);
}

} // namespace cuda

#endif
#endif
