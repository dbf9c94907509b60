// A weighted sum of terms ln(share * a + offset) and ln Gamma(share * a + offset), for many a.
//
// Fitting a prior is mostly this sum. The C library takes one logarithm at a time, with branches;
// here they go four at a time with none.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "bnfastcore/stats/moments/lanes.hpp"

namespace bnfastcore::detail {

/// Of positive, normal numbers, to within rounding.
BNFASTCORE_DETAIL_INLINE void logarithms(FourDoubles& result, const FourDoubles& x) {
  constexpr std::uint64_t kOne = 0x3ff0000000000000;
  constexpr std::uint64_t kRootHalf = 0x3fe6a09e667f3bcd;
  constexpr std::uint64_t kTwoToThe52 = 0x4330000000000000;
  // x = 2^exponent * m, with m between sqrt(1/2) and sqrt(2).
  const Bits256 bits = reinterpret_cast<Bits256>(x) + (kOne - kRootHalf);
  const FourDoubles exponent =
      reinterpret_cast<FourDoubles>(bits >> 52 | kTwoToThe52) - (0x1p52 + 1023);
  const auto m = reinterpret_cast<FourDoubles>((bits & 0xfffffffffffff) + kRootHalf);
  // ln m = 2 artanh s, whose series is split into two that do not wait for each other.
  const FourDoubles s = (m - 1) / (m + 1);
  const FourDoubles s2 = s * s;
  const FourDoubles s4 = s2 * s2;
  const FourDoubles even = 2 + s4 * (2.0 / 5 + s4 * (2.0 / 9 + s4 * (2.0 / 13 + s4 * (2.0 / 17))));
  const FourDoubles odd =
      2.0 / 3 + s4 * (2.0 / 7 + s4 * (2.0 / 11 + s4 * (2.0 / 15 + s4 * (2.0 / 19))));
  result = s * (even + s2 * odd) + exponent * 0.6931471805599453094;
}

/// Keeps its memory from one sum to the next.
class GammaSum {
 public:
  /// From here on, five terms of Stirling's series are exact but for rounding.
  static constexpr int kLarge = 11;

  void clear() { logs_.count = large_.count = small_.count = 0; }

  /// Adds `weight * ln(share * a + offset)`.
  void add_log(double weight, double share, double offset) { logs_.add(weight, share, offset); }
  /// Adds `weight * ln Gamma(share * a + offset)`.
  void add_gamma(double weight, double share, double offset) {
    if (offset >= kLarge) return large_.add(weight, share, offset);
    large_.add(weight, share, offset + kLarge);
    small_.add(-weight, share, offset);
  }

  std::size_t terms() const { return logs_.count + large_.count + small_.count; }

  double at(double a) const {
    constexpr double kHalfLogTwoPi = 0.91893853320467274178;
    double total = 0;
    vectorised([&] {
      FourDoubles sum{};
      logs_.add_up(sum, a, [](FourDoubles& x) { logarithms(x, x); });
      // Gamma(x + 11) / Gamma(x), whose factors are taken in pairs from both ends.
      small_.add_up(sum, a, [](FourDoubles& x) {
        const FourDoubles ends = x * (x + 10);
        logarithms(x, ends * (ends + 9) * ((ends + 16) * (ends + 21)) * ((ends + 24) * (x + 5)));
      });
      large_.add_up(sum, a, [](FourDoubles& x) {
        const FourDoubles inverse = 1 / x;
        const FourDoubles square = inverse * inverse;
        const FourDoubles series =
            1.0 / 12 -
            square *
                (1.0 / 360 - square * (1.0 / 1260 - square * (1.0 / 1680 - square * (1.0 / 1188))));
        FourDoubles ln;
        logarithms(ln, x);
        x = (x - 0.5) * ln - x + kHalfLogTwoPi + inverse * series;
      });
      total = sum[0] + sum[1] + (sum[2] + sum[3]);
    });
    return total;
  }

 private:
  static constexpr std::size_t kAtOnce = 4;

  struct Terms {
    struct Four {
      double weight[kAtOnce], share[kAtOnce], offset[kAtOnce];
    };
    std::vector<Four> fours;
    std::size_t count = 0;

    /// The places that no term has yet are harmless, and have no weight.
    void add(double weight, double share, double offset) {
      const std::size_t place = count % kAtOnce;
      if (count == kAtOnce * fours.size()) fours.emplace_back();
      Four& last = fours[count++ / kAtOnce];
      if (place == 0) last = {{}, {}, {1, 1, 1, 1}};
      last.weight[place] = weight;
      last.share[place] = share;
      last.offset[place] = offset;
    }

    /// `apply(x)` replaces the arguments by the function's values.
    template <class Apply>
    BNFASTCORE_DETAIL_INLINE void add_up(FourDoubles& sum, double a, const Apply& apply) const {
      for (std::size_t index = 0; index * kAtOnce < count; ++index) {
        FourDoubles weight, share, x;
        load(weight, fours[index].weight);
        load(share, fours[index].share);
        load(x, fours[index].offset);
        x += share * a;
        apply(x);
        sum += weight * x;
      }
    }
  };

  Terms logs_, large_, small_;
};

}  // namespace bnfastcore::detail
