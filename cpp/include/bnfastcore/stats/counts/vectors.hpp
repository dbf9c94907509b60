// The vocabulary in which kernels are written once for every instruction set.
//
// A kernel is a template over an `Isa` struct and is forced inline into a function compiled for
// that instruction set. Vectors cross function boundaries by reference only: by value, the calling
// convention would depend on which side was compiled for which instruction set.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#define BNFASTCORE_DETAIL_INLINE [[gnu::always_inline]] inline

namespace bnfastcore::detail {

using Bits128 [[gnu::vector_size(16)]] = std::uint64_t;
using Bits256 [[gnu::vector_size(32)]] = std::uint64_t;
using Bits512 [[gnu::vector_size(64)]] = std::uint64_t;

// Both go through a variable of their own. Copied straight to or from an array's element, a vector
// may be moved in halves, and then stalls the instruction that reads it whole.

template <class Vector>
BNFASTCORE_DETAIL_INLINE void load(Vector& vector, const void* from) {
  Vector whole;
  std::memcpy(&whole, from, sizeof whole);
  vector = whole;
}

template <class Vector>
BNFASTCORE_DETAIL_INLINE void store(void* to, const Vector& vector) {
  const Vector whole = vector;
  std::memcpy(to, &whole, sizeof whole);
}

template <class Floats, class Ints>
BNFASTCORE_DETAIL_INLINE void to_floats(Floats& floats, const Ints& ints) {
  if constexpr (std::is_arithmetic_v<Ints>) {
    floats = static_cast<float>(ints);
  } else {
    floats = __builtin_convertvector(ints, Floats);
  }
}

/// The natural logarithm, within 2e-7 plus rounding. Finite at 0, so that 0 * ln 0 is 0.
template <class Isa>
BNFASTCORE_DETAIL_INLINE void logarithm(typename Isa::Floats& result,
                                        const typename Isa::Floats& x) {
  // x = 2^exponent * (1 + t), with 1 + t between sqrt(1/2) and sqrt(2).
  constexpr std::int32_t kRootHalf = 0x3f3504f3;
  typename Isa::Ints bits;
  load(bits, &x);
  bits -= kRootHalf;
  typename Isa::Floats exponent;
  to_floats(exponent, bits >> 23);
  bits = (bits & 0x7fffff) + kRootHalf;
  typename Isa::Floats t;
  load(t, &bits);
  t -= 1.0F;
  // A least-squares fit of ln(1 + t) / t at Chebyshev nodes, in parts that need not wait for each
  // other (Estrin's scheme).
  const typename Isa::Floats square = t * t;
  const typename Isa::Floats low =
      (t * -0.249700717F + 0.333351141F) * square + (t * -0.500003631F + 0.999999943F);
  const typename Isa::Floats high =
      (t * -0.101340568F + 0.162341898F) * square + (t * -0.172470133F + 0.19898565F);
  result = (high * (square * square) + low) * t + exponent * 0.693147181F;
}

/// What an instruction set does unless it has something better.
struct DefaultIsa {
  /// Counts below this have x ln x in a table that fits in registers.
  static constexpr std::uint32_t kTableSize = 0;

  /// A full adder on every bit position: `sum + a + b` becomes `2 * carry + sum`.
  template <class Bits>
  BNFASTCORE_DETAIL_INLINE static void add_bits(Bits& carry, Bits& sum, const Bits& a,
                                                const Bits& b) {
    const Bits odd = a ^ b;
    carry = (a & b) | (odd & sum);
    sum ^= odd;
  }
};

/// keys = keys * radix + digits, in a loop that compilers vectorise.
BNFASTCORE_DETAIL_INLINE void append_digits(std::uint32_t* __restrict keys,
                                            const std::uint8_t* __restrict digits,
                                            std::uint32_t radix, std::size_t count) {
  for (std::size_t row = 0; row < count; ++row) keys[row] = keys[row] * radix + digits[row];
}

}  // namespace bnfastcore::detail
