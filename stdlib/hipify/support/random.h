// cuRAND's numbers from hipRAND's generators. The two have the same XORWOW and Philox, but they seed the first,
// and make doubles, in different ways.
#ifndef HIP_SUPPORT_RANDOM_H
#define HIP_SUPPORT_RANDOM_H
#ifdef __cplusplus

#include <hip/hip_runtime.h>
#include <type_traits>

// hipRAND's header is large, so it is left to the program to include it.
struct hiprandState;
struct hiprandStateXORWOW;
struct hiprandStatePhilox4_32_10;
struct hiprandStateSobol64;
struct hiprandStateScrambledSobol64;

namespace hip_support {

template <class State, class A, class B>
using IsEither = std::integral_constant<bool, std::is_same<State, A>::value || std::is_same<State, B>::value>;
template <class State> using IsXorwow = IsEither<State, hiprandState, hiprandStateXORWOW>;
template <class State> using IsSobol64 = IsEither<State, hiprandStateSobol64, hiprandStateScrambledSobol64>;

// Each library turns each half of a seed into (half ^ mask) * factor, with numbers of its own. This does as
// cuRAND does, and then undoes what hipRAND is going to do: the second factor is the inverse of hipRAND's.
__host__ __device__ inline unsigned long long xorwow_seed(unsigned long long seed) {
  const unsigned low = (unsigned(seed) ^ 0xaad26b49u) * 1099087573u * 3726514529u ^ 0x2c7f967fu;
  const unsigned high = (unsigned(seed >> 32) ^ 0xf7dcefddu) * 2591861531u * 519072453u ^ 0xa03697cbu;
  return static_cast<unsigned long long>(high) << 32 | low;
}

template <class State>
__host__ __device__ inline void rand_init(unsigned long long seed, unsigned long long subsequence,
                                          unsigned long long offset, State *state) {
  hiprand_init(IsXorwow<State>::value ? xorwow_seed(seed) : seed, subsequence, offset, state);
}
// Sobol's sequences start from vectors, and have no seed.
template <class Vector, class... Rest> __host__ __device__ inline void rand_init(Vector *vectors, Rest... rest) {
  hiprand_init(vectors, rest...);
}

// `hiprand` drops the upper half of a 64-bit number.
template <class State>
__host__ __device__ inline std::conditional_t<IsSobol64<State>::value, unsigned long long, unsigned>
rand_bits(State *state) {
  return hiprand_long_long(state);
}

// The middle of one of 2^53 equal steps from 0 to 1.
__host__ __device__ inline double unit_double(unsigned low, unsigned high) {
  return ((static_cast<unsigned long long>(high) << 21 ^ low) + 0.5) / (1ull << 53);
}

template <class State> __host__ __device__ inline double rand_uniform_double(State *state) {
  if (std::is_same<State, hiprandStatePhilox4_32_10>::value) return (hiprand(state) + 1.0) / (1ull << 32);
  if (!IsXorwow<State>::value) return hiprand_uniform_double(state);
  const unsigned low = hiprand(state);
  return unit_double(low, hiprand(state));
}
template <class State> __host__ __device__ inline double2 rand_uniform2_double(State *state) {
  const uint4 bits = hiprand4(state);
  return {unit_double(bits.x, bits.y), unit_double(bits.z, bits.w)};
}
template <class State> __host__ __device__ inline double4 rand_uniform4_double(State *state) {
  const double2 first = rand_uniform2_double(state), second = rand_uniform2_double(state);
  return {first.x, first.y, second.x, second.y};
}

} // namespace hip_support

#endif
#endif
