// A value as the bits that hold it, for the other headers here.
#ifndef HIP_SUPPORT_BITS_H
#define HIP_SUPPORT_BITS_H
#ifdef __HIPCC__

#include <hip/hip_runtime.h>
#include <stdint.h>

namespace hip_support {

template <int Size> struct UnsignedOfSize;
template <> struct UnsignedOfSize<1> {
  using type = uint8_t;
};
template <> struct UnsignedOfSize<2> {
  using type = uint16_t;
};
template <> struct UnsignedOfSize<4> {
  using type = uint32_t;
};
template <> struct UnsignedOfSize<8> {
  using type = uint64_t;
};
template <class T> using Bits = typename UnsignedOfSize<sizeof(T)>::type;

// Not __builtin_bit_cast, which refuses some of HIP's 16-bit types.
template <class To, class From> __host__ __device__ inline To bit_cast(const From &from) {
  static_assert(sizeof(To) == sizeof(From), "the types differ in size");
  To to;
  __builtin_memcpy(static_cast<void *>(&to), &from, sizeof to);
  return to;
}

// The same value, of which the optimiser knows nothing, so it cannot fuse or reorder arithmetic across it.
// A pragma would not do: -ffp-contract=fast and -ffast-math overrule those.
template <class T> __host__ __device__ inline T opaque(T value) {
  auto bits = bit_cast<Bits<T>>(value);
#ifdef __HIP_DEVICE_COMPILE__
  asm("" : "+v"(bits));
#else
  asm("" : "+r"(bits));
#endif
  return bit_cast<T>(bits);
}

} // namespace hip_support

#endif
#endif
