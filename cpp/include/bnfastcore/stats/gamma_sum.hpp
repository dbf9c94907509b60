// A weighted sum of terms ln(share * a + offset) and ln Gamma(share * a + offset), for many a.
//
// Fitting a prior is mostly this sum. The C library takes one logarithm at a time, with branches;
// here they go two at a time with none, in vectors that every 64-bit processor has.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace bnfastcore::detail {

using TwoDoubles [[gnu::vector_size(16)]] = double;

/// Of positive, normal numbers, to within rounding.
inline TwoDoubles logarithms(TwoDoubles x) {
  using TwoWords [[gnu::vector_size(16)]] = std::uint64_t;
  constexpr std::uint64_t kOne = 0x3ff0000000000000;
  constexpr std::uint64_t kRootHalf = 0x3fe6a09e667f3bcd;
  constexpr std::uint64_t kTwoToThe52 = 0x4330000000000000;
  // x = 2^exponent * m, with m between sqrt(1/2) and sqrt(2).
  const TwoWords bits = reinterpret_cast<TwoWords>(x) + (kOne - kRootHalf);
  const TwoDoubles exponent =
      reinterpret_cast<TwoDoubles>(bits >> 52 | kTwoToThe52) - (0x1p52 + 1023);
  const auto m = reinterpret_cast<TwoDoubles>((bits & 0xfffffffffffff) + kRootHalf);
  // ln m = 2 artanh s, whose series is split into two that do not wait for each other.
  const TwoDoubles s = (m - 1) / (m + 1);
  const TwoDoubles s2 = s * s;
  const TwoDoubles s4 = s2 * s2;
  const TwoDoubles even = 2 + s4 * (2.0 / 5 + s4 * (2.0 / 9 + s4 * (2.0 / 13 + s4 * (2.0 / 17))));
  const TwoDoubles odd =
      2.0 / 3 + s4 * (2.0 / 7 + s4 * (2.0 / 11 + s4 * (2.0 / 15 + s4 * (2.0 / 19))));
  return s * (even + s2 * odd) + exponent * 0.6931471805599453094;
}

/// Keeps its memory from one sum to the next.
class GammaSum {
 public:
  /// From here on, five terms of Stirling's series are exact but for rounding.
  static constexpr int kLarge = 11;

  void clear() {
    logs_.clear();
    gammas_.clear();
  }

  /// Adds `weight * ln(share * a + offset)`.
  void add_log(double weight, double share, double offset) { logs_.add(weight, share, offset); }
  /// Adds `weight * ln Gamma(share * a + offset)`, for an offset of at least kLarge.
  void add_gamma(double weight, double share, double offset) { gammas_.add(weight, share, offset); }

  std::size_t terms() const { return logs_.count + gammas_.count; }

  double at(double a) const {
    constexpr double kHalfLogTwoPi = 0.91893853320467274178;
    TwoDoubles sum{};
    for (const Pair& pair : logs_.pairs)
      sum += pair.weight * logarithms(pair.share * a + pair.offset);
    for (const Pair& pair : gammas_.pairs) {
      const TwoDoubles x = pair.share * a + pair.offset;
      const TwoDoubles inverse = 1 / x;
      const TwoDoubles square = inverse * inverse;
      const TwoDoubles series =
          1.0 / 12 -
          square *
              (1.0 / 360 - square * (1.0 / 1260 - square * (1.0 / 1680 - square * (1.0 / 1188))));
      sum += pair.weight * ((x - 0.5) * logarithms(x) - x + kHalfLogTwoPi + inverse * series);
    }
    return sum[0] + sum[1];
  }

 private:
  struct Pair {
    TwoDoubles weight, share, offset;
  };

  struct Terms {
    std::vector<Pair> pairs;
    std::size_t count = 0;

    void clear() {
      pairs.clear();
      count = 0;
    }
    /// A term without a partner is paired with itself, at no weight.
    void add(double weight, double share, double offset) {
      if (count++ % 2 == 0) {
        pairs.push_back({TwoDoubles{weight, 0}, TwoDoubles{} + share, TwoDoubles{} + offset});
        return;
      }
      Pair& last = pairs.back();
      last.weight[1] = weight;
      last.share[1] = share;
      last.offset[1] = offset;
    }
  };

  Terms logs_, gammas_;
};

}  // namespace bnfastcore::detail
