// PTX's integer and bit instructions that C++ has no operator for. Each has its instruction's name and operands.
#ifndef HIP_SUPPORT_PTX_INTEGER_H
#define HIP_SUPPORT_PTX_INTEGER_H
#ifdef __HIPCC__

#include <hip/hip_runtime.h>
#include <limits>
#include <stdint.h>
#include <type_traits>

namespace hip_ptx {

template <class T> using Unsigned = std::make_unsigned_t<T>;
template <class T> constexpr unsigned width = 8 * sizeof(T);

// Unlike C++'s shifts, these allow any count.
template <class T> __host__ __device__ inline T shl(T a, unsigned count) {
  return count < width<T> ? T(Unsigned<T>(a) << count) : 0;
}
template <class T> __host__ __device__ inline T shr(T a, unsigned count) {
  return count < width<T> ? a >> count : a >> (width<T> - 1) >> 1;
}

template <class T> __host__ __device__ inline T minimum(T a, T b) { return a < b ? a : b; }
template <class T> __host__ __device__ inline T maximum(T a, T b) { return a > b ? a : b; }
template <class T> __host__ __device__ inline T abs(T a) { return a < 0 ? 0 - Unsigned<T>(a) : a; }
template <class T> __host__ __device__ inline Unsigned<T> sad(T a, T b, Unsigned<T> c) {
  return c + Unsigned<T>(maximum(a, b)) - Unsigned<T>(minimum(a, b));
}

template <class T> __host__ __device__ inline Unsigned<T> mul_hi(T a, T b) {
  using Wide = std::conditional_t<sizeof(T) == 8, unsigned __int128, uint64_t>;
  return Wide(a) * Wide(b) >> width<T>;
}

template <class To, class From> __host__ __device__ inline To cvt_sat(From a) {
  using Limits = std::numeric_limits<To>;
  return To(minimum<__int128>(maximum<__int128>(a, Limits::lowest()), (Limits::max)()));
}

// `length` ones, from bit `start` up.
template <class T> __host__ __device__ inline Unsigned<T> field(unsigned start, unsigned length) {
  return shl<Unsigned<T>>(~shl<Unsigned<T>>(-1, length), start);
}

// Of a position or a length in a 32-bit value, only the low byte counts.
template <class T> __host__ __device__ inline unsigned position(unsigned n) { return sizeof(T) == 4 ? n & 0xff : n; }

template <class T> __host__ __device__ inline T bfe(T a, unsigned start, unsigned length) {
  start = position<T>(start), length = position<T>(length);
  const Unsigned<T> mask = field<T>(0, length), bits = shr(a, start) & mask;
  const bool is_negative = std::is_signed<T>::value && bits > mask / 2;
  return is_negative ? bits | ~mask : bits;
}

template <class T> __host__ __device__ inline T bfi(T bits, T base, unsigned start, unsigned length) {
  start = position<T>(start), length = position<T>(length);
  const T mask = field<T>(start, length);
  return (base & ~mask) | (shl(bits, start) & mask);
}

// The position of the top bit that is not a copy of the sign, or all ones if there is none.
template <class T> __host__ __device__ inline unsigned bfind(T a) {
  const Unsigned<T> bits = a < 0 ? ~a : a;
  return bits == 0 ? ~0u : 63 - __builtin_clzll(bits);
}
template <class T> __host__ __device__ inline unsigned bfind_shiftamt(T a) {
  return bfind(a) == ~0u ? ~0u : width<T> - 1 - bfind(a);
}

// Funnel shifts of the 64 bits `high:low`.
__host__ __device__ inline unsigned shf_l(unsigned low, unsigned high, unsigned count) {
  return (uint64_t(high) << 32 | low) << minimum(count, 32u) >> 32;
}
__host__ __device__ inline unsigned shf_r(unsigned low, unsigned high, unsigned count) {
  return (uint64_t(high) << 32 | low) >> minimum(count, 32u);
}

// Each hex digit of `choices` picks one of the eight bytes or, with its top bit, that byte's sign.
__host__ __device__ inline unsigned prmt(unsigned low, unsigned high, unsigned choices) {
  unsigned result = 0;
  for (int i = 0; i < 4; i++) {
    const unsigned choice = choices >> 4 * i;
    const int8_t byte = (choice & 4 ? high : low) >> 8 * (choice & 3);
    result |= unsigned(uint8_t(choice & 8 ? byte >> 7 : byte)) << 8 * i;
  }
  return result;
}

// Any function of three bits: bit `abc` of `table` is its value. Written as choices, it folds to a few operations.
__host__ __device__ inline unsigned lop3(unsigned a, unsigned b, unsigned c, unsigned table) {
  const auto choose = [](unsigned by, unsigned ones, unsigned zeros) { return ((ones ^ zeros) & by) ^ zeros; };
  const auto by_c = [=](int row) { return choose(c, 0 - (table >> (row + 1) & 1), 0 - (table >> row & 1)); };
  return choose(a, choose(b, by_c(6), by_c(4)), choose(b, by_c(2), by_c(0)));
}

} // namespace hip_ptx

#endif
#endif
