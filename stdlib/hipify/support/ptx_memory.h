// PTX's loads, stores and copies.
#ifndef HIP_SUPPORT_PTX_MEMORY_H
#define HIP_SUPPORT_PTX_MEMORY_H
#include "address_spaces.h"
#include "ptx_vector.h"
#include "uncached.h"
#ifdef __HIPCC__

namespace hip_ptx {

// An operand `[base + offset]`. The base is a pointer or an integer.
template <class Base> __host__ __device__ inline void *global(Base base, int64_t offset = 0) {
  return (char *)base + offset;
}
template <class Base> __device__ inline void *shared(Base base, int offset = 0) {
  return __cvta_shared_to_generic(uint32_t(uint64_t(base) + offset));
}

// 64 bits, which the program may keep in an integer or in a pointer.
struct Word {
  uint64_t bits;
  __host__ __device__ Word(uint64_t bits) : bits(bits) {}
  template <class T> __host__ __device__ operator T() const { return T(bits); }
};
template <class T> using Loaded = std::conditional_t<std::is_integral<T>::value && sizeof(T) == 8, Word, T>;

// The compiler must not drop, merge or move an asm statement's access, so each stands between two of these.
__host__ __device__ inline void keep_order() { asm volatile("" ::: "memory"); }

// The memory's own type is unknown, so these copy bytes.
template <class T> __host__ __device__ inline Loaded<T> ld_nc(const void *address) {
  T value;
  __builtin_memcpy(&value, __builtin_assume_aligned(address, sizeof value), sizeof value);
  return value;
}

template <class T> __host__ __device__ inline Loaded<T> ld(const void *address) {
  keep_order();
  const auto value = ld_nc<T>(address);
  keep_order();
  return value;
}

template <class T> __host__ __device__ inline void st(void *address, T value) {
  keep_order();
  __builtin_memcpy(__builtin_assume_aligned(address, sizeof value), &value, sizeof value);
  keep_order();
}

template <class T> __host__ __device__ inline Loaded<T> ld_volatile(const void *address) {
  keep_order();
  const T value = hip_support::load_uncached(static_cast<const T *>(address));
  keep_order();
  return value;
}

template <class T> __host__ __device__ inline void st_volatile(void *address, T value) {
  keep_order();
  hip_support::store_uncached(static_cast<T *>(address), value);
  keep_order();
}

// PTX promises atomicity only for each part of a vector.
template <class T, int Order, int Scope> struct Atomic {
  __host__ __device__ static T load(const T *address) { return __hip_atomic_load(address, Order, Scope); }
  __host__ __device__ static void store(T *address, T value) { __hip_atomic_store(address, value, Order, Scope); }
};
template <class T, int N, int Order, int Scope> struct Atomic<Vector<T, N>, Order, Scope> {
  __host__ __device__ static Vector<T, N> load(const Vector<T, N> *address) {
    Vector<T, N> vector;
    for (int i = 0; i < N; i++) vector.parts[i] = Atomic<T, Order, Scope>::load(address->parts + i);
    return vector;
  }
  __host__ __device__ static void store(Vector<T, N> *address, Vector<T, N> vector) {
    for (int i = 0; i < N; i++) Atomic<T, Order, Scope>::store(address->parts + i, vector.parts[i]);
  }
};

template <class T, int Order, int Scope> __host__ __device__ inline Loaded<T> ld(const void *address) {
  keep_order();
  const T value = Atomic<T, Order, Scope>::load(static_cast<const T *>(address));
  keep_order();
  return value;
}

template <class T, int Order, int Scope> __host__ __device__ inline void st(void *address, T value) {
  keep_order();
  Atomic<T, Order, Scope>::store(static_cast<T *>(address), value);
  keep_order();
}

template <class T, class... From> __host__ __device__ inline Vector<T, sizeof...(From)> pack(From... from) {
  return {{T(from)...}};
}

// The copy is done at once, so there is nothing to wait for. What lies past `source_size` is zero, and is not read.
template <int Size> __host__ __device__ inline void cp_async(void *to, const void *from, unsigned source_size = Size) {
  using Bytes = Vector<uint8_t, Size>;
  Bytes bytes = {};
  if (source_size >= Size) {
    bytes = ld<Bytes>(from);
  } else {
    for (unsigned i = 0; i < Size; i++) bytes.parts[i] = i < source_size ? static_cast<const uint8_t *>(from)[i] : 0;
  }
  st(to, bytes);
}

} // namespace hip_ptx

#endif
#endif
