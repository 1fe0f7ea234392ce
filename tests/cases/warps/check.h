// Runs one block, and compares the number that each thread gives with the one that the host expects.
#pragma once
#include <cuda_runtime.h>
#include <cstdio>

static int failures = 0;

template <class Expected> void check(const char *name, void (*kernel)(unsigned *), dim3 block, Expected expected) {
  unsigned results[1024], *on_device;
  const unsigned threads = block.x * block.y * block.z;
  bool ran = cudaMalloc(&on_device, sizeof results) == cudaSuccess && cudaMemset(on_device, 0, sizeof results) == cudaSuccess;
  kernel<<<1, block>>>(on_device);
  ran = ran && cudaMemcpy(results, on_device, sizeof results, cudaMemcpyDeviceToHost) == cudaSuccess;
  for (unsigned t = 0; t < threads; t++) {
    const unsigned wanted = expected(t);
    if (ran && results[t] == wanted) continue;
    printf("%s: thread %u gave %#x, not %#x\n", name, t, ran ? results[t] : 0, wanted);
    failures++;
    break;
  }
}
// The last argument is what thread `t` should give.
#define CHECK(kernel, block, ...) check(#kernel, kernel, block, [](unsigned t) -> unsigned { return __VA_ARGS__; })

// Over the threads `u` from `first` up to `end`: the sum of a term, and a bit for each that passes a test.
template <class Term> unsigned sum(unsigned first, unsigned end, Term term) {
  unsigned total = 0;
  for (unsigned u = first; u < end; u++) total += term(u);
  return total;
}
#define SUM(first, end, ...) sum(first, end, [=](unsigned u) -> unsigned { return __VA_ARGS__; })
#define BITS(first, end, ...) SUM(first, end, unsigned(bool(__VA_ARGS__)) << (u - (first)))
// The first thread of the warp of `t`, and the one after its last.
#define FIRST (t / 32 * 32)
#define END (FIRST + 32)

inline int verdict() { return puts(failures ? "FAIL" : "PASS"), failures != 0; }
