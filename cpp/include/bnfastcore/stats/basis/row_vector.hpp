// A number for each row of a table, in single precision, and the loops over such vectors.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "bnfastcore/stats/moments/lanes.hpp"
#include "bnfastcore/support/bits.hpp"

namespace bnfastcore::detail {

/// Its length is a multiple of kRowBlock. The rows past the table's have a weight of 0.
using RowVector = AlignedVector<float>;

inline constexpr std::size_t kRowLanes = 8;
inline constexpr std::size_t kRowBlock = 4 * kRowLanes;

inline std::size_t padded_rows(std::size_t rows) {
  return (rows + kRowBlock - 1) / kRowBlock * kRowBlock;
}

struct RowLanes {
  using Floats = EightFloats;
  using Ints [[gnu::vector_size(32)]] = std::int32_t;
};

BNFASTCORE_DETAIL_INLINE float sum_of_lanes(const EightFloats& x) {
  using FourFloats [[gnu::vector_size(16)]] = float;
  FourFloats halves[2];
  store(halves, x);
  const FourFloats four = halves[0] + halves[1];
  return four[0] + four[2] + (four[1] + four[3]);
}

inline double dot(const RowVector& a, const RowVector& b) {
  constexpr std::size_t kRowsPerSum = 1024;  // longer sums of floats would lose digits
  double total = 0;
  if (a.size() == kRowBlock) {  // so few rows can be fitted exactly, and then rounding would show
    for (std::size_t row = 0; row < kRowBlock; ++row) total += static_cast<double>(a[row]) * b[row];
    return total;
  }
  vectorised([&] {
    for (std::size_t first = 0; first < a.size(); first += kRowsPerSum) {
      EightFloats sums[4] = {};
      const std::size_t end = std::min(a.size(), first + kRowsPerSum);
      for (std::size_t row = first; row < end; row += kRowBlock) {
#pragma GCC unroll 4
        for (std::size_t part = 0; part < 4; ++part) {
          EightFloats x, y;
          load(x, &a[row + part * kRowLanes]);
          load(y, &b[row + part * kRowLanes]);
          sums[part] += x * y;
        }
      }
      total += sum_of_lanes(sums[0] + sums[1] + (sums[2] + sums[3]));
    }
  });
  return total;
}

/// Calls `change(x, y)` for eight rows of both at a time, and keeps the changed x.
template <class Change>
void update(RowVector& changed, const RowVector& other, const Change& change) {
  vectorised([out = changed.data(), in = other.data(), rows = changed.size(), change] {
    for (std::size_t row = 0; row < rows; row += kRowLanes) {
      EightFloats x, y;
      load(x, out + row);
      load(y, in + row);
      change(x, y);
      store(out + row, x);
    }
  });
}

inline void add_scaled(RowVector& sum, double factor, const RowVector& term) {
  update(sum, term, [by = static_cast<float>(factor)](auto& x, const auto& y) { x += by * y; });
}

inline RowVector times(RowVector a, const RowVector& b) {
  update(a, b, [](auto& x, const auto& y) { x *= y; });
  return a;
}

inline RowVector over(RowVector a, const RowVector& b) {
  update(a, b, [](auto& x, const auto& y) { x /= y; });
  return a;
}

BNFASTCORE_DETAIL_INLINE void clamp_lanes(EightFloats& x, float limit) {
  const EightFloats high = EightFloats{} + limit;
  x = x < high ? x : high;
  x = x > -high ? x : -high;
}

inline RowVector clamped(RowVector a, float limit) {
  update(a, a, [limit](auto& x, const auto& /*same*/) { clamp_lanes(x, limit); });
  return a;
}

/// Within 3e-6 of e^x, relatively, for an x within 80 of 0.
BNFASTCORE_DETAIL_INLINE void exponentiate(EightFloats& x) {
  // x = (power - 127) ln 2 + t, with t within ln 2 / 2 of 0.
  auto power = __builtin_convertvector(x * 1.44269504F + 127.5F, RowLanes::Ints);
  const EightFloats t = x - __builtin_convertvector(power - 127, EightFloats) * 0.693147181F;
  EightFloats series = t * (1.0F / 720) + 1.0F / 120;
  series = series * t + 1.0F / 24;
  series = series * t + 1.0F / 6;
  series = series * t + 0.5F;
  series = series * t + 1.0F;
  power <<= 23;
  load(x, &power);
  x *= series * t + 1.0F;
}

/// Each x is first brought within 80 of 0.
inline RowVector exponentials(RowVector a) {
  update(a, a, [](auto& x, const auto& /*same*/) {
    clamp_lanes(x, 80);
    exponentiate(x);
  });
  return a;
}

inline RowVector logarithms(RowVector a) {
  update(a, a, [](auto& x, const auto& same) { logarithm<RowLanes>(x, same); });
  return a;
}

}  // namespace bnfastcore::detail
