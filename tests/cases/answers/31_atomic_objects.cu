// libcu++'s atomic and complex classes, by the rules of the standard library's.
#include "both_sides.h"
#include <cuda/atomic>
#include <cuda/std/complex>

// A GPU has no atomics on a thread's own variables.
struct Shared {
  cuda::atomic<int> count;
  volatile cuda::atomic<float, cuda::thread_scope_device> sum;
  cuda::std::atomic<const char *> cursor;
  unsigned long long plain;
};
alignas(Shared) __device__ char on_device[sizeof(Shared)];
Shared on_host;

__host__ __device__ int first_failure() {
#ifdef __CUDA_ARCH__
  Shared &shared = *reinterpret_cast<Shared *>(on_device);
#else
  Shared &shared = on_host;
#endif
  shared.count = 5;
  EXPECT(shared.count++ == 5 && --shared.count == 5 && (shared.count |= 8) == 13 && shared.count.fetch_sub(20) == 13);
  EXPECT(shared.count.fetch_max(-9) == -7 && shared.count.fetch_min(-9) == -7 && shared.count.exchange(1) == -9);
  int expected = 2;
  EXPECT(!shared.count.compare_exchange_strong(expected, 3, cuda::std::memory_order_acq_rel) && expected == 1);
  EXPECT(shared.count.compare_exchange_strong(expected, 3) && shared.count.load(cuda::memory_order_acquire) == 3);
  EXPECT(shared.sum.fetch_add(1.5f, cuda::memory_order_relaxed) == 0 && shared.sum.load() == 1.5f);
  shared.cursor.store("abc");
  EXPECT(*(shared.cursor += 2) == 'c');
  cuda::atomic_ref<unsigned long long, cuda::thread_scope_block> view(shared.plain);
  view += 1ull << 40;
  cuda::atomic_thread_fence(cuda::memory_order_seq_cst, cuda::thread_scope_device);
  EXPECT(view.fetch_xor(1) == 1ull << 40 && shared.plain == (1ull << 40) + 1);

  const cuda::std::complex<double> a(3, 4), turn = cuda::std::exp(cuda::std::complex<double>(0, 1));
  EXPECT(fabs(cuda::std::abs(a * turn) - 5) < 1e-12 && fabs((a / cuda::std::conj(a)).imag() - 0.96) < 1e-12);
  EXPECT(fabs(cuda::std::sqrt(a).real() - 2) < 1e-12 && fabs(turn.real() - 0.5403023058681397) < 1e-12);
  return 0;
}
